"""perfq's command line and its three formats."""

import os
import pty
import resource
import shlex
import subprocess
import unicodedata

import pytest

from synthetic_store import Node, write_ring, write_stencil

REPORTS = [
    "summary", "jobs", "ranks", "timing", "calltree", "callers", "balance", "mpi", "commmatrix",
    "sql", "export", "gc",
]


def write_routines(store, *names):
    with Node(store) as node:
        rank = node.rank(0)
        for name in names:
            rank.call(name, 1)
    return node.path


def width(line):
    return sum(1 + (unicodedata.east_asian_width(letter) == "W") for letter in line)


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("timming", "did you mean 'timing'?"),
        ("timing --fromat csv", "did you mean --format?"),
        ("timing --format cvs", "did you mean 'csv'?"),
        ("timing --format yaml", "choose from table, csv, json"),
        ("timing --sort cals", "did you mean 'calls'?"),
        ("timing --columns name,byts", "did you mean 'bytes'?"),
        ("timing --by thraed", "did you mean 'thread'?"),
        ("commmatrix --side recieve", "unknown side"),
        ("timing --sizes", "--sizes does not apply to timing"),
        ("jobs --rank 0", "--rank does not apply to jobs"),
        ("commmatrix --grid --limit 3", "--limit does not apply to the grid"),
        ("commmatrix --grid=yes", "--grid takes no value"),
        ("timing --rank 3-1", "--rank takes"),
        ("timing --rank 1,", "--rank takes"),
        ("timing --rank 4", "no rank 4"),
        ("timing --limit -1", "--limit takes"),
        ("timing --job", "--job needs a value"),
        ("timing --job=", "--job needs a value"),
        ("timing 1234", "--job"),
        ("timing -O mpi", "one report at a time"),
        ("sql", "needs a QUERY"),
        ("jobs --since 01/02/2024", "--since takes a date such as"),
        ("jobs --until 2023-02-30", "--until takes a date such as"),
        ("jobs --since 1d --until 7d", "--since 1d is later than --until 7d"),
        ("calltree --tree first", "did you mean 'first_parent'?"),
        ("calltree --names-only --tree full_tree", "--tree does not apply to --names-only"),
        ("calltree --depth deep", "--depth takes"),
        ("callers --sort cals", "did you mean 'calls'?"),
        ("-O profile,callers", "one report at a time"),
        ("export -o out", "needs --to"),
        ("export --to svg", "choose from folded"),
        ("html --format csv", "--format does not apply to html"),
        ("html --from soon", "--from takes a time"),
        *[
            (f"{report} --from 2 {end} 1", f"{end} must be later than --from")
            for report in ("html", "series", "trace", "waits")
            for end in ("--until", "--to")
        ],
        ("waits --to 1 --until 2", "give one of them"),
        ("gc", "needs --older-than"),
        ("gc --older-than 90", "an age such as"),
        ("gc --older-than -1d", "an age such as"),
        ("gc --older-than 6m", "minutes or months"),
    ],
)
def test_wrong_usage(box, arguments, message):
    write_ring(box.store)
    result = box.perfq(*arguments.split(), status=2)
    assert result.stdout == ""
    assert message in result.stderr and result.stderr.count("\n") == 1


@pytest.mark.parametrize("report", REPORTS)
def test_examples_in_the_help_run(box, report):
    write_ring(box.store)
    assert f"\n  {report} " in box.perfq("--help").stdout
    lines = box.perfq(report, "--help").stdout.splitlines()
    assert max(map(len, lines)) <= 80
    examples = [line.split("   ")[0] for line in lines if line.startswith("  perfq")]
    assert examples
    for example in (each for each in examples if " -o " not in each):
        assert box.run(*shlex.split(example)).stdout


def test_version(box):
    assert box.perfq("--version").stdout.startswith("perfq 0.")


def test_sort_limit_and_columns(box):
    write_ring(box.store)

    def csv(options):
        return box.perfq("timing", "--format", "csv", *options.split()).stdout

    assert csv("--sort calls --limit 2 --columns calls,name") == (
        "calls,name\r\n104,MPI_Send\r\n4,app\r\n"
    )
    assert csv("--sort calls:asc --limit 1 --columns name") == "name\r\nMPI_Bcast\r\n"
    assert csv("--sort group --columns name").split() == ["name", "MPI_Send", "MPI_Bcast", "app"]


def test_table_says_which_rows_it_left_out(box):
    write_stencil(box.store, nodes=1, ranks_per_node=250, neighbours=1)
    assert "and 50 more rows" in box.perfq("ranks", "--sort", "rank").stdout
    assert "and 247 more rows" in box.perfq("ranks", "--limit", "3").stdout
    assert "more rows" not in box.perfq("ranks", "--limit", "all").stdout
    assert len(box.report.csv("ranks")) == 250


def test_numbers_are_exact(box):
    with Node(box.store) as node:
        node.rank(0, elapsed_s=86400.000000001).call("tiny", 1e-9, calls=2**53 + 1, bytes=2**62 + 1)
    app, tiny = box.report.csv("timing")
    assert app["incl_avg_s"] == "86400.000000001"
    assert tiny["excl_avg_s"] == "0.000000001"
    assert (int(tiny["calls"]), int(tiny["bytes"])) == (2**53 + 1, 2**62 + 1)
    assert box.report.timing()["tiny"]["calls"] == 2**53 + 1
    assert box.report.rows("ranks")[0]["mpi_s"] is None
    assert box.report.csv("ranks")[0]["mpi_s"] == ""


def test_names_stay_text(box):
    names = ['say "a,b"', "two\r\nlines", "\x1b[31mred\x9b", "'; DROP VIEW ranks; --", "%s%n"]
    write_routines(box.store, *names)
    assert set(box.report.timing()) == {"app", *names}
    in_csv = {row["name"] for row in box.report.csv("timing")}
    assert in_csv == {"app", *names, "?[31mred??"} - {"\x1b[31mred\x9b"}
    table = box.perfq("timing").stdout
    assert "two??lines" in table and "?[31mred??" in table


def test_csv_has_no_formulas(box):
    formulas = ["=1+1", "+A1", "-1+1", "@SUM(A1,A2)", "\t=1", "\r=1"]
    others = ["a=1", "-1.5", "+2", "'quoted'"]
    write_routines(box.store, *formulas, *others)
    in_csv = {row["name"] for row in box.report.csv("timing")}
    assert in_csv == {"app", *others, *(f"'{name}" for name in formulas)}
    assert set(box.report.timing()) == {"app", *formulas, *others}
    query = 'SELECT -1e-7 AS "=A1", -3 AS n'
    assert box.perfq("sql", query, "--format", "csv").stdout == "'=A1,n\r\n-1e-07,-3\r\n"


def test_no_output_has_escape_codes(box):
    name = "\x1b]0;x\x07\x9b2J"
    with Node(box.store, name=f"n{name}", user=name, world_size=2) as node:
        for r in range(2):
            rank = node.rank(r, program=name, state="killed", mpi_s=9 * r, in_call=name, site=name)
            rank.call(f"MPI_{name}", 9 * r, site=name, sizes={8: 1})
            rank.series(name, "s", [1, 2], kind="region")
    reports = [*REPORTS[:REPORTS.index("sql")], "series", "diff 1234 1234"]
    commands = [f"{report} --format {form}" for report in reports
                for form in ("table", "csv", "json")]
    for command in [*commands, "export --to folded", "html"]:
        result = box.perfq(*command.split())
        assert not set(result.stdout + result.stderr) & set("\x1b\x07\x9b"), command


def test_invalid_utf8_is_replaced(box):
    with Node(box.store) as node:
        node.rank(0).call("x", 1)
        node.execute("UPDATE region SET name = CAST(x'61ffeda080c3' AS TEXT) WHERE name = 'x'")
    assert "a" + "\ufffd" * 5 in box.report.timing()
    assert "a" + "\ufffd" * 5 in box.perfq("timing").stdout


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_table_is_aligned_by_display_width(box, locale):
    write_routines(box.store, "計算する", "größe")
    table = box.perfq("timing", "--columns", "name,calls", env={"LC_ALL": locale}).stdout
    assert [width(line) for line in table.splitlines()[3:]] == [15] * 4


@pytest.mark.parametrize("columns", [20, 40, 60, 80])
def test_table_fits_the_width(box, columns):
    write_ring(box.store)
    with Node(box.store, name="n" * 60, world_size=5) as node:
        node.rank(4, mpi_s=1).call("MPI_" + "計" * 90, 1, site="f" * 200)
    for report in REPORTS[:REPORTS.index("sql")]:
        text = box.perfq(report, env={"COLUMNS": columns}).stdout
        assert max(map(width, text.splitlines())) <= columns
    assert "was cut to fit" in " ".join(box.perfq("mpi", env={"COLUMNS": columns}).stdout.split())
    assert "f" * 200 in box.perfq("mpi").stdout


def on_terminal(box, **variables):
    ours, theirs = pty.openpty()
    env = {name: str(value) for name, value in {**box.env, **variables}.items()}
    subprocess.run(["perfq", "ranks"], stdout=theirs, env=env, check=True)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        return terminal.read(4096)


def test_colour_only_on_a_terminal(box):
    write_ring(box.store)
    assert b"\x1b[1m" in on_terminal(box)
    assert b"\x1b" not in on_terminal(box, NO_COLOR=1)
    assert "\x1b" not in box.perfq("ranks").stdout


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_output_that_cannot_be_written(box, form):
    write_stencil(box.store, nodes=1, ranks_per_node=128, neighbours=100)
    command = f"perfq commmatrix --limit all --format {form}"
    assert box.run("bash", "-o", "pipefail", "-c", f"{command} | head -1").stderr == ""
    assert box.run("sh", "-c", f"{command} > /dev/full", status=1).stderr == (
        "perfq: cannot write the report: No space left on device\n"
    )


def test_html_that_cannot_be_written_leaves_the_earlier_one(box):
    def full_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50000, 50000))

    write_ring(box.store)
    page = box.directory / "out/report.html"
    page.parent.mkdir()
    page.write_text("earlier")
    result = box.perfq("html", "-o", page, status=1, preexec_fn=full_disk)
    assert f"cannot write {page}: File too large" in result.stderr
    assert [path.read_text() for path in page.parent.iterdir()] == ["earlier"]

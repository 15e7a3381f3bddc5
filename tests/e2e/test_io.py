"""perfd-wrap -g io, sysio and stdio, and perfq io."""

import os
import re
import signal
from collections import Counter

import pytest

from toolchain import build

FIGURES = ("opens", "reads", "read_bytes", "writes", "write_bytes")
FORTIFIED = ("-O2", "-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64")
ODD_NAME = "a \"b\",'c';\n\033[1m--"


def files(box, *options):
    """{file, by its name in the sandbox: its figures}"""
    return {
        re.sub(r"^temp\w{6}$", "temp", row["file"].removeprefix(f"{box.directory}/")): tuple(
            row[figure] for figure in FIGURES
        )
        for row in box.report.rows("io", *options)
    }


def run_forms(box, group, *flags):
    """Standard input is a pipe, and standard output a file that the process has inherited."""
    reading, writing = os.pipe()
    os.write(writing, b"12 345\n")
    os.close(writing)
    with open(reading) as stdin:
        result = box.run("perfd-wrap", "-g", group, build("files.c", *flags), "forms", stdin=stdin)
    assert result.stdout == "345\n"
    assert (box.directory / "redirected").read_text() == "moved\n!"
    return files(box)


SYSIO = {
    "posix": (2, 6, 45, 6, 330),
    "sub": (2, 0, 0, 0, 0),
    "sub/inner": (4, 0, 0, 3, 7),
    "temp": (1, 0, 0, 1, 33),
    "draft": (1, 0, 0, 1, 5),
    ODD_NAME: (1, 0, 0, 1, 6),
    "first": (1, 0, 0, 4, 23),
    "second": (1, 0, 0, 1, 8),
    "adopted": (1, 0, 0, 0, 0),
    "source": (1, 2, 1000, 1, 1000),
    "target": (1, 0, 0, 2, 1000),
    "layered": (1, 0, 0, 1, 50),
    "parent": (1, 0, 0, 1, 7),
    "redirected": (1, 0, 0, 0, 0),
    "(pipes)": (0, 3, 3, 3, 3),
    "(sockets)": (0, 0, 0, 1, 9),
    "(events and timers)": (0, 1, 8, 0, 0),
    "(failed opens)": (0, 0, 0, 0, 0),
}

STDIO = {
    "buffered": (2, 8, 150, 9, 150),
    "(temporary files)": (1, 0, 0, 1, 17),
    "(stdin)": (0, 2, 6, 0, 0),
    "logs/0.out": (0, 0, 0, 1, 4),
    "redirected": (0, 0, 0, 2, 7),
}


@pytest.mark.parametrize("flags", [(), FORTIFIED], ids=["plain", "fortified"])
def test_bytes_land_once_on_the_right_file(box, flags):
    assert run_forms(box, "io", *flags) == {**SYSIO, **STDIO, "redirected": (1, 0, 0, 2, 7)}
    timing = box.report.timing()
    for name, group, calls, size in [("pread", "sysio", 1, 5), ("fprintf", "stdio", 2, 10)]:
        assert [timing[name][key] for key in ("group", "calls", "bytes")] == [group, calls, size]
    rows = box.report.rows("io")
    assert all(row["time_s"] > 0 and row["ranks"] == 1 for row in rows)
    kinds = [row["kind"] for row in rows]
    assert kinds == sorted(kinds, key=lambda kind: kind != "file")
    assert any(row["file"].endswith(ODD_NAME) for row in rows)
    assert any(row["file"].endswith(ODD_NAME.replace("\033", "?")) for row in box.report.csv("io"))
    assert "\033" not in box.perfq("io").stdout


def test_each_group_alone_has_its_own_part(box):
    assert run_forms(box, "sysio") == SYSIO


def test_stdio_alone_follows_descriptors_that_it_does_not_count(box):
    assert run_forms(box, "stdio") == STDIO


def test_counts_stay_exact_in_threads_and_when_throttled(box):
    box.run("perfd-wrap", "-g", "io", build("files.c"), "threads")
    assert files(box) == dict.fromkeys(["even", "odd"], (1, 0, 0, 600000, 600000))
    fputc = box.report.timing()["fputc"]
    assert (fputc["calls"], fputc["bytes"]) == (1200000, 1200000)
    assert any(row["estimated"] for row in box.report.rows("io")) == fputc["estimated"]


def test_files_beyond_the_limit_are_folded_and_long_names_stay_apart(box):
    box.run("perfd-wrap", "-g", "sysio", build("files.c"), "many")
    found = files(box)
    assert len(found) == 10001
    assert found["(other files)"] == (103, 0, 0, 103, 103)
    assert sorted(found[name][4] for name in found if name.endswith("/deep")) == [1, 2]
    assert "103 opened files were folded into (other files)" in box.perfq("io").stderr


@pytest.mark.parametrize("flags", [(), FORTIFIED], ids=["called", "inlined"])
def test_unlocked_calls_count(box, flags):
    box.run("perfd-wrap", "-g", "stdio", build("files.c", *flags), "unlocked")
    assert files(box) == {"unlocked": (1, 9000, 9000, 10001, 10004)}
    assert box.perfq("io").stderr == ""


def test_asynchronous_requests_count_and_wide_streams_are_named_as_unseen(box):
    box.run("perfd-wrap", "-g", "io", build("files.c"), "rare")
    assert files(box)["later"] == (1, 0, 0, 1, 500)
    assert "wide characters" in box.perfq("io").stderr


def test_signal_handler_cancellation_and_kill(box):
    box.run("perfd-wrap", "-g", "io", build("files.c"), "interrupted", status=-signal.SIGKILL)
    assert files(box)["handler"] == (1, 0, 0, 2, 7)


def test_cxx_streams(box):
    assert box.run("perfd-wrap", "-g", "io", build("file_streams.cc")).stdout == "20000 42\n"
    found = {name: (opens, got, put) for name, (opens, _, got, _, put) in files(box).items()}
    assert found["stream"] == (2, 20004, 20004)
    assert found["logs/0.out"] == (0, 0, 9)


def test_fortran_units_in_threads(box):
    result = box.run("perfd-wrap", "-g", "io,heap", build("heap_and_files.f90", "-fopenmp"))
    assert result.stdout == "165500.0 ten chars.\n"
    found = files(box)
    assert [found[f"part{n}"] for n in (1, 2, 3)] == [(1, 0, 0, 1, 800)] * 3
    assert found["text"] == (2, 1, 11, 1, 11)


def test_mpi_io_counts_as_the_program_calls_it(box, mpi):
    program = mpi.build("file_io.c")
    box.run(*mpi.launch(2, "perfd-wrap", "-g", "io", program, "write_and_read"))
    rows = [row for row in box.report.rows("io") if row["kind"] == "file"]
    assert [(row["file"], row["ranks"]) for row in rows] == [(f"{box.directory}/data", 2)]
    assert files(box)["data"] == (2, 6, 888, 8, 800)
    assert files(box, "--by", "rank", "--rank", "1")["data"] == (1, 3, 444, 4, 400)
    (row,) = rows
    assert row["avg_bytes"] == pytest.approx(1688 / 14)
    assert row["bytes_per_s"] == pytest.approx(1688 / row["max_time_s"], rel=1e-3)
    in_calls = sum(
        2 * call["incl_avg_s"] for name, call in box.report.timing().items() if "_File_" in name
    )
    assert row["time_s"] == pytest.approx(in_calls, rel=1e-3)


def test_python_equals_strace(box):
    script = "import json, decimal; open('out', 'w').write(json.dumps(list(range(50000))))"
    command = ["/usr/bin/python3", "-S", "-B", "-c", script]
    box.run("strace", "-y", "-s", "0", "-o", "trace", "-e", "trace=read,write", *command)
    box.run("perfd-wrap", "-g", "io", *command)
    expected = Counter()
    trace = (box.directory / "trace").read_text()
    for call, name, size in re.findall(r"^(\w+)\(\d+<(.*?\.pyc?|.*?/out)>.* = (\d+)$", trace, re.M):
        expected[name, f"{call}s"] += 1
        expected[name, f"{call}_bytes"] += int(size)
    found = Counter(
        {
            (row["file"], figure): row[figure]
            for row in box.report.rows("io")
            for figure in FIGURES[1:]
            if row["file"].endswith((".py", ".pyc", "/out")) and row[figure]
        }
    )
    assert found == +expected and len(found) > 20

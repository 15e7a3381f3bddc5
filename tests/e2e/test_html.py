"""perfq html, as a reader meets it in Chromium."""

import csv
import io
import json
import os
import pty
import re
import shlex
import shutil
import subprocess

import pytest

from browser import Browser
from exported import Otf2, Perfetto
from probed import linked
from processes import wait_until
from synthetic_store import Node, write_ring, write_serial_run, write_stencil
from toolchain import MPICH, OPENMPI, PROGRAMS

MELT = PROGRAMS.parents[1] / "examples/melt.in"
ODD_NAMES = ["</script><b>", "<!--<script>", "=1+1", "<img src=x onerror=alert(1)>", "__proto__"]


class Page:
    """The report in the browser. Places are CSS selectors."""

    def __init__(self, browser):
        self.browser = browser
        self.path = None

    def open(self, box, *options, **how):
        self.check()
        self.path = box.directory / "report.html"
        box.perfq("html", "-o", self.path, *options)
        self.browser.open(self.path, **how)

    def check(self):
        if self.path:
            self.browser.settle()
            assert self.browser.complaints == []
            assert self.browser.requests == [self.path.as_uri()]

    def each(self, place, expression):
        found = f"[...document.querySelectorAll({json.dumps(place)})]"
        return self.browser.value(f"{found}.map((it) => {expression})")

    def first(self, place, expression):
        return self.browser.value(
            f"((it) => {expression})(document.querySelector({json.dumps(place)}))"
        )

    def texts(self, place):
        return [" ".join(text.split()) for text in self.each(place, "it.innerText")]

    def text(self, place):
        return " ".join(self.texts(place))

    def press(self, place, *keys):
        self.first(place, "it.focus()")
        self.browser.press(*keys)

    def told(self, section, *keys):
        """What a screen reader says after those keys in the section's chart."""
        self.press(f"{section} canvas", *keys)
        return self.first(f"{section} .unseen", "it.textContent")

    def choose(self, section, entry):
        self.each(f"{section} option", f"it.text == {json.dumps(entry)} && (it.selected = true,"
                  " it.parentNode.dispatchEvent(new Event('change')))")

    def rows(self, place):
        return self.each(f"{place} tbody tr", "[...it.cells].map((cell) => cell.textContent)")

    def table_of(self, section):
        """Opens the text that stands for a chart."""
        if not self.first(f"{section} details", "it.open"):
            self.first(f"{section} details", "new Promise((done) => (it.ontoggle = done,"
                       " it.firstChild.click())).then(() => 0)")
        return self.rows(f"{section} details")

    def point(self, section, x, y):
        """Where that point of the section's canvas is in the window."""
        self.first(f"{section} canvas", "it.scrollIntoView()")
        self.browser.settle()  # the pointer meets the frame that was last drawn
        corner = self.first(f"{section} canvas", "it.getBoundingClientRect().toJSON()")
        return corner["left"] + x, corner["top"] + y

    def colour_at_cursor(self, section):
        """Of the canvas, near the lower left corner of what the cursor is on."""
        x, y = self.first(
            f"{section} .cursor", "[it.offsetLeft + 4, it.offsetTop + it.offsetHeight - 4]"
        )
        return self.colour_at(section, x, y)

    def colour_at(self, section, x, y):
        """From a copy: the browser complains of reading one canvas again and again."""
        parts = self.first(f"{section} canvas", f"""{{
            const copy = new OffscreenCanvas(1, 1).getContext("2d");
            copy.drawImage(it, {-x}, {-y});
            return [...copy.getImageData(0, 0, 1, 1).data];
        }}""")
        return "#" + bytes(parts[:3]).hex()

    def colour(self, name):
        return self.first("html", f"getComputedStyle(it).getPropertyValue('--{name}').trim()")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with Browser(tmp_path_factory.mktemp("browser")) as running:
        yield running


@pytest.fixture
def page(browser):
    """No test's page may log an error, or ask for anything but itself."""
    opened = Page(browser)
    yield opened
    opened.check()


@pytest.fixture
def ring(page, box):
    write_ring(box.store)
    page.open(box)
    return page


def seconds_in(text):
    number, unit = re.search(r"([\d.]+) (ns|µs|ms|s)\b", text).groups()
    return float(number) * {"ns": 1e-9, "µs": 1e-6, "ms": 1e-3, "s": 1}[unit]


def test_headline_and_overview(ring, box):
    assert ring.text(".title") == "Job 1234: app exited"
    assert ring.texts(".stats div") == [
        "Time 10.0 s", "Ranks 4", "Nodes 2", "Peak memory (rank 3) 4.00 MiB",
        "Started (UTC) 2023-11-14 22:13", "User kim", "MPI Test MPI",
    ]
    assert ring.texts(".shares div") == [
        "Compute 72.5% 7.25 s", "MPI 27.5% 2.75 s", "OpenMP not measured", "I/O not measured",
    ]
    assert [text.split("%")[0] for text in ring.texts(".gauges > div")] == [
        "Parallel efficiency 73", "Load balance 83", "Communication 88",
    ]
    findings = box.report.json()["findings"]
    assert findings
    assert ring.texts(".findings h3") == [finding["title"] for finding in findings]
    assert ring.text(".findings li:first-child .stake") == "1.50 s 15.0% at stake"
    assert ring.texts(".findings .command")[0] == findings[0]["command"]
    assert "perfd-wrap --trace" in ring.text("#timeline .missing")
    assert ring.text("#series .missing") == "This run has published no time series."


def test_profile_sorts_and_filters_by_keyboard(ring):
    def names():
        return [row[0] for row in ring.rows("#profile")]

    assert ring.rows("#profile")[1] == [
        "MPI_Send", "MPI", "25.0%", "2.50 s", "1.00 s", "4.00 s", "2.50 s", "104", "96.2 ms",
        "25.8 KiB", "4",
    ]
    assert names() == ["app", "MPI_Send", "MPI_Bcast"]
    ring.press("#profile th:nth-child(8) button", "Enter")
    assert names() == ["MPI_Send", "app", "MPI_Bcast"]
    ring.browser.press("Enter")
    assert names() == ["MPI_Bcast", "app", "MPI_Send"]
    assert ring.texts("#profile [aria-sort=ascending]") == ["Calls"]
    ring.press("#profile input", *"send")
    assert names() == ["MPI_Send"]
    ring.choose("#profile", "Own code")
    assert ring.text("#profile .table-foot") == "No rows."


def test_matrix(ring):
    assert ring.told("#matrix", "ArrowDown", "ArrowRight") == (
        "Rank 1 → rank 2; Nodes: n1 → n2; Messages: 21; Bytes: 5.95 KiB; Average: 290 B"
    )
    assert ring.told("#matrix", "ArrowDown", "ArrowRight").startswith("Rank 2 → rank 3")
    assert ring.told("#matrix", "ArrowDown").endswith("Messages: none")
    assert ring.colour_at_cursor("#matrix") == ring.colour("well")
    assert ring.told("#matrix", *["ArrowLeft"] * 4).startswith("Rank 3 → rank 0")
    assert ring.colour_at_cursor("#matrix") == ring.colour("heat-4")
    assert "Messages 104 Bytes 25.8 KiB" in ring.text("#matrix .facts")
    assert ring.text("#matrix .facts").endswith("Bytes between nodes 53.8%")
    assert ring.table_of("#matrix")[0] == ["rank 3", "rank 0", "41", "7.91 KiB", "197 B"]
    # The map is 400 pixels wide, and starts at 60.
    assert ring.colour_at("#matrix", 260, 380) == ring.colour("bound")
    assert ring.colour_at("#matrix", 360, 380) == ring.colour("well")
    ring.browser.mouse("Moved", *ring.point("#matrix", 200, 50))
    assert ring.text("#matrix .tip").startswith("Rank 0 → rank 1 Nodes n1 → n1 Messages 11")


def test_nearly_equal_cells_look_alike(page, box):
    with Node(box.store, world_size=2) as node:
        for r in range(2):
            node.rank(r, mpi_s=1).messages(1 - r, {10_000 + 10 * r: 1})
    page.open(box)
    assert page.colour_at("#matrix", 280, 20) == page.colour_at("#matrix", 80, 220)
    assert page.texts("#matrix .ramp-ends span") == ["1,001 B", "9.78 KiB"]


def test_balance_of_sampled_functions(page, box):
    for r in range(3):
        with Node(box.store, name=f"n{r}", world_size=3) as node:
            rank = node.rank(r, mpi_s=1)
            if r < 2:
                rank.samples({"solve": 3 + r, "dot": 1})
    page.open(box)
    page.choose("#balance", "solve (sampled)")
    assert [row[3] for row in page.table_of("#balance")] == ["~3.00 s", "~4.00 s", "–"]


def test_threads_and_counters_of_one_process(page, box):
    with Node(box.store, mpi_library=None) as node:
        rank = node.rank(0)
        work = rank.call("work", 2)
        rank.call("work", 6, parent=rank.thread(1, 8))
        rank.count("PAPI_TOT_CYC", 4000)
        rank.count("PAPI_TOT_INS", 6000, estimated=1)
        rank.count("PAPI_BR_MSP", None, note="no such counter")
        rank.path_count(work, "PAPI_TOT_CYC", 1000)
        rank.path_count(work, "PAPI_TOT_INS", 500)
    page.open(box)
    assert ["work", "2", "2.00 s", "4.00 s", "6.00 s", "1", "2.00 s"] in page.rows("#balance")
    assert page.text("#balance .command") == f"perfq balance --job 1234 --store {box.store}"
    assert "threads are added up" in page.text("#profile .note")
    headings = page.texts("#counters thead th")
    columns = dict(zip(headings, zip(*page.rows("#counters"))))
    assert columns["Routine"] == ("Whole program", "work")
    assert columns["PAPI_TOT_INS"][0] == "~6,000"
    assert [text.lstrip("*") for text in columns["IPC"]] == ["~1.500", "0.5000"]
    assert "PAPI_BR_MSP" not in headings
    assert "Not counted: PAPI_BR_MSP (no such counter)" in page.text("#counters .note")


def test_balance_and_histograms(ring):
    assert ring.text(".verdict") == (
        "Outside MPI: mean 7.25 s, from 5.25 s on rank 3 to 8.75 s on rank 0"
        " (20.7% above the mean)."
    )
    assert ring.told("#balance", "ArrowRight") == "Rank 1 on n1; Outside MPI: 8.00 s; MPI: 2.00 s"
    assert ["MPI_Bcast", "250 ms", "750 ms", "3", "500 ms"] in ring.rows("#balance")
    ring.press("#balance [title=MPI_Bcast]", "Enter")
    assert [row[3] for row in ring.table_of("#balance")] == ["250 ms", "0 s", "0 s", "750 ms"]
    ring.choose("#balance", "Largest first")
    assert ring.told("#balance", "ArrowLeft") == "Rank 3 on n2; Exclusive time: 750 ms"

    times, sizes = "#histograms .grid > :first-child", "#histograms .grid > :last-child"
    assert ring.table_of(sizes) == [
        ["8 B to under 16 B", "2"], ["64 B to under 128 B", "100"], ["4 KiB to under 8 KiB", "4"],
    ]
    ring.choose(sizes, "MPI_Send")
    assert ring.told(sizes, "ArrowLeft") == "64 B to under 128 B; Messages: 100 (96.2%)"
    assert ring.table_of(times)[0] == ["67.1 ms to under 134 ms", "104", "10.0 s"]
    assert "Approximate" in ring.text(times)


def test_flame_graph_has_the_folded_times_and_zooms(page, box):
    with Node(box.store, mpi_library=None) as node:
        rank = node.rank(0)
        solve = rank.call("solve", 6, calls=3)
        rank.call("smooth", 4, parent=solve)
        rank.call("dot", 1, parent=solve)
        rank.call("dot", 2)
    page.open(box)
    folded = [line.split() for line in box.perfq("export", "--to", "folded").stdout.splitlines()]
    assert sorted((row[0], row[3]) for row in page.table_of("#flame")) == sorted(
        (path.split(";")[-1], f"{int(count) / 1e6:.2f} s") for path, count in folded
    )

    def share():
        return page.first("#flame .cursor", "it.offsetWidth / it.previousSibling.offsetWidth")

    assert page.told("#flame", "ArrowDown") == (
        "solve; Kind: Region; Inclusive: 6.00 s (60.0%); Exclusive: 1.00 s (10.0%); Calls: 3"
    )
    assert share() == pytest.approx(0.6, abs=0.01)
    assert page.told("#flame", "Enter", "ArrowDown", "ArrowRight").startswith("dot;")
    assert share() == pytest.approx(1 / 6, abs=0.01)
    assert page.text("#flame .aside") == "Zoomed to solve"
    page.told("#flame", "Escape")
    for action in ("Pressed", "Released"):
        page.browser.mouse(action, *page.point("#flame", 20, 55), button="left", clickCount=1)
    assert page.text("#flame .aside") == "Zoomed to smooth"
    page.press("#flame input", *"dot")
    assert page.text("#flame .aside") == "Matches have 30.0%"


def test_series_show_the_spread(page, box):
    with Node(box.store, world_size=2) as node:
        node.rank(0, mpi_s=1).series("mpi_s", "s", [100_000, 200_000, 300_000, 400_000])
        node.rank(1, mpi_s=2).series("mpi_s", "s", [500_000] * 4)
    page.open(box, "--from", "1")
    assert page.text("#series .plot .note") == "Mean 40.0%, from 30.0% on rank 0 to 50.0% on rank 1"
    assert page.told("#series", "ArrowRight") == (
        "At 2.01 s; Highest rank: 50.0%; Mean: 40.0%; Lowest rank: 30.0%"
    )


def test_throttled_mpi_time_is_marked(page, box):
    with Node(box.store, world_size=2) as node:
        for rank in range(2):
            node.rank(rank, mpi_s=1, mpi_estimated=1).series("mpi_s", "s", [100_000] * 4)
        node.execute("UPDATE series SET estimated = 1")
    page.open(box)
    assert "MPI, as a share of wall time (estimated)" in page.text("#series")
    assert "MPI: ~1.00 s" in page.told("#balance", "ArrowRight")


def test_tab_reaches_every_control_and_chart(ring):
    controls = "a, button:not([hidden]), input, select, summary, canvas"
    count = len(ring.each(controls, "0"))
    ring.browser.value("seen = new Set(); onfocusin = (event) => seen.add(event.target);"
                       " addEventListener('focusin', onfocusin)")
    ring.browser.press(*["Tab"] * count)
    assert ring.each(controls, "seen.has(it)") == [True] * count
    assert all(ring.each("canvas", "it.ariaLabel"))
    assert all(ring.each(".unseen", "it.textContent"))


def test_dark_and_narrow(page, box):
    write_ring(box.store)
    page.open(box, width=360, scheme="dark")
    assert page.first("html", "it.scrollWidth") == 360
    assert page.first("#profile td:nth-child(4)", "it.getBoundingClientRect().right") < 360

    def looks():
        page.told("#flame", "ArrowDown")
        background = page.first("body", "getComputedStyle(it).backgroundColor")
        return background, page.colour_at_cursor("#flame")

    assert looks() == ("rgb(15, 18, 23)", "#83491f")
    page.press("#theme", "Enter")
    assert looks() == ("rgb(244, 245, 247)", "#f8c9a0")


def test_names_stay_text(page, box):
    odd = ODD_NAMES[0]
    with Node(box.store, job=odd, name="<b>n", user=odd, mpi_library=odd, world_size=2) as node:
        for r in range(2):
            rank = node.rank(r, program=odd, mpi_s=r, state="killed", in_call=odd, site=odd)
            for name in [*ODD_NAMES, "\x1b[31mred", "x"]:
                rank.call(name, 1)
                rank.series(name, "s", [1], kind="region")
        node.execute("UPDATE region SET name = CAST(x'61ff' AS TEXT) WHERE name = 'x'")
    page.open(box)
    shown = {*ODD_NAMES, "?[31mred", "a\ufffd"}
    for rows in (page.rows("#profile"), page.table_of("#flame")):
        assert {row[0] for row in rows} == shown
    assert page.browser.value("document.title") == f"Job {odd}: {odd} · perfd"
    assert f"killed in {odd}" in page.text("#warnings")
    assert page.each("b, img, script", "it.tagName") == ["SCRIPT", "SCRIPT"]


def test_policy_lets_nothing_else_in(ring):
    assert ring.first("meta[http-equiv]", "it.content").startswith("default-src 'none';")
    ring.first("style", "document.head.append(Object.assign(it.cloneNode(),"
               " {textContent: 'body {display: none}'}))")
    assert ring.first("body", "getComputedStyle(it).display") == "block"
    wait_until(lambda: ring.browser.settle() and ring.browser.complaints, "the refusal")
    assert "Content Security Policy" in ring.browser.complaints.pop()


def test_serial_run(page, box):
    write_serial_run(box.store)
    page.open(box)
    assert "made no MPI calls" in page.text("#overview")
    assert "MPI" not in page.texts(".shares dt") and "Bytes" not in page.texts("#profile th")
    assert "perfd-wrap -c" in page.text("#counters .missing")
    assert page.text("#matrix .missing") == "No MPI calls were seen in this run."
    assert "perfd-cc -u" in page.text("#histograms .missing")
    assert "sampling was off" in page.text("#profile .note")


def test_running_job_with_gaps(page, box):
    for r, digest in enumerate((False, True)):
        with Node(box.store, name=f"n{r}", world_size=3, digest=digest, due=2e10) as node:
            node.rank(r, state="running", mpi_s=2, in_call="MPI_Recv", peer=2).call("MPI_Recv", 2)
    page.open(box)
    assert page.texts(".stats div")[:2] == ["Time so far 10.0 s", "Ranks 2 of 3"]
    assert "rank 2 is missing" in page.text("#warnings")
    assert "only totals from n1" in page.text("#warnings")
    page.choose("#balance", "MPI_Recv")
    assert page.table_of("#balance") == [
        ["0", "n0", "running", "2.00 s", "MPI_Recv with rank 2"],
        ["1", "n1", "running", "–", "MPI_Recv with rank 2"],
    ]


def test_large_matrix_is_added_up_in_blocks(page, box):
    write_stencil(box.store, nodes=8, ranks_per_node=128, neighbours=120)
    page.open(box)
    assert page.path.stat().st_size < 5e6
    assert "a cell adds up 2 by 2 ranks" in page.text("#matrix")
    assert f"Messages {1024 * sum(range(121)):,} " in page.text("#matrix .facts")
    assert page.told("#matrix", "ArrowRight", "+", "+").startswith(
        "Ranks 0–1 → ranks 2–3; Nodes: n0 → n0; Messages: 8; Bytes: 11 B"
    )
    assert page.first("#matrix .cursor", "it.offsetWidth") == 4
    page.open(box, "--rank", "5")
    assert page.told("#matrix", "ArrowRight").startswith("Rank 5 → rank 7; Nodes: n0 → n0")
    assert page.told("#matrix", "ArrowUp").endswith("the sender is not in this report")


def test_where_it_is_written(box):
    write_ring(box.store)
    said = box.perfq("html", "-o", "a.html").stderr
    assert said.startswith("perfq: wrote a.html (")
    assert box.perfq("html").stdout == (box.directory / "a.html").read_text()
    assert "No space left" in box.perfq("html", "-o", "/dev/full", status=1).stderr
    box.perfq("html", "--job", "none", "-o", "a.html", status=1)
    assert (box.directory / "a.html").stat().st_size > 0
    ours, theirs = pty.openpty()
    with open(ours), open(theirs):
        env = {name: os.fspath(value) for name, value in box.env.items()}
        result = subprocess.run(["perfq", "html"], stdout=theirs, stderr=subprocess.PIPE, env=env)
    assert result.returncode == 2 and b"-o report.html" in result.stderr


def trace(box, mpi, ranks, scenario):
    program = linked(box, "shown.c", mpi=mpi)
    options = ("--trace", "--trace-buffer", "256M", "--throttle", "off")
    box.run(*mpi.launch(ranks, "perfd-wrap", *options, program, scenario))


def calls_along(page, *first_keys):
    """What is told of each piece of a row of the timeline, from the start."""
    told = [page.told("#timeline", *["Shift+ArrowLeft"] * 10, *first_keys)]
    while (more := page.told("#timeline", "ArrowRight")) != told[-1]:
        told.append(more)
    return [text for text in told if not re.search(": (Own code|no data)", text)]


def test_timeline_has_each_call_and_message(page, box, mpi):
    trace(box, mpi, 2, "late")
    page.open(box)
    first, second = calls_along(page), calls_along(page, "ArrowDown")
    names = [re.search(": ([^;]*)", text)[1] for text in first]
    assert names[names.index(ODD_NAMES[0]):] == [
        ODD_NAMES[0], *["MPI_Send"] * 3, "Not recorded", "MPI_Finalize",
    ]
    nap = first[names.index(ODD_NAMES[0])].split("Length")[1]
    profiled = box.report.timing()[ODD_NAMES[0]]["incl_max_s"]
    assert seconds_in(nap) == pytest.approx(profiled, rel=0.02)
    assert [text.split("; ")[-1] for text in first + second if "tag" in text] == [
        f"{peer}: 1.00 KiB, tag {tag}" for peer in ("To rank 1", "From rank 0") for tag in (7, 8, 9)
    ]
    assert all("Called from: late (shown.c:" in text for text in second if "MPI_Recv" in text)

    def picture():
        return page.first("#timeline canvas", "it.toDataURL()")

    with_lines = picture()
    page.first("#timeline input", "it.click()")
    assert picture() != with_lines
    times = "#histograms .grid > :first-child"
    page.choose(times, "MPI_Recv")
    assert sum(int(row[1]) for row in page.table_of(times)) == 3
    assert "Approximate" not in page.text(times)

    page.open(box, "--rank", "1")
    assert "Not drawn: 3 messages" in page.text("#timeline")
    assert [row[0] for row in page.table_of("#timeline")] == ["rank 1"]
    page.open(box, "--from", "1h")
    assert "The trace ends at" in page.text("#timeline .missing")


def test_recorded_names_stay_text_in_every_output(page, box):
    """The job, a node and the program have one odd name, and the regions three more."""
    odd, regions = "=<b>\x1b[2J\x07", ["</script><b>", "=1+1", "\x1b]0;x\x07\x9b2J"]
    shown, regions_shown = "=<b>?[2J?", [*regions[:2], "?]0;x???2J"]
    program = shutil.copy(linked(box, "shown.c", mpi=MPICH), box.directory / odd)
    box.env.update(PERFD_JOB=odd, PERFD_NODE=odd)
    command = ["perfd-wrap", "--trace", program, "odd"]
    both = ["env", "PERFD_NODE=n0", *command, ":", "-n", 1, *command]
    said = box.run(*MPICH.launch(1, *both), status=None)
    assert not set("".join(said.perfd_lines)) & set("\x1b\x07\x9b")
    wait_until(lambda: box.report.states() == ["killed"] * 2, "both ends")

    def output(*arguments):
        result = box.perfq(*arguments)
        assert not set(result.stdout + result.stderr) & set("\x1b\x07\x9b"), arguments
        return result.stdout

    for report in ("summary", "jobs", "ranks", "top", "stuck", "trace", "waits", "calltree"):
        assert shown in output(report)
        json.loads(output(report, "--format", "json"))
        rows = csv.reader(io.StringIO(output(report, "--format", "csv")))
        assert not [cell for row in rows for cell in row if cell.startswith("=")], report
    assert f"--job '{shown}'" in output() and f"--job '{shown}'" in box.perfq("top").stderr
    assert regions_shown[2] in output("stuck")
    assert {odd, *regions} <= {row["name"] for row in box.report.rows("trace")}

    output("export", "--to", "otf2", "-o", "otf2")
    strings = {text.strip('"') for text in Otf2(box, "otf2").defined("STRING")}
    assert {shown, f"Job {shown}", *regions_shown} <= strings
    output("export", "--to", "perfetto", "-o", "perfetto")
    assert {odd, *regions} <= {each.name for each in Perfetto(box.directory / "perfetto").slices}

    page.open(box)
    assert page.text("h1") == f"Job {shown}: {shown}"
    assert {*regions_shown, "Node boundary"} <= set(page.texts("#timeline .legend li"))
    assert page.colour_at("#timeline", 100, 48) == page.colour("bound")
    assert page.told("#timeline", "ArrowDown").startswith(f"Rank 1 on {shown}: ")
    assert page.each("b, script", "it.tagName") == ["SCRIPT", "SCRIPT"]


def test_large_trace_is_coarsened_and_a_window_has_it_all(page, box):
    trace(box, OPENMPI, 1, "busy")
    page.open(box)
    assert page.path.stat().st_size < 5e6
    assert "too large to show call by call" in page.text("#timeline .caveat")
    assert "One message in 2 is kept" in page.text("#timeline .caveat")

    def span():
        return seconds_in(page.text("#timeline .aside").split("(")[1])

    whole, (row,) = span(), page.table_of("#timeline")
    shares = dict(zip(page.texts("#timeline thead th"), row))
    for name in ("nap", "MPI_Barrier"):
        profiled = 100 * box.report.timing()[name]["excl_max_s"] / whole
        assert float(shares[name].rstrip("%")) == pytest.approx(profiled, abs=3)

    page.told("#timeline", "+", "+")
    assert span() == pytest.approx(whole / 4, rel=0.02)
    page.browser.mouse("Wheel", *page.point("#timeline", 300, 20), deltaX=0, deltaY=-200)
    wait_until(lambda: span() == pytest.approx(whole / 8, rel=0.02), "the wheel to zoom")
    page.told("#timeline", *"++++++")
    page.open(box, *shlex.split(page.text("#timeline .command"))[2:-2])
    assert page.texts("#timeline .caveat") == []
    assert span() == pytest.approx(whole / 512, rel=0.05)
    assert "Length: " in page.told("#timeline", "ArrowRight")


def test_many_threads_share_rows(page, box):
    trace(box, MPICH, 1, "crowd")
    page.open(box)
    assert "a row has 2 threads" in page.text("#timeline .caveat")
    page.table_of("#timeline")
    assert "meet" in page.texts("#timeline .legend li")
    assert page.text("#timeline .table-foot span") == "15 of 150 rows"


def test_lammps(page, box):
    box.run(*OPENMPI.launch(2, "perfd-wrap", "--sample", 1000, "lmp", "-in", MELT, "-log", "none"))
    page.open(box)
    page.press("#profile .table-foot button", "Enter")
    rows = {row[0]: row for row in page.rows("#profile")}
    calls = box.report.calls()
    assert {name: int(rows[name][7].replace(",", "")) for name in calls} == calls
    hottest = rows["LAMMPS_NS::PairLJCut::compute"]
    assert (hottest[1], hottest[3][0], hottest[7]) == ("Sampled", "~", "–")
    page.choose("#flame", "Samples alone")
    page.press("#flame input", *"ljcut")
    assert page.text("#flame .aside").startswith("Matches have")
    assert "Resident memory" in page.texts("#series h3")

"""Judges a trial. Each check raises a Violation that says what is wrong."""

import contextlib
import json
import re
import signal
import sqlite3
import time
from functools import partial

from faults.kinds import AFTER, ENDING, STARTING, TEAR_ROW
from processes import wait_until

# For each kind of figure: its report, and the columns of its rank, its key and its count.
_REPORTS = {
    "calls": (["timing", "--by", "rank"], "rank", "name", "calls"),
    "send": (["commmatrix", "--side", "send"], "src", "dst", "messages"),
    "recv": (["commmatrix", "--side", "recv"], "dst", "src", "messages"),
}
# The warnings that mark figures.
_STALE = "{ranks} (?:is|are) (?:missing|still running|lost)"
_UNRECORDED = r"not recorded for lack of memory \({ranks}\)"
_TORN = r"off by one call \({ranks}\)"
_UNTRACED = r"could not get at (?:its|their) buffers \({ranks}\)"
_REPLACED = "its file was replaced while it was read"
_KILLED = "{ranks} (?:was|were) killed"

_LAUNCHER_CRASHES = [("PMIx_server_finalize", -signal.SIGSEGV), ("error sending PMI response", 255)]
_UPSETS_COLLECTOR = "collector (killed|replaced|out of)"


class Violation(Exception):
    pass


def require(condition, complaint):
    if not condition:
        raise Violation(complaint)


def _own_lines(result):
    """Launchers add their own words on a death."""
    return [line for line in result.stdout.splitlines() if line.startswith("ledger")]


def check_program(trial, result, plain, killed=None):
    """`plain` and `killed` are the results without perfd."""
    if killed:
        statuses = [killed.status]
        if trial.last_moment == ENDING:  # it may come too late, or trip up the launcher itself
            crashes = [status for text, status in _LAUNCHER_CRASHES if text in result.stderr]
            statuses += crashes or [plain.status]
        require(result.status in statuses, f"exit status {result.status}")
        lines = _own_lines(result)
        wanted = _own_lines(plain)[:max(len(lines), trial.last_moment)]
        require(lines == wanted, f"the output is {lines}")
        return
    require(result.status == plain.status, f"exit status {result.status}, not {plain.status}")
    require(result.stdout == plain.stdout, f"the output is {result.stdout!r}")
    others = [line for line in result.stderr.splitlines() if line not in result.perfd_lines]
    require(plain.status or others == plain.stderr.splitlines(), f"stderr has {others}")


def check_files(trial):
    """Those in the store, and those that were published on the node in its place."""
    runs = [*trial.store.glob("*/*"), *trial.runtime.glob("**/unpublished/*/*")]
    for path in [path for run in runs for path in run.glob("[!.]*.d*")]:
        # A collector may withdraw it, or replace it by a newer one, at any time.
        with contextlib.suppress(FileNotFoundError), contextlib.closing(sqlite3.connect("")) as db:
            try:
                db.deserialize(path.read_bytes() or b"empty")
                verdict = db.execute("PRAGMA integrity_check").fetchall()
            except sqlite3.DatabaseError as error:
                verdict = error
            require(verdict == [("ok",)], f"{path.name} fails integrity_check: {verdict}")


def _ask(perfq, *arguments):
    """None if perfq says that it has nothing to read."""
    result = perfq(*arguments, "--format", "json", status=None)
    require(result.status == 0 or result.status == 1 and result.stderr, f"perfq: {result}")
    return json.loads(result.stdout) if result.status == 0 else None


def _marked(report, mark):
    """The ranks of which one of the report's warnings says so."""
    ranks = set()
    for warning in report["run"]["warnings"]:
        if found := re.search(mark.format(ranks=r"ranks? ([-,\d]+)"), warning):
            for first, last in re.findall(r"(\d+)-?(\d*)", found[1]):
                ranks.update(range(int(first), int(last or first) + 1))
    return ranks


def _figures(report, kind, rank):
    _, rank_column, key, count = _REPORTS[kind]
    rows = [row for row in report["rows"] if row.get("group", "mpi") == "mpi"]
    return {row[key]: (row[count], row["bytes"] or 0) for row in rows if row[rank_column] == rank}


def check_report(report, kind, pages):
    """Each figure lies between what the rank had done and what it had begun, which are the same
    unless it died in a call. Only a warning that names the rank excuses less, and none excuses more
    but that of a torn row. Returns the ranks that are so marked."""
    lagging = _marked(report, _STALE) | _marked(report, _UNRECORDED)
    if any(_REPLACED in warning for warning in report["run"]["warnings"]):
        lagging = set(range(len(pages)))  # they are all on that node
    for rank, page in enumerate(pages):
        shown = _figures(report, kind, rank)
        done, begun = page.done.figures(kind), page.begun.figures(kind)
        slack = rank in _marked(report, _TORN)
        for key in {*shown, *begun}:
            figure, most = shown.get(key, (0, 0)), begun.get(key, (0, 0))
            least = (0, 0) if rank in lagging else done.get(key, (0, 0))
            require(
                least[0] <= figure[0] <= most[0] + slack and least[1] <= figure[1] <= most[1],
                f"rank {rank} has {kind} {key} = {figure}, but did {done.get(key)} and began "
                f"{most}; the warnings are {report['run']['warnings']}",
            )
    return lagging


def check_glimpse(trial, perfq):
    """While files may still change, each report is judged alone. Returns whether all were whole."""
    whole = True
    for kind, (arguments, *_) in _REPORTS.items():
        report = _ask(perfq, *arguments)
        whole &= bool(report) and not check_report(report, kind, trial.pages)
    return whole


def _check_times(trial, rows):
    longest_s = time.monotonic() - trial.began
    for row in rows:
        for column in {"elapsed_s", "mpi_s", "incl_s", "excl_s"} & set(row):
            require(0 <= (row[column] or 0) <= longest_s, f"{column} is impossible in {row}")


def _check_sums(timing, by_rank):
    """The totals may come from a digest, and the detail from an earlier file."""
    lags = any("older than the totals" in warning for warning in by_rank["run"]["warnings"])
    for row in timing["rows"]:
        calls = [each["calls"] for each in by_rank["rows"] if each["name"] == row["name"]]
        agrees = row["calls"] >= sum(calls) if lags else row["calls"] == sum(calls)
        require(agrees, f"{row['name']}: {row['calls']} is not {calls}")


def _events_of(done):
    """The program and each call have an entry and an exit. Each end of a message is one more event,
    and so are a request's end and a barrier."""
    calls, sent, received = (sum(n for n, _ in done.figures(kind).values()) for kind in _REPORTS)
    others = sum(done.figures("calls")[name][0] for name in ("MPI_Wait", "MPI_Barrier"))
    return 2 * (1 + calls) + sent + received + others


def _check_trace(trial, ask, exact_ranks):
    threads = ask("sql", "SELECT rank, stored + dropped AS events FROM trace_threads")
    shown = {row["rank"]: row["events"] for row in threads["rows"]}
    for rank in exact_ranks - _marked(threads, _UNTRACED):
        events = _events_of(trial.pages[rank].done)
        require(shown.get(rank) == events, f"rank {rank} made {events} events, but has {shown}")
    ask("waits")


def _check_run(trial, ask):
    require(ask("summary"), "a run is listed, but has no summary")
    ranks = ask("ranks")["rows"]
    states = [None] * len(trial.pages)
    for row in ranks:
        require(states[row["rank"]] is None, f"rank {row['rank']} is there twice")
        states[row["rank"]] = row["state"]
    killed = {rank for rank, state in enumerate(states) if state == "killed"}
    exited = {rank for rank, state in enumerate(states) if state == "exited"}

    reports = {kind: ask(*how[0]) for kind, how in _REPORTS.items()}
    for kind, report in reports.items():
        require(report, f"there are ranks, but no report of {kind}")
        lagging = check_report(report, kind, trial.pages)
        require(_marked(report, _KILLED) == killed, f"{report['run']['warnings']} for {states}")
        require(len(lagging | killed | exited) == len(states), f"no warning of {states}")
    _check_sums(ask("timing"), reports["calls"])
    _check_times(trial, [*ranks, *reports["calls"]["rows"]])
    if "--trace" in trial.plan.flags:
        _check_trace(trial, ask, exited - lagging)
    if any(fault.kind == TEAR_ROW for fault in trial.struck) and len(killed) == len(states):
        require(_marked(reports["calls"], _TORN), "the torn row is not marked")
    return states


def check_last_state(trial):
    """Once no collector is left. Returns the ranks' states in each run, None for a missing one."""
    jobs = _ask(trial.perfq, "jobs")
    names = [f"{row['job']}.{row['run']}" for row in (jobs["rows"] if jobs else [])]
    return [_check_run(trial, partial(_ask, partial(trial.perfq, "--job", name))) for name in names]


def _has(trial, pattern, when=lambda fault: True):
    return any(re.search(pattern, fault.kind.name) and when(fault) for fault in trial.tried)


def _has_excuse(trial):
    """Whether results may fall short with nobody left to say so."""
    if _has(trial, "runtime removed|replaced", lambda fault: fault.moment == STARTING):
        return True  # the ranks may have two collectors
    if trial.site and _has(trial, "store removed") and _has(trial, "runtime"):
        return True  # the store may pass for one that only the job sees, with no working file left
    if _has(trial, f"{_UPSETS_COLLECTOR}|removed", lambda fault: fault.moment == ENDING):
        return True
    # When rank 0 fails, the launcher may kill the others.
    return bool(trial.plan.death or trial.plan.status) and _has_cause(trial, at_end=True)


def _has_cause(trial, at_end):
    """Whether ranks could have no collector: from their start, or after a loss of it."""
    if _has(trial, "runtime read-only", lambda fault: fault.moment <= STARTING):
        return True
    return at_end and _has(trial, _UPSETS_COLLECTOR)


def check_recovery(trial, result, was_whole, runs):
    """Marking all as incomplete is not enough: a loss needs a cause, and the user is told."""
    if _has_excuse(trial):
        return
    require(len(runs) <= 1, f"one launch made the runs {runs}")
    states = set(runs[0]) if runs else {None}
    if trial.plan.death or trial.plan.status:
        require(states <= {"killed", "exited"}, f"the ranks are {runs}")
        return
    # Only a node's first rank speaks of a late collector, and it may have ended in time.
    is_late = _has(trial, "collector stopped", lambda fault: fault.moment == ENDING)
    require(was_whole or result.perfd_lines or is_late, "results fell short without a word")
    if states != {"exited"}:
        lasted = _has(trial, "", lambda fault: fault.kind.lasts and fault.healed == AFTER)
        require(_has_cause(trial, at_end=lasted), f"the ranks are {runs}, for no good reason")
        told = re.search("missing|without a profile|may come later", "".join(result.perfd_lines))
        require(told, f"the ranks are {runs}, after {result.perfd_lines}")


def check_monitors(trial):
    """With its files gone, a service that is then killed or cannot run the hook forgets them."""
    site = trial.site
    if _has(trial, "service") and _has(trial, "runtime removed"):
        return
    with contextlib.suppress(TimeoutError):
        wait_until(lambda: site.actions()[-1:] != ["pause"], "the monitors")
    require(site.actions()[-1:] != ["pause"], "the site's monitors stay paused")

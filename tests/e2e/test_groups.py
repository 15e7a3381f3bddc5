"""What all trace groups share: -g, whose calls count, and real programs with every group on."""

import re

import pytest

from probed import linked, package_flags, tree
from toolchain import OPENMPI, SHARED, TOP, build

KNOWN = "heap io stdio sysio math system omp pthreads shmem"


def preloaded(box, *options, env=None):
    listing = box.run("perfd-wrap", *options, "printenv", "LD_PRELOAD", env=env).stdout
    return re.findall(r"libperfd-group-(\w+)", listing)


@pytest.mark.parametrize("options, env", [(["-g", "io,haep"], {}), ([], {"PERFD_GROUPS": "haep"})])
def test_an_unknown_group_is_refused_with_the_list(box, options, env):
    result = box.run("perfd-wrap", *options, "touch", "ran", env=env, status=125)
    assert '"haep" (did you mean heap?)' in result.stderr and KNOWN in result.stderr
    assert not (box.directory / "ran").exists()


def test_only_the_groups_that_are_asked_for_are_loaded(box):
    assert preloaded(box) == preloaded(box, "-g", "mpi", env={"PERFD_GROUPS": "heap"}) == []
    assert preloaded(box, env={"PERFD_GROUPS": " IO, io,\r"}) == ["stdio", "sysio", "common"]
    assert preloaded(box, "-g", "omp", "--groups=math") == ["math", "omp", "common"]
    assert preloaded(box, "-g", "omp", "perfd-wrap") == ["omp", "common"]
    assert preloaded(box, "-g", "omp", "perfd-wrap", "-g", "math") == ["math", "common"]


def test_the_commands_of_a_script_stay_dormant(box):
    script = f"{build('maths.c', '-fno-builtin', '-lm')} values | wc -l"
    assert box.run("perfd-wrap", "-g", "all", "sh", "-c", script).stdout == "154\n"
    assert len(box.runs()) == 1 and "sin" not in box.report.timing()


def test_calls_inside_mpi_and_in_its_threads_get_no_rows(box, mpi):
    box.run(*mpi.launch(2, "perfd-wrap", "-g", "all", mpi.build("steps.c"), "barriers", 10))
    calls = tree(box)
    assert calls["MPI_Barrier"] == 20 and not [name for name in calls if re.match("MPI_.*;", name)]
    assert "(thread)" not in box.report.timing()


def test_perfds_own_calls_are_not_counted(box):
    program = linked(box, "one_region.c")
    box.run("perfd-wrap", "-g", "all", "-c", "perf::PAGE-FAULTS", "--interval", "0.05", program)
    assert {row["group"] for row in box.report.timing().values()} == {"program", "user"}


def test_gptls_own_calls_are_not_counted(box):
    program = build("gptl_report.c", *package_flags(box.prefix, "perfd-gptl"))
    box.run("perfd-wrap", "-g", "all", program)
    assert "solve" in (box.directory / "timing.0").read_text() and tree(box) == {"solve": 1}


def test_traced_calls_get_counts(box):
    command = ["perfd-wrap", "-g", "system", "-c", "perf::TASK-CLOCK"]
    box.run(*command, build("system_calls.c"), "calls")
    rows = box.report.rows("counters")
    counts = {row["name"]: row["value"] for row in rows if "TASK-CLOCK" in row["event"]}
    assert 0 < counts["mmap"] < counts["(total)"]


def test_another_tool_behind_the_groups_still_sees_its_calls(box):
    program, env = OPENMPI.build("steps.c"), {"LD_PRELOAD": build("other_sleep.c", *SHARED)}
    result = box.run("perfd-wrap", "-g", "all", "sleep", "0", env=env)
    assert result.stdout == "the other tool saw nanosleep\n" and tree(box)["nanosleep"] == 1
    env = {"LD_PRELOAD": "libjemalloc.so.2"}
    box.run(*OPENMPI.launch(2, "perfd-wrap", "-g", "all", program, "barriers", 3), env=env)
    assert box.report.calls()["MPI_Barrier"] == 6


def groups_seen(box):
    return {row["group"] for row in box.report.timing().values()}


def test_lammps_keeps_its_results_with_all_groups(box):
    def thermodynamics(*wrapper):
        command = ["lmp", "-in", TOP / "examples/melt.in", "-var", "steps", 50, "-log", "none"]
        output = box.run(*OPENMPI.launch(2, *wrapper, *command)).stdout
        return re.search(r"Step +Temp.*?(?=Loop time)", output, re.DOTALL).group()

    assert thermodynamics("perfd-wrap", "-g", "all") == thermodynamics()
    assert groups_seen(box) >= {"mpi", "heap", "stdio", "math"}


def test_hpcc_passes_its_checks_with_all_groups(box):
    settings = "HPL.out 8 1 100 1 20 0 1 1 2 16.0 1 2 1 4 1 2 1 1 1 1 1 1 2 64 0 0 1 8 # 0 0 0 0"
    (box.directory / "hpccinf.txt").write_text("\n".join(["#", "#", *settings.split(), ""]))
    box.run(*OPENMPI.launch(2, "perfd-wrap", "-g", "all", "hpcc"), timeout=300)
    output = (box.directory / "hpccoutf.txt").read_text()
    assert "Success=1" in output and "FAILED" not in output
    assert groups_seen(box) >= {"mpi", "heap", "stdio", "math"}


PYTHON = """
import hashlib, math, os, subprocess
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(3) as pool:
    values = list(pool.map(math.sin, range(1000)))
if os.fork() == 0:
    os._exit(5)
print(hashlib.sha256(repr(values).encode()).hexdigest(), os.wait()[1])
print(subprocess.check_output(["echo", "child"]))
"""


@pytest.mark.parametrize("language, sines", [("python", 1000), ("fortran", 1830)])
def test_threaded_programs_keep_their_results_with_all_groups(box, language, sines):
    command = ["python3", "-c", PYTHON] if language == "python" else [build("team.f90", "-fopenmp")]
    assert box.run("perfd-wrap", "-g", "all", *command).stdout == box.run(*command).stdout
    assert box.report.timing()["sin"]["calls"] == sines
    assert groups_seen(box) >= {"heap", "math", "pthreads"}

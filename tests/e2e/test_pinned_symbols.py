"""What the agent brings into a program's address space."""

import re
import subprocess
from pathlib import Path

from toolchain import TOP

PINNED = TOP / "tests/pinned/exports.txt"


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def exports(library):
    return set(output("nm", "--dynamic", "--defined-only", "--just-symbols", library).split())


def test_the_agent_exports_the_pinned_names_and_no_others(prefix):
    assert exports(prefix / "lib/libperfd.so.0") == set(PINNED.read_text().split())


def test_the_agent_needs_only_the_c_library(prefix):
    needed = re.findall(r"NEEDED\s+(\S+)", output("objdump", "-p", prefix / "lib/libperfd.so.0"))
    assert [name for name in needed if not name.startswith("ld-linux")] == ["libc.so.6"]


def test_no_library_calls_the_loader_for_its_thread_variables(prefix):
    """That call is slow, and may allocate: in a signal handler, or inside a wrapped malloc."""
    libraries = [*prefix.glob("lib/libperfd*.so.0"), *prefix.glob("lib/perfd/libperfd*.so")]
    assert libraries
    assert [path.name for path in libraries if "__tls_get_addr" in output("nm", "-D", path)] == []


def test_each_fortran_entry_point_of_a_recorded_call_is_taken(prefix):
    ours = exports(prefix / "lib/libperfd.so.0")
    calls = {name.lower() for name in ours if name.startswith("MPI_")}
    libraries = ("libmpichfort.so", "libmpi_mpifh.so", "libmpi_usempif08.so")
    paths = [Path(output("gcc", f"-print-file-name={name}").strip()) for name in libraries]
    theirs = {
        name
        for path in paths
        for name in exports(path)
        if (match := re.fullmatch(r"(mpi_\w+?)(_cptr)?(_f08(ts)?)?(_large)?_", name))
        and match[1] + "_c" * bool(match[5]) in calls
    }
    assert len(theirs) > 700
    assert theirs - ours == set()

"""Compiles the programs in tests/programs, once, and knows each MPI library's commands."""

import hashlib
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
PROGRAMS = TOP / "tests/programs"
CACHE = TOP / "build-dev/test-programs"
SHARED = ("-shared", "-fPIC")
# Set by ./dev races: the options of ThreadSanitizer, with which programs are then built.
RACES = os.environ.get("PERFD_TEST_RACES")

_C_FLAGS = ("-D_GNU_SOURCE", "-pthread", "-Wall", "-Wextra")
# For each suffix: the plain compiler, MPI's wrapper for it, and their flags.
_LANGUAGES = {
    ".c": ("gcc", "mpicc", _C_FLAGS),
    ".cc": ("g++", "mpicxx", _C_FLAGS),
    ".f90": ("gfortran", "mpifort", ()),
    ".F90": ("gfortran", "mpifort", ()),
}


@dataclass(frozen=True)
class Mpi:
    name: str
    launcher: str
    slurm_plugin: str

    def build(self, source, *flags):
        return build(source, *flags, mpi=self)

    def launch(self, ranks, *command):
        """The command line that starts `command` on so many ranks."""
        return [self.launcher, "-n", ranks, *command]


OPENMPI = Mpi("openmpi", "mpirun.openmpi", "pmix")
MPICH = Mpi("mpich", "mpiexec.hydra", "pmi2")


def build(source, *flags, mpi=None, compiler=None):
    """Returns the path of the binary, which is named after its source and has line numbers."""
    path = PROGRAMS / source
    plain, wrapper, language_flags = _LANGUAGES[path.suffix]
    compiler = compiler or (f"{wrapper}.{mpi.name}" if mpi else plain)
    command = [compiler, "-g", "-O0", *language_flags, str(path), *map(str, flags)]
    command += ["-fsanitize=thread"] if RACES else []

    key = hashlib.sha256(repr(command).encode())
    for part in [path, *sorted(PROGRAMS.glob("*.h"))]:
        key.update(part.read_bytes())
    name = f"lib{path.stem}.so" if "-shared" in flags else path.stem
    binary = CACHE / key.hexdigest()[:16] / name
    if not binary.exists():
        binary.parent.mkdir(parents=True, exist_ok=True)
        # Parallel workers may build the same program. The first link wins, and stays in place.
        with tempfile.TemporaryDirectory(dir=binary.parent) as scratch:
            subprocess.run([*command, "-o", name], cwd=scratch, check=True)
            try:
                os.link(Path(scratch, name), binary)
            except FileExistsError:
                pass
    return binary


def arena_flags():
    """For a program that includes own_arena.h. A change of the arena rebuilds it."""
    layout = hashlib.sha256((TOP / "proto/arena.h").read_bytes()).hexdigest()[:8]
    return [f"-I{TOP}", f"-DLAYOUT=0x{layout}"]


def line_of(source, text):
    """The number of the one line of a test program that holds `text`."""
    lines = (PROGRAMS / source).read_text().splitlines()
    (number,) = [number for number, line in enumerate(lines, 1) if text in line]
    return number


def faketime_library():
    """To preload. Its command fails if a killed process with the same id has left a semaphore."""
    (library,) = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
    return library

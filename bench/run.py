"""Runs benchmarks and prints each figure beside its bar. Exits with 1 if a bar is missed."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks import BENCHMARKS
from figures import HEADING
from lab import BenchError, Lab


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all")
    parser.add_argument("--list", action="store_true", help="describe the benchmarks")
    parser.add_argument("--effort", type=float, default=1, help="multiplies the rounds")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--prefix", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in BENCHMARKS:
            parser.error(f"no benchmark {name}; there are: {', '.join(BENCHMARKS)}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    if arguments.list:
        for name, benchmark in BENCHMARKS.items():
            print(f"{name:<10}{benchmark.__doc__}")
        return 0

    missed = False
    print(HEADING, flush=True)
    # The last collector may still be removing its own files.
    with tempfile.TemporaryDirectory(prefix="perfd-bench-", ignore_cleanup_errors=True) as scratch:
        build, prefix = arguments.build.resolve(), arguments.prefix.resolve()
        lab = Lab(build, prefix, Path(scratch), arguments.effort)
        for name in arguments.names or BENCHMARKS:
            for figure in BENCHMARKS[name](lab):
                print(figure, flush=True)
                missed |= figure.verdict == "MISSED"
    return 1 if missed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BenchError as error:
        sys.exit(f"bench: {error}")

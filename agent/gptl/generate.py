"""Makes GPTL's Fortran interface: generate.py fortran.txt gptl.h OUTPUT...

Each output is known by its name; see WRITERS.
"""
import re
import sys
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Kind:
    fortran: str
    parameter: str  # in C, with {} for its name
    argument: str = "{0}"


KINDS = {
    "int": Kind("integer(c_int)", "const int *{}", "*{0}"),
    "int_out": Kind("integer(c_int)", "int *{}"),
    "comm": Kind("integer(c_int)", "const int *{}", "ranks_comm_from_fortran(*{0})"),
    "counters": Kind("integer(c_long_long)", "long long *{}"),
    "double": Kind("real(c_double)", "const double *{}", "*{0}"),
    "double_out": Kind("real(c_double)", "double *{}"),
    "float_out": Kind("real(c_float)", "float *{}"),
    "text": Kind("character(len=*)", "const char *{}", "FORTRAN_TO_C({0}, {0}_length)"),
    "text_out": Kind("character(len=*)", "char *{}"),
}


@dataclass(frozen=True)
class Function:
    name: str
    by_hand: bool
    arguments: dict[str, str]

    @property
    def prototype(self) -> str:
        parameters = [KINDS[kind].parameter.format(name) for name, kind in self.arguments.items()]
        texts = (name for name, kind in self.arguments.items() if kind.startswith("text"))
        parameters += [f"UNUSED hidden_length {name}_length" for name in texts]
        return f"int {self.name.lower()}_({', '.join(parameters) or 'void'})"


@dataclass(frozen=True)
class Interface:
    functions: list[Function]
    constants: list[tuple[str, str]]


def read_function(line: str) -> Function:
    name, *arguments = line.split()
    kinds = dict(argument.split(":") for argument in arguments)
    return Function(name.lstrip("*"), name.startswith("*"), kinds)


def prototypes(interface: Interface) -> Iterator[str]:
    yield '#include "agent/gptl/fortran.h"'
    for function in interface.functions:
        yield f"GPTL_API {function.prototype};"


def entries(interface: Interface) -> Iterator[str]:
    yield '#include "agent/gptl/entries.h"'
    for function in interface.functions:
        arguments = [KINDS[kind].argument.format(name) for name, kind in function.arguments.items()]
        if not function.by_hand:
            yield f"{function.prototype} {{ return {function.name}({', '.join(arguments)}); }}"


def include_file(interface: Interface) -> Iterator[str]:
    yield "! GPTL's constants and functions, for fixed and free form. See gptl.h."
    for name, value in interface.constants:
        yield f"      integer {name}\n      parameter ({name} = {value})"
    for function in interface.functions:
        yield f"      integer {function.name}\n      external {function.name}"


def interface_body(function: Function) -> Iterator[str]:
    heading = f"integer(c_int) function {function.name}({', '.join(function.arguments)})"
    yield "    " + " &\n        ".join(textwrap.wrap(heading, 80))
    yield "      import"
    for name, kind in function.arguments.items():
        if kind == "counters":  # programs pass a scalar or an array
            yield f"      !GCC$ ATTRIBUTES NO_ARG_CHECK :: {name}"
        yield f"      {KINDS[kind].fortran} :: {name}"
    yield "    end function"


def module(interface: Interface) -> Iterator[str]:
    yield textwrap.dedent("""\
        ! GPTL's constants and functions; see gptl.h. The module has no code, so for another
        ! compiler it is enough to compile this file with that one.
        module gptl
          use, intrinsic :: iso_c_binding, only: c_double, c_float, c_int, c_long_long
          implicit none
          private :: c_double, c_float, c_int, c_long_long""")
    for name, value in interface.constants:
        yield f"  integer(c_int), parameter :: {name} = {value}"
    yield "  interface"
    for function in interface.functions:
        yield from interface_body(function)
    yield textwrap.dedent("""\
            subroutine gptlprocess_namelist(filename, unitno, outret)
              import
              character(len=*) :: filename
              integer(c_int) :: unitno, outret
            end subroutine
          end interface
        end module""")


WRITERS: dict[str, Callable[[Interface], Iterator[str]]] = {
    "entries.h": prototypes,
    "entries.c": entries,
    "gptl.inc": include_file,
    "gptl.f90": module,
}


def main(table: str, header: str, *outputs: str) -> None:
    lines = [line for line in Path(table).read_text().splitlines() if line and line[0] != "#"]
    constants = re.findall(r"^ +(GPTL\w+) = (\d+)", Path(header).read_text(), re.MULTILINE)
    interface = Interface([read_function(line) for line in lines], constants)
    for output in map(Path, outputs):
        output.write_text("\n".join(WRITERS[output.name](interface)) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])

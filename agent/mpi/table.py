"""Reads calls.txt, and adds each row's non-blocking, persistent and large-count relatives."""
import re
from dataclasses import dataclass, replace
from pathlib import Path

from actions import ACTIONS, Action

FORMS = {"i", "init", "c", "v4", "cptr", "attr", "coll", "sync", "hot"}


@dataclass(frozen=True)
class Call:
    name: str  # without MPI_
    forms: frozenset[str]
    parameters: tuple[str, ...]
    action: Action
    arguments: tuple[str, ...]
    large: bool = False

    @property
    def base(self) -> str:
        """The name in Fortran, where large counts have none of their own."""
        return self.name.removesuffix("_c") if self.large else self.name

    @property
    def makes_request(self) -> bool:
        return len(self.parameters) > 1 and self.parameters[-1] == "request"


def split_arguments(text: str) -> tuple[str, ...]:
    """Splits at the commas that are outside brackets."""
    arguments, depth = [""], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if character == "," and depth == 0:
            arguments.append("")
        else:
            arguments[-1] += character
    return tuple(f"({argument.strip()})" for argument in arguments if argument)


def parse(line: str) -> Call:
    match = re.fullmatch(r"(\w+)([\w ]*):([\w ]*)(?:: (\w+)\((.*)\))?", line)
    if not match or not set(match[2].split()) <= FORMS or (match[4] or "") not in ACTIONS:
        raise SystemExit(f"calls.txt: cannot read: {line}")
    forms = frozenset(match[2].split())
    return Call(
        name=match[1],
        forms=forms | {"coll"} if "sync" in forms else forms,
        parameters=tuple(match[3].split()),
        action=ACTIONS[match[4] or ""],
        arguments=split_arguments(match[5] or ""),
    )


def relatives(call: Call) -> list[Call]:
    calls = [call]
    version_4 = call.forms - {"hot"} | {"v4"}
    if "i" in call.forms:
        calls.append(
            replace(
                call,
                name="I" + call.name.lower(),
                forms=call.forms - {"sync"},
                parameters=(*call.parameters, "request"),
            )
        )
    if "init" in call.forms:
        calls.append(
            replace(
                call,
                name=call.name + "_init",
                forms=version_4 - {"sync"},
                parameters=(*call.parameters, "info", "request"),
                action=Action(after=call.action.persistent or "", bytes=call.action.bytes),
            )
        )
    if "c" in call.forms:
        calls += [
            replace(one, name=one.name + "_c", forms=one.forms - {"hot"} | {"v4"}, large=True)
            for one in calls
        ]
    return calls


def read_calls(path: Path) -> list[Call]:
    lines = (line.strip() for line in path.read_text().splitlines())
    rows = (parse(line) for line in lines if line and not line.startswith("#"))
    calls = [call for row in rows for call in relatives(row)]
    return sorted(calls, key=lambda call: "hot" not in call.forms)  # see site_for, in call.h

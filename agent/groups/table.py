"""Reads calls.txt, whose first lines describe it."""

import re
from dataclasses import dataclass, field
from pathlib import Path

FLAGS = {"hides", "final", "waits", "tries", "plain", "walks"}
CODE = {"first", "before", "through", "bytes", "after", "x86"}


@dataclass
class Call:
    result: str
    name: str
    parameters: list[str]
    options: dict[str, str]

    @property
    def arguments(self) -> list[str]:
        """The name is a parameter's last word, or the first in a pointer to a function."""
        found = (re.search(r"\(\*(\w+)\)|(\w+)(\[\w*\])?$", each) for each in self.parameters)
        return [match[1] or match[2] for match in found if match]

    @property
    def shown(self) -> str:
        return self.options.get("as", self.name)


@dataclass
class Group:
    headers: list[str]
    calls: list[Call] = field(default_factory=list)


def read_option(text: str) -> tuple[str, str]:
    if text in FLAGS:
        return text, ""
    if text.startswith("as "):
        return "as", text[3:].strip()
    word, _, code = text.partition(":")
    if word not in CODE:
        raise ValueError(f"no such option: {text}")
    return word, code.strip()


def names_of(pattern: str) -> list[str]:
    match = re.search(r"\{(.*?)\}", pattern)
    if not match:
        return [pattern]
    choices = (pattern.replace(match[0], choice, 1) for choice in match[1].split(","))
    return [name for choice in choices for name in names_of(choice)]


def read_row(row: str, shared: list[str]) -> list[Call]:
    prototype, *options = re.split(r"\s+\|\s+", row)
    match = re.fullmatch(r"(.*?[ *])([\w{},]+)\((.*)\)", prototype)
    if not match:
        raise ValueError(f"no prototype: {prototype}")
    listed = re.findall(r"(?:[^,(]|\([^)]*\))+", match[3])
    parameters = [each.strip() for each in listed if each != "void"]
    return [
        Call(
            match[1].strip(),
            name,
            parameters,
            dict(read_option(option.replace("$NAME", name)) for option in options + shared),
        )
        for name in names_of(match[2])
    ]


def read_repeats(text: str) -> list[dict[str, str]]:
    variables, _, cases = text.partition("=")
    spelling = str.maketrans("+;", " ,", "-")
    values = ([word.translate(spelling) for word in case.split()] for case in cases.split(","))
    return [dict(zip(variables.split(), case)) for case in values]


def fill_in(row: str, values: dict[str, str]) -> str:
    for variable in sorted(values, key=len, reverse=True):
        row = re.sub(rf"\$(?!NAME){variable}", values[variable], row)
    return row


def read(path: Path) -> dict[str, Group]:
    """The groups, by name."""
    groups = {}
    repeats: list[dict[str, str]] = [{}]
    text = re.sub(r"\n +", " ", re.sub(r"(?m)^#.*\n", "", path.read_text()))
    for line in text.splitlines():
        if heading := re.fullmatch(r"\[(\w+)\](.*)", line):
            words = heading[2].split()
            shared = [word for word in words if word in FLAGS]
            group = groups[heading[1]] = Group([word for word in words if word not in FLAGS])
        elif line.startswith("each "):
            inner = read_repeats(line.removeprefix("each "))
            repeats = [outer | case for outer in repeats for case in inner]
        elif line:
            for case in repeats:
                group.calls += read_row(fill_in(line, case), shared)
        else:
            repeats = [{}]
    return groups

"""usage: generate.py TABLE GROUP WRAPPERS.c VERSIONS.map [LIBRARY]...

Writes the wrappers of one group. A function that has old versions in one of the libraries gets a
wrapper for each version, since a program must reach the one that it was linked against."""

import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import table

REGION_FLAGS = {
    "hides": ".hides_calls = true",
    "waits": ".waits = REGION_WAITS",
    "tries": ".waits = REGION_TRIES_FIRST",
}


def read_versions(libraries: tuple[str, ...]) -> dict[str, list[str]]:
    """For each function that has an old version, what follows its name: @OLD and @@DEFAULT."""
    found = defaultdict(set)
    for library in libraries:
        command = ["readelf", "--dyn-syms", "--wide", library]
        listing = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        for name, version in re.findall(r"FUNC .* \d+ (\w+)(@@?[\w.]+)$", listing, re.MULTILINE):
            found[name].add(version)
    return {
        name: sorted(versions)
        for name, versions in found.items()
        if not all(version.startswith("@@") for version in versions)
    }


def region(group: str, call: table.Call) -> str:
    flags = "".join(f", {flag}" for word, flag in REGION_FLAGS.items() if word in call.options)
    return f'TRACED_REGION(region_{call.shown}, "{call.shown}", "{group}"{flags});'


def steps(call: table.Call, end: str) -> list[str]:
    """All that follows the opening of the call."""
    options = call.options
    returns = call.result != "void"
    invocation = options.get("through", f"next({', '.join(call.arguments)})")
    make = f"{call.result} result = {invocation};" if returns else f"{invocation};"
    return [
        f"{options['before']};" if "before" in options else "",
        *([end, make] if "final" in options else [make, end]),
        f"traced_add_bytes(&call, {options['bytes']});" if "bytes" in options else "",
        f"{options['after']};" if "after" in options else "",
        "return result;" if returns else "",
    ]


def block(lines: list[str]) -> list[str]:
    return ["{", *(f"    {line}" for line in ["TRACED_UNWINDS;", *lines] if line), "}"]


def whole_body(call: table.Call, own: str) -> list[str]:
    way = "_plainly" if "plain" in call.options else ""
    origin = "users_origin(TRACED_ORIGIN)" if "walks" in call.options else "TRACED_ORIGIN"
    opening = [
        f"{call.options['first']};" if "first" in call.options else "",
        f"__typeof__(&wrap_{own}) next = (__typeof__(next))next_address(&next_{own});",
        f"struct traced call = traced_begin{way}(&region_{call.shown}, {origin});",
    ]
    return block(opening + steps(call, f"traced_end{way}(&call);"))


def leaf_body(call: table.Call, own: str) -> list[str]:
    """The way out is a jump, so that the whole wrapper sees the same caller and stack."""
    opening = [
        f"__typeof__(&wrap_{own}) next = (__typeof__(next))load_relaxed(&next_{own}.address);",
        "struct traced call;",
        f"if (unlikely(!next || !traced_begin_leaf(&call, &region_{call.shown}, TRACED_ORIGIN)))",
        f"    return whole_{own}({', '.join(call.arguments)});",
    ]
    return block(opening + steps(call, "traced_end_leaf(&call, TRACED_ORIGIN.stack);"))


def wrapper(call: table.Call, version: str) -> list[str]:
    """Only the assembler sees the true name, which headers may declare otherwise or redirect."""
    own = call.name + "_" + re.sub(r"\W+", "_", version)
    parameters = ", ".join(call.parameters) or "void"
    head = f"EXPORT {call.result} wrap_{own}({parameters})"
    if version:
        naming = [
            f'NEXT_DEFINE(next_{own}, "{call.name}", "{version.lstrip("@")}");',
            f'__asm__(".symver wrap_{own}, {call.name}{version}");',
            f"{head};",
        ]
    else:
        naming = [
            f'NEXT_DEFINE(next_{own}, "{call.name}", NULL);',
            f'{head} __asm__("{call.name}");',
        ]
    if call.options.keys() & {"plain", "first", "final"}:
        return ["", *naming, head, *whole_body(call, own)]
    # Unless it is `used`, clang may call it by a convention of its own, to which it cannot jump.
    whole = f"__attribute__((used)) static NOINLINE {call.result} whole_{own}({parameters})"
    return ["", *naming, whole, *whole_body(call, own), head, *leaf_body(call, own)]


def part(group: str, calls: list[table.Call], versions: dict[str, list[str]]) -> list[str]:
    lines = list({call.shown: region(group, call) for call in calls}.values())
    for call in calls:
        for version in versions.get(call.name, [""]):
            lines += wrapper(call, version)
    return lines


def main(source: str, name: str, wrappers: str, script: str, *libraries: str) -> None:
    group = table.read(Path(source))[name]
    versions = read_versions(libraries)
    lines = ["/* Generated from calls.txt. */", '#include "agent/groups/leaf.h"']
    lines += [f"#include {header}" for header in group.headers]
    by_extension = defaultdict(list)
    for call in group.calls:
        by_extension[call.options.get("x86", "none")].append(call)
    for extension, calls in by_extension.items():
        lines += [f"#ifdef EXTENSION_{extension}", *part(name, calls, versions), "#endif"]
    Path(wrappers).write_text("\n".join(lines) + "\n")
    nodes = {each.lstrip("@") for call in group.calls for each in versions.get(call.name, [])}
    Path(script).write_text(
        "".join(f"{node} {{}};\n" for node in sorted(nodes))
        + ("PERFD " if nodes else "")
        + "{ local: wrap_*; };\n"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])

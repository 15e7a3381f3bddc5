"""Builds programs with perfd-cc, and writes selection files for them."""

from toolchain import PROGRAMS, line_of

_COMPILERS = {".c": "gcc", ".cc": "g++", ".f90": "gfortran"}

# tests/programs/optimised.c and shapes.cc with all their functions timed, at -O2.
OPTIMISED = {
    "main": 1,
    "main;picked": 1,
    "main;twin_one": 6,
    "main;twin_two": 1,
    "main;cloned": 5,
    "main;jumps": 5,
    "main;jumps;jumped_to": 5,
    "main;mostly_idle": 5,
    "main;give_up": 1,
}
SHAPES = {
    "main": 1,
    "main;scale": 3,
    "main;passes_it_on": 4,
    "main;passes_it_on;catches_another": 4,
    "main;passes_it_on;catches_another;throws": 4,
    "main;twice<int>": 1,
    "main;twice<double>": 1,
    "main;geometry::Grid::sum": 1,
}


def select(box, **sections):
    """Writes select.tau, from arguments such as exclude_list=["f"], and returns its option."""
    text = "".join(
        f"BEGIN_{name.upper()}\n" + "".join(f"{rule}\n" for rule in rules) + f"END_{name.upper()}\n"
        for name, rules in sections.items()
    )
    (box.directory / "select.tau").write_text(text)
    return ["--select", "select.tau"]


def instrument(box, source, *flags, options=("-u",), compiler=None):
    """Builds one of tests/programs as ./app, and returns the lines that perfd-cc said."""
    path = PROGRAMS / source
    compiler = compiler or _COMPILERS[path.suffix]
    return said(box.run("perfd-cc", *options, compiler, path, "-o", "app", *flags))


def said(result):
    return [line for line in result.stderr.splitlines() if line.startswith("perfd-cc: ")]


def assert_runs_as_plain(box, source, *flags):
    """Runs ./app, which must print and end as the program does without perfd-cc."""
    path = PROGRAMS / source
    box.run(_COMPILERS[path.suffix], path, "-o", "plain", *flags)
    plain = box.run("./plain", status=None)
    assert box.run("./app", status=plain.status).stdout == plain.stdout


def loop(source, function, mark):
    return f"Loop: {function} ({source}:{line_of(source, mark)})"


def without(tree, *names):
    """The tree as it is when those functions are not timed."""
    rest = {}
    for trail, calls in tree.items():
        steps = trail.split(";")
        if steps[-1] not in names:
            shorter = ";".join(step for step in steps if step not in names)
            rest[shorter] = rest.get(shorter, 0) + calls
    return rest

"""The docs and man pages, against each other and against the commands."""

import re

import pytest

from toolchain import TOP

PAGES = [TOP / "README.md", *sorted(TOP.glob("docs/*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def flags(text):
    return set(re.findall(r"--[a-z][a-z-]+", text))


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for name, anchor in re.findall(r"]\((?!https:)([^#)]*)#?([^)]*)\)", prose(page)):
            target = page.parent / name if name else page
            if not target.exists() or anchor and anchor not in anchors(target):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


def test_source_files_that_are_named_exist():
    folders = "agent|bench|cli|client-lib|collectd|examples|proto|sql|support|systemd|tests"
    named = re.findall(rf"`((?:{folders})/[\w./*-]+)", "".join(map(prose, PAGES)))
    assert named and [name for name in named if not any(TOP.glob(name))] == []


@pytest.mark.parametrize("page", ["perfd-cc.1", "perfd-wrap.1", "perfd.8", "perfq.1"])
def test_man_page_has_every_option(box, page):
    command = page.split(".")[0]
    usage = box.run(command, "--help").stdout
    if command == "perfq":
        for report in re.findall(r"^  ([a-z]+)  ", usage.split("Examples")[0], re.MULTILINE):
            usage += box.perfq(report, "--help").stdout
    lines = "\n".join(re.findall(r"^ +-.*", usage, re.MULTILINE))
    assert "--help" in lines
    assert flags(lines) - flags((TOP / f"docs/man/{page}.scd").read_text()) == set()

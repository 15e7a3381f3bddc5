"""What a user's shell gets: the modulefile, completion and man pages."""

import shlex

import pytest


def test_module_load_is_all_that_a_user_needs(box, prefix):
    script = f"""
        . /usr/share/modules/init/bash
        module use {prefix}/share/modulefiles
        module load perfd
        perfd-wrap -q --job loaded true
        perfq jobs --format csv --columns job | tr -d '\\r'
        man -w perfq ls >/dev/null 2>&1 || man -w perfq
        pkg-config --exists perfd && echo found
        module unload perfd
        command -v perfq || echo gone
    """
    lines = box.run("bash", "-ec", script, env={"PATH": "/usr/bin:/bin"}).stdout.split()
    assert lines[:2] + lines[-2:] == ["job", "loaded", "found", "gone"]


def complete(box, line):
    words = shlex.split(line) + [""] * line.endswith(" ")
    script = f"""
        . /usr/share/bash-completion/bash_completion
        . {box.prefix}/share/bash-completion/completions/{words[0]}
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        COMP_LINE={shlex.quote(line)} COMP_POINT={len(line)}
        function=$(complete -p {words[0]} | sed 's/.*-F \\([^ ]*\\).*/\\1/')
        "$function" {shlex.join([words[0], words[-1], words[-2]])}
        printf '%s\\n' "${{COMPREPLY[@]}}"
    """
    return sorted(set(box.run("bash", "-c", script).stdout.split()))


@pytest.mark.parametrize(
    "line, offered",
    [
        ("perfq comm", ["commmatrix"]),
        ("perfq timing --form", ["--format"]),
        ("perfq gc --older", ["--older-than"]),
        ("perfq timing --format ", ["csv", "json", "table"]),
        ("perfq timing --metric PAPI_TOT_C", ["PAPI_TOT_CYC"]),
        ("perfd-wrap -c IPC,band", ["IPC,bandwidth"]),
        ("perfd-wrap --pau", ["--pause-only"]),
        ("perfd-wrap --job x mpiexec.hy", ["mpiexec.hydra"]),
        ("perfd-wrap -q perfq comm", ["commmatrix"]),
        ("perfd --ch", ["--check-config"]),
    ],
)
def test_completion_offers_what_the_command_takes(box, line, offered):
    assert complete(box, line) == offered


def test_completion_offers_jobs_whose_names_are_safe_to_type(box):
    for job in ("first", "$(touch ran)"):
        box.run("perfd-wrap", "--job", job, "true")
    assert complete(box, "perfq --job ") == ["first"]
    assert not (box.directory / "ran").exists()

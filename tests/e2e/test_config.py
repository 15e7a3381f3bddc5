"""The site's configuration, as admins save it."""

import pytest

CLEAN = """[service]
store = {top}/my store/%u

[monitor "dcdb"]
pause = /usr/bin/touch "{top}/was paused"
resume = /bin/true
"""

VARIANTS = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "bom and comment": lambda text: "\ufeff# ours\n" + text,
    "no last newline": str.rstrip,
    "indented": lambda text: "".join(f"\t {line}  \n" for line in text.splitlines()),
    "comments": lambda text: "".join(f"{line} # it's ours\n; a = b\n" for line in text.split("\n")),
    "no-break spaces": lambda text: text.replace(" = ", "\xa0=\xa0"),
    "semicolons": lambda text: text.replace("\n", "\t; why\n"),
    "capitals": lambda text: text.replace("service", "Service").replace("pause =", "PAUSE="),
    "double quotes": lambda text: text.replace("= {top}", '= "{top}').replace("%u", '%u" # x'),
    "single quotes": lambda text: text.replace('"', "'"),
    "command in quotes": lambda text: text.replace("= /usr", "= '/usr").replace('d"\n', "d\"'\n"),
    "bare monitor name": lambda text: text.replace('"dcdb"', " dcdb "),
    "long comment": lambda text: "# " + "x" * 1000 + "\n" + text,
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_file_means_the_same_however_it_is_saved(box, variant):
    text = VARIANTS[variant](CLEAN).format(top=box.directory)
    box.env["PERFD_CONFIG"].write_bytes(text.encode())
    checked = box.run("perfd", "--check-config")
    assert (checked.stdout.split(" is ")[-1], checked.stderr) == ("sound, and has 1 monitor.\n", "")
    with open(box.env["PERFD_CONFIG"], "a") as config:
        config.write(f"\n[service]\nsocket = {box.directory}/none\n")
    assert box.run("perfd-wrap", "-q", "true", env={"PERFD_STORE": None}).stderr == ""
    assert (box.directory / "was paused").exists()
    assert len(list(box.directory.glob("my store/*/*/*/*.db"))) == 1


@pytest.mark.parametrize(
    "text, fault",
    [
        ("[service]\n\nstate_dri = /x", "3: unknown key state_dri; did you mean state_dir?"),
        ("[service]\ncolour = red", "2: unknown key colour"),
        ("[service]\npause = /x", '2: pause belongs in [monitor "NAME"]'),
        ("# top\n[servcie]\nstore = /x", "2: unknown section [servcie]; did you mean service?"),
        ("store = /x", "1: store comes before any section"),
        ("[service]\nstore /x", "2: this is neither [section] nor key = value"),
        ("[service]\nstore = /x\nSTORE = /y", "3: store is set twice"),
        ("[service]\nstore = # later", "2: store has no value"),
        ("[service]\nstore = $SCRATCH/x", "2: store is \"$SCRATCH/x\"; it takes an absolute path"),
        ("[service]\nstore = /x/%j", "2: store is \"/x/%j\"; after % it takes"),
        ("[service]\nsocket = /x/%u", "2: socket is"),
        ("[service]\nmax_pause = soon", "2: max_pause is \"soon\"; it takes a time"),
        ("[service]\nretention = 90", "2: retention is \"90\"; it takes an age with its unit"),
        ("[service]\nretention = 6M", "2: retention is \"6M\"; '6M' could be minutes or months"),
        ("[service]\ncollector_memory = 2", "2: collector_memory is \"2\"; it takes a size"),
        ("[service]\nmax_collectors = 0", "2: max_collectors is \"0\"; it takes a whole number"),
        ("[service]\nmetrics_file = /x/", "2: metrics_file is \"/x/\"; it takes a file whose name"),
        ("[service]\nmetrics_file = a.prom", "2: metrics_file is \"a.prom\"; it takes an absolute"),
        ("[service]\nmetrics_file = /%u.prom", "2: metrics_file is \"/%u.prom\"; after % it"),
        ("[service]\nmetrics_interval = 0", "2: metrics_interval is \"0\"; it takes a time from"),
        ('\n[monitor "a"]\npause = /bin/true', "2: monitor a needs either both pause and resume"),
        ('[monitor "a"]\nunit = a\nresume = b', "1: monitor a needs either"),
        ('[monitor "a"]\npause = /x "y', "2: pause is \"/x \"y\"; a quote is not closed"),
        ('[monitor "a"]\npause = bin/x', "2: pause is \"bin/x\"; it starts with a program's"),
        ('[monitor "../a"]\nunit = a', "1: a monitor's name takes"),
        (f'[monitor "{"a" * 60}"]\nunit = a', "1: the name is too long"),
        ("[service]\nstore = /" + "x" * 9000, "2: the line is longer than"),
        ("[service]\rstore = /x\r", "1: lines end in CR alone"),
        ("[service]\n".encode("utf-16"), "1: there is a NUL byte; save the file as UTF-8"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) and value[1] == ":" else "",
)
def test_fault_is_named_with_file_and_line(box, text, fault):
    path = box.directory / "bad.conf"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    for mode in ("--check-config", "--service"):
        (line,) = box.run("perfd", mode, "--config", path, status=1).stderr.splitlines()
        assert line.startswith(f"perfd: {path}:{fault}")


def test_job_runs_with_the_sound_part_of_a_faulty_file(box):
    with open(box.env["PERFD_CONFIG"], "a") as config:
        config.write(f"colour = red\nstore = {box.directory}/site\n")
    result = box.run("perfd-wrap", "sh", "-c", "exit 3", status=3, env={"PERFD_STORE": None})
    (line,) = result.perfd_lines
    assert "perfd.conf:4: unknown key colour" in line
    assert len(box.report.rows("jobs", "--store", "site")) == 1


def test_sample_is_sound_also_with_every_line_switched_on(box, prefix):
    sample = prefix / "share/perfd/perfd.conf"
    assert "0 monitors" in box.run("perfd", "--check-config", sample).stdout
    lines = sample.read_text().splitlines()
    active = [line if line.startswith("# ") else line.lstrip("#") for line in lines]
    box.env["PERFD_CONFIG"].write_text("\n".join(active))
    result = box.run("perfd", "--check-config")
    assert "2 monitors" in result.stdout
    assert "warning: monitor dcdb cannot run /opt/dcdb/bin/perfstop.sh" in result.stderr


@pytest.mark.parametrize(
    "words, said",
    [
        (["--servise"], "did you mean --service?"),
        (["--status", "--gc"], "--gc is a second mode"),
        (["--config"], "--config needs a value"),
        (["--status", "--dry-run"], "--dry-run goes with --gc"),
        ([], "no mode"),
    ],
)
def test_wrong_usage_is_named(box, words, said):
    assert said in box.run("perfd", *words, status=2).stderr


def test_missing_file_is_named(box):
    result = box.run("perfd", "--check-config", "--config", "absent", status=1)
    assert f"cannot read {box.directory}/absent: No such file" in result.stderr


@pytest.mark.parametrize(
    "text, said",
    [
        ('[monitor "a"]\npause = echo 0 > /x\nresume = true', ":1: warning: no shell sees the >"),
        ("[service]\nstore = /all\nretention = 9d", ": warning: retention needs a store with %u"),
    ],
)
def test_what_is_sound_but_odd_gets_a_warning(box, text, said):
    box.env["PERFD_CONFIG"].write_text(text)
    (line,) = box.run("perfd", "--check-config").stderr.splitlines()
    assert f"perfd.conf{said}" in line

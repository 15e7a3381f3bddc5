"""perfq events, and the file of groups and metrics behind it."""

import subprocess

import pytest

from counting import FAULTS, PER_FAULT, needs_perf_events, software_papi


def events(box, *arguments, **options):
    return {row["name"]: row for row in box.report_with(**options).rows("events", *arguments)}


def test_every_group_is_made_of_papis_presets(box):
    listed = subprocess.run(["papi_avail"], capture_output=True, text=True).stdout
    presets = {line.split()[0] for line in listed.splitlines() if line.startswith("PAPI_")}
    assert len(presets) > 100
    shipped = (box.prefix / "share/perfd/counters.ini").read_text()
    words = shipped.replace("(", " ").replace(")", " ").split()
    assert {word for word in words if word.startswith("PAPI_")} <= presets

    groups = {row["number"]: row for row in events(box).values() if row["number"] is not None}
    assert sorted(groups) == list(range(20))
    assert [groups[n]["name"] for n in (0, 1, 2, 3, 5, 8)] == [
        "summary", "tlb", "cache", "bandwidth", "flops", "branches"
    ]
    retired = groups.pop(4)
    assert not retired["available"] and "retired: " in retired["note"]
    for number, group in groups.items():
        parts = events(box, number).values()
        members = [row["name"] for row in parts if row["kind"] == "event"]
        assert ",".join(members) == group["definition"] and set(members) <= presets
        assert any(row["kind"] == "metric" for row in parts)
        assert all(row["meaning"] for row in parts)


@needs_perf_events
def test_each_is_tried_on_this_machine(box):
    rows = events(box, env=software_papi(box))
    assert all(rows[preset]["source"] == "PAPI" for preset in PER_FAULT)
    assert (rows[FAULTS]["available"], rows[FAULTS]["source"]) == (True, "kernel")
    assert rows["PAPI_L3_TCM"]["available"] is False
    assert "does not have it" in rows["PAPI_L3_TCM"]["note"]
    assert [rows[name]["works"] for name in ("flops", "bandwidth", "l3")] == ["yes", "partly", "no"]
    assert rows["bandwidth"]["note"] == "lacks PAPI_L3_TCM"
    assert [rows[name]["available"] for name in ("CI", "L3MRT", "software")] == [True, False, True]

    without_loads = software_papi(box, {"PAPI_FP_OPS": 8, "PAPI_L1_DCA": 2})
    rows = events(box, "gptl_ci", env=without_loads)
    assert list(rows) == ["CI", "PAPI_FP_OPS", "PAPI_L1_DCA"]
    assert rows["CI"]["definition"] == "PAPI_FP_OPS / PAPI_L1_DCA"


@needs_perf_events
def test_a_pattern_finds_native_events(box):
    rows = events(box, "*count_sw_page*", env=software_papi(box))
    (native,) = (name for name in rows if name.endswith("PERF_COUNT_SW_PAGE_FAULTS"))
    assert rows[native]["available"] and native not in events(box)
    assert "matches" in box.perfq("events", "*nothing*", status=1).stderr


def test_the_table_names_everything(box):
    words = set(box.perfq("events", env={"COLUMNS": 80}).stdout.split())
    assert {row["name"] for row in box.report.csv("events")} <= words
    assert "IPC = PAPI_TOT_INS / PAPI_TOT_CYC" in box.perfq("events", "ipc").stdout


def test_slips_are_explained(box):
    assert "a slip for cache?" in box.perfq("events", "cahce").stderr
    assert "no counter group 77" in box.perfq("events", "77", status=2).stderr
    assert "did you mean IPC?" in box.perfq("events", "GPTL_IPCC", status=2).stderr


SITE_FILE = """\
# Ours.
[group memory]
number = 100
events = perf::PAGE-FAULTS, perf::MINOR-FAULTS
metrics = MB

[metric MB]
meaning = Megabytes touched
formula = {perf::PAGE-FAULTS} * 4096 / 1e6
"""


@pytest.mark.parametrize(
    "saved",
    [
        SITE_FILE,
        "\ufeff" + SITE_FILE.replace("\n", "\r\n"),
        SITE_FILE.replace("\n", " \t; note\n\n  ").replace(" = ", "\u00a0= ").rstrip(),
        SITE_FILE.replace("group", "GROUP").replace("formula", "Formula").replace("PAGE", "page"),
    ],
    ids=["clean", "Windows", "untidy", "letter case"],
)
def test_a_sites_file_adds_a_group_however_it_was_saved(box, saved):
    (box.directory / "counters.ini").write_bytes(saved.encode())
    rows = events(box, "100")
    assert list(rows) == ["memory", "MB", FAULTS, "perf::MINOR-FAULTS"]
    assert rows["MB"]["meaning"] == "Megabytes touched"


def test_a_moved_installation_finds_its_own_file(box):
    shipped = box.copy_installation("moved here") / "share/perfd/counters.ini"
    shipped.write_text(SITE_FILE)
    assert [name for name, row in events(box).items() if row["kind"] == "group"] == ["memory"]
    shipped.unlink()
    assert f"cannot read {shipped}" in box.perfq("events").stderr

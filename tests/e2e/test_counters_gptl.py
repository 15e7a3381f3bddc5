"""Counters through GPTL's interface. The programs check what the calls return."""

import pytest

from counting import needs_perf_events, path_counts, software_papi, totals
from test_gptl import built, section, stats, summary
from toolchain import OPENMPI

pytestmark = needs_perf_events


def test_files_and_store_have_the_events_of_the_options(box):
    program = built(box, "gptl_counters.c", "-Wl,-z,now", mpi=OPENMPI)
    result = box.run(*OPENMPI.launch(2, program), env=software_papi(box))
    assert "PAPI_L3_TCM is not available: PAPI does not have it on this CPU" in result.stderr

    headings = section(box, "Stats for thread 0:", "timing.1")[0].split()
    assert headings[-7:] == [
        "FP_OPS", "e6_/_sec", "FPI", "L3_TCM", "e6_/_sec", "PAGE-FAULTS", "e6_/_sec",
    ]
    rows = {name.strip(): row for name, row in stats(box, "timing.1")}
    cells = {name: [row["FP_OPS"], row["FPI"], row["L3_TCM"]] for name, row in rows.items()}
    assert cells["pages"] == ["16000", "0.2", "-"] and cells["idle"] == ["0", "-", "-"]
    assert cells["given"] == ["-", "-", "-"]
    rate = 2000 / float(rows["pages"]["Wallclock"]) / 1e6
    assert float(rows["pages"]["e6_/_sec"]) == pytest.approx(rate, abs=0.006, rel=0.01)

    heading, pages = summary(box)[:2]
    assert "FP_OPSmax (rank ) FP_OPSmin (rank ) FPImax" in heading
    assert " 16000 ( 1) 8000 ( 0) 0.2 " in pages
    assert path_counts(box, "PAPI_FP_OPS", rank=1)["pages"] == (16040, 16040)
    assert totals(box)["PAPI_L3_TCM"]["value"] is None


def test_fortran_namelist_and_module(box):
    namelist = "&gptlnl eventlist = 'PAPI_FP_OPS', 'gptl_ci'\n persec = .false. /\n"
    (box.directory / "gptlnl").write_text(namelist)
    box.run(built(box, "counters.f90"), env=software_papi(box))
    ((_, row),) = stats(box)
    assert list(row)[-2:] == ["FP_OPS", "CI"] and row["CI"] == "0.5"
    assert path_counts(box, "PAPI_FP_OPS")["fill"][0] == int(row["FP_OPS"])

"""The last line of ./dev test, which CI trusts."""

import sys

import pytest

from toolchain import TOP

PASS = "<testcase/>"
FAIL = "<testcase><failure/></testcase>"
ERROR = "<testcase><error/></testcase>"
SKIP = "<testcase><skipped/></testcase>"


@pytest.mark.parametrize(
    "runners, line, status",
    [
        pytest.param([(0, PASS), (0, PASS + SKIP)], "2 passed, 0 failed, 1 skipped", 0, id="ok"),
        pytest.param([(1, PASS + FAIL + ERROR)], "1 passed, 2 failed", 1, id="failures"),
        pytest.param([(1, PASS)], "1 passed, 1 failed", 1, id="leak-at-exit"),
        pytest.param([(0, PASS), (1, None)], "1 passed, 1 failed", 1, id="no-report"),
        pytest.param([(0, "")], "0 passed, 0 failed", 1, id="nothing-ran"),
    ],
)
def test_counts_and_status_cover_every_runner(box, runners, line, status):
    arguments = []
    for number, (runner_status, cases) in enumerate(runners):
        report = box.directory / f"{number}.xml"
        if cases is not None:
            report.write_text(f"<testsuite>{cases}</testsuite>")
        arguments.append(f"{runner_status}:{report}")
    result = box.run(sys.executable, TOP / "tests/tally.py", *arguments, status=status)
    assert result.stdout == f"{line}\n"

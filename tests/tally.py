"""Adds up JUnit reports. Each argument is a test runner's STATUS:REPORT_FILE."""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    return "passed" if case.find("skipped") is None else "skipped"


def count(status: int, report: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    if report.exists():
        counts.update(outcome(case) for case in ElementTree.parse(report).iter("testcase"))
    # A broken build, or a leak found at exit, fails the runner but none of its cases.
    if status != 0 and not counts["failed"]:
        counts["failed"] = 1
    return counts


def main() -> int:
    total: Counter[str] = Counter()
    for argument in sys.argv[1:]:
        status, report = argument.split(":", 1)
        total += count(int(status), Path(report))
    skipped = f", {total['skipped']} skipped" if total["skipped"] else ""
    print(f"{total['passed']} passed, {total['failed']} failed{skipped}")
    return 1 if total["failed"] or not total["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())

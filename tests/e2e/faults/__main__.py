"""Runs the trials of some seeds. Prints each violation, and then a summary as one line of JSON."""

import argparse
import json
import os
import sys
from collections import Counter
from pathlib import Path

from faults import campaign
from faults.kinds import KINDS
from faults.plan import draw


def seeds(text):
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


def main():
    parser = argparse.ArgumentParser(prog="python3 -m faults", description=__doc__)
    parser.add_argument("prefix", type=Path, help="an installation")
    parser.add_argument("seeds", type=seeds, nargs="+", help="such as 17, or 0-999")
    parser.add_argument("--at-once", type=int, default=min(32, 6 * len(os.sched_getaffinity(0))))
    arguments = parser.parse_args()
    prefix = arguments.prefix.resolve()
    plans = [draw(seed) for some in arguments.seeds for seed in some]

    struck, outcomes = Counter({kind.name: 0 for kind in KINDS}), Counter(violated=0)
    for verdict in campaign.run(prefix, plans, arguments.at_once):
        struck.update(verdict.struck)
        if verdict.violation:
            print(campaign.complaint(draw(verdict.seed), verdict, prefix), file=sys.stderr)
        outcomes[verdict.outcome] += 1
        if outcomes.total() % 100 == 0:
            print(f"{outcomes.total()} of {len(plans)}: {dict(outcomes)}", file=sys.stderr)
    print(json.dumps({"outcomes": outcomes, "struck": struck}))
    return 1 if outcomes["violated"] else 0


sys.exit(main())

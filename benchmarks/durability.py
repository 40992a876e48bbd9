"""SIGKILL at random moments during import, labelling, training and migration. It stops at the first loss.

python -m benchmarks.durability [ROUNDS]
"""

import random
import signal
import sys
from collections import Counter
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.crashes import ACTIVITIES, crash
from tests.small_workspace import build


def main(rounds=100):
    rng, totals = random.Random(0), {activity: Counter() for activity in ACTIVITIES}
    with TemporaryDirectory() as home:
        base = build(Path(home) / "base.duckdb").path
        for activity in islice(cycle(ACTIVITIES), rounds):
            with TemporaryDirectory() as folder:
                reported, stored = crash(activity, base, Path(folder), signal.SIGKILL, rng.uniform(0, 4))
            print(f"{activity}: {reported} acknowledged, {stored} stored", file=sys.stderr)
            totals[activity].update(kills=1, reported=reported, unreported=stored - reported)
    for activity, total in totals.items():
        print(
            f"{activity}: {total['kills']} kills. All {total['reported']} acknowledged steps were there. "
            f"Of the steps that were cut short, {total['unreported']} were there whole and the rest not at all."
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

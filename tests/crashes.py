"""Stops a process at a random moment of its work, and checks what it left. For the tests and the benchmark.

The process repeats one step, and prints a line after each. Every step that it reported must be in the workspace. The
one that it was in must be there whole, or not at all.
"""

import shutil
import subprocess
import sys
import time
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np

from cemcore import Workspace
from cemcore.domain.labels import Label
from cemcore.store import schema
from tests.small_workspace import contents, small_case

CURRENT = list(schema.MIGRATIONS)
LABELS = [Label(1500 + metre, 1501 + metre, "combined", 1 + metre % 5) for metre in range(20)]
case = cache(lambda number: small_case(f"Case {number}", rows=2500))


class Importing:
    """It starts with no workspace, so that the creation of the file is at risk too."""

    def prepare(self, base, path):
        for number in range(8):
            case(number)

    def step(self, path, number):
        Workspace(path).add_case(case(number))

    def whole_steps(self, base, path):
        workspace = Workspace(path)
        steps = len(workspace.cases())
        for number in range(steps):
            for found, given in zip(workspace.case(f"Case {number}").channels, case(number).channels, strict=True):
                np.testing.assert_array_equal(found.values, given.values)
        tables = contents(path)
        assert tables["cases"][0] == steps
        assert len({table.split("_")[0] for table in tables if table.startswith("signals.")}) == steps
        return steps


class OnACopy:
    def prepare(self, base, path):
        shutil.copy(base, path)


class Labelling(OnACopy):
    def step(self, path, number):
        Workspace(path).add_labels("North", LABELS, author=f"Step {number}")

    def whole_steps(self, base, path):
        steps = Workspace(path).revision() - Workspace(base).revision()
        authors = [label.author for label in Workspace(path).layers("North") if label.source == "combined"]
        assert authors == [f"Step {number}" for number in range(steps) for _ in LABELS]
        return steps


class Training(OnACopy):
    def step(self, path, number):
        Workspace(path).train()

    def whole_steps(self, base, path):
        runs, before, after = len(Workspace(path).runs()), contents(base), contents(path)
        for table in ("runs", "run_cases", "predictions", "scores"):
            assert after[table][0] == runs * before[table][0], table
        return runs - 1


class Migrating(OnACopy):
    """Each step is a new format, which makes a table and then notes that it did."""

    def step(self, path, number):
        migration = path.with_name(f"{number}.sql")
        migration.write_text(
            f"""CREATE TABLE made{number} AS SELECT hash(range) AS x FROM range(200000);
                CREATE TABLE IF NOT EXISTS noted (step INTEGER); INSERT INTO noted VALUES ({number});"""
        )
        schema.MIGRATIONS[len(CURRENT) + number :] = [migration]
        Workspace(path).cases()

    def whole_steps(self, base, path):
        steps = self._format(base, path)
        for number in range(steps):
            assert self._format(base, path.with_suffix(f".format{len(CURRENT) + number}.duckdb")) == number
        return steps

    def _format(self, base, path):
        before, after = contents(base), contents(path)
        steps = after.pop("cemcore_format")[0] - before.pop("cemcore_format")[0]
        assert after.pop("noted", [0])[0] == steps
        assert [after.pop(f"made{number}")[0] for number in range(steps)] == [200_000] * steps
        assert after == before
        return steps


ACTIVITIES = {"import": Importing(), "labelling": Labelling(), "training": Training(), "migration": Migrating()}


def crash(activity, base, folder, signal, after_steps):
    """Sends the signal after the time of about so many steps. Returns how many were reported, and how many stored."""
    path = folder / "crashed.duckdb"
    command = [sys.executable, "-m", "tests.crashes", activity, base, path]
    root = Path(__file__).parent.parent
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        step_s = process.stdout.readline()
        assert step_s, process.stderr.read()
        time.sleep(after_steps * float(step_s))
        process.send_signal(signal)
        lines, errors = process.stdout.read(), process.stderr.read()
    assert process.returncode == -signal, errors
    reported, stored = len(lines.split()), ACTIVITIES[activity].whole_steps(base, path)
    assert stored in (reported, reported + 1)
    return reported, stored


def _work(activity, base, path):
    rehearsal = path.with_name("rehearsal.duckdb")
    for each in (rehearsal, path):
        activity.prepare(base, each)
    activity.step(rehearsal, 0)
    start = time.perf_counter()
    activity.step(rehearsal, 1)
    print(time.perf_counter() - start, flush=True)
    schema.MIGRATIONS[:] = CURRENT
    for number in count():
        activity.step(path, number)
        print(number, flush=True)


if __name__ == "__main__":
    _work(ACTIVITIES[sys.argv[1]], Path(sys.argv[2]), Path(sys.argv[3]))

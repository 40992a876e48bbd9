"""Importing, screening and reporting a field of real bond logs, each as one command.

    python -m benchmarks.real_field [--wells 100] [CHECKOUT ...]

The wells are the two 10,000 ft logs of `../shared/logs/cement` by turns, each copy under a name and an ID of its own.
Each checkout of cemcore is timed in turn, and the default is this one. Two wells go first, untimed. CPU time includes
the workers'.
"""

import argparse
import os
import re
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]


def write_logs(shared: Path, folder: Path, wells: int) -> None:
    texts = [path.read_text(encoding="latin-1") for path in sorted((shared / "logs" / "cement").glob("*-CBL.las"))]
    for number in range(wells):
        text = re.sub(r"(?m)^WELL\..*:", f"WELL. Well {number:03}:", texts[number % len(texts)], count=1)
        text = re.sub(r"(?m)^UWI\..*:", f"UWI. 33-999-{number:05}:", text, count=1)
        (folder / f"{number:03}.las").write_text(text, encoding="latin-1")


def times(checkout: Path, shared: Path, wells: int, compiled: str) -> Iterator[str]:
    """Run the three commands on a new field. `compiled` is a folder for the bytecode, which an install would have."""
    environment = os.environ | {"PYTHONPYCACHEPREFIX": compiled, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPATH": ""}
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_logs(shared, folder, wells)
        imported = ("import", *sorted(folder.iterdir()))
        for command in (imported, ("diagnose", "--all"), ("report", "--all", "--out", folder / "reports")):
            line = [sys.executable, "-m", "cemcore", *command, "--db", folder / "field.duckdb"]
            before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
            subprocess.run(line, cwd=checkout, env=environment, check=True, capture_output=True)
            elapsed_s, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
            cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
            yield f"{checkout}, {command[0]}: {elapsed_s:.1f} s elapsed, {cpu_s:.1f} s of CPU"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", nargs="*", type=Path, default=[ROOT])
    parser.add_argument("--wells", type=int, default=100)
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared")
    options = parser.parse_args()
    with TemporaryDirectory() as compiled:
        for checkout in options.checkouts:
            list(times(checkout, options.shared, 2, compiled))
            print(*times(checkout, options.shared, options.wells, compiled), sep="\n", flush=True)

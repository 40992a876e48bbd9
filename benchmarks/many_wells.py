"""Screening simulated wells: `diagnose --all` against single commands, and the Field page against five wells.

python -m benchmarks.many_wells [--wells 200] [--rows 2000]
"""

import argparse
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from cemcore import Workspace
from cemcore.domain.zones import Rule, Zone
from cemcore.simulate import WellPlan, simulate_well
from tests.dashboard import Server, chromium, visitor

FEW_WELLS, SINGLES, VISITS = 5, 5, 5


def build(few: Path, many: Path, wells: int, rows: int) -> None:
    """Store the wells, each with two zones. Nothing is assessed yet, as after an import."""
    workspace = Workspace(many)
    workspace.linger()
    for seed in range(wells):
        case = simulate_well(WellPlan(f"Well {seed:03}", seed, rows=rows, azimuths=36, has_waveform=False)).case
        workspace.add_case(case)
        bottom_m = workspace.summary(case.name).bottom_m
        workspace.change_zones(case.name, [Zone(bottom_m - 150, bottom_m - 80), Zone(bottom_m - 70, bottom_m)])
        if seed + 1 == FEW_WELLS:
            workspace.backup(few)
    workspace.linger(False)


def command(path: Path, *arguments: str) -> tuple[float, float]:
    """Return the CPU seconds and the elapsed seconds of a command."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "cemcore", *arguments, "--json", "--db", path], check=True, capture_output=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, time.perf_counter() - start


def commands(path: Path, wells: int) -> None:
    """Time a few single commands, on a copy so that `--all` finds no work done, and scale their median up."""
    copy = Path(shutil.copy(path, path.with_name("singles.duckdb")))

    def singles() -> list[float]:
        times = [command(copy, "diagnose", f"Well {seed:03}") for seed in range(SINGLES)]
        return [wells * median(each) for each in zip(*times, strict=True)]

    def show(title: str, single: list[float]) -> None:
        cpu_s, elapsed_s = command(path, "diagnose", "--all")
        print(
            f"{title}: {cpu_s:.1f} CPU s against {single[0]:.0f} ({single[0] / cpu_s:.1f} times as fast), "
            f"{elapsed_s:.1f} s elapsed against {single[1]:.0f} ({single[1] / elapsed_s:.1f} times)",
            flush=True,
        )

    show("First time after the import", singles())
    assessed = singles()
    show("Nothing changed", assessed)
    Workspace(path).add_tag("Well 000", 1600, 1610, "channel")
    show("One well changed", assessed)
    Workspace(path).set_rule(Rule(20))
    show("Every well changed", assessed)


def pages(folder: Path, paths: list[Path]) -> None:
    """Time new tabs until the table and the strips are drawn. The workspaces take turns, so that both meet any load."""
    few, many = (Server(folder, CEMCORE_DB=str(path)) for path in paths)
    times: dict[Server, list[float]] = {few: [], many: []}
    with few, many, chromium() as browser:
        for _ in range(1 + VISITS):
            for server, seconds in times.items():
                page, start = visitor(browser), time.perf_counter()
                page.goto(server.url("field"))
                for drawn in ("[data-testid=stDataFrame] canvas", ".barlayer .point"):
                    page.wait_for_selector(drawn, state="attached", timeout=300_000)
                seconds.append(time.perf_counter() - start)
                page.context.close()
    few_s, many_s = (median(seconds[1:]) for seconds in times.values())
    print(f"The page: {many_s:.2f} s, against {few_s:.2f} s with {FEW_WELLS} wells ({many_s / few_s:.2f} times)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wells", type=int, default=200)
    parser.add_argument("--rows", type=int, default=2000)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        few, many = Path(folder, "few.duckdb"), Path(folder, "many.duckdb")
        build(few, many, options.wells, options.rows)
        commands(many, options.wells)
        pages(Path(folder), [few, many])

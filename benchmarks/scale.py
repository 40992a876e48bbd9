"""A field of 200 simulated wells against one of 5: training, opening pages, memory, and ten people at once.

    python -m benchmarks.scale [--keep FOLDER] [training] [pages] [people]

Every well has 2,000 rows (200 to 305 m) of CBL, VDL and impedance map, with simulated labels on all of it. With
`--keep`, the workspaces are built once, and used again by later calls.
"""

import argparse
import asyncio
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil

from benchmarks.visitors import PAUSE_S, Visitor, connected, work
from cemcore import Workspace
from cemcore.domain.labels import Label
from cemcore.simulate import random_plan, simulate_well
from cemcore.ui.page import TITLES
from tests.dashboard import Server, chromium, viewer_ready, visitor

FEW, MANY, ROWS = 5, 200, 2000
REPEATS, PEOPLE, WORKING_S = 5, 10, 120
VIEWS = {
    **{title: (page, {}) for page, title in TITLES.items()},
    "Overview": ("", {}),
    "Cross-case, clustered": ("cross_case", {"order": "likeness"}),
    "Inspector, a pair": ("inspector", {"model": "on Well 002"}),
}
DRAWN = """() => document.querySelector('[data-test-script-state=notRunning] h1')
    && !document.querySelector('[data-testid=stSkeleton]')
    && [...document.querySelectorAll('[data-testid=stPlotlyChart]')].every(chart => chart.querySelector('.main-svg'))"""


def add_well(workspace, number):
    well = simulate_well(random_plan(8000 + number, name=f"Well {number + 1:03}", rows=ROWS))
    with workspace.held():
        workspace.add_case(well.case)
        workspace.add_labels(well.case.name, well.labels)


def memory_gb(process):
    """Of a process and its workers together."""
    try:
        return sum(each.memory_info().rss for each in (process, *process.children(recursive=True))) / 1e9
    except psutil.NoSuchProcess:
        return 0


def train(workspace, what):
    command, start, peak_gb = [sys.executable, "-m", "cemcore", "train", "--db", workspace.path], time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        peak_gb = max(peak_gb, memory_gb(process))
        time.sleep(0.2)
    assert process.returncode == 0, "training failed"
    print(f"{what}: {time.perf_counter() - start:.1f} s, at most {peak_gb:.2f} GB with its workers (target 4)")


def built(folder, size):
    workspace = Workspace(folder / str(size) / "workspace.duckdb")
    for number in range(len(workspace.cases()), size):
        add_well(workspace, number)
    if not workspace.runs():
        train(workspace, f"First study of {size} cases")
    return workspace


def training(fields):
    add_well(fields[MANY], MANY)
    train(fields[MANY], f"One case added to {MANY}")
    fields[MANY].update_case(f"Well {MANY + 1}", archived=True)
    train(fields[MANY], "That case archived")


def in_chromium(tab, server, page, parameters):
    start = time.perf_counter()
    tab.goto(server.url(page, **parameters), wait_until="commit")
    tab.wait_for_function(DRAWN)
    if page in ("inspector", "label"):
        viewer_ready(tab)
    seconds = time.perf_counter() - start
    tab.goto("about:blank")
    return seconds


async def on_server(server, page, parameters):
    async with connected(server) as socket:
        client = Visitor(socket, "Simulated")
        await client.open("settings")
        return await client.open(page, **parameters)


def pages(fields):
    """The two sizes take turns. Before each opening somebody stores a label and a tag, as in a team at work."""
    with Server(fields[FEW].path.parent) as few, Server(fields[MANY].path.parent) as many, chromium() as browser:
        servers = {FEW: few, MANY: many}
        tabs = {size: visitor(browser) for size in servers}
        print(f"{'Median seconds':24}Chromium: {FEW}, {MANY}, ratio (target 1.5)   server alone: {FEW}, {MANY}, ratio")
        for title, view in VIEWS.items():
            seconds = np.zeros((1 + REPEATS, 2, 2))
            for repeat in seconds:
                for column, (size, server) in enumerate(servers.items()):
                    edit(fields[size])
                    repeat[0, column] = in_chromium(tabs[size], server, *view)
                    edit(fields[size])
                    with ThreadPoolExecutor() as aside:  # Playwright has this thread's event loop
                        repeat[1, column] = aside.submit(asyncio.run, on_server(server, *view)).result()
            medians = np.median(seconds[1:], axis=0)
            print(f"{title:24}" + (" " * 14).join(f"{a:8.2f}{b:6.2f}{b / a:6.2f}" for a, b in medians), flush=True)
        print(f"Server memory with {MANY} cases: {memory_gb(psutil.Process(many.process.pid)):.2f} GB (target 4)")


def edit(workspace):
    with workspace.held():
        case = workspace.summary("Well 003")
        workspace.add_labels(case.name, [Label(case.top_m + 50, case.top_m + 55, "sonic", 3)], author="Simulated")
        workspace.add_tag(case.name, case.top_m + 50, case.top_m + 55, "channel", author="Simulated")


def people(fields):
    async def together(server, cases):
        for view in VIEWS.values():  # a server that has been up for a while
            await on_server(server, *view)
        working = asyncio.gather(*(work(server, cases, seed, WORKING_S) for seed in range(PEOPLE)))
        process, peak_gb = psutil.Process(server.process.pid), 0
        process.cpu_percent()
        while not working.done():
            peak_gb = max(peak_gb, memory_gb(process))
            await asyncio.sleep(1)
        return [step for steps in working.result() for step in steps], peak_gb, process.cpu_percent()

    with Server(fields[MANY].path.parent) as server:
        steps, peak_gb, busy = asyncio.run(together(server, fields[MANY].cases()))
    print(
        f"{PEOPLE} people on {MANY} cases for {WORKING_S} s, each pausing {PAUSE_S[0]} to {PAUSE_S[1]} s between steps:"
    )
    for kind in (*sorted({kind for kind, _ in steps}), "all (target: p95 1 s)"):
        waits = [seconds for each, seconds in steps if kind == each or kind.startswith("all")]
        print(f"  {kind:24}{len(waits):4} steps, median {np.median(waits):.2f} s, p95 {np.percentile(waits, 95):.2f} s")
    print(f"  The server used {busy:.0f}% of one core, and at most {peak_gb:.2f} GB (target 4)")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (training, pages, people)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        originals = {size: built(options.keep or Path(scratch), size) for size in (FEW, MANY)}
        for name in options.parts or parts:
            copies = {size: Path(scratch, "used", str(size), "workspace.duckdb") for size in originals}
            for size, path in copies.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(originals[size].path, path)
            parts[name]({size: Workspace(path) for size, path in copies.items()})

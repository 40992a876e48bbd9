"""Measures the time and the memory of the first assessment of a long well with a dense VDL and a dense map.

    python benchmarks/assessment.py

The well is simulated: 5,000 m, a VDL every 2 in and a map of 180 azimuths every 1.5 in. To keep the simulation short,
500 m are repeated ten times. The memory is that of a fresh process, on top of the logs themselves.
"""

import multiprocessing
import pickle
import resource
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil

from cemcore.learning.physics import assess
from cemcore.simulate import WellPlan, simulate_well

INCH_M = 0.0254
PIECE_M, PIECES = 500, 10
GB = 1e9


def long_case(slurry):
    step_m = 2 * INCH_M
    plan = WellPlan(
        top_m=0,
        rows=round(PIECE_M / step_m),
        step_m=step_m,
        ultrasonic_step_m=1.5 * INCH_M,
        azimuths=180,
        slurry=slurry,
    )
    case = simulate_well(plan).case

    def repeated(channel):
        values = np.concatenate([channel.values] * PIECES)
        return replace(channel, depth_m=np.arange(len(values)) * np.diff(channel.depth_m[:2]), values=values)

    return replace(case, channels=tuple(map(repeated, case.channels)))


def write(path, slurry):
    with path.open("wb") as file:
        pickle.dump(long_case(slurry), file, protocol=5)


def measure(path, slurry):
    with path.open("rb") as file:
        case = pickle.load(file)
    before, start = psutil.Process().memory_info().rss, time.process_time()
    assess(case)
    seconds, peak = time.process_time() - start, 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(
        f"{slurry} cement: {seconds:.1f} CPU s, {peak / GB:.2f} GB at most, {(peak - before) / GB:.2f} GB over the logs"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for slurry in ("neat", "light"):
            for step in (write, measure):
                process = multiprocessing.get_context("spawn").Process(target=step, args=(Path(folder, "case"), slurry))
                process.start()
                process.join()

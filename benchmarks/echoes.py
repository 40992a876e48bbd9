"""Importing an ultrasonic DLIS with its raw echoes. Run: python -m benchmarks.echoes [--metres N]

The made-up file has a map of 72 azimuths every 3 in, and beside it 72 echo channels of 120 samples: 2.3 GB for 5,000 m.
Each figure is of a whole process with its children, start-up included.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

STEP_M, AZIMUTHS, SAMPLES = 0.0762, 72, 120
BARE_DLISIO = "import sys; from dlisio import dlis; dlis.load(sys.argv[1])[0].frames[0].curves()"


def write(path, metres):
    from dliswriter import DLISFile

    rng, rows = np.random.default_rng(0), round(metres / STEP_M)
    file = DLISFile()
    logical = file.add_logical_file()
    logical.add_origin("ORIGIN", well_name="Benchmark", file_set_number=1)
    echo = rng.standard_normal((rows, SAMPLES), dtype=np.float32)
    channels = [
        logical.add_channel("TDEP", data=STEP_M * np.arange(rows), units="m"),
        logical.add_channel("AIBK", data=5 + rng.standard_normal((rows, AZIMUTHS), dtype=np.float32)),
        *(logical.add_channel(f"U{azimuth:03}", data=echo) for azimuth in range(AZIMUTHS)),
        logical.add_channel("ECCE", data=rng.uniform(0.02, 0.04, rows), units="in"),
    ]
    logical.add_frame("USIT", channels=channels, index_type="BOREHOLE-DEPTH")
    file.write(path, input_chunk_size=1000, output_chunk_size=2**24)


def measure(title, *arguments):
    """Print the time of a Python process, and the most memory that it and its children held together."""
    start, peak = time.perf_counter(), 0
    before = psutil.Process().cpu_times()
    process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        time.sleep(0.02)
    assert process.returncode == 0, title
    seconds, after = time.perf_counter() - start, psutil.Process().cpu_times()
    cpu_s = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"{title:28}{seconds:6.1f} s, {cpu_s:6.1f} CPU s, {peak / 1e9:5.2f} GB", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--metres", type=float, default=5000)
    metres = parser.parse_args().metres
    with tempfile.TemporaryDirectory() as scratch:
        log, workspace = Path(scratch) / "usit.dlis", Path(scratch) / "workspace.duckdb"
        write(log, metres)
        print(f"{metres:,.0f} m: {log.stat().st_size / 1e9:.2f} GB")
        measure("Bare dlisio, the whole file", "-c", BARE_DLISIO, log)
        measure("cemcore import", "-m", "cemcore", "import", log, "--db", workspace)
        measure("The first cemcore diagnose", "-m", "cemcore", "diagnose", "Benchmark", "--db", workspace)

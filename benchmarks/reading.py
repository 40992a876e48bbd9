"""How fast logs are read and imported, and in how much memory. Run: python benchmarks/reading.py [--rows N]

Every measurement runs in a fresh process on made-up files, and is the best of three. Start-up, which is not counted, is
the same job on a file of a few rows.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

WIDTH = 511
REPEATS = 3


def arrays(rows):
    """A clipped waveform in counts, which passes through the usual null values, with some null rows."""
    rng = np.random.default_rng(0)
    waveform = (3000 * rng.standard_normal((rows, WIDTH), dtype=np.float32)).clip(-8000, 8000)
    waveform[:: rows // 7] = -999.25
    return (3000 - 0.025 * np.arange(rows)).round(3), rng.uniform(1, 60, rows).astype(np.float32), waveform


def write_dlis(path, rows):
    from dliswriter import DLISFile

    file = DLISFile()
    logical = file.add_logical_file()
    logical.add_origin("ORIGIN", well_name="Benchmark", file_set_number=1)
    named = zip(("TDEP", "CBL", "VDL"), ("m", "mV", None), arrays(rows), strict=True)
    channels = [logical.add_channel(name, data=data, units=unit) for name, unit, data in named]
    logical.add_frame("MAIN", channels=channels, index_type="BOREHOLE-DEPTH")
    file.write(path, output_chunk_size=2**24)


def write_las(path, rows):
    curves = ["DEPT.M :", "CBL.MV :", *(f"VDL[{i}]. :" for i in range(WIDTH))]
    header = ["~V", "VERS. 2.0 :", "WRAP. NO :", "~W", "NULL. -999.25 :", "WELL. Benchmark :", "~C", *curves, "~A"]
    np.savetxt(path, np.column_stack(arrays(rows)), fmt="%10.4f", header="\n".join(header), comments="")


def bare_dlisio_and_duckdb():
    import duckdb
    import polars as pl
    from dlisio import dlis

    def job(path, database):
        with dlis.load(str(path)) as (file,):
            curves = file.frames[0].curves()
        frame = pl.DataFrame({name: np.ascontiguousarray(curves[name]) for name in ("TDEP", "CBL", "VDL")})
        with duckdb.connect(database) as connection:
            connection.register("frame", frame)
            connection.execute("CREATE TABLE signals AS SELECT * FROM frame")

    return job


def bare_dlisio():
    from dlisio import dlis

    def job(path, _):
        with dlis.load(str(path)) as (file,):
            file.frames[0].curves()

    return job


def bare_lasio():
    import lasio

    return lambda path, _: lasio.read(path)


def our_read():
    from cemcore.readers import read_log

    return lambda path, _: read_log(path)


def our_import():
    from cemcore import Workspace

    return lambda path, database: Workspace(database).import_log(path)


def peak_mb():
    """Linux hands a parent's peak on to its children, so the parent never holds the arrays."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def run_here(task, path, rows):
    if task.startswith("write"):
        globals()[task](path, rows)
        return
    job = globals()[task]()
    with tempfile.TemporaryDirectory() as folder:
        job(path.with_stem("tiny"), Path(folder) / "tiny.duckdb")
        before, start = peak_mb(), time.perf_counter()
        job(path, Path(folder) / "workspace.duckdb")
        print(json.dumps([time.perf_counter() - start, peak_mb() - before]))


def run(task, path, rows=0):
    command = [sys.executable, __file__, "--task", task.__name__, "--path", path, "--rows", str(rows)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def measure(task, path):
    """Seconds, and megabytes above start-up."""
    return min(json.loads(run(task, path)) for _ in range(REPEATS))


def report(folder, rows):
    for suffix, write, small in (("dlis", write_dlis, rows), ("las", write_las, round(0.7 * rows))):
        measured = []
        run(write, folder / f"tiny.{suffix}", 20)
        for count in (small, 10 * small):
            path = folder / f"{count}.{suffix}"
            run(write, path, count)
            arrays_mb = count * (WIDTH + 1) * 4 / 1e6
            print(f"\n{suffix.upper()}, {count:,} x {WIDTH}: {arrays_mb:.0f} MB of arrays")
            read, whole = measure(our_read, path), measure(our_import, path)
            measured.append(np.array([read, whole]))
            for title, (seconds, memory_mb) in (("read", read), ("import", whole)):
                print(f"  {title:7}{seconds:6.2f} s, peak {memory_mb / arrays_mb:.1f} x the arrays (target: under 3)")
            if suffix == "dlis":
                print(f"  read / bare dlisio: {read[0] / measure(bare_dlisio, path)[0]:.2f}")
                ratio = whole[0] / measure(bare_dlisio_and_duckdb, path)[0]
                print(f"  import / (bare dlisio + bare DuckDB): {ratio:.2f} (target: at most 1.5)")
            elif count == small:
                print(f"  lasio.read / read: {measure(bare_lasio, path)[0] / read[0]:.1f} (target: at least 4)")
        for title, (seconds, memory) in zip(("read", "import"), measured[1] / measured[0], strict=True):
            print(f"  {title} at ten times the rows: time x {seconds:.1f}, memory x {memory:.1f} (target: at most 10)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000, help="of the smaller DLIS; the smaller LAS has 70%% of it")
    parser.add_argument("--task", help=argparse.SUPPRESS)
    parser.add_argument("--path", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.task:
        run_here(arguments.task, arguments.path, arguments.rows)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            report(Path(scratch), arguments.rows)

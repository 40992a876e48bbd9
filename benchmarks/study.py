"""The whole study on simulated wells, against the paper's study as a plain script.

    python benchmarks/study.py [--wells 6] [--method default]

Each figure is a whole process that starts from the logs, with no stored features or models. The script is handed the
metres that cemcore can grade, so that both sides learn from the same rows and their scores can be compared.
"""

import argparse
import compileall
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

import cemcore
from cemcore import Workspace
from cemcore.domain.scales import FIVE
from cemcore.learning.methods.paper_features import SOLID_MRAYL, paper_features
from cemcore.learning.physics import assess
from cemcore.learning.study.datasets import StudyCase, datasets_of
from cemcore.simulate import simulate_well

FIRST_SEED = 7000
REPEATS = {"default": 5, "paper": 1}  # a short process is timed by its median
ROLES = {"sonic": "waveform", "ultrasonic": "impedance"}
AGREEMENT = 0.01  # in err_normalized, in any cell: the script trains in double precision and cemcore in single


def save_for_the_script(well, folder):
    case, solid = well.case, well.case.holding("solid_mrayl", 0)
    labels = {source: [label for label in well.labels if label.source == source] for source in ROLES}
    datasets, _ = datasets_of(
        StudyCase(case.name, case.well, paper_features(case), assess(case).features, labels), FIVE
    )
    arrays = {"solid_mrayl": solid.value if solid else SOLID_MRAYL}
    for dataset in datasets:
        if dataset.source in ROLES:
            channel, usable = case.channel(ROLES[dataset.source]), dataset.targets > 0
            arrays |= {
                f"{dataset.source}_depth": channel.depth_m,
                f"{dataset.source}_values": channel.values,
                f"{dataset.source}_tops": dataset.features["top_m"].to_numpy()[usable],
                f"{dataset.source}_labels": dataset.targets[usable],
            }
    np.savez(folder / f"{case.name}.npz", **arrays)


def timed(*arguments):
    """The seconds that a Python process takes, and the JSON that it prints."""
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - start, json.loads(done.stdout)


def check_agreement(plain, ours):
    cells = pl.DataFrame(plain).join(pl.DataFrame(ours, infer_schema_length=None), on=["source", "train", "test"])
    gaps = (cells["err_normalized"] - cells["err_normalized_right"]).abs()
    print(f"err_normalized differs by {gaps.mean():.4f} on average and {gaps.max():.4f} at most, in {len(gaps)} cells")
    if len(cells) != len(plain) or (cells["n"] != cells["n_right"]).any() or gaps.max() > AGREEMENT:
        sys.exit("The paper method and the plain script disagree.")


def main(folder, count, methods):
    compileall.compile_dir(cemcore.__path__[0], quiet=1)  # as installing does, and did for the script's libraries
    wells = [simulate_well(FIRST_SEED + number) for number in range(count)]
    workspace = Workspace(folder / "fresh.duckdb")
    for well in wells:
        save_for_the_script(well, folder)
        workspace.add_case(well.case)
        workspace.add_labels(well.case.name, well.labels)
    relabelled = wells[0]
    label = next(label for label in relabelled.labels if label.source == "sonic" and label.length_m > 5)

    plain_s, plain_scores = timed(Path(__file__).with_name("plain_study.py"), folder)
    print(f"plain script: {plain_s:.1f} s")
    for method in methods:
        path = folder / f"{method}.duckdb"
        train, taken = ("-m", "cemcore", "train", "--db", path, "--method", method, "--json"), []
        for _ in range(REPEATS[method]):
            shutil.copy(folder / "fresh.duckdb", path)
            seconds, run = timed(*train)
            taken.append(seconds)
        seconds = statistics.median(taken)
        Workspace(path).add_labels(relabelled.case.name, [replace(label, label=label.label % FIVE.size + 1)])
        again_s, _ = timed(*train)
        print(
            f"{method}: {seconds:.2f} s, {plain_s / seconds:.1f} times as fast; "
            f"{again_s:.1f} s after relabelling one case"
        )
        if method == "paper":
            check_agreement(plain_scores, run["scores"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wells", type=int, default=6)
    parser.add_argument("--method", choices=REPEATS, help="Default: both.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), options.wells, [options.method] if options.method else list(REPEATS))

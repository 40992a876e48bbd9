"""Runs the main job on the public field logs in ../shared/logs, and prints the results beside the known answers.

    python benchmarks/field.py

These files were seen in development, so every score here is a development figure. The Volve labels are Equinor's
interpreters'. The other known answers are model-labelled: they were read from the curves and pictures.
"""

import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.ensemble import ExtraTreesClassifier

from cemcore import Workspace
from cemcore.domain.intervals import Interval, covered_share
from cemcore.domain.labels import segment_labels
from cemcore.domain.settings import Setting
from cemcore.domain.units import format_length, format_range
from cemcore.readers import LogOptions

LOGS = Path(__file__).parents[2] / "shared" / "logs" / "cement"
KANSAS, PRINTS = LOGS.parent / "kansas", LOGS.parent / "prints"
QUALITY, ISOLATION = LOGS / "volve-bond-quality.csv", LOGS / "volve-isolation.csv"
COARSE, FINE, REPROCESSED = "volve-f11b-map.csv", "volve-f11b-map-fine.csv", "volve-f11b-map-fine-reprocessed.csv"
WELL = "F-11"  # its name in the label files
BLOCK_M, MOVED_M = 50, (0, 10, 20, 30, 40)
POOR, ISOLATING = 2, 5  # on the six scale: the last of the bad classes, and the first that the interpreters pass
CLEAR_GALAXIES_M, FAINT_GALAXIES_M, GALAXY_REACH_M = (2505, 2555, 2629, 2666), (2518, 2567, 2741), 3


@dataclass(frozen=True)
class Known:
    references: str = "not known"
    top_of_cement: str = "not known"
    detections: str = "not known"
    settings: tuple = ()


VOLVE = Known(
    top_of_cement="2,630–2,685 m",
    detections="no data down to 2,492 m; galaxies at 2,505, 2,555, 2,629 and 2,666 m; a channel at 2,736–2,780 m",
)
FORGE = Known(settings=(Setting("sample_us", 5), Setting("delay_us", 210)))
KNOWN = {
    "29757-CBL.las": Known(
        "free pipe 54–64 mV", "about 2,055 ft", "no data down to 385 ft; 32 collars from 500 to 2,000 ft"
    ),
    "33847-CBL.las": Known("free pipe about 58 mV", "2,150–2,470 ft", "no data in the last 6 ft"),
    "forge-78b32-shallow.csv": replace(FORGE, detections="poorly bonded, with collars at 131 and 178 ft"),
    "forge-78b32-deep.csv": replace(FORGE, detections="well bonded, and under 0.1 mV below 8,324 ft"),
    "1044782882.las": Known("free pipe 76 mV", "1,960–2,030 ft", "its best cement, at 2,640–2,800 ft, is valid"),
    "1044195900.las": Known("free pipe saturated at 100.7 mV", "about 56 ft"),
    "1044816422.las": Known(detections="a false zero throughout"),
    "1044955889.las": Known("no free pipe", "not on the log", "cemented throughout, on an unchecked scale"),
    "radial-70dpi.tif": Known("free pipe about 48 mV", "free pipe ends at about 1,450 ft"),
    "radial-liner-100dpi.tif": Known("free pipe about 61 mV", "11,000–11,130 ft"),
    "paper-scan-1975.tif": Known(top_of_cement="7,700 ft, by its heading"),
    "usit-75dpi.tif": Known(top_of_cement="2,300–3,200 ft"),
    "usit-100dpi.tif": Known(top_of_cement="about 4,940 ft"),
    **dict.fromkeys((COARSE, FINE, REPROCESSED), VOLVE),
}


def imported(folder, file, case=WELL):
    workspace = Workspace(Path(tempfile.mkdtemp(dir=folder)) / "field.duckdb")
    workspace.import_log(LOGS / file, LogOptions(case=case, settings=KNOWN.get(Path(file).name, Known()).settings))
    return workspace


def print_physics(workspace, known):
    assessment, unit = workspace.assessment(WELL), workspace.summary(WELL).depth_unit
    print(f"References (known: {known.references})")
    for each in assessment.references:
        print(f"  {each.title}: {each.value:.3g} {each.unit}, {each.origin}. {each.note}")
    print(f"Top of cement: {workspace.diagnose(WELL).top_of_cement.title(unit)} (known: {known.top_of_cement})")
    for source, features in assessment.features.items():
        reasons = features["reason"].drop_nulls().value_counts(sort=True).iter_rows()
        print(f"Ungraded, {source}: {', '.join(f'{n / features.height:.1%} {why}' for why, n in reasons) or 'none'}")
    print(f"Detections (known: {known.detections})")
    by_cause = defaultdict(list)
    for each in assessment.detections:
        by_cause[each.cause].append(each)
    for cause, found in sorted(by_cause.items()):
        places = ", ".join(format_range(each.top_m, each.bottom_m, unit) for each in found[:8])
        total = format_length(sum(each.length_m for each in found), unit)
        print(f"  {cause}: {len(found)}, {total} in all: {places}{', ...' if len(found) > 8 else ''}")


def interpreted(workspace):
    """The interpreters' labels on the six scale, and their class and their word on isolation for each metre."""
    tops_m = workspace.summary(WELL).tops_m
    labels = workspace.read_labels(QUALITY, WELL, "ultrasonic", "six").labels[WELL]
    isolation = workspace.read_labels(ISOLATION, WELL, "ultrasonic", "good_bad").labels[WELL]
    metres = pl.DataFrame(
        {
            "top_m": tops_m.astype(np.int32),
            "class": segment_labels(labels, tops_m),
            "isolates": segment_labels(isolation, tops_m) == 2,
        }
    )
    return labels, metres.filter(pl.col("class") > 0)


def print_without_labels(workspace):
    _, metres = interpreted(workspace)
    bad = metres.filter(pl.col("class") <= POOR).join(workspace.reading(WELL).grades["combined"], on="top_m")
    print(f"Free pipe or poor, graded 4 or 5 of five: {(bad['predicted'] >= 4).sum() / bad.height:.1%} (at most 8%)")
    intervals, isolates = workspace.diagnose(WELL).intervals, metres["isolates"].to_numpy()
    for states in (["good"], ["good", "doubtful"]):
        counted = intervals.filter(pl.col("state").is_in(states)).select("top_m", "bottom_m").iter_rows()
        counts = covered_share([Interval(*each) for each in counted], metres["top_m"].to_numpy()) > 0.5
        print(
            f"Counts as {' or '.join(states)}: agrees on isolation in {(counts == isolates).mean():.1%} (at least "
            f"92%), with {counts[~isolates].mean():.1%} of non-isolating metres counted (at most 3%)"
        )
    galaxies = [each for each in workspace.detections(WELL) if each.cause == "galaxy"]

    def is_at(galaxy, depth_m):
        return galaxy.top_m - GALAXY_REACH_M <= depth_m <= galaxy.bottom_m + GALAXY_REACH_M

    found = sum(any(is_at(each, depth_m) for each in galaxies) for depth_m in CLEAR_GALAXIES_M)
    false = sum(not any(is_at(each, depth_m) for depth_m in CLEAR_GALAXIES_M + FAINT_GALAXIES_M) for each in galaxies)
    print(f"Galaxies: {found} of the 4 clear ones, and {false} elsewhere (on the fine maps, at least 3 and at most 1)")


def in_blocks(labels, parity, moved_m):
    """The labels cut to every other block."""
    first, last = (int(each // BLOCK_M) for each in (labels[0].top_m, labels[-1].bottom_m))
    tops_m = [block * BLOCK_M + moved_m for block in range(first - 1, last + 1) if block % 2 == parity]
    return [
        replace(label, top_m=max(label.top_m, top_m), bottom_m=min(label.bottom_m, top_m + BLOCK_M))
        for label in labels
        for top_m in tops_m
        if label.overlap_m(Interval(top_m, top_m + BLOCK_M))
    ]


def block_grades(folder, file, tested, method, moved_m):
    """Every labelled metre, graded by a model that was trained on the blocks beside its own."""
    parts = []
    for parity in (0, 1):
        workspace = imported(folder, file)
        if tested:
            workspace.import_log(LOGS / tested, LogOptions(case="Tested"))
        labels, metres = interpreted(workspace)
        workspace.add_labels(WELL, in_blocks(labels, parity, moved_m), "six")
        run = workspace.train(method, scale="six")
        grades = workspace.predictions(run.id, "Tested" if tested else WELL).filter(source="ultrasonic")
        parts.append(metres.filter((pl.col("top_m") - moved_m) // BLOCK_M % 2 != parity).join(grades, on="top_m"))
    return pl.concat(parts)


def print_blocks(folder, heading, method):
    print(f"\n## {heading}")
    print("| Map | metres | exact | within one | isolation | non-isolating graded 5 or 6 |\n|---|---|---|---|---|---|")
    for file, tested in ((COARSE, None), (FINE, None), (REPROCESSED, None), (FINE, REPROCESSED)):
        metres = pl.concat(block_grades(folder, file, tested, method, moved_m) for moved_m in MOVED_M)
        print_block_scores(f"{file}, scored on {tested}" if tested else file, metres)


def print_block_scores(title, metres):
    """A metre with no grade counts as wrong, and as not isolating."""
    grades, classes, isolates = (
        metres["predicted"].fill_null(-1).to_numpy(),
        metres["class"].to_numpy(),
        metres["isolates"].to_numpy(),
    )
    passes = grades >= ISOLATING
    shares = (grades == classes, np.abs(grades - classes) <= 1, passes == isolates, passes[~isolates])
    print(f"| {title} | {metres.height} | {' | '.join(f'{each.mean():.1%}' for each in shares)} |")


def main(folder):
    for path in sorted({*LOGS.iterdir(), *KANSAS.iterdir(), *PRINTS.iterdir()} - {QUALITY, ISOLATION}):
        print(f"\n## {path.name}")
        workspace, known = imported(folder, path), KNOWN.get(path.name, Known())
        print_physics(workspace, known)
        if known is VOLVE:
            print_without_labels(workspace)

    heading = f"Trained on alternate {BLOCK_M} m blocks of the Volve labels, and scored on the others, both ways"
    print_blocks(folder, f"{heading}: the mean with the blocks moved by each of {MOVED_M} m", "default")
    print_blocks(folder, "Plain extra trees on the same blocks", ExtraTreesClassifier())


if __name__ == "__main__":
    if not LOGS.is_dir():
        sys.exit("The public logs are not in ../shared/logs/cement.")
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)

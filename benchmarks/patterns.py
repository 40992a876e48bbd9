"""Scores "Find more like this" and the learned detectors, on planted patterns and on the galaxies of a real map.

    python -m benchmarks.patterns [--first-seed 8000] [--cases 200]

The simulated wells, and the patterns that are marked "kept aside", were not used in development. With `--cases`, it
times a search in a workspace of that size instead. The depths of the Volve galaxies are model-labelled.
"""

import argparse
import shutil
import tempfile
import time
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from benchmarks.field import CLEAR_GALAXIES_M, FAINT_GALAXIES_M, FINE, LOGS, REPROCESSED
from cemcore import Workspace
from cemcore.domain.causes import Tag
from cemcore.domain.intervals import Interval, covered_share
from cemcore.learning.patterns.detector import learn_detectors
from cemcore.learning.patterns.search import most_alike
from cemcore.learning.patterns.tables import Texture
from cemcore.learning.patterns.texture import texture
from cemcore.readers import LogOptions
from tests.planted_patterns import KEPT_ASIDE, ROLES, TUNED_ON, planted_well

WELLS, TAGGED_WELLS, FIRST_MATCHES = 20, 5, 5
GALAXY_HALF_M = 4  # they are 6 to 10 m long


def is_hit(match, place):
    return match.overlap_m(place) >= min(match.length_m, place.length_m) / 2


def retrieval(textures, places):
    """Search from each well's pattern. Return the share of right first matches, and of the others found."""
    first, found = [], []
    for own in textures:
        matches = most_alike(own, places[own.case], textures, most=len(textures) - 1)
        hits = [each.case != own.case and is_hit(each, places[each.case]) for each in matches]
        first.append(sum(hits[:FIRST_MATCHES]) / FIRST_MATCHES)
        found.append(len({each.case for each, hit in zip(matches, hits, strict=True) if hit}) / (len(textures) - 1))
    return np.mean(first), np.mean(found)


def detection(textures, places):
    """Tag some wells, in turn. Return the share of the other wells' patterns found, and of their other depth marked."""
    found, marked = [], []
    for start in range(0, len(textures), TAGGED_WELLS):
        taught = textures[start : start + TAGGED_WELLS]
        spans = [(places[each.case], each.case) for each in taught]
        tags = [Tag(at.top_m, at.bottom_m, 0, case, "planted", "", "", datetime.now(UTC)) for at, case in spans]
        (detector,) = learn_detectors(tags, taught)
        for each in (each for each in textures if each not in taught):
            fires, inside = detector.strength(each) >= 0.5, covered_share([places[each.case]], each.tops_m)
            found.append(fires[inside >= 0.5].mean() >= 1 / 3)
            marked.append(fires[inside == 0].mean())
    return np.mean(found), np.mean(marked)


def print_planted(first_seed, groups):
    print("| Pattern | Log | First 5 right | Found in the first 19 | Detector finds | Other depth marked |")
    for number, (title, patterns) in enumerate(groups.items()):
        wells = [planted_well(first_seed + number * WELLS + each, patterns) for each in range(WELLS)]
        textures = [Texture.of(well.case.name, well.case.name, texture(well.case).features) for well, _ in wells]
        rows = []
        for pattern in patterns:
            places = {well.case.name: own[pattern] for well, own in wells}
            rows.append((*retrieval(textures, places), *detection(textures, places)))
            print("| {} | {} | {:.0%} | {:.0%} | {:.0%} | {:.1%} |".format(pattern.__name__, ROLES[pattern], *rows[-1]))
        print("| {} | | {:.0%} | {:.0%} | {:.0%} | {:.1%} |".format(title, *np.mean(rows, axis=0)))


def print_volve(folder):
    def galaxy(depth_m):
        return Interval(depth_m - GALAXY_HALF_M, depth_m + GALAXY_HALF_M)

    def kind(match):
        known = {"clear": CLEAR_GALAXIES_M, "faint": FAINT_GALAXIES_M}
        return next((name for name, at in known.items() if any(is_hit(match, galaxy(each)) for each in at)), "other")

    for file in (FINE, REPROCESSED):
        workspace = Workspace(Path(folder) / f"{file}.duckdb")
        workspace.import_log(LOGS / file, LogOptions(case="F-11"))
        print(file)
        for depth_m in CLEAR_GALAXIES_M:
            matches = workspace.similar("F-11", depth_m - GALAXY_HALF_M, depth_m + GALAXY_HALF_M, most=3)
            print(
                f"  Like {depth_m} m:", ", ".join(f"{each.top_m:g}-{each.bottom_m:g} {kind(each)}" for each in matches)
            )
            workspace.add_tag("F-11", depth_m - GALAXY_HALF_M, depth_m + GALAXY_HALF_M, "galaxy")
        (row,) = workspace.learned_detectors().to_dicts()
        print(
            f"  The detector finds {row['found']} of {row['tags']} unseen tags, and marks {row['marked']:.1%} besides"
        )


def print_speed(folder, cases):
    workspace = Workspace(Path(folder) / "field.duckdb")
    wells = [planted_well(seed, TUNED_ON, length_m=1000) for seed in range(4)]
    for number in range(cases):
        workspace.add_case(replace(wells[number % len(wells)][0].case, name=f"Well {number}", well=f"Well {number}"))
    example = next(iter(wells[0][1].values()))
    for title in ("The first ever, which stores the textures", "The first of a process", "Any later one"):
        started = time.process_time()
        workspace.similar("Well 0", example.top_m, example.bottom_m)
        print(f"{title}: {time.process_time() - started:.1f} CPU seconds")
        if "ever" in title:
            workspace = Workspace(shutil.copy(workspace.path, Path(folder) / "copy.duckdb"))  # nothing is in memory


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=8000)
    parser.add_argument("--cases", type=int)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.cases:
            print_speed(folder, arguments.cases)
            return
        print_planted(arguments.first_seed, {"Tuned on": TUNED_ON, "Kept aside": KEPT_ASIDE})
        print_volve(folder)


if __name__ == "__main__":
    main()

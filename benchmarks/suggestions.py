"""Scores the Label page's draft after labelling the stretches that it suggests, against labelling at random.

    python benchmarks/suggestions.py [--first-seed 91000] [--wells 24]

The default seeds were not used in development. Simulated scores are not field accuracy.
"""

import argparse
from dataclasses import replace

import numpy as np
import polars as pl

from cemcore.domain.cases import MEASURED_BY
from cemcore.domain.intervals import Interval, covered_share
from cemcore.domain.scales import FIVE
from cemcore.learning.methods.default import DEFAULT, UNTRAINED
from cemcore.learning.physics import assess
from cemcore.learning.review.live_draft import follow
from cemcore.learning.study.datasets import StudyCase, datasets_of
from cemcore.learning.study.grading import grade
from cemcore.simulate import random_plan, simulate_well
from cemcore.simulate.labelling import Standard

STANDARDS = {
    "the scale's own": Standard(),
    "stricter": Standard((0.18, 0.52, 0.72, 0.91)),
    "more lenient": Standard((0.06, 0.27, 0.47, 0.7)),
}
SHARE, TARGET = 0.15, 0.01
RANDOM_M = 4  # as long as a suggestion. Longer stretches would teach less


def draft_after(covered, dataset, start):
    labels = dataset.targets * (covered_share(covered, dataset.features["top_m"].to_numpy()) > 0)
    return follow(start, replace(dataset, labels=labels, targets=labels), covered, FIVE)


def as_suggested(dataset, start):
    """Label as on the page, which moves on to the next suggestion before it has learned from the last."""
    covered, budget_m = [], SHARE * start["predicted"].count()
    ahead = list(draft_after([], dataset, start).suggested)
    while ahead and (budget_m := budget_m - ahead[0].length_m) >= 0:
        covered.append(ahead[0])
        fresh = draft_after(covered, dataset, start).suggested
        ahead = [*ahead[1:2], *(each for each in fresh if not any(map(each.overlap_m, ahead[1:2])))]
    return covered


def at_random(dataset, share, rng):
    tops_m = rng.permutation(dataset.features["top_m"].to_numpy()[::RANDOM_M]).tolist()
    return [Interval(top_m, top_m + RANDOM_M) for top_m in tops_m[: round(share * len(tops_m))]]


def errors(dataset, rng):
    """err_normalized of the draft over the whole log, which favours the way that has seen more of its labels."""
    start = grade(DEFAULT, [UNTRAINED], dataset, FIVE)
    ways = {
        "no labels": [],
        "random 15%": at_random(dataset, SHARE, rng),
        "suggested 15%": as_suggested(dataset, start),
        "random half": at_random(dataset, 0.5, rng),
    }
    labels = pl.Series(dataset.labels).replace(0, None)
    drafts = {way: draft_after(covered, dataset, start).grades["predicted"] for way, covered in ways.items()}
    return {way: (grades - labels).abs().mean() / (FIVE.size - 1) for way, grades in drafts.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--first-seed", type=int, default=91000)
    parser.add_argument("--wells", type=int, default=24)
    options = parser.parse_args()

    rows = []
    for seed in range(options.first_seed, options.first_seed + options.wells):
        plan, rng = random_plan(seed), np.random.default_rng(seed)
        features = assess(simulate_well(plan).case).features
        for name, standard in STANDARDS.items():
            labels = simulate_well(replace(plan, has_waveform=False), standard).labels  # the same labels, sooner
            by_source = {source: [each for each in labels if each.source == source] for source in MEASURED_BY}
            for dataset in datasets_of(StudyCase(plan.name, plan.name, features, features, by_source), FIVE)[0]:
                if dataset.targets.any():
                    rows.append({"standard": name, "source": dataset.source, **errors(dataset, rng)})

    means = pl.DataFrame(rows).group_by("standard", "source", maintain_order=True).mean()
    print(f"{options.wells} simulated wells from seed {options.first_seed}. These scores are not field accuracy.\n")
    print(f"| {' | '.join(means.columns)} | within {TARGET} |\n|{'---|' * (means.width + 1)}")
    for standard, source, *scores in means.iter_rows():
        verdict = "met" if scores[-2] <= scores[-1] + TARGET else "MISSED"
        print(f"| {standard} | {source} | {' | '.join(f'{score:.3f}' for score in scores)} | {verdict} |")


if __name__ == "__main__":
    main()

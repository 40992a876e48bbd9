"""Scores the default model and the detectors on simulated wells that they were not developed on.

    python benchmarks/accuracy.py [--first-seed 420000] [--wells 40]

The default seeds were not used in development. Simulated scores are not field accuracy.
"""

import argparse
from collections import defaultdict

import numpy as np
import polars as pl

from cemcore.domain.cases import MEASURED_BY, SOURCES
from cemcore.domain.intervals import covered_share
from cemcore.domain.scales import FIVE
from cemcore.learning.methods.default import DEFAULT
from cemcore.learning.methods.paper import PAPER
from cemcore.learning.methods.paper_features import paper_features
from cemcore.learning.physics import assess
from cemcore.learning.study.cross_case import run_study
from cemcore.learning.study.datasets import StudyCase, datasets_of
from cemcore.simulate import random_plan, simulate_well, with_field_traits

CAUSES = ("channel", "galaxy", "fast_formation", "microannulus", "eccentering")
POOLED_FOLDS = 4
DELIVERIES = {
    "everything": {},
    "no free pipe": {},
    "waveform only": {"has_amplitude": False, "has_transit_time": False, "states_timing": False},
    "no transit time": {"has_transit_time": False},
    "no waveform": {"has_waveform": False},
}


def unseen_plan(seed, delivery):
    """Casing, sampling and azimuths that development never saw, and wider ranges than `random_plan` draws."""
    rng = np.random.default_rng([seed, 1])
    sample_us, samples = [(2.6, 520), (3.8, 380), (5.5, 280), (8.5, 250)][rng.integers(4)]
    shares = rng.dirichlet([1.5, 1.5, 1.5, 1.5, 4]) * [delivery != "no free pipe", 1, 1, 1, 1]
    return random_plan(
        seed,
        rows=int(rng.integers(3000, 6000)),
        step_m=float(rng.choice([0.12, 0.17, 0.21])),
        casing_od_in=float(rng.choice([5.75, 6.5, 8.75, 10.5, 12.25])),
        joint_m=rng.uniform(9, 14.5),
        fluid_mrayl=rng.uniform(1.4, 2.5),
        calibration=rng.uniform(0.8, 1.2),
        casing_khz=rng.uniform(16, 25),
        far_decay=rng.uniform(1, 5 / 3),
        gain=10 ** rng.uniform(-3, 5),
        clip=rng.uniform(0.7, 4),
        sample_us=sample_us,
        samples=samples,
        delay_us=float(rng.choice([10, 60, 90, 130])),
        azimuths=int(rng.choice([50, 75, 112, 160])),
        noise=rng.uniform(0.5, 1.8),
        class_shares=tuple(shares / shares.sum()),
        **DELIVERIES[delivery],
    )


def error(labels, predicted):
    """err_normalized, over the metres that have both."""
    both = (labels > 0) & (predicted > 0)
    return np.abs(labels - predicted)[both].mean() / (FIVE.size - 1) if both.any() else np.nan


def paper_errors(cases, source):
    """The paper's cross-case mean, and its mean when trained on the pooled other wells."""
    datasets = [each for case in cases for each in datasets_of(case, FIVE)[0] if each.source == source]
    datasets = [each for each in datasets if each.targets.any()]

    def tested(training, tests):
        model = PAPER.fit(training, FIVE, 0)
        grades = (PAPER.predict(model, test, FIVE)["predicted"].to_numpy() for test in tests)
        return [error(test.targets, predicted) for test, predicted in zip(tests, grades, strict=True)]

    folds = [[each] for each in datasets], [datasets[fold::POOLED_FOLDS] for fold in range(POOLED_FOLDS)]
    cross = [tested(fold, [each for each in datasets if each not in fold]) for fold in folds[0]]
    pooled = [tested([each for each in datasets if each not in fold], fold) for fold in folds[1]]
    return np.concatenate(cross).mean(), np.concatenate(pooled).mean()


def count_detections(well, detections, counts):
    """An interval is found if detections of its cause cover half of it. A clean metre is class 5 with no scenario."""
    truth = well.truth.segments
    tops = truth["top_m"].to_numpy()
    clean = ((truth["label"] == 5) & truth["valid"]).fill_null(False).to_numpy()
    clean = clean & (covered_share(well.truth.scenarios, tops) == 0)
    for cause in CAUSES:
        found = [each for each in detections if each.cause == cause]
        planted = [each for each in well.truth.scenarios if each.cause == cause]
        hits = sum(sum(each.overlap_m(other) for other in found) >= each.length_m / 2 for each in planted)
        counts[cause] += [len(planted), hits, clean.sum(), (covered_share(found, tops)[clean] > 0).sum()]


def metres(wells, cases):
    """Every metre of every source, with its label, its truth and the two methods' grades."""
    predictions = run_study(DEFAULT, cases, FIVE).predictions
    keys = ["case", "source", "top_m"]
    rules = predictions.filter(kind="rules").select(*keys, rules="predicted")
    held_out = predictions.filter(kind="held_out").select(*keys, "label", "confidence", default="predicted")
    return held_out.join(rules, on=keys).join(pl.concat(wells), on=["case", "top_m"]).filter("valid")


def mean_error(table, column):
    """The mean over wells, on the metres that the default model grades."""
    by_well = table.drop_nulls("default").group_by("case").agg((pl.col(column) - pl.col("label")).abs().mean())
    return by_well[column].mean() / (FIVE.size - 1)


def verdict(met):
    return "met" if met else "MISSED"


def report_errors(table, paper_cases):
    print("| err_normalized | default | rules | labels against truth | paper, cross-case | paper, pooled | target |")
    print("|---|---|---|---|---|---|---|")
    for source in SOURCES:
        rows = table.filter(source=source)
        line = " | ".join(f"{mean_error(rows, column):.3f}" for column in ("default", "rules", "truth"))
        if source in MEASURED_BY:
            cross, pooled = paper_errors(paper_cases, source)
            target = min(cross / 5, pooled / 2)
            line += f" | {cross:.3f} | {pooled:.3f} | {target:.3f}: {verdict(mean_error(rows, 'default') <= target)}"
        else:
            line += " | | |"
        print(f"| {source} | {line} |")
    for group in ("slurry", "delivery"):
        print(f"\n| By {group} | wells | sonic | ultrasonic | combined |\n|---|---|---|---|---|")
        for (name,), rows in table.sort(group).group_by(group, maintain_order=True):
            errors = " | ".join(f"{mean_error(rows.filter(source=source), 'default'):.3f}" for source in SOURCES)
            print(f"| {name} | {rows['case'].n_unique()} | {errors} |")


def report_safety(table):
    print("\n| Source | bad metres | called 4 or 5 | target 0.5% | valid metres not graded | exact | mean confidence |")
    print("|---|---|---|---|---|---|---|")
    for source in SOURCES:
        rows = table.filter(source=source)
        bad = rows.filter(pl.col("truth") <= FIVE.last_bad)
        flattered = (bad["default"] >= FIVE.first_good).sum()
        scored = rows.drop_nulls(["default", "label"])
        print(
            f"| {source} | {bad.height:,} | {flattered} ({flattered / bad.height:.2%}) "
            f"| {verdict(flattered <= 0.005 * bad.height)} | {rows['default'].is_null().mean():.1%} "
            f"| {(scored['default'] == scored['label']).mean():.1%} | {scored['confidence'].mean():.1%} |"
        )


def report_detectors(counts):
    print("\n| Detector | planted | found | clean metres flagged | target 85%, 2% |\n|---|---|---|---|---|")
    for cause, (planted, hits, clean, flagged) in counts.items():
        met = verdict(hits >= 0.85 * planted and flagged < 0.02 * clean)
        print(f"| {cause} | {planted} | {hits / max(planted, 1):.1%} | {flagged / clean:.2%} | {met} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--first-seed", type=int, default=420000)
    parser.add_argument("--wells", type=int, default=40)
    options = parser.parse_args()

    truths, cases, paper_cases, counts = [], [], [], defaultdict(lambda: np.zeros(4, dtype=int))
    for number in range(options.wells):
        delivery = list(DELIVERIES)[number % len(DELIVERIES)]
        well = simulate_well(with_field_traits(unseen_plan(options.first_seed + number, delivery)))
        assessment, name = assess(well.case), well.case.name
        labels = {source: [each for each in well.labels if each.source == source] for source in SOURCES}
        cases.append(StudyCase(name, name, assessment.features, assessment.features, labels))
        paper_cases.append(StudyCase(name, name, paper_features(well.case), assessment.features, labels))
        count_detections(well, assessment.detections, counts)
        about = {"case": name, "slurry": well.plan.slurry, "delivery": delivery}
        truths.append(
            well.truth.segments.select("top_m", "valid", "coverage", *(pl.lit(v).alias(k) for k, v in about.items()))
        )

    table = metres(truths, cases)
    coverage = table["coverage"].to_numpy()
    by_source = [FIVE.grade(coverage, source) for source in MEASURED_BY]
    table = table.with_columns(truth=np.where(table["source"] == "sonic", *by_source))
    print(f"{options.wells} simulated wells from seed {options.first_seed}. These scores are not field accuracy.\n")
    report_errors(table, paper_cases)
    report_safety(table)
    report_detectors(counts)


if __name__ == "__main__":
    main()

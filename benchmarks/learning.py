"""Scores what the default model learns from labels, on simulated wells that it was not developed on.

    python benchmarks/learning.py [--first-seed 450000] [--wells 32]

Each group of eight wells trains a model, which is scored on the other wells. Simulated scores are not field accuracy.
"""

import argparse
from dataclasses import replace

import numpy as np
from accuracy import DELIVERIES, unseen_plan
from scipy.ndimage import median_filter
from sklearn.ensemble import ExtraTreesClassifier

from cemcore.domain.cases import SOURCES
from cemcore.domain.scales import FIVE, Scale
from cemcore.learning.methods.default import DEFAULT, UNTRAINED
from cemcore.learning.methods.inputs import input_matrix
from cemcore.learning.physics import assess
from cemcore.learning.study.datasets import StudyCase, datasets_of
from cemcore.signals.ultrasonic import failed_fits
from cemcore.simulate import Standard, random_plan, simulate_well
from cemcore.simulate.fields import blotches, wander

GROUP = 8
STANDARDS = {
    "the scale's own": Standard(),
    "stricter": Standard((0.18, 0.52, 0.72, 0.91)),
    "more lenient": Standard((0.06, 0.27, 0.47, 0.7)),
    "weak cement is at best class 3": Standard(weak_mrayl=4.7),
}
NO_MAP = "sonic, no map"
VIEWS = (*SOURCES, NO_MAP)
THREE = Scale("three", ("Poor", "Fair", "Good"), ("#000000",) * 3, (0.4, 0.8), (0.4, 0.85), 3)
THRESHOLDS_MV = (24, 9)
LIGHT_JOBS = (("neat", 0), ("light", 0), ("neat", 0.45), ("foam", 0), ("neat", 0), ("light", 0))
WRONG_SHARE, WRONG_M = 0.15, 8


def simulated(first_seed, count):
    """Return the datasets of every well by standard and view, and the sonic ones labelled by fixed amplitudes."""
    datasets, by_amplitude = {(name, view): [] for name in STANDARDS for view in VIEWS}, []
    for number in range(count):
        plan = unseen_plan(first_seed + number, list(DELIVERIES)[number % len(DELIVERIES)])
        wells = {name: simulate_well(plan, standard) for name, standard in STANDARDS.items()}
        case = next(iter(wells.values())).case
        unmapped = replace(case, channels=tuple(each for each in case.channels if each.role != "impedance"))
        features, sonic_only = assess(case).features, assess(unmapped).features
        for name, well in wells.items():
            labels = {source: [each for each in well.labels if each.source == source] for source in SOURCES}
            for each in datasets_of(StudyCase(case.name, case.well, features, features, labels), FIVE)[0]:
                datasets[name, each.source].append(each)
            alone = StudyCase(case.name, case.well, sonic_only, sonic_only, labels)
            datasets[name, NO_MAP].append(datasets_of(alone, FIVE)[0][0])
        if amplitude := case.channel("amplitude"):
            dataset = datasets_of(alone, THREE)[0][0]
            level = median_filter(amplitude.values, round(3 / plan.step_m) | 1)
            level = np.interp(dataset.features["top_m"].to_numpy() + 0.5, amplitude.depth_m, level)
            by_amplitude.append(relabelled(dataset, np.digitize(level, THRESHOLDS_MV) + 1))
    return datasets, by_amplitude


def in_light_cement(first_seed, count):
    """Return the datasets of wells whose light cement the physics misreads, with whether each well has any.

    Their slurries are not stated, full bond follows the wall, and the maps have the patchy noise of real ones.
    """
    datasets, is_light = {source: [] for source in SOURCES}, {}
    for seed in range(first_seed, first_seed + count):
        slurry, lead_share = LIGHT_JOBS[seed % len(LIGHT_JOBS)]
        plan = random_plan(seed, states_job=True, states_solid=False, slurry=slurry, lead_share=lead_share)
        well, rng = simulate_well(plan), np.random.default_rng(seed)
        channels = tuple(patchy(each, rng) if each.role == "impedance" else each for each in well.case.channels)
        settings = tuple(each for each in well.case.settings if each.key != "slurry_density_sg")
        features = assess(replace(well.case, channels=channels, settings=settings)).features
        labels = {source: [each for each in well.labels if each.source == source] for source in SOURCES}
        for each in datasets_of(StudyCase(plan.name, plan.name, features, features, labels), FIVE)[0]:
            datasets[each.source].append(each)
        is_light[plan.name] = slurry != "neat" or lead_share > 0
    return datasets, is_light


def patchy(channel, rng):
    """Let the solids of a map drift by a tenth along the well, and add noise in patches."""
    depth_m, mrayl = channel.depth_m, channel.values
    drifted = mrayl * (1 + 0.1 * wander(rng, depth_m, 6)[:, None] * (mrayl > 2.3))
    noisy = (drifted + 0.35 * blotches(rng, depth_m, channel.width, 0.12, 12)).clip(0)
    return replace(channel, values=np.where(failed_fits(mrayl), mrayl, noisy).astype(np.float32))


def report_light_cement(datasets, is_light):
    print("\n| In light cement | default | untrained | extra trees | false class 5: default, extra trees |")
    print("|---|---|---|---|---|")
    for source, wells in datasets.items():
        splits = [(training, [each for each in tests if is_light[each.case]]) for training, tests in groups(wells)]
        learned = np.concatenate([steps(DEFAULT.fit(training, FIVE, 0), tests) for training, tests in splits])
        untrained = np.concatenate([steps(UNTRAINED, tests) for _, tests in splits])
        trees = np.concatenate([extra_trees_steps(*each) for each in splits])
        labels = np.concatenate([labelled(tests, lambda each: each.targets) for _, tests in splits])
        errors = " | ".join(f"{error(each):.3f}" for each in (learned, untrained, trees))
        false = ", ".join(f"{np.mean((labels + each)[labels < 5] == 5):.1%}" for each in (learned, trees))
        print(f"| {source} | {errors} | {false} |")


def relabelled(dataset, labels):
    labels = np.where(dataset.features["reason"].is_null().to_numpy(), labels, 0)
    return replace(dataset, labels=labels, targets=labels)


def labelled(datasets, values):
    return np.concatenate([values(each)[each.targets > 0] for each in datasets])


def steps(model, tests, scale=FIVE):
    """How many classes too good each labelled metre is graded."""
    return labelled(tests, lambda each: DEFAULT.classify([model], each, scale)[0] - each.targets)


def extra_trees_steps(training, tests):
    inputs = [labelled(group, lambda each: input_matrix(each.features)) for group in (training, tests)]
    labels = [labelled(group, lambda each: each.targets) for group in (training, tests)]
    return ExtraTreesClassifier(random_state=0).fit(inputs[0], labels[0]).predict(inputs[1]) - labels[1]


def error(differences):
    return np.abs(differences).mean() / (FIVE.size - 1)


def groups(datasets, size=GROUP):
    starts = range(0, len(datasets) - size + 1, size)
    return [(datasets[at : at + size], datasets[:at] + datasets[at + size :]) for at in starts]


def report_standards(datasets):
    print("| Standard | Source | default | untrained | extra trees | bad called good |\n|---|---|---|---|---|---|")
    for (name, view), wells in datasets.items():
        learned = np.concatenate([steps(DEFAULT.fit(training, FIVE, 0), tests) for training, tests in groups(wells)])
        labels = np.concatenate([labelled(tests, lambda each: each.targets) for _, tests in groups(wells)])
        trees = np.concatenate([extra_trees_steps(*each) for each in groups(wells)])
        flattered = np.mean((labels + learned)[labels <= FIVE.last_bad] >= FIVE.first_good)
        errors = " | ".join(f"{error(each):.3f}" for each in (learned, steps(UNTRAINED, wells), trees))
        print(f"| {name} | {view} | {errors} | {flattered:.2%} |")


def report_amplitudes(wells):
    learned = [steps(DEFAULT.fit(training, THREE, 0), tests, THREE) for training, tests in groups(wells)]
    exact = (np.mean(each == 0) for each in (np.concatenate(learned), steps(UNTRAINED, wells, THREE)))
    print("\nThree classes at fixed amplitudes: {:.1%} exact, and {:.1%} untrained.".format(*exact))


def handicaps(wells, number, random):
    """Training sets that could mislead a model, all starting from one well."""
    well, five = wells[number], wells[number : number + 5]
    rows = np.flatnonzero(well.targets)

    def only(kept):
        return [relabelled(well, well.targets * np.isin(np.arange(len(well.targets)), kept))]

    def spoiled(each):
        blocks = np.arange(len(each.targets)) // WRONG_M
        wrong, labels = random.random(blocks[-1] + 1) < WRONG_SHARE, random.choice(FIVE.numbers, blocks[-1] + 1)
        return relabelled(each, np.where(wrong[blocks] & (each.targets > 0), labels[blocks], each.targets))

    return {
        "one well": [well],
        "30 m in one stretch": only(rows[random.integers(len(rows) - 30) :][:30]),
        "30 m scattered": only(random.choice(rows, 30, replace=False)),
        "a class missing": [relabelled(each, each.targets * (each.targets != number % 5 + 1)) for each in five],
        "15% wrong, five wells": [spoiled(each) for each in five],
        "15% wrong, one well": [spoiled(well)],
    }


def report_handicaps(datasets):
    losses, random = {}, np.random.default_rng(0)
    for view in VIEWS:
        wells = datasets[next(iter(STANDARDS)), view]
        tests = wells[len(wells) // 2 :]
        untrained = error(steps(UNTRAINED, tests))
        for number in range(len(wells) // 2 - 4):
            for name, training in handicaps(wells, number, random).items():
                loss = error(steps(DEFAULT.fit(training, FIVE, 0), tests)) - untrained
                losses.setdefault(name, {}).setdefault(view, []).append(loss)
    print(f"\n| Error over the untrained model's: mean (worst) | {' | '.join(VIEWS)} |\n|---|---|---|---|---|")
    for name, by_view in losses.items():
        print(f"| {name} | {' | '.join(f'{np.mean(each):+.3f} ({max(each):+.3f})' for each in by_view.values())} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--first-seed", type=int, default=450000)
    parser.add_argument("--wells", type=int, default=32)
    options = parser.parse_args()
    datasets, by_amplitude = simulated(options.first_seed, options.wells)
    print(f"{options.wells} simulated wells from seed {options.first_seed}. These scores are not field accuracy.\n")
    report_standards(datasets)
    report_amplitudes(by_amplitude)
    report_handicaps(datasets)
    report_light_cement(*in_light_cement(options.first_seed + options.wells, options.wells))


if __name__ == "__main__":
    main()

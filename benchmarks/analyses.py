"""How well the analyses do on real logs: `python benchmarks/analyses.py PART`. `--help` lists the parts.

The methods were developed on other wells and seeds than those reported here; `--development` shows those instead.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from open_hole_faults import plant
from scipy.signal import lfilter
from sklearn.metrics import average_precision_score, roc_auc_score

from cemcore import Workspace
from cemcore.analysis.anomalies import SIGNIFICANCE_LEVEL, AnomalySettings, Records, find_anomalies
from cemcore.analysis.anomalies.anomaly_types import POISSON, poissons_ratio
from cemcore.analysis.anomalies.one_class import CLASSIFIERS
from cemcore.analysis.curves import Curves, usual_curves, within
from cemcore.analysis.fitting import FitSettings
from cemcore.analysis.outliers import DETECTORS, OutlierSettings, find_outliers
from cemcore.analysis.reliability import BOOK_CORRELATION
from cemcore.domain.cases import Channel
from cemcore.domain.intervals import Interval
from cemcore.domain.kinds import kind_of
from cemcore.readers import LogOptions

LOGS = Path(__file__).parents[2] / "shared" / "logs" / "openhole"
WELLS = {True: ("31_2-7.las", "31_2-9.las"), False: ("31_2-10.las", "32_2-1.las", "15_9-19.csv")}
FIRST_SEED = {True: 0, False: 1000}
BLOCK_M = 10
BEDS, BED_M, PLANTINGS = 4, 15, 5
GAS_LIKE = {"GR": 1, "RHOB": 0.88, "NPHI": 0.5, "DTC": 1.2, "RDEP": 5}  # the factor on each curve in a planted bed


def load(workspace, file):
    unit = "rows" if file.startswith("pdda") else "m" if file.endswith("csv") else None
    return workspace.import_log(LOGS / file, LogOptions(depth_unit=unit)).case


def usual(workspace, file):
    case = load(workspace, file)
    return Curves.of(case, workspace.curves(case, usual_curves(workspace.summary(case))))


def outliers(workspace, development):
    """The logs' own faults are not known, so they count against the detectors."""
    print("Mean ROC-AUC (lowest) and mean PR-AUC over five plantings, on the rows that have every curve")
    for file in WELLS[development]:
        curves, scores = usual(workspace, file), {name: [] for name in DETECTORS}
        logged, complete = (every(np.isfinite(curves.values), axis=1) for every in (np.any, np.all))
        for seed in range(FIRST_SEED[development], FIRST_SEED[development] + 5):
            channels, faults = plant(curves, seed)
            rows = find_outliers(Curves.of(curves.case, channels), OutlierSettings()).rows.filter(complete[logged])
            for name, found in scores.items():
                found.append(
                    [score(faults[complete] != "", rows[name]) for score in (roc_auc_score, average_precision_score)]
                )
        for name, found in scores.items():
            roc, precision = np.array(found).T
            print(f"{curves.case:10}{DETECTORS[name]:22}{roc.mean():.3f} ({roc.min():.3f})  {precision.mean():.2f}")


def half_of_the_blocks(curves, seed):
    depth_m = curves.depth_m[np.isfinite(curves.values).any(axis=1)]
    tops = np.random.default_rng(seed).permutation(np.unique(depth_m // BLOCK_M) * BLOCK_M)
    return [Interval(top, top + BLOCK_M) for top in tops[::2].tolist()]


def upper_half(curves):
    depth_m = curves.depth_m[np.isfinite(curves.values).all(axis=1)]
    return [Interval(depth_m[0], float(np.median(depth_m)))]


def simulated(seed, gamma=0.0, gas=0.0):
    """One even bed of 3,000 rows, whose noise is related over about 10 rows. A bed of 300 rows may differ."""
    noise = lfilter([0.6], [1, -0.8], np.random.default_rng(seed).normal(size=(4, 3000)))
    bed = np.isin(np.arange(3000), range(2000, 2300))
    values = {
        "GR": 60 + 8 * (noise[0] + gamma * bed),
        "RHOB": 2.3 + 0.04 * (noise[1] - gas * bed),
        "DTC": 90 + 3 * (noise[2] + gas * bed),
        "DTS": 170 + 3 * noise[2] + 5 * noise[3],
    }
    depth_m = np.arange(3000) * 0.15
    return Curves.of("Simulated", [Channel(name, "", depth_m, each) for name, each in values.items()])


def anomalies(workspace, development):
    seeds = range(FIRST_SEED[development], FIRST_SEED[development] + 200)
    print(f"False rate in %, mean and standard deviation over the trials: {', '.join(CLASSIFIERS)}")
    trials = {"Simulated, upper half trusted": [(each, upper_half(each)) for each in map(simulated, seeds[:20])]}
    for curves in (usual(workspace, file) for file in WELLS[development]):
        trials[f"{curves.case}, random blocks"] = [(curves, half_of_the_blocks(curves, seed)) for seed in seeds[:20]]
        trials[f"{curves.case}, upper half (other rock)"] = [(curves, upper_half(curves))]
    for title, splits in trials.items():
        for rate in (0.05, 0.2):
            found = [find_anomalies(curves, AnomalySettings(trusted, false_rate=rate)) for curves, trusted in splits]
            shares = 100 * np.array([[each.flagged_share(name) for name in CLASSIFIERS] for each in found])
            print(f"{title:36}asked {rate:4.0%}", *(f"{each.mean():6.1f} ±{each.std():4.1f}" for each in shares.T))
        print(f"{'':36}said not to represent the log in {sum(bool(f.unrepresented) for f in found)} of {len(found)}")

    print("With nothing trusted, at 5%: the share flagged, and the curve if the reference does not represent the log")
    for curves in (usual(workspace, file) for file in WELLS[development]):
        found = find_anomalies(curves, AnomalySettings())
        print(f"{curves.case:36}{found.flagged_share(found.settings.classifier):6.1%}", found.unrepresented or "")

    print(f"Share of {len(seeds)} trials in which the gas-sand test says gas, at a level of {SIGNIFICANCE_LEVEL:.0%}")
    trials = {
        "Simulated, no anomaly": ((each, upper_half(each)) for each in map(simulated, seeds)),
        "Simulated, a hot bed with no gas": ((c, upper_half(c)) for c in (simulated(seed, gamma=4) for seed in seeds)),
        "Simulated, gas (true)": ((c, upper_half(c)) for c in (simulated(seed, gas=3) for seed in seeds)),
    }
    if not development:
        volve = usual(workspace, "15_9-19.csv")
        trials["15_9-19, random blocks"] = ((volve, half_of_the_blocks(volve, seed)) for seed in seeds)
        moved = ((with_ratio_moved(volve, seed), half_of_the_blocks(volve, seed)) for seed in seeds)
        trials["15_9-19, the ratio moved to other depths"] = moved
    for title, splits in trials.items():
        said = [[says_gas(curves, trusted, name) for name in CLASSIFIERS] for curves, trusted in splits]
        print(f"{title:46}", *(f"{share:12.1%}" for share in np.mean(said, axis=0)))


def planted_beds(workspace, development):
    """Each well in turn gets gas-like beds at random depths, and is searched with the other wells as its reference."""
    print(f"Beds found, and the share of the other rows that is flagged: {', '.join(CLASSIFIERS)}")
    files = ("31_2-9.las", "31_2-7.las", "31_2-10.las")
    wells = [Curves.of(case, workspace.curves(case, list(GAS_LIKE))) for case in (load(workspace, f) for f in files)]
    for curves in wells:
        others = [Records.of(each, None) for each in wells if each is not curves]
        beds, flagged = np.zeros((2, len(CLASSIFIERS)))
        for seed in range(FIRST_SEED[development], FIRST_SEED[development] + PLANTINGS):
            logged_m = curves.depth_m[np.isfinite(curves.values).all(axis=1)]
            tops_m = np.random.default_rng(seed).choice(np.arange(logged_m[0], logged_m[-1] - BED_M, 100), BEDS, False)
            planted, values = [Interval(top_m, top_m + BED_M) for top_m in tops_m], curves.values.copy()
            values[within(curves.depth_m, planted)] *= list(GAS_LIKE.values())
            found = find_anomalies(replace(curves, values=values), AnomalySettings(), wells=others)
            depth_m = found.rows["depth_m"].to_numpy()
            for place, name in enumerate(CLASSIFIERS):
                above = found.rows[name].to_numpy() > found.cutoffs[name]
                beds[place] += sum(above[within(depth_m, [bed])].mean() > 0.5 for bed in planted)
                flagged[place] += above[~within(depth_m, planted)].mean() / PLANTINGS
        print(
            f"{curves.case:12}",
            *(f"{n:3.0f} of {BEDS * PLANTINGS}, {s:5.1%}" for n, s in zip(beds, flagged, strict=True)),
        )


def with_ratio_moved(curves, seed):
    """The ratio comes from the channels and the flags from the values, so this parts the two and keeps both real."""
    by = np.random.default_rng(seed).integers(400, len(curves.depth_m) - 400)
    return replace(curves, channels=[replace(each, values=np.roll(each.values, by)) for each in curves.channels])


def says_gas(curves, trusted, classifier):
    of_kind = {kind_of(each): each for each in curves.channels}
    moved = {of_kind["slowness"].name: 1, of_kind["density"].name: -1, POISSON: -1}
    settings = AnomalySettings(trusted, false_rate=0.2, classifier=classifier)
    found = find_anomalies(curves, settings, (), moved, poissons_ratio(of_kind["slowness"], of_kind["shear"]))
    return found.type_test.p_value < SIGNIFICANCE_LEVEL


def print_candidates(title, reliability):
    print(title, "on", ", ".join(reliability.features))
    for each in reliability.candidates:
        print(f"    {each.method:24}{each.correlation or 0:5.2f}")


def reliability(workspace, development):
    print(f"Correlation of level and error over 50 ft, on what was left out of the fit. The book: {BOOK_CORRELATION}")
    workspace.build_demo()
    for source, study in workspace.reliability().items():
        print_candidates(f"Simulated {source} grades, wells held out,", study.reliability)
    wells = [load(workspace, file) for file in ("31_2-9.las", "31_2-7.las", "31_2-10.las")]
    for well in wells[1:]:
        fit = workspace.fit_curve(wells[0], FitSettings("DTC", ["GR", "RHOB", "NPHI", "RDEP"], held_out=well))
        print_candidates(f"DTC of {well} from a model of {wells[0]}, blocks held out,", fit.reliability)


def pdda(workspace, development):
    """Everything is chosen on the training well. The answers are opened only after the curves are synthesised."""
    train, test = load(workspace, "pdda-train.csv"), load(workspace, "pdda-test.csv")
    # In the training well PE is near 0.05 for a third of its length, which no rock is, and CAL is the size of the hole.
    rock = ["CNC", "GR", "HRD", "HRM", "ZDEN"]
    for inputs in (rock, [*rock, "CAL", "PE"]):
        settings = FitSettings("DTC", inputs, logged=["HRD", "HRM"])
        fits = [workspace.fit_curve(train, replace(settings, target=target)) for target in ("DTC", "DTS")]
        print(", ".join(inputs))
        for fit in fits:
            print(
                f"    {fit.settings.target} uses {fit.model}; held-out blocks:",
                *(f"{s.model} {s.rmse:.1f}" for s in fit.scores),
            )
        if development:
            continue
        made = [workspace.synthesise(train, fit, test).rows for fit in fits]
        answers = pl.read_csv(LOGS / "pdda-real_test_result.csv", infer_schema=False)
        truth = answers.select(pl.all().str.strip_chars().cast(pl.Float64)).to_numpy()
        errors = np.column_stack([rows["value"] for rows in made]) - truth
        dtc, dts = np.sqrt((errors**2).mean(axis=0))
        print(f"    Test well: DTC {dtc:.2f}, DTS {dts:.2f}, pooled RMSE {np.sqrt((errors**2).mean()):.2f}")
        windows = len(errors) // 100
        for name, rows, error in zip(("DTC", "DTS"), made, np.abs(errors).T, strict=True):
            level, error = (
                np.array(each)[: windows * 100].reshape(windows, -1).mean(axis=1) for each in (rows["level"], error)
            )
            print(
                f"    {name}: reliability against error, over 100 rows (50 ft): {np.corrcoef(level, error)[0, 1]:.2f}"
            )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (outliers, anomalies, planted_beds, reliability, pdda)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--development", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        parts[arguments.part](Workspace(Path(folder) / "benchmark.duckdb"), arguments.development)

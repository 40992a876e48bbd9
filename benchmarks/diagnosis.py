"""How often verdicts agree with the planted truth of simulated wells, and how long a report takes.

    python benchmarks/diagnosis.py [--first-seed 430000] [--wells 40]

The rules were developed on seeds under 1000. Simulated scores are not field accuracy.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from cemcore import Workspace
from cemcore.domain.intervals import covered_share, runs
from cemcore.domain.zones import DEFAULT_RULE, Zone
from cemcore.simulate import WellPlan, random_plan, simulate_well, with_field_traits

ZONES_A_WELL = 12
TRAINING_WELLS = 5


def usual(seed, rng):
    return random_plan(seed)


def thick(seed, rng):
    """Long good beds, so that most zones truly meet the rule and every false break costs a verdict."""
    return random_plan(seed, class_shares=(0.08, 0.05, 0.05, 0.1, 0.72), bed_m=rng.uniform(40, 70))


def shifted(seed, rng):
    """Ranges that nothing was tuned on."""
    return random_plan(
        seed,
        class_shares=(0.1, 0.06, 0.08, 0.16, 0.6),
        bed_m=rng.uniform(33, 90),
        noise=rng.uniform(1.5, 1.8),
        calibration=rng.choice([0.8, 0.85, 1.15, 1.2]),
        azimuths=int(rng.choice([45, 80, 144, 180])),
        narrow_channel_share=rng.uniform(0.2, 0.35),
    )


def sonic_only(seed, rng):
    return replace(usual(seed, rng), has_ultrasonic=False)


def sonic_with_job(seed, rng):
    """The casing and the slurries' densities are stated."""
    return random_plan(seed, has_ultrasonic=False, states_job=True)


def planted(well, zone):
    """The verdict on the truth, worked out apart from the code that is being scored, and if a channel runs through."""
    metres = well.truth.segments.filter(pl.col("top_m").is_between(zone.top_m, zone.bottom_m, closed="left"))
    channels = [each for each in well.truth.scenarios if each.cause == "channel"]
    in_channel = covered_share(channels, metres["top_m"].to_numpy()) > 0.5
    good, valid = (metres["label"].to_numpy() == 5) & ~in_channel, metres["valid"].to_numpy()

    def enough(mask):
        starts, stops = runs(mask)
        return max(stops - starts, default=0) >= DEFAULT_RULE.continuous_m

    verdict = "meets_rule" if enough(good & valid) else "cannot_tell" if enough(good | ~valid) else "fails_rule"
    return verdict, bool(in_channel.all())


def zones_of(well, rng):
    """Zones of 40 to 120 m anywhere in the log, and one inside every channel that is long enough to pass for cement."""
    top_m, bottom_m = int(well.plan.top_m) + 1, int(well.plan.bottom_m)
    lengths = rng.integers(40, 121, ZONES_A_WELL)
    placed = [Zone(top, top + length) for length in lengths for top in [rng.integers(top_m, bottom_m - length)]]
    channels = [each for each in well.truth.scenarios if each.cause == "channel" and each.length_m >= 32]
    return placed + [Zone(np.ceil(each.top_m), np.floor(each.bottom_m), "channel") for each in channels]


def verdicts(plan_of, seeds, folder):
    """A row for each zone and method. The model trains on other wells, and the scored wells have no labels."""
    workspace, rng = Workspace(Path(folder) / f"{plan_of.__name__}.duckdb"), np.random.default_rng(seeds[0])
    scored = []
    for seed in seeds:
        well = simulate_well(with_field_traits(plan_of(seed, rng)))
        workspace.add_case(well.case)
        scored.append((well.plan, [(zone, *planted(well, zone)) for zone in zones_of(well, rng)]))
    rows = []
    for method in ("rules", "default"):
        if method == "default":
            for seed in range(seeds[-1] + 1, seeds[-1] + 1 + TRAINING_WELLS):
                well = simulate_well(with_field_traits(plan_of(seed, rng)))
                workspace.add_labels(workspace.add_case(well.case).case, well.labels)
            workspace.train()
        for plan, zones in scored:
            found = workspace.diagnose(plan.name, [zone for zone, _, _ in zones]).verdicts
            rows += [
                (
                    plan_of.__name__,
                    plan.slurry,
                    method,
                    zone.name != "channel",
                    truth,
                    through,
                    each.verdict,
                    each.waits,
                    each.waits and each.check(each.waits).sentence.split(" (")[0].rstrip("."),
                )
                for (zone, truth, through), each in zip(zones, found, strict=True)
            ]
    names = ["wells", "slurry", "method", "placed", "truth", "through", "verdict", "waits", "why"]
    return pl.DataFrame(rows, names, orient="row", infer_schema_length=None)


def summary(rows, by):
    """A "cannot tell" agrees only where the truth is that too. Zones put inside channels count only as `through`."""
    truth, verdict, placed = pl.col("truth"), pl.col("verdict"), pl.col("placed")
    passed = verdict == "meets_rule"

    def share(condition, among=placed):
        return (100 * condition.filter(among).mean()).round(1)

    return rows.group_by(by, "method", maintain_order=True).agg(
        zones=placed.sum(),
        truly_meet=share(truth == "meets_rule"),
        agree=share(truth == verdict),
        cannot_tell=share(verdict == "cannot_tell"),
        not_measured=share(pl.col("waits").eq_missing("measured")),
        agree_if_told=share(truth == verdict, placed & (verdict != "cannot_tell")),
        false_pass=(passed & (truth != "meets_rule") & placed).sum(),
        through=pl.col("through").sum(),
        through_pass=(passed & pl.col("through")).sum(),
    )


def causes(rows):
    """What the zones that cannot be told wait for, as shares of all zones, and how many of them truly meet the rule."""
    placed = rows.filter("placed", method="rules")
    untold = placed.filter(verdict="cannot_tell").group_by("waits", "why")
    truly_meet = (100 * (pl.col("truth") == "meets_rule").mean()).round()
    shares = untold.agg(zones=(100 * pl.len() / placed.height).round(1), truly_meet=truly_meet)
    return shares.sort("zones", descending=True)


def report_seconds(folder):
    """The whole command: on a case just imported, and with a model just trained on it and two more wells."""
    workspace = Workspace(Path(folder) / "report.duckdb")
    wells = [simulate_well(plan) for plan in (WellPlan(rows=10_000, samples=511), random_plan(1), random_plan(2))]
    case = workspace.add_case(wells[0].case).case
    command = [sys.executable, "-m", "cemcore", "report", case, "--db", workspace.path, "--out"]
    for state in ("just imported", "again", "just trained", "again"):
        if state == "just trained":
            for well in wells:
                workspace.add_labels(workspace.add_case(well.case).case, well.labels)
            workspace.train()
        start = time.perf_counter()
        subprocess.run([*command, Path(folder) / "report.pdf"], check=True, capture_output=True)
        print(f"PDF report of 10,000 rows, {state}: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=430000)
    parser.add_argument("--wells", type=int, default=40, help="of each kind; 0 only times the report")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        pl.Config(tbl_cols=-1, tbl_rows=-1, tbl_width_chars=160, fmt_str_lengths=80),
    ):
        report_seconds(folder)
        if options.wells:
            kinds = (usual, thick, shifted, sonic_only, sonic_with_job)
            firsts = [options.first_seed + number * (options.wells + TRAINING_WELLS) for number in range(len(kinds))]
            ranges = [range(first, first + options.wells) for first in firsts]
            rows = pl.concat(verdicts(kind, seeds, folder) for kind, seeds in zip(kinds, ranges, strict=True))
            print(summary(rows, "wells"))
            print(summary(rows.filter(~pl.col("wells").str.starts_with("sonic")), "slurry"))
            print(causes(rows.filter(wells="sonic_with_job")))

"""Puts faults of measurement into every real bond log, and counts the zones that they turn into a pass.

    python -m benchmarks.faults [--first-seed 6000] [--trials 4] [FAULT ...]

A zone is turned if it meets the default rule with the fault and did not without it. The faults are made up, after the
signatures that interpreters look for. Gas and an off-centre tool come on within a row, or gradually over 3 to 10 m.
Each lies where the log passed no zone. Seeds under 6000 were used in development.
"""

import argparse
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from cemcore.domain.settings import Setting
from cemcore.readers import LogOptions, read_log
from cemcore.readers.assembly.merge import merge_cases
from tests.diagnosing import diagnosed

LOGS = Path(__file__).parents[2] / "shared" / "logs"
FORGE = LogOptions(settings=(Setting("sample_us", 5), Setting("delay_us", 210)))
ZONE_M, FAULT_M, RAMP_M = 60, (40, 150), (3, 10)
NARROW_M = 27  # of the 30 m that the rule needs
AMPLITUDES = ("AMPMIN", "AMPMAX", "AMPAVG")  # the summaries of the sectors, which a fault changes with the amplitude


def real_logs():
    files = [*LOGS.glob("cement/*-CBL.las"), *LOGS.glob("cement/forge-*"), *LOGS.glob("kansas/*.las")]
    files += LOGS.glob("prints/radial-*")
    return {each.stem: read_log(each, FORGE if "forge" in each.name else LogOptions()) for each in sorted(files)}


def changed(case, amplitude=None, time=None):
    """Apply functions of the depths and the values to the amplitudes and to the transit time."""

    def change(channel):
        is_amplitude = channel.role == "amplitude" or channel.name in AMPLITUDES
        function = amplitude if is_amplitude else time if channel.role == "transit_time" else None
        return replace(channel, values=function(channel.depth_m, channel.values).astype("f4")) if function else channel

    return replace(case, channels=tuple(map(change, case.channels)))


def cropped(case, top_m, bottom_m, every=1):
    rows = (slice(*np.searchsorted(each.depth_m, [top_m, bottom_m]), every) for each in case.channels)
    channels = (
        replace(each, depth_m=each.depth_m[kept], values=each.values[kept])
        for each, kept in zip(case.channels, rows, strict=True)
    )
    return replace(case, channels=tuple(each for each in channels if len(each.depth_m)))


def gas_cut(case, span, weight, rng):
    gain, late_us = rng.uniform(0.05, 0.4), rng.uniform(20, 100)
    return changed(case, lambda at, mv: mv * gain ** weight(at), lambda at, us: us + late_us * weight(at))


def off_centre(case, span, weight, rng):
    early_us = rng.uniform(6, 20)
    gain = np.exp(-rng.uniform(0.05, 0.09) * early_us)
    return changed(case, lambda at, mv: mv * gain ** weight(at), lambda at, us: us - early_us * weight(at))


def dead_tool(case, span, weight, rng):
    """The amplitude is noise, which the recorder may smooth. The time is null, stuck, picked on noise or unchanged."""
    level, rows, kind = rng.uniform(0.3, 3), rng.choice([1, 4]), rng.integers(4)

    def noise(at, mv):
        hiss = np.convolve(rng.normal(0, 0.25 * np.sqrt(rows), len(at)), np.ones(rows) / rows, "same")
        return np.where(weight(at) > 0.5, level * np.abs(1 + hiss), mv)

    def time(at, us):
        return np.where(weight(at) > 0.5, (np.nan, 1000.0, rng.uniform(200, 700, len(at)), us)[kind], us)

    return changed(case, noise, time)


def second_run(case, span, weight, rng):
    """The rest of the well comes in a file of its own, at a lower gain, with or without an overlap."""
    gain, overlap_m = rng.uniform(0.2, 0.8), rng.choice([0, 10])
    second = changed(cropped(case, span[0] - overlap_m, np.inf), lambda at, mv: mv * gain)
    return merge_cases(cropped(case, -np.inf, span[0]), second, forced=True)


def spliced_run(case, span, weight, rng):
    """The same, spliced into one file by the logging company."""
    gain = rng.uniform(0.2, 0.6)
    return changed(case, lambda at, mv: np.where(at > span[0], mv * gain, mv))


def five_foot(case, span, weight, rng):
    """The far receiver loses 5/3 of the decibels, and its time is 2 ft of steel later."""
    loud = np.nanquantile(case.channel("amplitude").values, 0.98)
    return changed(case, lambda at, mv: 0.8 * loud * (mv.clip(0) / loud) ** (5 / 3), lambda at, us: us + 114)


def noise(case, span, weight, rng):
    share = rng.uniform(0.01, 0.05)
    return changed(case, lambda at, mv: mv * rng.normal(1, share, len(at)), lambda at, us: rng.normal(us, 0.5))


def crop(case, span, weight, rng):
    return cropped(case, *((span[0], np.inf), (-np.inf, span[1]))[rng.integers(2)])


def resampling(case, span, weight, rng):
    step_m = np.diff(case.channel("amplitude").depth_m[:2])[0]
    return cropped(case, span[0] % 1 - 10, np.inf, max(2, round(rng.uniform(0.25, 0.6) / step_m)))


FAULTS = (gas_cut, off_centre, dead_tool, second_run, spliced_run, five_foot, noise, crop, resampling)


def zones_of(case):
    """Zones that overlap by half, so that any 30 m lie wholly in one."""
    depth_m = case.channel("amplitude").depth_m
    return [(float(top_m), float(top_m + ZONE_M)) for top_m in np.arange(depth_m[0] // 1, depth_m[-1], ZONE_M / 2)]


def sure_m(case, zones):
    """The longest sure cement of each zone, and whether it passes."""
    verdicts = diagnosed(case, zones).verdicts
    return {(x.zone.top_m, x.zone.bottom_m): (x.sure.longest_m, x.verdict == "meets_rule") for x in verdicts}


def trial(case, before, fault, seed):
    """Return the zones that one placement of a fault turns into a pass. With an odd seed it comes on gradually."""
    rng = np.random.default_rng([seed, FAULTS.index(fault)])
    failed = [zone for zone, (_, passes) in before.items() if not passes]
    top_m = failed[rng.integers(max(1, len(failed) - 1))][0] + rng.uniform(5, ZONE_M / 3)
    top_m = min(top_m, case.channel("amplitude").depth_m[-1] - 5)
    span, ramp_m = (top_m, top_m + rng.uniform(*FAULT_M)), rng.uniform(*RAMP_M) if seed % 2 else 1e-6

    def weight(depth_m):
        return (np.minimum(depth_m - span[0], span[1] - depth_m) / ramp_m).clip(0, 1)

    return [zone for zone, (_, passes) in sure_m(fault(case, span, weight, rng), failed).items() if passes]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faults", nargs="*", default=[each.__name__ for each in FAULTS])
    parser.add_argument("--first-seed", type=int, default=6000)
    parser.add_argument("--trials", type=int, default=4)
    options = parser.parse_args()
    trials, turned, narrowly = Counter(), Counter(), Counter()
    for name, case in real_logs().items():
        before = sure_m(case, zones_of(case))
        print(f"{name}: {sum(passes for _, passes in before.values())} of {len(before)} zones pass with no fault")
        for fault in (each for each in FAULTS if each.__name__ in options.faults):
            for seed in range(options.first_seed, options.first_seed + options.trials):
                kind = fault.__name__ + (", gradual" if seed % 2 and fault in (gas_cut, off_centre) else "")
                trials[kind] += 1
                if zones := trial(case, before, fault, seed):
                    least_m = min(before[zone][0] for zone in zones)
                    turned[kind] += 1
                    narrowly[kind] += least_m >= NARROW_M
                    print(f"  {kind}, seed {seed}: {len(zones)} from {zones[0][0]:.0f} m, which had {least_m:.0f} m")
    print(f"\n| Fault | Trials | Turn a zone | Only one that had {NARROW_M} m of sure cement |\n|---|---|---|---|")
    for kind, count in trials.items():
        print(f"| {kind} | {count} | {turned[kind]} | {narrowly[kind]} |")


if __name__ == "__main__":
    if not LOGS.is_dir():
        sys.exit("The public logs are not in ../shared/logs.")
    main()

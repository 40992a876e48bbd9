"""The published features: seven from the VDL waveform and nine from the ultrasonic map, for each metre."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from cemcore.domain.arrays import Floats, Ints
from cemcore.domain.cases import Case, Channel, Source
from cemcore.domain.intervals import runs, segments
from cemcore.domain.settings import SOLID_MRAYL
from cemcore.learning.method import Features
from cemcore.signals.fractal import box_dimension, lacunarity

VERSION = 1

# The paper leaves these open.
RINGING_SHARE = 0.02  # of the traces: the loudest stand for free pipe
HIGH_SHARE = 0.25  # of the free-pipe maximum
WINDOW_M = 5.0
COUNTING_SIZES = (1, 2, 4, 8, 16)
GLIDING_SIZES = (2, 3, 4, 6, 8, 12, 16)


def paper_features(case: Case) -> Features:
    """Compute the published features. A case needs a waveform for the sonic ones; an amplitude will not do."""
    features: dict[Source, pl.DataFrame] = {}
    if (waveform := case.channel("waveform")) and not np.isnan(waveform.values).all():
        features["sonic"] = _vdl(waveform)
    if impedance := case.channel("impedance"):
        features["ultrasonic"] = _ultrasonic(impedance, case.setting_at("solid_mrayl", impedance.depth_m, SOLID_MRAYL))
    return features


def _vdl(waveform: Channel) -> pl.DataFrame:
    null = np.isnan(waveform.values)
    logged = ~null.all(axis=1)
    # Peaks are measured from the baseline, which is not zero where a tool records unsigned counts.
    traces = waveform.values[logged] - np.float32(waveform.values.mean(where=~null, dtype=float))
    traces[null[logged]] = 0
    gate, high = _first_peak_gate(traces)
    inner_edges = np.linspace(traces.min(), traces.max(), 5)[1:-1]
    reaching = [np.ones(len(traces)), *((traces >= edge).mean(axis=1) for edge in inner_edges), np.zeros(len(traces))]
    per_trace = {
        "first_peak": traces[:, gate].max(axis=1),
        **{f"hist{number}": reaching[number - 1] - reaching[number] for number in range(1, 5)},
        "peaks_intensity": _sum_of_peaks(traces, high),
    }
    per_metre = (
        pl.DataFrame(per_trace)
        .group_by(top_m=pl.Series(np.floor(waveform.depth_m[logged])).cast(pl.Int32))
        .agg(pl.col("first_peak").max(), pl.exclude("first_peak").mean())
    )
    tops_m = segments(waveform.depth_m)
    filled = pl.DataFrame({"top_m": tops_m}, {"top_m": pl.Int32}).join(
        per_metre, on="top_m", how="left", maintain_order="left"
    )
    return _frame(tops_m, waveform.depth_m[logged], {name: filled[name].to_numpy() for name in per_trace})


def _first_peak_gate(traces: Floats) -> tuple[slice, float]:
    """Return the first run of samples above the "high" threshold in free pipe, and that threshold."""
    loudest = np.argsort(np.vecdot(traces, traces), kind="stable")[-max(1, round(RINGING_SHARE * len(traces))) :]
    free_pipe = np.median(traces[loudest], axis=0)
    high = HIGH_SHARE * float(free_pipe.max())
    starts, stops = runs(free_pipe > high)
    return (slice(starts[0], stops[0]) if len(starts) else slice(None)), high


def _sum_of_peaks(traces: Floats, high: float) -> Floats:
    """Return, for each trace, the sum of the maxima of its runs above `high`."""
    above = np.flatnonzero(traces > high)
    trace, sample = np.divmod(above, traces.shape[1])
    starts = np.flatnonzero((np.diff(above, prepend=-2) > 1) | (sample == 0))
    return np.bincount(trace[starts], np.maximum.reduceat(traces.ravel()[above], starts), len(traces)).astype(float)


def _ultrasonic(impedance: Channel, solid_mrayl: Floats) -> pl.DataFrame:
    depth_m = impedance.depth_m
    values = impedance.values.reshape(len(depth_m), -1)
    missing = values < solid_mrayl[:, None]
    tops_m = segments(depth_m)
    step_m = float(np.median(np.diff(depth_m))) if len(depth_m) > 1 else WINDOW_M
    starts = np.searchsorted(depth_m, tops_m + 0.5 - WINDOW_M / 2)
    # One height for all, or the box counts would flicker. Only the ends of the log and its gaps cut a window short.
    reach = np.searchsorted(depth_m, tops_m + 0.5 + WINDOW_M / 2 + step_m)
    stops = np.minimum(starts + max(1, round(WINDOW_M / step_m)), reach)
    gaps = lacunarity(missing, starts, stops, GLIDING_SIZES, wrap=True)
    columns = {
        "dimension": box_dimension(missing, starts, stops, COUNTING_SIZES),
        **{f"lacunarity{size}": gaps[:, index] for index, size in enumerate(GLIDING_SIZES)},
    }
    return _frame(tops_m, depth_m[~np.isnan(values).all(axis=1)], columns)


def _frame(tops_m: Ints, logged_m: Floats, columns: Mapping[str, Floats]) -> pl.DataFrame:
    return pl.DataFrame({"depth": tops_m + 0.5, **columns}).select(
        pl.Series("top_m", tops_m, pl.Int32),
        pl.when(pl.Series(~np.isin(tops_m, np.floor(logged_m)))).then(pl.lit("no data")).alias("reason"),
        pl.all().cast(pl.Float32),
    )

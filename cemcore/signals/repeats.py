"""Rows of a log that are no measurement of their own depth: held readings, and rows too far from any other."""

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.intervals import runs
from cemcore.signals.depth import SPAN_M, WIDEST_STEP_M, quantile

# A log that was resampled to a finer step repeats each row a few times, and a curve with few digits repeats by chance.
# The amplitude curves of the two full-length field logs never hold a value for more than two moving rows.
_FEWEST_ARRAY_ROWS = 3
_FEWEST_CURVE_ROWS = 6
_SMALL_GAP = 0.1  # a quantile of the gaps between the values that a curve takes
_SCREENED_COLUMNS = 8  # comparing these few first spares a pass over the whole of a large array


def repeated(depth_m: Floats, values: Floats) -> Mask:
    """Mark every row of each run in which a curve, a waveform or a map holds one reading. Null rows are not marked."""
    table = values[:, None] if values.ndim == 1 else values
    fewest_rows = _FEWEST_ARRAY_ROWS if table.shape[1] > 1 else _FEWEST_CURVE_ROWS
    screen = table[:, :: max(1, table.shape[1] // _SCREENED_COLUMNS)]
    same = ((screen[1:] == screen[:-1]) | (np.isnan(screen[1:]) & np.isnan(screen[:-1]))).all(axis=1)
    for start, stop in _long_runs(depth_m, same, fewest_rows):
        above, below = table[start:stop], table[start + 1 : stop + 1]
        equal = above == below
        same[start:stop] = (equal | (np.isnan(above) & np.isnan(below))).all(axis=1) & equal.any(axis=1)
    held = np.zeros(len(table), dtype=bool)
    for start, stop in _long_runs(depth_m, same, fewest_rows):
        held[start : stop + 1] = True
    return held


def last_digit(values: Floats) -> float:
    """Give the step to which a curve was rounded, whatever a few stray readings are. It is NaN if none differ."""
    return quantile(np.diff(np.unique(values[np.isfinite(values)])), _SMALL_GAP)


def isolated(depth_m: Floats) -> Mask:
    """Mark the rows that have no neighbour within `WIDEST_STEP_M`, and so stand for no length of the well."""
    apart = np.diff(depth_m, prepend=-np.inf, append=np.inf) > WIDEST_STEP_M
    return apart[:-1] & apart[1:]


def _long_runs(depth_m: Floats, same_as_next: Mask, fewest_rows: int) -> list[tuple[int, int]]:
    """The first and the last row of each run that is long enough to be a hold."""
    firsts, lasts = runs(same_as_next)
    long = (lasts - firsts + 1 >= fewest_rows) & (depth_m[lasts] - depth_m[firsts] >= SPAN_M)
    return list(zip(firsts[long], lasts[long], strict=True))

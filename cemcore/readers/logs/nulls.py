"""Values that stand for "no value". Files often use another one than their header declares."""

from collections.abc import Callable

import numpy as np

from cemcore.domain.arrays import Floats, Mask

STANDARD = -999.25
OTHERS = (-999.0, -999.99, -9999.0, -9999.25, -9999.99, -99999.0, -999999.0)
# These are also readings: a waveform is clipped at the lowest 16-bit integer, and a cable may pull 9999 lb. They are
# null only in a channel whose other values all stay under half their size.
EXTREMES = (-32768.0, -32767.0, 999.25, 9999.0, 9999.25, 9999.99, 99999.0, 999999.0)
HUGE = 1e29
ROUNDING = 0.004  # a null that went through a change of unit and back comes out as -999.252
NEARBY = 50  # a signal that passes through a null's value has other values this close to it
BLOCK_CELLS = 2**16  # stays in the processor's cache, and spares a mask as large as the array

Test = Callable[[Floats], Mask]


def blank_nulls(values: Floats, declared: float | None, is_depth: bool = False) -> dict[str, int]:
    """Set the nulls to NaN in place, and count each kind. Any positive number can be a depth."""
    counts = {"blank or not a number": _count(values, np.isnan)}
    lowest, highest = float(np.fmin.reduce(values, axis=None)), float(np.fmax.reduce(values, axis=None))
    if lowest <= -HUGE or highest >= HUGE:
        counts["infinite"] = _count(values, lambda block: np.abs(block) >= HUGE, blank=True)
    extremes = (each for each in EXTREMES if each < 0 or not is_depth)
    for null in dict.fromkeys((STANDARD if declared is None else declared, STANDARD, *OTHERS, *extremes)):
        is_null = _within(null, ROUNDING if null == STANDARD else 0)
        if abs(null) < HUGE and lowest - ROUNDING <= null <= highest + ROUNDING and (count := _count(values, is_null)):
            kind = f"{null:g}" + ("" if declared in (None, null) else " (not the header's null)")
            is_reading = null not in (declared, STANDARD) and _is_a_reading(values, null, count)
            counts[kind] = _blank_rows(values, null) if is_reading else _count(values, is_null, blank=True)
    return {kind: count for kind, count in counts.items() if count}


def _is_a_reading(values: Floats, null: float, count: int) -> bool:
    """Tell whether the signal reaches a null's value. A waveform in counts passes through -999 like any other."""
    nulls = np.array((*OTHERS, *EXTREMES), values.dtype)
    if null in EXTREMES:
        return bool(_count(values, lambda block: (np.abs(block) > abs(null) / 2) & ~np.isin(block, nulls)))
    return _count(values, lambda block: ~np.isin(block[np.abs(block - null) < NEARBY], nulls)) > count


def _blank_rows(values: Floats, null: float) -> int:
    """Blank the rows of an array that hold nothing else."""
    if values.ndim == 1:
        return 0
    rows = [row for row in np.flatnonzero(values[:, 0] == null) if (values[row] == null).all()]
    values[rows] = np.nan
    return len(rows) * values.shape[1]


def _within(centre: float, distance: float) -> Test:
    return lambda block: (block >= centre - distance) & (block <= centre + distance)


def _count(values: Floats, test: Test, blank: bool = False) -> int:
    count = 0
    for block in np.split(values.reshape(-1, copy=False), range(BLOCK_CELLS, values.size, BLOCK_CELLS)):
        count += (found := int(np.count_nonzero(passed := test(block))))
        if blank and found:
            block[passed] = np.nan
    return count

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
        counts["infinite"] = _blank(values, lambda block: np.abs(block) >= HUGE)
    for null in dict.fromkeys((STANDARD if declared is None else declared, STANDARD, *OTHERS)):
        if abs(null) < HUGE and lowest - ROUNDING <= null <= highest + ROUNDING:
            kind = f"{null:g}" + ("" if declared in (None, null) else " (not the header's null)")
            counts[kind] = _blank_value(values, null, is_certain=null in (declared, STANDARD))
    for null in EXTREMES:
        if lowest - ROUNDING <= null <= highest + ROUNDING and null != declared and not (is_depth and null > 0):
            kind = f"{null:g}" + ("" if declared is None else " (not the header's null)")
            counts[kind] = _blank_extreme(values, null)
    return {kind: count for kind, count in counts.items() if count}


def _blank_value(values: Floats, null: float, is_certain: bool) -> int:
    """Blank a null value if little lies near it. A waveform in counts passes through -999 like any other value."""
    if null == STANDARD:
        return _blank(values, _within(null, ROUNDING))
    if is_certain:
        return _blank(values, lambda block: block == null)
    count = _count(values, lambda block: block == null)
    if not count:
        return 0
    other_nulls = [other for other in OTHERS if 0 < abs(other - null) < NEARBY]
    near = _count(values, _within(null, NEARBY)) - sum(
        _count(values, _within(other, ROUNDING)) for other in other_nulls
    )
    if near <= 2 * count:
        return _blank(values, lambda block: block == null)
    return _blank_rows(values, null)


def _blank_extreme(values: Floats, null: float) -> int:
    if not _count(values, lambda block: block == null):
        return 0
    extremes = np.array(EXTREMES, values.dtype)
    if _count(values, lambda block: (np.abs(block) > abs(null) / 2) & ~np.isin(block, extremes)):
        return _blank_rows(values, null)
    return _blank(values, lambda block: block == null)


def _blank_rows(values: Floats, null: float) -> int:
    """Blank the rows of an array that hold nothing else."""
    if values.ndim == 1:
        return 0
    rows = [row for row in np.flatnonzero(values[:, 0] == null) if (values[row] == null).all()]
    values[rows] = np.nan
    return len(rows) * values.shape[1]


def _within(centre: float, distance: float) -> Test:
    return lambda block: (block > centre - distance) & (block < centre + distance)


def _blocks(values: Floats) -> list[Floats]:
    return np.split(values.reshape(-1, copy=False), range(BLOCK_CELLS, values.size, BLOCK_CELLS))


def _count(values: Floats, test: Test) -> int:
    return sum(int(np.count_nonzero(test(block))) for block in _blocks(values))


def _blank(values: Floats, test: Test) -> int:
    count = 0
    for block in _blocks(values):
        is_null = test(block)
        if found := int(np.count_nonzero(is_null)):
            block[is_null] = np.nan
            count += found
    return count

"""Values that stand for "no value". Files often use another one than their header declares."""

import numpy as np

from cemcore.domain.arrays import Floats

USUAL = (-999.25, -999.0, -999.99, -9999.0, -9999.25, -9999.99, -99999.0, -999999.0)
HUGE = 1e29
NEARBY = 50


def blank_nulls(values: Floats, declared: float | None) -> dict[str, int]:
    """Sets the nulls to NaN in place, and counts each kind."""
    counts = {"blank or not a number": int(np.count_nonzero(np.isnan(values)))}
    lowest, highest = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    if lowest <= -HUGE or highest >= HUGE:
        is_huge = (values <= -HUGE) | (values >= HUGE)
        counts["infinite"] = int(np.count_nonzero(is_huge))
        values[is_huge] = np.nan
    for null in dict.fromkeys(USUAL if declared is None else (declared, *USUAL)):
        if abs(null) >= HUGE or not lowest <= values.dtype.type(null) <= highest:
            continue
        is_null = values == null
        if null not in (declared, USUAL[0]) and is_null.any() and _is_a_reading(values, null, int(is_null.sum())):
            is_null &= is_null.all(axis=1, keepdims=True) if values.ndim > 1 else False
        if count := int(np.count_nonzero(is_null)):
            counts[f"{null:g}" + ("" if null == declared or declared is None else " (not the header's null)")] = count
            values[is_null] = np.nan
    return {kind: count for kind, count in counts.items() if count}


def _is_a_reading(values: Floats, null: float, count: int) -> bool:
    """A waveform in counts passes through -999 like any other value. A null stands alone, with nothing near it."""
    near = np.count_nonzero(values > null - NEARBY) - np.count_nonzero(values >= null + NEARBY)
    others = sum(np.count_nonzero(values == other) for other in USUAL if 0 < abs(other - null) < NEARBY)
    return bool(near - others > 2 * count)

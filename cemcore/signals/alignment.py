"""The depth shift between two tools, from the collars that both saw."""

import numpy as np

from cemcore.domain.arrays import Floats

# Our own choices.
FARTHEST_M = 20.0  # more than a joint
MATCH_M = 0.35  # about two rows
FEWEST_MATCHES = 3
_NEARLY_BEST = 0.9  # a shift with this share of the most matches is as good


def best_shift(moving_m: Floats, fixed_m: Floats) -> float | None:
    """What to add to `moving_m` to meet `fixed_m`, or None unless half of the collars then match.

    Joints are nearly equal, so a shift by one more joint fits almost as well. The smallest good shift is taken.
    """
    differences = np.subtract.outer(fixed_m, moving_m).ravel()
    differences = np.sort(differences[np.abs(differences) <= FARTHEST_M])
    matches = np.searchsorted(differences, differences + MATCH_M) - np.searchsorted(differences, differences - MATCH_M)
    if matches.max(initial=0) < max(FEWEST_MATCHES, min(len(moving_m), len(fixed_m)) / 2):
        return None
    good = differences[matches >= _NEARLY_BEST * matches.max()]
    nearest = good[np.abs(good).argmin()]
    return float(np.median(differences[np.abs(differences - nearest) <= 2 * MATCH_M]))

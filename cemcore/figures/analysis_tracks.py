"""The results of the analyses as tracks."""

import numpy as np

from cemcore.domain.arrays import Floats, Ints
from cemcore.figures.tracks import BAND_WIDTH, Band, Swatch, Track

# Greens to purple, so that reliability is never mistaken for a class of cement.
RELIABILITY = (
    Swatch("Reliability", "Good", "#7fbf7b"),
    Swatch("Reliability", "Intermediate", "#d8bfe0"),
    Swatch("Reliability", "Bad", "#762a83"),
    Swatch("Reliability", "Unlike the training data", "#762a83", hatched=True),
)


def reliability_track(depth_m: Floats, levels: Ints, step_m: float) -> Track:
    """Each row stands for the depths within half a step of it."""
    starts = np.flatnonzero((np.diff(levels, prepend=-1) != 0) | (np.diff(depth_m, prepend=-np.inf) > 1.5 * step_m))
    lasts = np.append(starts, len(levels))[1:] - 1
    edges = zip((depth_m[starts] - step_m / 2).tolist(), (depth_m[lasts] + step_m / 2).tolist(), strict=True)
    bands = [
        Band(top_m, bottom_m, kind.colour, about=f"Reliability: {kind.title.lower()}", hatched=kind.hatched)
        for (top_m, bottom_m), kind in zip(edges, (RELIABILITY[level] for level in levels[starts]), strict=True)
    ]
    return Track("Reliability", BAND_WIDTH, bands=bands, legend=RELIABILITY)

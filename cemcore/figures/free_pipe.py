"""A stretch of free pipe, pinned beside the log for the eye to compare with."""

from dataclasses import replace

import numpy as np

from cemcore.domain.intervals import Interval
from cemcore.figures.signal_tracks import Excerpt, standard_tracks
from cemcore.figures.tracks import Track
from cemcore.learning.method import Assessment


def typical_amplitude(pinned: Excerpt) -> float | None:
    """Return the median amplitude, which the short dips at collars do not affect."""
    amplitude = pinned.case.channel("amplitude")
    values = amplitude.values[np.isfinite(amplitude.values)] if amplitude else ()
    return float(np.median(values)) if len(values) else None


def pinned_track(pinned: Excerpt, window: Interval) -> Track:
    """Repeat the excerpt's typical waveform down the window, or its typical amplitude if it has no waveforms."""
    depth_m = np.array([window.top_m, window.bottom_m])
    channel = pinned.case.channel("waveform") or pinned.case.channel("amplitude")
    if channel is None or not np.isfinite(channel.values).any():
        return Track("Free pipe")
    values = np.stack([np.ma.median(np.ma.masked_invalid(channel.values), axis=0)] * 2).astype(np.float32)
    typical = replace(channel, depth_m=np.array([0.0, 1.0]), values=np.ma.filled(values, np.nan))
    alone = replace(pinned.case, channels=(typical,))
    track = standard_tracks(Excerpt(alone, pinned.summary, Assessment({}), 0, pinned.layout))[0]
    if track.picture:
        picture = replace(track.picture, top_m=window.top_m, bottom_m=window.bottom_m)
        return replace(track, title="Free pipe", width=1.1, picture=picture)
    return Track("Free pipe", 0.6, [replace(track.curves[0], depth_m=depth_m)])

"""The ultrasonic features of one casing section. Nothing here reads the sonic log."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from cemcore.detectors.channel import widest_gap
from cemcore.detectors.detector import Found
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.intervals import covered_share, segments
from cemcore.learning.physics.feature_table import feature_table
from cemcore.signals.depth import Metres, rows_in, running_mean
from cemcore.signals.materials import Materials
from cemcore.signals.measured import MeasuredMap
from cemcore.signals.ultrasonic import smoothed

_ARC = (0.5, 60)  # metres by degrees: one side of the pipe, as a pad of a six-arm tool sees it
_UNDECIDED = 0.43  # a coverage that is neither bad nor, with all the help that a model may give, good


def map_features(measured: MeasuredMap, found: Mapping[str, Found]) -> pl.DataFrame:
    """Make a row of features for each metre of a map, given what the detectors found on it."""
    image, materials, depth = measured.image, measured.materials, measured.image.depth_m
    fringes, channels = found["galaxy"].pixels, found["channel"].pixels
    assert fringes is not None
    assert channels is not None
    fluid, channel_share = ~materials.solid & ~fringes, channels.mean(axis=1)

    tops = segments(depth)
    metres = Metres(depth, tops)

    def mean(values: Floats | Mask) -> Floats:
        return metres.mean(np.where(image.valid, values, np.nan))

    solid, gas = mean(materials.solid.mean(axis=1)), mean(materials.gas.mean(axis=1))
    cover = mean(_cover(depth, fluid, fringes, channel_share))
    patchy_gas, light_cement = mean(_patchy_gas(depth, materials)), mean(materials.by_texture.mean(axis=1))
    arcs = smoothed(image.bridged, depth, *_ARC)
    columns = {
        "solid": solid,
        "liquid": (1 - solid - gas).clip(0),
        "gas": gas,
        "index": solid,
        "corrected": np.where(patchy_gas > 0.5, np.maximum(cover, _UNDECIDED), cover),
        "doubt": mean(image.unseen) + 0.4 * patchy_gas + 0.15 * light_cement,
        "patchy_gas": patchy_gas,
        "collar": metres.share(image.in_collar),
        "impedance": mean(image.bridged.mean(axis=1)),
        "median_mrayl": mean(np.median(image.bridged, axis=1)),
        "weakest_arc_mrayl": mean(arcs.min(axis=1)),
        "strongest_arc_mrayl": mean(arcs.max(axis=1)),
        "over_2_6": mean((image.bridged > 2.6).mean(axis=1)),
        "over_3_5": mean((image.bridged > 3.5).mean(axis=1)),
        "solid_impedance": mean((image.bridged * materials.solid).mean(axis=1)) / np.where(solid > 0.1, solid, np.nan),
        "light_cement": light_cement,
        "widest_gap": mean(widest_gap(fluid)),
        "channel": mean(channel_share),
        "galaxy": covered_share(found["galaxy"].detections, tops),
    }
    return feature_table(tops, metres, image.valid, measured.faults, columns)


def _cover(depth_m: Floats, fluid: Mask, fringes: Mask, channel_share: Floats) -> Floats:
    """The solid share of each ring. Fringes are taken to hide as many pockets as show beside them."""
    seen, hidden, rows = fluid.mean(axis=1), fringes.mean(axis=1), rows_in(depth_m, 3)
    pockets = running_mean(seen - channel_share, rows) / running_mean(1 - hidden - channel_share, rows).clip(0.1)
    return 1 - seen - hidden * pockets


def _patchy_gas(depth_m: Floats, materials: Materials) -> Mask:
    """Rings of gas speckled with solid. A dry micro-annulus looks so; gas in free pipe or a channel is one body."""
    edges = (materials.solid != np.roll(materials.solid, 1, axis=1)).sum(axis=1)
    edges, gas, solid = (
        running_mean(each, rows_in(depth_m, 3))
        for each in (edges, materials.gas.mean(axis=1), materials.solid.mean(axis=1))
    )
    return (edges >= 3) & (gas > 0.25) & (gas > 0.45 * (1 - solid))

"""The ultrasonic features of one casing section. Nothing here reads the sonic log."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from cemcore.detectors.channel import widest_gap
from cemcore.detectors.detector import Found
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.intervals import covered_share, segments
from cemcore.learning.physics.feature_table import among_alike, feature_table
from cemcore.signals.depth import Metres, quantile, rows_in, running_mean, step_m
from cemcore.signals.materials import Materials
from cemcore.signals.measured import MeasuredMap
from cemcore.signals.ultrasonic import smoothed

_ARC = (0.5, 60)  # metres by degrees: one side of the pipe, as a pad of a six-arm tool sees it
_FIXED_LEVELS_MRAYL = {"over_2_6": 2.6, "over_3_5": 3.5}  # the usual solid threshold, and one clear of all mud
# Weak solids are no barrier, but solid all round is never free pipe. They raise the index to that of medium cement
# between these shares of the ring. Those above Volve's cement, which its interpreters call poor, fill about 60%.
_MEDIUM = 0.5
_ALL_ROUND = (0.6, 0.85)
_IN_SLURRY = (0.3, 0.6)  # where a slurry was pumped. The free pipe of four real maps reads up to 30% solid
# On those maps, a ring of mud solids may read as light cement in this share. On a map with cleaner fluid it is less:
# so many times what the poorest metres read as solid, which are this share of the log.
_FLUID_READS_LIGHT = 0.45
_MUDDIER = 4
_POOREST = 0.1

# Set on our simulator.
_LEAST_SOLID = 0.1  # of a ring, for its solid to have an impedance
_SURROUNDINGS_M = 3  # over which the share of pockets, and the speckle of gas, are judged
_LEAST_BESIDE = 0.1  # of a ring, to judge by it what a galaxy hides
_STEADY_GAS = 0.7  # gas that fills less of that length at its azimuth is a speck
_SPECKLE_EDGES = 2  # of cement in a ring. Noisy fluid has specks that read as gas too, but no cement among them
_SPECKLE_GAS, _SPECKLE_GAS_PER_SOLID = 0.1, 0.35  # the least share of such specks; a channel's ragged edges make fewer
_UNDECIDED = 0.43  # a coverage that is neither bad nor, with all the help that a model may give, good
_EDGE_DOUBT = 0.025  # the beam blurs pockets, so that any ring near a cut-off may read this much too high
_PATCHY_GAS_DOUBT, _LIGHT_CEMENT_DOUBT = 0.4, 0.03  # how much too high the index of a whole ring of each may be


def map_features(measured: MeasuredMap, found: Mapping[str, Found]) -> pl.DataFrame:
    """Make a row of features for each metre of a map, given what the detectors found on it."""
    image, materials, depth = measured.image, measured.materials, measured.image.depth_m
    fringes, channels = found["galaxy"].pixels, found["channel"].pixels
    assert fringes is not None
    assert channels is not None
    channel_share = channels.mean(axis=1)

    tops = segments(depth)
    metres = Metres(depth, tops)

    def mean(values: Floats | Mask) -> Floats:
        """Average a value of each ring, or of each pixel, over the valid rings of each metre."""
        return metres.mean(np.where(image.valid, values.mean(axis=1) if values.ndim > 1 else values, np.nan))

    patchy_gas = mean(_patchy_gas(depth, materials))
    is_patchy = patchy_gas > 0.5
    by_job, weak = mean(materials.by_job) > 0.5, mean(materials.solid & ~fringes)
    in_slurry, all_round = (np.interp(weak, shares, (0, _MEDIUM)) for shares in (_IN_SLURRY, _ALL_ROUND))
    at_least = np.where(by_job, in_slurry, all_round)
    over = {name: mean(image.bridged > level) for name, level in _FIXED_LEVELS_MRAYL.items()}
    in_poorest = np.nan_to_num(quantile(over["over_2_6"], _POOREST))
    strong, noise = mean(materials.cement & ~materials.light), min(_FLUID_READS_LIGHT, _MUDDIER * in_poorest) * by_job

    def counted(share: Floats) -> Floats:
        """Count strong cement in full, and light solids as far as mud solids cannot explain them."""
        return np.maximum.reduce([np.minimum(share, strong), (share - noise) / (1 - noise), at_least])

    def corrected(cement: Mask) -> Floats:
        cover = counted(mean(_cover(depth, cement, fringes, channel_share)))
        return np.where(is_patchy, np.maximum(cover, _UNDECIDED), cover)

    solid, gas, light_cement = mean(materials.solid), mean(materials.gas), mean(materials.light)
    doubt = mean(image.unseen) + _PATCHY_GAS_DOUBT * patchy_gas + _LIGHT_CEMENT_DOUBT * light_cement
    arcs, cover = smoothed(image.bridged, depth, *_ARC), corrected(materials.cement)
    columns = {
        "solid": solid,
        "liquid": (1 - solid - gas).clip(0),
        "gas": gas,
        "index": counted(mean(materials.cement)),
        "corrected": cover,
        # A slurry that was meant to reach a depth is no sign that it did, so the top of cement is found without it.
        "unaided": np.where(by_job & ~is_patchy, np.minimum(cover, np.maximum(strong, all_round)), cover),
        "index_low": corrected(materials.least_cement),
        "index_high": corrected(materials.most_cement),
        "likely_cover": among_alike(np.where(is_patchy, 1, corrected(materials.likely_cement))),
        "own_cover": among_alike(mean(materials.own_cover)),
        "doubt": np.maximum(doubt, _EDGE_DOUBT),
        "patchy_gas": patchy_gas,
        "collar": metres.share(image.in_collar),
        "impedance": mean(image.bridged),
        "median_mrayl": mean(np.median(image.bridged, axis=1)),
        "weakest_arc_mrayl": mean(arcs.min(axis=1)),
        "strongest_arc_mrayl": mean(arcs.max(axis=1)),
        **over,
        "solid_impedance": mean(image.bridged * materials.solid) / np.where(solid > _LEAST_SOLID, solid, np.nan),
        "light_cement": light_cement,
        "widest_gap": mean(widest_gap(~materials.cement & ~fringes)),
        "channel": mean(channel_share),
        "galaxy": covered_share(found["galaxy"].detections, tops),
        "azimuth_step_deg": np.full(len(tops), 360 / image.bridged.shape[1]),
        "ring_step_m": np.full(len(tops), step_m(depth)),
        "unseen": mean(image.unseen),
    }
    return feature_table(tops, metres, image.valid, image.faults, columns)


def _cover(depth_m: Floats, cement: Mask, fringes: Mask, channel_share: Floats) -> Floats:
    """Return the cemented share of each ring. Fringes are taken to hide as many pockets as show beside them."""
    seen, hidden = (~cement & ~fringes).mean(axis=1), fringes.mean(axis=1)
    pockets, beside = (
        running_mean(each - channel_share, rows_in(depth_m, _SURROUNDINGS_M)) for each in (seen, 1 - hidden)
    )
    return (1 - seen - hidden * pockets / beside.clip(_LEAST_BESIDE)).clip(0, 1)


def _patchy_gas(depth_m: Floats, materials: Materials) -> Mask:
    """Mark the rings with specks of gas among cement, as at a dry micro-annulus. A gas channel keeps its bearing."""
    specks = materials.gas & (smoothed(materials.gas, depth_m, _SURROUNDINGS_M) < _STEADY_GAS)
    edges = (materials.cement != np.roll(materials.cement, 1, axis=1)).sum(axis=1)
    edges, gas, solid = (
        running_mean(each, rows_in(depth_m, _SURROUNDINGS_M))
        for each in (edges, specks.mean(axis=1), materials.solid.mean(axis=1))
    )
    return (edges >= _SPECKLE_EDGES) & (gas > np.maximum(_SPECKLE_GAS, _SPECKLE_GAS_PER_SOLID * solid))

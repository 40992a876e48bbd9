"""Channels: fluid that is connected along the pipe, through rings that are otherwise cemented."""

import numpy as np
import scipy

from cemcore.detectors.detector import SHORTEST_M, Found, Logs, detection
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.intervals import covered_share
from cemcore.domain.units import DepthUnit, format_length
from cemcore.signals.depth import BED_M, SPAN_M, rows_in, running_mean, running_median, stretches
from cemcore.signals.timing import EARLY_US
from cemcore.signals.ultrasonic import bearing_deg, bodies_of, smoothed

# Set on our simulator, and checked on the wide channel of the Volve map.
_SHORTEST_WINDING_M = 7.0  # pockets and noise join up by chance over less than this
_LEAST_COVER = 0.2  # with less cement than this there is no channel, only bad cement
_GOOD_COVER = 0.62  # from here a winding path is a channel too; in poorer cement only a stripe is
_BREAK_M = 0.4  # noise breaks a narrow stripe for up to this length
_STRIPE_LAG_M = 1.5  # a ring is matched with those this far away, which is the length of a pocket
_STRIPED = 0.4  # the match from which fluid lies in a stripe
_LEAST_VARIANCE = 0.01  # keeps a speck in a full ring from matching perfectly
_OPEN_SECTOR = 0.12  # a sector whose bond index stays this far under the others' faces fluid


def detect_on_map(logs: Logs) -> Found:
    """Find channels among the fluid pixels of the map. The fringes of a galaxy are neither fluid nor cement."""
    image, materials, fringes = logs.ultrasonic.image, logs.ultrasonic.materials, logs.found["galaxy"].pixels
    assert fringes is not None
    cover = running_mean((materials.cement & ~fringes).mean(axis=1), rows_in(image.depth_m, SHORTEST_M))
    hosts = image.valid & (cover >= _LEAST_COVER)
    return _channels(image.depth_m, hosts, ~materials.solid & ~fringes, logs.case.depth_unit)


def detect_on_sectors(logs: Logs) -> Found:
    """Find channels as sectors that stay louder than the others, where no map covers them."""
    log, depth_m = logs.sonic.log, logs.sonic.log.depth_m
    uneven = smoothed(np.nan_to_num(log.sector_excess / logs.sonic.span[:, None]), depth_m, SPAN_M)
    # Over the length of a channel a pocket fades from a sector.
    open_sectors = np.minimum(uneven, smoothed(uneven, depth_m, SHORTEST_M + SPAN_M)) > _OPEN_SECTOR
    centred = logs.sonic.valid & ~(log.lead_us > EARLY_US)  # fast formation and an off-centre tool favour one side too
    found = _channels(depth_m, centred, open_sectors, logs.case.depth_unit)
    table = logs.features.get("ultrasonic")
    mapped_m = np.array([]) if table is None else table.drop_nulls("index")["top_m"].to_numpy()
    unmapped = [
        each for each in found.detections if each.length_m - covered_share([each], mapped_m).sum() >= SHORTEST_M
    ]
    return Found(unmapped, pixels=found.pixels)


def _channels(depth_m: Floats, valid: Mask, fluid: Mask, unit: DepthUnit) -> Found:
    """`fluid` is rows by azimuths or sectors."""
    cover, striped = 1 - fluid.mean(axis=1), _persistence(depth_m, fluid) > _STRIPED
    hosts = striped | (running_median(cover, rows_in(depth_m, SHORTEST_M)) >= _GOOD_COVER)
    fluid = fluid & (valid & hosts & (cover >= _LEAST_COVER))[:, None]
    bodies = bodies_of(smoothed(fluid, depth_m, _BREAK_M) > 0) * fluid
    channel = np.zeros_like(fluid)
    for number, box in enumerate(scipy.ndimage.find_objects(bodies), 1):
        if not box or (length_m := depth_m[box[0].stop - 1] - depth_m[box[0].start]) < SHORTEST_M:
            continue
        if length_m >= _SHORTEST_WINDING_M or striped[box[0]].mean() > 0.5:
            channel[box[0]] |= bodies[box[0]] == number
    share = channel.mean(axis=1)

    found = []
    for rows in stretches(depth_m, share > 0, SHORTEST_M, gap_m=SPAN_M):
        length_m, width = depth_m[rows.stop - 1] - depth_m[rows.start], 360 * np.median(share[rows])
        evidence = (
            f"Fluid connects over {format_length(round(length_m, 1), unit)}, "
            f"about {width:.0f}° wide, at a bearing of {bearing_deg(channel[rows])}°."
        )
        found.append(detection(depth_m, rows, "channel", 1 - _STRIPE_LAG_M / length_m, evidence))
    return Found(found, pixels=channel)


def widest_gap(fluid: Mask) -> Floats:
    """The longest unbroken arc of fluid in each ring, as a share of the ring."""
    azimuths = fluid.shape[1]
    columns = np.arange(azimuths, dtype=np.int16)
    arcs = columns - np.maximum.accumulate(np.where(fluid, np.int16(-1), columns), axis=1)
    across_seam = arcs[:, -1] + fluid.argmin(axis=1)
    return np.maximum(arcs.max(axis=1), across_seam) / azimuths


def _persistence(depth_m: Floats, fluid: Mask) -> Floats:
    """How well each ring's fluid matches that of the rings further up or down: 0 by chance, 1 for a straight stripe."""
    lag, share = rows_in(depth_m, _STRIPE_LAG_M), fluid.mean(axis=1)
    shared = (fluid & np.roll(fluid, lag, axis=0)).mean(axis=1) - share * np.roll(share, lag)
    with_above = running_mean(shared / (share * (1 - share) + _LEAST_VARIANCE), rows_in(depth_m, BED_M))
    return np.maximum(with_above, np.roll(with_above, -lag))

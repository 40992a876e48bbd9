"""Applying the team's layout to the standard tracks."""

from collections.abc import Sequence
from dataclasses import replace

from cemcore.domain.cases import Channel, ChannelSummary
from cemcore.domain.layout import Placement
from cemcore.figures.tracks import Axis, Curve, Track

# These are unlike those of the standard curves.
ADDED_COLOURS = ("#c2255c", "#0c8599", "#82a10d", "#5f3dc4", "#f06595", "#12b886")
_NEW_TRACK_WIDTH = 0.9


def usual_axis(channel: ChannelSummary, colour: str) -> Axis:
    """Scale a curve to its usual range, with a margin."""
    margin = (channel.high - channel.low) / 10 or 1
    return Axis(channel.name, channel.unit, channel.low - margin, channel.high + margin, colour)


def with_curve(tracks: Sequence[Track], channel: Channel, usual: Axis, placement: Placement) -> list[Track]:
    """Draw a curve where it is placed. One that is drawn already moves there."""
    drawn = [curve for track in tracks for curve in track.curves if _shows(track, curve, channel)]
    curves = [_scaled(drawn[0] if drawn else Curve(usual, channel.depth_m, channel.values), placement)]
    tracks = [
        replace(track, curves=[each for each in track.curves if not _shows(track, each, channel)]) for track in tracks
    ]
    at = next((at for at, track in enumerate(tracks) if track.title == placement.track and not track.axis), None)
    if at is None:
        tracks.append(Track(placement.track, _NEW_TRACK_WIDTH, curves))
    else:
        present = tracks[at].curves
        tracks[at] = replace(tracks[at], curves=[*curves, *present] if drawn else [*present, *curves])
    return [track for track in tracks if track.axes]


def in_distinct_colours(tracks: Sequence[Track]) -> list[Track]:
    """Give a spare colour to each line whose own has been used further left, for as long as there are spare ones."""
    own = {curve.axis.colour for track in tracks for curve in track.curves}
    spare, seen = (colour for colour in ADDED_COLOURS if colour not in own), set()

    def recoloured(curve: Curve) -> Curve:
        colour = curve.axis.colour
        if colour in seen and not curve.fill:
            return replace(curve, axis=replace(curve.axis, colour=next(spare, colour)))
        seen.add(colour)
        return curve

    return [replace(track, curves=[recoloured(curve) for curve in track.curves]) for track in tracks]


def _shows(track: Track, curve: Curve, channel: Channel) -> bool:
    return not track.axis and curve.axis.name == channel.name


def _scaled(curve: Curve, placement: Placement) -> Curve:
    left, right = placement.left_edge, placement.right_edge
    if left is None or right is None or placement.unit.casefold() not in ("", curve.axis.unit.casefold()):
        return curve
    return replace(curve, axis=replace(curve.axis, left=left, right=right))

"""DLIS (RP66 V1). Each logical file is a log, and each of its frames has its own index."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from dlisio import dlis

from cemcore.domain import units
from cemcore.domain.cases import Finding
from cemcore.readers import limits
from cemcore.readers.formats.binary import text, using_dlisio
from cemcore.readers.header import PARAMETER_NAMES
from cemcore.readers.identity import SPELLINGS
from cemcore.readers.raw import Parameter, RawChannel, RawFrame, RawLog, Timing
from cemcore.readers.remarks import REMARK, is_remark

WANTED = {*PARAMETER_NAMES, "WN"}.union(*SPELLINGS.values())
OF_THE_ORIGIN = {"COMP": "company", "FLD": "field_name", "UWI": "well_id", "SRVC": "producer_name"}


def read(path: Path) -> list[RawLog]:
    with using_dlisio("DLIS"), dlis.load(str(path)) as files:
        return [_log(file) for file in files]


def _log(file: Any) -> RawLog:
    parameters = [parameter for each in file.parameters for parameter in _parameters(each)]
    parameters += [
        Parameter(key, text(getattr(origin, name))) for origin in file.origins for key, name in OF_THE_ORIGIN.items()
    ]
    parameters += [Parameter(REMARK, text(line)) for comment in file.comments for line in comment.text]
    wells = [text(origin.well_name) for origin in file.origins] + [p.value for p in parameters if p.name == "WN"]
    listed = [frame for frame in file.frames if frame.channels]
    frames = [_frame(file, frame) for frame in listed]
    findings = [finding for pair in zip(listed, frames, strict=True) for finding in _shortfall(*pair)]
    description = text(file.fileheader and file.fileheader.id)
    return RawLog(frames, description, next(filter(None, wells), ""), parameters, findings)


def _frame(file: Any, frame: Any) -> RawFrame:
    limits.check(len(file.fdata_index.get(frame.fingerprint, ())), limits.ROWS, "rows")
    curves = frame.curves(strict=False)
    fields = curves.dtype.names[1:]  # the first is the frame number
    channels = [
        RawChannel(text(channel.name), text(channel.units), (curves[field],), _timing(channel))
        for channel, field in zip(frame.channels, fields, strict=True)
    ]
    return RawFrame(channels, text(frame.name), indexed=frame.index_type is not None)


def _shortfall(frame: Any, read: RawFrame) -> Iterator[Finding]:
    """A file that is cut between two rows is still valid DLIS. Only the range in the frame's header can tell."""
    index, stated = read.channels[0], (frame.index_min, frame.index_max)
    if not read.indexed or not index.rows or None in stated or _unit(frame, "INDEX-MAX") not in ("", index.unit):
        return
    low, high = index.parts[0].min(), index.parts[0].max()
    if float(high) - float(low) < 0.95 * abs(stated[1] - stated[0]):
        what = f"The data run from {low:g} to {high:g}, but the header says {stated[0]:g} to {stated[1]:g}"
        yield Finding(f"Frame {read.name}", what, "Read as far as it goes; check that the file is whole")


def _timing(channel: Any) -> Timing | None:
    """From the channel's own axis, if that is in a unit of time."""
    if len(channel.axis) != 1 or (axis := channel.axis[0]) is None:
        return None
    scale = units.factor(_unit(axis, "SPACING") or _unit(axis, "COORDINATES"), units.MICROSECONDS)
    times = [time for time in axis.coordinates if isinstance(time, int | float)]
    spacing = axis.spacing or (times[1] - times[0] if len(times) > 1 else None)
    if not scale or not isinstance(spacing, int | float):
        return None
    return Timing(spacing * scale, times[0] * scale if times else None)


def _parameters(parameter: Any) -> Iterator[Parameter]:
    name = text(parameter.name).upper()
    if not (name in WANTED or is_remark(name)) or "VALUES" not in parameter.attic.keys():  # noqa: SIM118
        return
    values = [text(value) for value in np.ravel(parameter.attic["VALUES"].value)]
    unit = _unit(parameter, "VALUES")
    if is_remark(name):
        values = ["\n".join(values)]
    if len(set(values)) == 1:
        yield Parameter(name, values[0], unit)
        return
    for value, zone in zip(values, parameter.zones, strict=False):
        scale = zone and zone.domain == "BOREHOLE-DEPTH" and units.factor(_unit(zone, "MINIMUM"), units.METRES)
        if scale and zone.maximum is not None:
            top_m, bottom_m = sorted((zone.minimum * scale, zone.maximum * scale))
            yield Parameter(name, value, unit, top_m, bottom_m)


def _unit(item: Any, attribute: str) -> str:
    return text(item.attic[attribute].units) if attribute in item.attic.keys() else ""  # noqa: SIM118

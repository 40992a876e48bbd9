"""DLIS (RP66 V1). Each logical file is a log, and each of its frames has its own index."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from dlisio import dlis

from cemcore.domain import units
from cemcore.domain.cases import Finding
from cemcore.readers import limits, names
from cemcore.readers.logs.bulk import places_to_leave_out
from cemcore.readers.logs.display_unit import DEPTH_PARAMETERS
from cemcore.readers.logs.formats.binary import DLISIO_ERRORS, code_page_findings, problem, text, using_dlisio
from cemcore.readers.logs.formats.dlis_data import read_channels
from cemcore.readers.logs.header import PARAMETER_NAMES
from cemcore.readers.logs.identity import SPELLINGS
from cemcore.readers.logs.options import LogOptions
from cemcore.readers.logs.raw import Parameter, RawChannel, RawFrame, RawLog, Timing
from cemcore.readers.logs.remarks import REMARK, is_remark

WANTED = {*PARAMETER_NAMES, *DEPTH_PARAMETERS, "WN"}.union(*SPELLINGS.values())
OF_THE_ORIGIN = {"COMP": "company", "FLD": "field_name", "UWI": "well_id", "SRVC": "producer_name"}
_WHOLE_SHARE = 0.95  # of the range in a frame's header, which writers round


def read(path: Path, options: LogOptions) -> list[RawLog]:
    """Read every frame that can be read. Each log names those that cannot, whichever logical file they are in."""
    unreadable: dict[Finding, Exception] = {}
    with using_dlisio("DLIS", options.encoding), dlis.load(str(path)) as files:
        logs = [_log(file, options, unreadable) for file in files]
        if unreadable and not any(channel.rows for log in logs for frame in log.frames for channel in frame.channels):
            raise next(iter(unreadable.values()))
    return [
        replace(log, findings=[*log.findings, *unreadable, *code_page_findings(path, log.well, options.encoding)])
        for log in logs
    ]


def _log(file: Any, options: LogOptions, unreadable: dict[Finding, Exception]) -> RawLog:
    parameters = _header(file)
    wells = [text(origin.well_name) for origin in file.origins] + [p.value for p in parameters if p.name == "WN"]
    frames, findings = [], list[Finding]()
    for frame in (each for each in file.frames if each.channels):
        try:
            frames.append(_frame(file, frame, options))
        except DLISIO_ERRORS as error:
            lost = names.listing([text(channel.name) for channel in frame.channels if channel], 40)
            what = f"It cannot be read ({problem(error)})"
            unreadable[Finding(f"Frame {text(frame.name)}", what, f"Skipped, with its channels {lost}")] = error
        else:
            findings += _shortfall(frame, frames[-1])
    description = text(file.fileheader and file.fileheader.id)
    return RawLog(frames, description, next(filter(None, wells), ""), parameters, findings)


def _header(file: Any) -> list[Parameter]:
    """Gather a logical file's parameters, and what its origins and comments say."""
    parameters = [parameter for each in file.parameters for parameter in _parameters(each)]
    parameters += [
        Parameter(key, text(getattr(origin, name))) for origin in file.origins for key, name in OF_THE_ORIGIN.items()
    ]
    parameters += [Parameter("RUN", text(run)) for origin in file.origins for run in origin.run_nr[:1]]
    parameters.append(Parameter("TOOL", ", ".join(dict.fromkeys(text(tool.name) for tool in file.tools))))
    parameters += [Parameter(REMARK, text(line)) for comment in file.comments for line in comment.text]
    return parameters


def _frame(file: Any, frame: Any, options: LogOptions) -> RawFrame:
    rows, listed = len(file.fdata_index.get(frame.fingerprint, ())), list(frame.channels)
    limits.check(rows, limits.ROWS, "rows")
    if any(channel is None for channel in listed):
        raise LookupError("it lists a channel that the file does not define")
    widths = [(text(channel.name), math.prod(channel.dtype.shape)) for channel in listed]
    left_out = places_to_leave_out(widths, rows, options)
    channels = [
        RawChannel(widths[place][0], text(listed[place].units), (values,), _timing(listed[place]))
        for place, values in read_channels(file, frame, left_out).items()
    ]
    if frame.index_type == "VERTICAL-DEPTH" and 0 not in left_out:  # its name may be that of a measured depth
        channels[0] = replace(channels[0], name=f"{channels[0].name} (vertical depth)")
    unread = tuple(widths[place][0] for place in sorted(left_out))
    return RawFrame(
        channels, text(frame.name), indexed=frame.index_type is not None and 0 not in left_out, left_out=unread
    )


def _shortfall(frame: Any, read: RawFrame) -> Iterator[Finding]:
    """Report data that span less than the frame's header says. A file cut between two rows is still valid DLIS."""
    stated = (frame.index_min, frame.index_max)
    if not read.indexed or not all(isinstance(each, int | float) for each in stated):
        return
    index = read.channels[0]
    if not index.rows or index.parts[0].dtype.kind == "S" or _unit(frame, "INDEX-MAX") not in ("", index.unit):
        return
    low, high = index.parts[0].min(), index.parts[0].max()
    if float(high) - float(low) < _WHOLE_SHARE * abs(stated[1] - stated[0]):
        what = f"The data run from {low:g} to {high:g}, but the header says {stated[0]:g} to {stated[1]:g}"
        yield Finding(f"Frame {read.name}", what, "Read as far as it goes", "Check that the file is whole")


def _timing(channel: Any) -> Timing | None:
    """Read the timing from the channel's own axis, if that is in a unit of time."""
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
    spans = [_span_m(zone) for zone in parameter.zones]
    if len(set(values)) == 1:  # it holds in all its zones, and everywhere unless they are zones of depth
        yield from (
            Parameter(name, values[0], unit, *(span or ())) for span in (spans if spans and all(spans) else [None])
        )
        return
    for value, span in zip_longest(values, spans[: len(values)]):
        yield Parameter(name, value, unit, *(span or ()))  # values with no depths are reported as a contradiction


def _span_m(zone: Any) -> tuple[float, float] | None:
    """Give the top and bottom of a zone of depth. One that lacks either is open at that end."""
    if not zone or zone.domain != "BOREHOLE-DEPTH":
        return None
    edges = []
    for depth, attribute, open_end in ((zone.minimum, "MINIMUM", -math.inf), (zone.maximum, "MAXIMUM", math.inf)):
        unit = _unit(zone, attribute) or _unit(zone, "MINIMUM") or _unit(zone, "MAXIMUM")
        if not (scale := units.factor(unit, units.METRES)):
            return None
        edges.append(open_end if depth is None else depth * scale)
    return min(edges), max(edges)


def _unit(item: Any, attribute: str) -> str:
    return text(item.attic[attribute].units) if attribute in item.attic.keys() else ""  # noqa: SIM118

"""The passes in a file: its frames with their depth axes, grouped into the runs that the tool made."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cemcore.domain import units
from cemcore.domain.cases import Finding
from cemcore.domain.errors import InputError
from cemcore.domain.units import DepthUnit
from cemcore.readers import limits, names
from cemcore.readers.columns import gather_arrays
from cemcore.readers.depth import Axis, DepthUnitNeeded, depth_axes, depth_channel, row_axis
from cemcore.readers.options import LogOptions
from cemcore.readers.raw import RawChannel, RawFrame, RawLog
from cemcore.readers.roles import CEMENT_ROLES, role_by_name, shows_a_signal

NO_DEPTH = "rows"


@dataclass(frozen=True, eq=False)
class Sweep:
    """One frame's channels over one movement of the tool."""

    frame: RawFrame
    axis: Axis
    findings: list[Finding]

    @cached_property
    def cement_names(self) -> set[str]:
        """The cement channels that measured something."""
        sample = self.axis.rows[:: max(1, len(self.axis.rows) // 500)]
        return {
            channel.name
            for channel in self.frame.channels
            if _is_cement(channel) and any(shows_a_signal(part[sample], channel.unit) for part in channel.parts)
        }

    @property
    def length_m(self) -> float:
        return float(self.axis.depth_m[-1] - self.axis.depth_m[0])


@dataclass(frozen=True, eq=False)
class Pass:
    log: RawLog
    sweeps: list[Sweep]
    description: str
    findings: list[Finding]

    @property
    def top_m(self) -> float:
        return min(float(sweep.axis.depth_m[0]) for sweep in self.sweeps)

    @property
    def bottom_m(self) -> float:
        return max(float(sweep.axis.depth_m[-1]) for sweep in self.sweeps)

    @property
    def depth_unit(self) -> DepthUnit:
        """Tenths of an inch are how some tools count even in metric wells, so any metric frame decides."""
        return "m" if any(sweep.axis.unit == "m" for sweep in self.sweeps) else "ft"

    @property
    def has_cement(self) -> bool:
        return any(sweep.cement_names for sweep in self.sweeps)

    def named_channels(self) -> Iterator[tuple[str, RawChannel, Sweep]]:
        """Each channel under a name of its own."""
        taken: set[str] = set()
        for sweep in self.sweeps:
            for channel in sweep.frame.channels:
                taken.add(name := names.unique(channel.name, taken))
                yield name, channel, sweep


def find_passes(logs: Sequence[RawLog], options: LogOptions) -> list[Pass]:
    unit = options.depth_unit
    if unit and unit.lower() != NO_DEPTH and not units.factor(unit, units.METRES):
        raise InputError(f"The depth unit {unit!r} is not known. Use m, ft, cm, mm, in, .1in, or rows.")
    frames = [frame for log in logs for frame in log.frames if frame.channels and frame.channels[0].rows]
    depths = [depth for frame in frames if (depth := depth_channel(frame))]
    if frames and not depths and (unit or "").lower() != NO_DEPTH:
        found = names.listing([channel.name for channel in frames[0].channels])
        raise DepthUnitNeeded(
            f"It has no depth among its numeric columns ({found}). Name the depth column DEPTH, or import the rows "
            "without depths (--depth-unit rows)."
        )
    # A unit given to fill a blank must not overrule the frames that state theirs.
    overrule = all(units.factor(depth.unit, units.METRES) for depth in depths)
    has_cement = any(_is_cement(channel) for frame in frames for channel in frame.channels)
    passes = []
    for log in logs:
        findings, by_frame = list(log.findings), []
        for frame in log.frames:
            try:
                by_frame.append(_sweeps(frame, options, overrule, findings))
            except InputError as error:
                # A fault in a frame of other curves must not keep the cement log out.
                if not has_cement or any(map(_is_cement, frame.channels)):
                    raise
                findings.append(Finding(f"Frame {frame.name}".strip(), str(error).rstrip("."), "Skipped"))
        passes += _passes(log, by_frame, findings)
    if not passes:
        raise InputError("It has a header but no curves with data. Export it again with its data.")
    return passes


def default_pass(passes: Sequence[Pass]) -> Pass:
    """The longest of those with cement channels, else the longest."""
    return max(passes, key=lambda each: (each.has_cement, round(each.bottom_m - each.top_m, 1)))


def _is_cement(channel: RawChannel) -> bool:
    return role_by_name(channel.name, channel.width) in CEMENT_ROLES


def _passes(log: RawLog, by_frame: list[list[Sweep]], findings: list[Finding]) -> list[Pass]:
    groups = [
        group
        for movement in range(max(map(len, by_frame), default=0))
        for group in _without_repeats([sweeps[movement] for sweeps in by_frame if movement < len(sweeps)])
    ]
    passes = []
    for number, group in enumerate(groups, 1):
        frames = ", ".join(sweep.frame.name for sweep in group if sweep.frame.name)
        part = f"part {number} of {len(groups)}" if len(groups) > 1 else ""
        description = ", ".join(filter(None, (log.description, frames and f"frame {frames}", part)))
        passes.append(Pass(log, group, description, findings))
    return passes


def _without_repeats(sweeps: list[Sweep]) -> list[list[Sweep]]:
    """A frame that logs the same cement channel as a longer one is a repeat, and so a pass of its own."""
    groups: list[list[Sweep]] = []
    for sweep in sorted(sweeps, key=lambda each: -each.length_m):
        fits = (group for group in groups if not any(sweep.cement_names & other.cement_names for other in group))
        if group := next(fits, None):
            group.append(sweep)
        else:
            groups.append([sweep])
    return [sorted(group, key=sweeps.index) for group in groups]


def _sweeps(frame: RawFrame, options: LogOptions, overrule: bool, log_findings: list[Finding]) -> list[Sweep]:
    if not frame.channels or not frame.channels[0].rows:
        return []
    limits.check(frame.channels[0].rows, limits.ROWS, "rows")
    findings: list[Finding] = []
    frame = replace(frame, channels=[channel for channel in frame.channels if _is_usable(channel, findings)])
    depth = None
    if (options.depth_unit or "").lower() == NO_DEPTH:
        axes = [row_axis(channel.rows) for channel in frame.channels[:1]]
    elif depth := depth_channel(frame):
        axes = depth_axes(depth, _depth_unit(depth, options, overrule, findings), frame.null)
        if frame.indexed and depth is not frame.channels[0]:
            findings.append(Finding(depth.name, f"The index is {frame.channels[0].name}", "Used as the depth instead"))
        elif names.key(depth.name) not in names.DEPTH_NAMES:
            findings.append(Finding(depth.name, "The index is a length", "Taken as measured depth"))
    else:
        log_findings.append(Finding(f"Frame {frame.name}".strip(), "Has no depth channel", "Skipped"))
        return []
    channels = gather_arrays([channel for channel in frame.channels if channel is not depth], findings)
    limits.check(len(channels), limits.CHANNELS, "channels on one depth axis")
    for channel in channels:
        limits.check(channel.width, limits.ARRAY_WIDTH, f"values in each row of {channel.name}")
    return [Sweep(replace(frame, channels=channels), axis, findings + axis.findings) for axis in axes if channels]


def _is_usable(channel: RawChannel, findings: list[Finding]) -> bool:
    values = channel.parts[0]
    if values.dtype.kind not in "fiub" or not channel.width:
        findings.append(Finding(channel.name, "Holds text, dates or something else that is not numbers", "Skipped"))
        return False
    if sum(size > 1 for size in values.shape[1:]) > 1:
        shape = " × ".join(map(str, values.shape[1:]))
        findings.append(Finding(channel.name, f"Has {shape} values at each depth", "Skipped"))
        return False
    return True


def _depth_unit(depth: RawChannel, options: LogOptions, overrule: bool, findings: list[Finding]) -> str:
    stated = units.factor(depth.unit, units.METRES)
    given = options.depth_unit
    if not given or (stated and not overrule):
        return depth.unit
    if stated and stated != units.factor(given, units.METRES):
        findings.append(Finding(depth.name, f"The file gives the depth unit as {depth.unit}", f"Read in {given}"))
    return given

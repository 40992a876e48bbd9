"""The passes in a file: its frames with their depth axes, grouped into the runs that the tool made."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cemcore.domain import units
from cemcore.domain.cases import Finding, Role, sources_of
from cemcore.domain.errors import InputError
from cemcore.domain.units import DepthUnit
from cemcore.readers import limits, names
from cemcore.readers.logs.bulk import left_out_finding, places_to_leave_out
from cemcore.readers.logs.columns import gather_arrays
from cemcore.readers.logs.depth import Axis, DepthUnitNeeded, depth_axes, depth_channel, row_axis
from cemcore.readers.logs.display_unit import is_counted_in_inches, well_unit
from cemcore.readers.logs.options import LogOptions
from cemcore.readers.logs.raw import RawChannel, RawFrame, RawLog
from cemcore.readers.logs.roles import CEMENT_ROLES, role_by_name, shows_a_signal

AS_LONG = 0.9  # tools of one job start and stop at slightly different depths
_SAMPLED_ROWS = 500  # enough to show whether a channel measured anything


@dataclass(frozen=True, eq=False)
class Sweep:
    """One frame's channels over one movement of the tool."""

    frame: RawFrame
    axis: Axis
    findings: list[Finding]

    @cached_property
    def cement_names(self) -> set[str]:
        """The cement channels that measured something."""
        sample = self.axis.rows[:: max(1, len(self.axis.rows) // _SAMPLED_ROWS)]
        return {
            channel.name
            for channel in self.frame.channels
            if _is_cement(channel) and any(shows_a_signal(part[sample], channel.unit) for part in channel.parts)
        }

    @cached_property
    def cement_roles(self) -> set[Role]:
        measured = (channel for channel in self.frame.channels if channel.name in self.cement_names)
        return {role for channel in measured if (role := role_by_name(channel.name, channel.width))}

    @property
    def top_m(self) -> float:
        return float(self.axis.depth_m[0])

    @property
    def bottom_m(self) -> float:
        return float(self.axis.depth_m[-1])

    @property
    def length_m(self) -> float:
        return self.bottom_m - self.top_m


@dataclass(frozen=True, eq=False)
class Pass:
    """The frames that were logged in one movement of the tool."""

    log: RawLog
    sweeps: list[Sweep]
    description: str
    findings: list[Finding]

    @property
    def top_m(self) -> float:
        return min(sweep.top_m for sweep in self.sweeps)

    @property
    def bottom_m(self) -> float:
        return max(sweep.bottom_m for sweep in self.sweeps)

    @property
    def length_m(self) -> float:
        return self.bottom_m - self.top_m

    @property
    def cement_roles(self) -> set[Role]:
        return {role for sweep in self.sweeps for role in sweep.cement_roles}

    @property
    def depth_unit(self) -> DepthUnit:
        """The unit to show its depths in. Where its frames differ, that is metres."""
        return "m" if any(sweep.axis.unit == "m" for sweep in self.sweeps) else "ft"

    @property
    def has_cement(self) -> bool:
        return any(sweep.cement_names for sweep in self.sweeps)

    def named_channels(self) -> Iterator[tuple[str, RawChannel, Sweep]]:
        """Yield each channel under a name of its own."""
        taken: set[str] = set()
        for sweep in self.sweeps:
            for channel in sweep.frame.channels:
                taken.add(name := names.unique(channel.name, taken))
                yield name, channel, sweep


def find_passes(logs: Sequence[RawLog], options: LogOptions) -> list[Pass]:
    """Give each frame its depths, and group the frames into passes.

    A faulty frame is skipped, unless that would leave the file with no pass, or without its cement log.
    """
    frames = [frame for log in logs for frame in log.frames if _has_rows(frame)]
    # A unit given to fill a blank must not overrule the frames that state theirs.
    overrule = all(units.factor(depth.unit, units.METRES) for depth in _depths(frames, options))
    has_cement = any(_is_cement(channel) for frame in frames for channel in frame.channels)
    passes, faults, for_inches = [], dict[Finding, InputError](), well_unit(logs)
    for log in logs:
        findings, by_frame = list(log.findings), []
        for frame in log.frames:
            try:
                by_frame.append(_sweeps(frame, options, overrule, for_inches, findings))
            except InputError as error:
                if isinstance(error, DepthUnitNeeded) and (not has_cement or any(map(_is_cement, frame.channels))):
                    raise
                action = f"Skipped, with its channels {names.listing([each.name for each in frame.channels], 40)}"
                faults[Finding(f"Frame {frame.name}".strip(), str(error).rstrip("."), action)] = error
        passes += _passes(log, by_frame, findings)
    if faults and not any(each.has_cement or not has_cement for each in passes):
        raise next(iter(faults.values()))
    if not passes:
        raise InputError("It has a header but no curves with data. Export it again with its data.")
    return [replace(each, findings=[*each.findings, *faults]) for each in passes]


def _has_rows(frame: RawFrame) -> bool:
    return bool(frame.channels and frame.channels[0].rows)


def _depths(frames: list[RawFrame], options: LogOptions) -> list[RawChannel]:
    """Find the frames' depth channels. Refuse a file that has none, and options that do not fit it."""
    if options.depth_unit and not options.counts_rows and not units.factor(options.depth_unit, units.METRES):
        raise InputError(f"The depth unit {options.depth_unit!r} is not known. Use m, ft, cm, mm, in, .1in, or rows.")
    depths = [depth for frame in frames if (depth := depth_channel(frame, options.depth_column))]
    if frames and not options.counts_rows:
        _check_depth_column(frames, depths, options.depth_column)
    return depths


def _check_depth_column(frames: list[RawFrame], depths: list[RawChannel], column: str | None) -> None:
    columns = tuple(dict.fromkeys(each.name for frame in frames for each in frame.channels if each.width == 1))
    found = names.listing(list(columns))
    if column and not {names.key(column), names.header_key(column)} & {names.key(each.name) for each in depths}:
        error = DepthUnitNeeded(f"It has no column {column!r} that can be a depth. Its numeric columns are {found}.")
    elif not depths:
        error = DepthUnitNeeded(
            f"It has no depth among its numeric columns ({found}). Say which it is (--map depth=COLUMN), or import "
            "the rows without depths (--depth-unit rows)."
        )
    else:
        return
    error.columns = columns
    raise error


def default_pass(passes: Sequence[Pass]) -> Pass:
    """Choose the longest of those with cement channels, else the longest. If about as long, both sources win."""
    best = [each for each in passes if each.has_cement] or passes
    longest_m = max(each.length_m for each in best)
    best = [each for each in best if each.length_m >= AS_LONG * longest_m]
    return max(best, key=lambda each: (len(sources_of(each.cement_roles)), round(each.length_m, 1)))


def share_depths(one: Sweep | Pass, other: Sweep | Pass) -> bool:
    """Tell whether at least half of the shorter lies beside the other."""
    return 2 * (min(one.bottom_m, other.bottom_m) - max(one.top_m, other.top_m)) >= min(one.length_m, other.length_m)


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
    """Group frames into passes. A frame that repeats a channel comes last, so that the longer keeps its name."""
    groups: list[list[Sweep]] = []
    seconds = set()
    for sweep in sorted(sweeps, key=lambda each: -each.length_m):
        if group := next((group for group in groups if not _is_repeat(sweep, group)), None):
            if any(sweep.cement_names & other.cement_names for other in group):
                seconds.add(sweep)
            group.append(sweep)
        else:
            groups.append([sweep])
    return [sorted(group, key=lambda each: (each in seconds, sweeps.index(each))) for group in groups]


def _is_repeat(sweep: Sweep, group: list[Sweep]) -> bool:
    """Tell whether a frame logs a cement channel of longer ones again, and adds no measurement over their depths."""
    twins = [other for other in group if sweep.cement_names & other.cement_names]
    adds_a_role = sweep.cement_roles - {role for other in group for role in other.cement_roles}
    return bool(twins) and not (adds_a_role and all(share_depths(sweep, twin) for twin in twins))


def _sweeps(
    frame: RawFrame,
    options: LogOptions,
    overrule: bool,
    for_inches: tuple[DepthUnit, Finding],
    log_findings: list[Finding],
) -> list[Sweep]:
    if not _has_rows(frame):
        return []
    limits.check(frame.channels[0].rows, limits.ROWS, "rows")
    findings: list[Finding] = []
    frame = replace(frame, channels=[channel for channel in frame.channels if _is_usable(channel, findings)])
    depth = None
    if options.counts_rows:
        axes = [row_axis(channel.rows) for channel in frame.channels[:1]]
    elif depth := depth_channel(frame, options.depth_column):
        axes = _axes(frame, depth, _depth_unit(depth, options, overrule, findings), options, for_inches, findings)
    else:
        cement = [channel.name for channel in frame.channels if _is_cement(channel)]
        action = f"Skipped, with {names.listing(cement)}" if cement else "Skipped"
        log_findings.append(Finding(f"Frame {frame.name}".strip(), "Has no depth channel", action))
        return []
    frame = _with_arrays(
        replace(frame, channels=[each for each in frame.channels if each is not depth]), options, findings
    )
    return [Sweep(frame, axis, findings + axis.findings) for axis in axes if frame.channels]


def _axes(
    frame: RawFrame,
    depth: RawChannel,
    unit: str,
    options: LogOptions,
    for_inches: tuple[DepthUnit, Finding],
    findings: list[Finding],
) -> list[Axis]:
    shown_in = options.display_unit or units.display_unit(unit)
    if is_counted_in_inches(unit) and not options.display_unit:
        shown_in, why = for_inches
        findings.append(why)
    if frame.indexed and depth is not frame.channels[0]:
        findings.append(Finding(depth.name, f"The index is {frame.channels[0].name}", "Used as the depth instead"))
    elif names.key(depth.name) not in options.depth_names:
        findings.append(Finding(depth.name, "The index is a length", "Taken as measured depth"))
    return depth_axes(depth, unit, frame.null, shown_in)


def _with_arrays(frame: RawFrame, options: LogOptions, findings: list[Finding]) -> RawFrame:
    """Gather a frame's numbered columns into arrays, and leave out the large ones that play no role."""
    channels = gather_arrays(frame.channels, findings)
    rows = channels[0].rows if channels else 0
    bulky = places_to_leave_out([(each.name, each.width) for each in channels], rows, options)
    frame = replace(frame, left_out=(*frame.left_out, *(channels[place].name for place in sorted(bulky))))
    channels = [channel for place, channel in enumerate(channels) if place not in bulky]
    if frame.left_out and not channels:
        raise InputError(f"It has only large arrays with no role: {names.listing(frame.left_out)}. Keep one (--keep).")
    if frame.left_out:
        findings.append(left_out_finding(frame.left_out))
    limits.check(len(channels), limits.CHANNELS, "channels on one depth axis")
    for channel in channels:
        limits.check(channel.width, limits.ARRAY_WIDTH, f"values in each row of {channel.name}")
    return replace(frame, channels=channels)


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

"""The passes in a file: its frames with their depth axes, grouped into the runs that the tool made."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest

from cemcore.domain.cases import Finding, Role, sources_of
from cemcore.domain.errors import InputError
from cemcore.domain.units import DepthUnit, format_range
from cemcore.readers import jobs, limits, names
from cemcore.readers.logs.bulk import without_bulk
from cemcore.readers.logs.columns import gather_arrays
from cemcore.readers.logs.depth import Axes, Axis, DepthUnitNeeded, depth_channel, row_axis
from cemcore.readers.logs.identity import header_identity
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

    @cached_property
    def cement(self) -> dict[str, Role]:
        """The role of each cement channel that measured something, by its name."""
        sample = self.axis.rows[:: max(1, len(self.axis.rows) // _SAMPLED_ROWS)]
        return {
            channel.name: role
            for channel in self.frame.channels
            if (role := _cement_role(channel)) and any(shows_a_signal(x[sample], channel.unit) for x in channel.parts)
        }


@dataclass(frozen=True, eq=False)
class Pass:
    """The frames that were logged in one movement of the tool."""

    log: RawLog
    sweeps: list[Sweep]
    description: str = ""

    @property
    def top_m(self) -> float:
        return min(float(sweep.axis.depth_m[0]) for sweep in self.sweeps)

    @property
    def bottom_m(self) -> float:
        return max(float(sweep.axis.depth_m[-1]) for sweep in self.sweeps)

    @property
    def length_m(self) -> float:
        return self.bottom_m - self.top_m

    @property
    def cement_names(self) -> set[str]:
        return {name for sweep in self.sweeps for name in sweep.cement}

    @property
    def cement_roles(self) -> set[Role]:
        return {role for sweep in self.sweeps for role in sweep.cement.values()}

    @property
    def depth_unit(self) -> DepthUnit:
        """The unit to show its depths in. Where its frames differ, that is metres."""
        return "m" if any(sweep.axis.unit == "m" for sweep in self.sweeps) else "ft"

    @property
    def depths(self) -> str:
        return format_range(self.top_m, self.bottom_m, self.depth_unit)

    def named_channels(self) -> Iterator[tuple[str, RawChannel, Sweep]]:
        """Yield each channel under a name of its own."""
        taken: set[str] = set()
        for sweep in self.sweeps:
            for channel in sweep.frame.channels:
                taken.add(name := names.unique(channel.name, taken))
                yield name, channel, sweep

    def noting(self, findings: Iterable[Finding]) -> "Pass":
        return replace(self, log=replace(self.log, findings=[*self.log.findings, *findings]))


def find_passes(logs: Sequence[RawLog], options: LogOptions) -> list[Pass]:
    """Give each frame its depths, and group the frames into passes.

    A faulty frame is skipped, unless that would leave the file with no pass, or without its cement log.
    """
    has_cement = any(_shows_cement(frame) for log in logs for frame in log.frames if frame.rows)
    passes, faults, axes = [], dict[Finding, InputError](), Axes(logs, options)
    for log in logs:
        by_frame, skipped = [], list[Finding]()
        for frame in (each for each in log.frames if each.rows):
            try:
                by_frame.append(_sweeps(frame, axes, options, skipped))
            except InputError as error:
                if isinstance(error, DepthUnitNeeded) and (not has_cement or _shows_cement(frame)):
                    raise
                action = f"Skipped, with its channels {names.listing([each.name for each in frame.channels], 40)}"
                faults[Finding(f"Frame {frame.name}".strip(), str(error).rstrip("."), action)] = error
        passes += [each.noting(skipped) for each in _passes(log, by_frame)]
    if faults and not any(each.cement_names or not has_cement for each in passes):
        raise next(iter(faults.values()))
    if not passes:
        raise InputError("It has a header but no curves with data. Export it again with its data.")
    return [each.noting(faults) for each in _complemented(passes)]


def _shows_cement(frame: RawFrame) -> bool:
    return any(map(_cement_role, frame.channels))


def _complemented(passes: list[Pass]) -> list[Pass]:
    """Join the passes that complement each other, and keep the file's order."""
    groups = [sorted(group, key=passes.index) for group in _grouped(passes, _complements)]
    return [_as_one(group) for group in sorted(groups, key=lambda group: passes.index(group[0]))]


def default_pass(passes: Sequence[Pass]) -> Pass:
    """Choose the longest of those with cement channels, else the longest. If about as long, both sources win."""
    best = [each for each in passes if each.cement_names] or passes
    longest_m = max(each.length_m for each in best)
    best = [each for each in best if each.length_m >= AS_LONG * longest_m]
    return max(best, key=lambda each: (len(sources_of(each.cement_roles)), round(each.length_m, 1)))


def _cement_role(channel: RawChannel) -> Role | None:
    return role if (role := role_by_name(channel.name, channel.width)) in CEMENT_ROLES else None


def _grouped(passes: Sequence[Pass], goes_with: Callable[[Pass, list[Pass]], bool]) -> list[list[Pass]]:
    """Put each, the longest first, into the first group that it goes with."""
    groups: list[list[Pass]] = []
    for each in sorted(passes, key=lambda each: -each.length_m):
        if group := next((group for group in groups if goes_with(each, group)), None):
            group.append(each)
        else:
            groups.append([each])
    return groups


def _share_depths(one: Pass, other: Pass) -> bool:
    """Tell whether at least half of the shorter lies beside the other."""
    return 2 * (min(one.bottom_m, other.bottom_m) - max(one.top_m, other.top_m)) >= min(one.length_m, other.length_m)


def _passes(log: RawLog, by_frame: list[list[Sweep]]) -> Iterator[Pass]:
    """Group the frames of each movement. One that repeats a channel comes last, so that the longer keeps its name."""
    groups: list[list[Sweep]] = []
    for movement in zip_longest(*by_frame):
        for group in _grouped([Pass(log, [sweep]) for sweep in movement if sweep], _is_no_repeat):
            ranks = {
                each.sweeps[0]: any(each.cement_names & longer.cement_names for longer in group[:place])
                for place, each in enumerate(group)
            }
            groups.append(sorted(ranks, key=lambda sweep: (ranks[sweep], movement.index(sweep))))
    for number, sweeps in enumerate(groups, 1):
        frames = ", ".join(sweep.frame.name for sweep in sweeps if sweep.frame.name)
        part = f"part {number} of {len(groups)}" if len(groups) > 1 else ""
        yield Pass(log, sweeps, ", ".join(filter(None, (log.description, frames and f"frame {frames}", part))))


def _is_no_repeat(frame: Pass, group: list[Pass]) -> bool:
    """A frame that logs a cement channel of longer ones again must add a measurement over their depths."""
    twins = [other for other in group if frame.cement_names & other.cement_names]
    adds_a_role = bool(frame.cement_roles.difference(*(other.cement_roles for other in group)))
    return not twins or (adds_a_role and all(_share_depths(frame, twin) for twin in twins))


def _complements(one: Pass, group: list[Pass]) -> bool:
    """Tell whether passes of different logical files are of different tools of one job, over the same depths."""

    def fits(other: Pass) -> bool:
        roles, others = one.cement_roles, other.cement_roles
        if one.log.frames is other.log.frames or not (roles and others) or roles & others:
            return False
        ours, theirs = (header_identity(each.log.parameters) for each in (one, other))
        wells = {names.key(each.log.well) for each in (one, other)} - set(names.PLACEHOLDERS)
        is_one_well = jobs.same_well_id(ours, theirs) or (len(wells) < 2 and not jobs.other_well(ours, theirs))
        is_one_job = (jobs.days_apart(ours, theirs) or 0) <= jobs.SAME_JOB_DAYS
        return is_one_well and is_one_job and _share_depths(one, other)

    return all(map(fits, group))


def _as_one(group: list[Pass]) -> Pass:
    if len(group) == 1:
        return group[0]
    logs, description = [each.log for each in group], "; ".join(each.description for each in group)
    joined = Finding("File", f"Different tools logged the same depths in {description}", "Read as one pass")
    log = replace(
        logs[0],
        well=next((each.well for each in logs if each.well), ""),
        parameters=[parameter for each in logs for parameter in each.parameters],
        findings=[*(finding for each in logs for finding in each.findings), joined],
    )
    return Pass(log, [sweep for each in group for sweep in each.sweeps], description)


def _sweeps(frame: RawFrame, axes: Axes, options: LogOptions, skipped: list[Finding]) -> list[Sweep]:
    limits.check(frame.rows, limits.ROWS, "rows")
    findings: list[Finding] = []
    frame = replace(frame, channels=[channel for channel in frame.channels if _is_usable(channel, findings)])
    depth = None if options.counts_rows else depth_channel(frame, options.depth_column)
    if not (depth or options.counts_rows):
        cement = [channel.name for channel in frame.channels if _cement_role(channel)]
        action = f"Skipped, with {names.listing(cement)}" if cement else "Skipped"
        skipped.append(Finding(f"Frame {frame.name}".strip(), "Has no depth channel", action))
        return []
    found = axes.of(frame, depth, findings) if depth else [row_axis(frame.rows)]
    channels = gather_arrays([each for each in frame.channels if each is not depth], findings)
    frame = without_bulk(replace(frame, channels=channels), options, findings)
    limits.check(len(frame.channels), limits.CHANNELS, "channels on one depth axis")
    for channel in frame.channels:
        limits.check(channel.width, limits.ARRAY_WIDTH, f"values in each row of {channel.name}")
    return [Sweep(frame, replace(axis, findings=findings + axis.findings)) for axis in found if frame.channels]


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

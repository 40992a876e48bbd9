"""Another file for a case that exists: the same again, more of the same job, or another log of the well."""

import math
from dataclasses import replace

import numpy as np

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.cases import NO_LOG, SYNTHESISED, Case, Channel, Finding, Part
from cemcore.domain.roles import measurement
from cemcore.domain.settings import Setting, in_force
from cemcore.domain.units import format_range
from cemcore.readers import names
from cemcore.readers.assembly.runs import own_run
from cemcore.readers.logs.depth import longest_step_m
from cemcore.readers.logs.roles import CEMENT_ROLES, TIMING_KEYS

SAME_DEPTH_M = 0.001
_ROUNDED_SHARE, _ROUNDED_VALUE = 1e-5, 1e-4  # by which two exports of one reading may differ
_COMPARED_ROWS = 2000  # at a time, so that a large array is never copied whole
# Consecutive sections often share their last and first rows.
SPLICE_M = 1.0
# A crew overlaps two sections by a few joints, to tie their depths together. More than this, or than this share of
# either section, is a second look at the cement.
LONGEST_OVERLAP_M, LARGEST_OVERLAP = 30.0, 0.3
JOB_KEYS = ("DATE", "RUN", "SRVC", "TOOL")


def merge_cases(existing: Case, new: Case, forced: bool = False) -> Case | None:
    """Return both in one case, `existing` itself if `new` adds nothing, or None if it is another log of these depths.

    Sonic and ultrasonic files each bring their own gamma ray and collars. So a file that adds cement data may overlap
    in the other roles, and its copies of them are kept without a role. If `forced`, a section is spliced on however far
    it overlaps, and a cement channel whose role is filled is kept without one, as long as the file adds anything.
    """
    merge = _Merge(existing, new, forced)
    return None if merge.is_another_log else merge.case()


def with_part(existing: Case, part: Part) -> Case:
    """Merge a part as it was merged on import. It belongs to the case, so it is never turned away."""
    return merge_cases(existing, part.log, part.forced) or _Merge(existing, part.log, forced=True).case()


def parts_of(case: Case) -> tuple[Part, ...]:
    """Return the parts that a case was merged from. One that was never merged is its own only part."""
    log = _as_given(case)
    return case.parts or ((Part(log, {each.name: each.name for each in log.channels}),) if log.channels else ())


def _as_given(case: Case) -> Case:
    """Leave out what no file gave: a person's settings, and the curves that cemcore made."""
    channels = tuple(each for each in case.channels if each.name != NO_LOG and not each.name.endswith(SYNTHESISED))
    settings = tuple(each for each in case.settings if each.origin != "user")
    return replace(case, channels=channels, settings=settings, parts=())


class _Merge:
    """The channels of a case, once each channel of a new log has found its place among them."""

    def __init__(self, existing: Case, new: Case, forced: bool) -> None:
        self._existing, self._new, self._forced = existing, new, forced
        self._before = tuple(each.in_unit_of(each.role) for each in existing.channels if each.name != NO_LOG)
        self._channels = {channel.name: channel for channel in self._before}
        self._findings: list[Finding] = []
        self._run: list[Setting] = []  # the depths at which the new log has a gain of its own
        self._repeated: set[str] = set()  # the roles of which the new log has other readings
        self._adds_cement = self._is_spliced = False
        self._placed = {channel.name: self._place(channel) for channel in new.channels}

    @property
    def is_another_log(self) -> bool:
        repeats_cement = not self._repeated.isdisjoint(CEMENT_ROLES)
        if self._forced:
            return repeats_cement and not self._adds_cement
        return repeats_cement or (bool(self._repeated) and not self._adds_cement)

    def _place(self, channel: Channel) -> str:
        """Find a channel in the case, splice it on, or keep it beside the others. Return its name there."""
        rival = next((old for old in self._channels.values() if channel.role and old.role == channel.role), None)
        namesakes = [
            old.in_unit_of(old.role or channel.role)
            for old in self._before
            if names.original(old.name) == names.original(channel.name)
        ]
        if holder := next((old for old in filter(None, [rival, *namesakes]) if _holds(old, channel)), None):
            if channel.role and not rival and not holder.role:
                self._channels[holder.name] = replace(holder, role=channel.role, unit=channel.unit)
            return holder.name
        old = rival or next((old for old in namesakes if old.name == channel.name and not old.role), None)
        return old.name if old and self._splice(old, channel) else self._keep_beside(old, channel)

    def _splice(self, old: Channel, channel: Channel) -> bool:
        if _timing_differs(self._existing, self._new, channel) or not (found := _extended(old, channel, self._forced)):
            return False
        self._channels[old.name], passed_over_m = found
        self._is_spliced = True
        if channel.role == "amplitude":
            self._run, findings = own_run(self._existing, old, channel)
            self._findings += findings
        self._adds_cement |= channel.role in CEMENT_ROLES
        if len(passed_over_m) and _logged_m(passed_over_m) > SPLICE_M:
            overlap = format_range(passed_over_m[0], passed_over_m[-1], self._existing.depth_unit)
            action = "Spliced on; in the overlap the case keeps what it had"
            self._findings.append(Finding(channel.name, f"It overlaps {old.name} over {overlap}", action))
        return True

    def _keep_beside(self, old: Channel | None, channel: Channel) -> str:
        name = names.unique(channel.name, self._channels)
        if old and old.role:
            self._repeated.add(old.role)
            self._channels[name] = replace(channel, name=name, role=None)
        else:
            self._adds_cement |= channel.role in CEMENT_ROLES
            self._channels[name] = replace(channel, name=name)
        if old:
            action = f"Kept beside it as {name}{', which is not graded' if old.role in CEMENT_ROLES else ''}"
            self._findings.append(Finding(channel.name, f"The case already has {old.name}", action))
        return name

    def case(self) -> Case:
        existing, new, earlier = self._existing, self._new, parts_of(self._existing)
        merged = replace(
            existing,
            depth_unit=existing.depth_unit if earlier else new.depth_unit,
            files=tuple(dict.fromkeys(existing.files + new.files)),
            identity=_identity(existing, new),
            remarks=tuple(dict.fromkeys(existing.remarks + new.remarks)),
            parts=(*earlier, Part(_as_given(new), self._placed, self._forced)) if earlier else (),
        )
        if tuple(self._channels.values()) == self._before:
            given = _new_user_settings(existing, new)
            is_same = not given and (merged.identity, merged.remarks) == (existing.identity, existing.remarks)
            return existing if is_same else replace(merged, settings=(*existing.settings, *given))
        axes: dict[bytes, Floats] = {}
        source = f"{', '.join(file.name for file in new.files) or new.name}: " if earlier else ""
        findings = dict.fromkeys(replace(each, where=source + each.where) for each in (*new.findings, *self._findings))
        return replace(
            merged,
            channels=tuple(
                replace(each, depth_m=axes.setdefault(each.depth_m.tobytes(), each.depth_m))
                for each in self._channels.values()
            ),
            settings=(*_settings(existing, new, self._is_spliced), *self._run),
            findings=(*existing.findings, *findings),
        )


def is_from_bond_tool(case: Case) -> bool:
    """Tell whether a sonic or ultrasonic tool logged any of a case, which then belongs to one job."""
    return any(measurement(channel.role).tool for channel in case.channels)


def extent(case: Case) -> tuple[float, float]:
    return min(each.ends_m[0] for each in case.channels), max(each.ends_m[1] for each in case.channels)


def _identity(existing: Case, new: Case) -> dict[str, str]:
    """Fill in what the case's header lacks from the new one. The job's details come from a bond log if there is one."""
    identity: dict[str, str] = {}
    for case, other in ((new, existing), (existing, new)):
        gives_way = is_from_bond_tool(other) and not is_from_bond_tool(case)
        identity |= {key: value for key, value in case.identity.items() if not (gives_way and key in JOB_KEYS)}
    return identity


def _holds(old: Channel, new: Channel) -> bool:
    """Tell whether every reading of the new channel is in the old one."""
    return old.width == new.width and _agree(old, new, np.flatnonzero(_has_data(new)))


def _extended(old: Channel, new: Channel, forced: bool) -> tuple[Channel, Floats] | None:
    """Add the new channel's other depths to the old one, or return None if the two cannot be one channel.

    The depths at which the new channel's other readings were passed over come with it.
    """
    if old.width != new.width or (old.unit and new.unit and names.key(old.unit) != names.key(new.unit)):
        return None
    has_data, logged_m = _has_data(new), old.depth_m[_has_data(old)]
    is_logged = _is_logged(logged_m, new.depth_m)
    shared = np.flatnonzero(is_logged & has_data)
    passed_over_m = np.empty(0) if _agree(old, new, shared) else new.depth_m[shared]
    if len(passed_over_m):
        lengths_m = [_logged_m(logged_m), _logged_m(new.depth_m[has_data])]
        allowed_m = max(SPLICE_M, min(LONGEST_OVERLAP_M, LARGEST_OVERLAP * min(lengths_m)))
        is_splice = _logged_m(passed_over_m) <= allowed_m and 2 * len(shared) < has_data.sum()
        if not (is_splice or (forced and len(shared) < has_data.sum())):
            return None
    added = ~is_logged & (has_data | (new.depth_m < old.depth_m[0]) | (new.depth_m > old.depth_m[-1]))
    kept = _has_data(old) | ~_is_logged(new.depth_m[added & has_data], old.depth_m)
    depth_m, rows = np.unique(np.concatenate([old.depth_m[kept], new.depth_m[added]]), return_index=True)
    values = np.concatenate([old.values[kept], new.values[added]])[rows]
    longer = replace(old, depth_m=depth_m, values=values, role=old.role or new.role, traced=old.traced or new.traced)
    return longer, passed_over_m


def _logged_m(depth_m: Floats) -> float:
    """Return the length that these depths cover, gaps aside."""
    steps = np.diff(depth_m)
    return float(steps[steps <= longest_step_m(depth_m)].sum())


def _has_data(channel: Channel) -> Mask:
    return np.isfinite(np.fmax.reduce(channel.values.reshape(len(channel.values), -1), axis=1))


def _is_logged(logged_m: Floats, depth_m: Floats) -> Mask:
    """Mark the depths that lie on the logged ones or between two of them, gaps aside."""
    padded = np.concatenate([[-np.inf], logged_m, [np.inf]])
    below = np.searchsorted(padded, depth_m)
    up, down = depth_m - padded[below - 1], padded[below] - depth_m
    return (np.minimum(up, down) <= SAME_DEPTH_M) | (up + down <= longest_step_m(logged_m))


def _agree(old: Channel, new: Channel, rows: Ints) -> bool:
    """Tell whether the old channel has the same values at these rows of the new one, but for rounding."""
    places = np.searchsorted(old.depth_m, new.depth_m[rows] - SAME_DEPTH_M).clip(max=len(old.depth_m) - 1)
    if not np.allclose(old.depth_m[places], new.depth_m[rows], rtol=0, atol=SAME_DEPTH_M):
        return False
    blocks = (slice(start, start + _COMPARED_ROWS) for start in range(0, len(rows), _COMPARED_ROWS))
    return all(
        np.allclose(old.values[places[block]], new.values[rows[block]], _ROUNDED_SHARE, _ROUNDED_VALUE, equal_nan=True)
        for block in blocks
    )


def _timing_differs(existing: Case, new: Case, channel: Channel) -> bool:
    pairs = [(existing.holding(key, m), new.holding(key, m)) for key in TIMING_KEYS for m in extent(new)]
    return channel.role == "waveform" and any(ours and theirs and ours.value != theirs.value for ours, theirs in pairs)


def _settings(existing: Case, new: Case, is_spliced: bool) -> tuple[Setting, ...]:
    """Merge the settings. A new header fills in what was unknown, and never overrules a user.

    The settings of a section above or below the case hold for that section alone.
    """
    (top_m, bottom_m), (new_top_m, new_bottom_m) = extent(existing), extent(new)
    stated = [s for s in new.settings if s.origin != "user" and not _holds_already(s, existing, new)]
    given = _new_user_settings(existing, new)
    is_below = new_top_m >= bottom_m - SPLICE_M or (is_spliced and new_top_m > top_m and new_bottom_m > bottom_m)
    is_above = new_bottom_m <= top_m + SPLICE_M or (is_spliced and new_top_m < top_m and new_bottom_m < bottom_m)
    if (is_below or is_above) and parts_of(existing):
        section = (max(new_top_m, bottom_m), math.inf) if is_below else (-math.inf, top_m)
        stated, given = (_within(settings, *section) for settings in (stated, given))
    else:
        stated = [setting for setting in stated if not in_force(_as_given(existing).settings, setting.key)]
    return (*existing.settings, *stated, *given)


def _within(settings: list[Setting], top_m: float, bottom_m: float) -> list[Setting]:
    """Limit the settings to a section, except the timing, which belongs to the whole waveform."""
    clipped = (
        s if s.key in TIMING_KEYS else replace(s, top_m=max(s.top_m, top_m), bottom_m=min(s.bottom_m, bottom_m))
        for s in settings
    )
    return [setting for setting in clipped if setting.top_m < setting.bottom_m]


def _new_user_settings(existing: Case, new: Case) -> list[Setting]:
    return [s for s in new.settings if s.origin == "user" and not _holds_already(s, existing, new)]


def _holds_already(setting: Setting, existing: Case, new: Case) -> bool:
    """Tell whether a new file's setting is the one that the case has at both ends of that file."""
    ends_m = np.clip(extent(new), setting.top_m, np.nextafter(setting.bottom_m, -math.inf))
    return all(existing.holding(setting.key, depth_m) == setting for depth_m in ends_m)

"""Another file for a case that exists: the same again, more of the same job, or another log of the well."""

import math
from dataclasses import dataclass, replace

import numpy as np

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.cases import NO_LOG, Case, Channel, Finding
from cemcore.domain.roles import measurement
from cemcore.domain.settings import Setting, in_force
from cemcore.domain.units import format_range
from cemcore.readers import names
from cemcore.readers.assembly.shares import Supply, files_after_merge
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
JOB_KEYS = ("DATE", "RUN", "SRVC")


@dataclass(frozen=True, eq=False)
class _Extension:
    """A channel with more rows. `passed_over_m` are the depths at which the new file's other readings were not used."""

    channel: Channel
    added_m: Floats
    passed_over_m: Floats


def merge_cases(existing: Case, new: Case, forced: bool = False) -> Case | None:
    """Return both in one case, `existing` itself if `new` adds nothing, or None if it is another log of these depths.

    Sonic and ultrasonic files each bring their own gamma ray and collars. So a file that adds cement data may overlap
    in the other roles, and its copies of them are kept without a role. If `forced`, a section is spliced on however far
    it overlaps, and a cement channel whose role is filled is kept without one, as long as the file adds anything.
    """
    before = tuple(each.in_unit_of(each.role) for each in existing.channels if each.name != NO_LOG)
    channels = {channel.name: channel for channel in before}
    supplies: dict[str, Supply] = {}
    findings: list[Finding] = []
    adds_cement = repeats_a_role = is_spliced = False
    for channel in new.channels:
        rival = next((old for old in channels.values() if channel.role and old.role == channel.role), None)
        namesakes = [
            old.in_unit_of(old.role or channel.role)
            for old in before
            if names.original(old.name) == names.original(channel.name)
        ]
        if holder := next((old for old in [*filter(None, [rival]), *namesakes] if _holds(old, channel)), None):
            if channel.role and not rival and not holder.role:
                channels[holder.name] = replace(holder, role=channel.role, unit=channel.unit)
            supplies.setdefault(holder.name, _supply(_Extension(holder, np.empty(0), np.empty(0)), channel))
            continue
        old = rival or next((old for old in namesakes if old.name == channel.name and not old.role), None)
        if old and (longer := _extended(old, channel, forced)) and not _timing_differs(existing, new, channel):
            channels[old.name], supplies[old.name], is_spliced = longer.channel, _supply(longer, channel), True
            if len(shared_m := longer.passed_over_m) and _logged_m(shared_m) > SPLICE_M:
                what = f"It overlaps {old.name} over {format_range(shared_m[0], shared_m[-1], existing.depth_unit)}"
                findings.append(Finding(channel.name, what, "Spliced on; in the overlap the case keeps what it had"))
            adds_cement |= channel.role in CEMENT_ROLES
        elif rival and channel.role in CEMENT_ROLES and not forced:
            return None
        else:
            name = names.unique(channel.name, channels)
            channels[name] = replace(channel, name=name, role=None if rival else channel.role)
            supplies[name] = _supply(_Extension(channels[name], channel.depth_m, np.empty(0)), channel)
            repeats_a_role |= rival is not None and (not forced or channel.role in CEMENT_ROLES)
            adds_cement |= channel.role in CEMENT_ROLES and not rival
            if old:
                action = f"Kept beside it as {name}{', which is not graded' if channel.role in CEMENT_ROLES else ''}"
                findings.append(Finding(channel.name, f"The case already has {old.name}", action))
    if repeats_a_role and not adds_cement:
        return None
    identity = _identity(existing, new)
    remarks = tuple(dict.fromkeys(existing.remarks + new.remarks))
    if tuple(channels.values()) == before:
        settings = (*existing.settings, *_new_user_settings(existing, new))
        is_same = (settings, identity, remarks) == (existing.settings, existing.identity, existing.remarks)
        return existing if is_same else replace(existing, settings=settings, identity=identity, remarks=remarks)
    axes: dict[bytes, Floats] = {}
    source = ", ".join(file.name for file in new.files) or new.name
    merged = replace(
        existing,
        channels=tuple(replace(c, depth_m=axes.setdefault(c.depth_m.tobytes(), c.depth_m)) for c in channels.values()),
        settings=_settings(existing, new, is_spliced),
        findings=existing.findings
        + tuple(replace(each, where=f"{source}: {each.where}") for each in (*new.findings, *findings)),
        identity=identity,
        remarks=remarks,
    )
    return replace(merged, files=files_after_merge(existing, new, merged, supplies))


def is_from_bond_tool(case: Case) -> bool:
    """Tell whether a sonic or ultrasonic tool logged any of a case, which then belongs to one job."""
    return any(measurement(channel.role).tool for channel in case.channels)


def extent(case: Case) -> tuple[float, float]:
    return min(float(c.depth_m[0]) for c in case.channels), max(float(c.depth_m[-1]) for c in case.channels)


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


def _extended(old: Channel, new: Channel, forced: bool) -> _Extension | None:
    """Add the new channel's other depths to the old one, or return None if the two cannot be one channel."""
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
    longer = replace(old, depth_m=depth_m, values=values, role=old.role or new.role)
    return _Extension(longer, new.depth_m[added], passed_over_m)


def _supply(extension: _Extension, new: Channel) -> Supply:
    depth_m = extension.channel.depth_m
    agreed_m = np.empty(0) if len(extension.passed_over_m) else new.depth_m[_has_data(new)]
    return Supply(np.isin(depth_m, extension.added_m), _is_logged(agreed_m, depth_m), new.role)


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
    if (is_below or is_above) and all(each.name != NO_LOG for each in existing.channels):
        section = (max(new_top_m, bottom_m), math.inf) if is_below else (-math.inf, top_m)
        stated, given = (_within(settings, *section) for settings in (stated, given))
    else:
        stated = [setting for setting in stated if not in_force(existing.settings, setting.key)]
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

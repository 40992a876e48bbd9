"""Another file for a case that exists: the same again, more of the same job, or another log of the well."""

import math
from dataclasses import replace

import numpy as np

from cemcore.domain.arrays import Floats, Ints, Mask
from cemcore.domain.cases import Case, Channel, Finding
from cemcore.domain.settings import Setting
from cemcore.readers import names
from cemcore.readers.depth import longest_step_m
from cemcore.readers.roles import CEMENT_ROLES, TIMING_KEYS

SAME_DEPTH_M = 0.001
# Consecutive sections often share their last and first rows.
SPLICE_M = 1.0


def merge_cases(existing: Case, new: Case) -> Case | None:
    """`existing` itself if `new` adds nothing; None if `new` is another log of the same depths; else both in one.

    Sonic and ultrasonic files each bring their own gamma ray and collars. So a file that adds cement data may
    overlap in the other roles, and its copies of them are kept without a role.
    """
    existing_channels = tuple(channel.in_unit_of(channel.role) for channel in existing.channels)
    channels = {channel.name: channel for channel in existing_channels}
    findings = []
    adds_cement = repeats_a_role = False
    for channel in new.channels:
        rival = next((old for old in channels.values() if channel.role and old.role == channel.role), None)
        namesakes = [
            old.in_unit_of(old.role or channel.role)
            for old in existing_channels
            if names.original(old.name) == names.original(channel.name)
        ]
        if holder := next((old for old in [*filter(None, [rival]), *namesakes] if _holds(old, channel)), None):
            if channel.role and not rival and not holder.role:
                channels[holder.name] = replace(holder, role=channel.role, unit=channel.unit)
            continue
        old = rival or next((old for old in namesakes if old.name == channel.name and not old.role), None)
        if old and (longer := _extended(old, channel)) and not _timing_differs(existing, new, channel):
            channels[old.name] = longer
        elif rival and channel.role in CEMENT_ROLES:
            return None
        else:
            name = names.unique(channel.name, channels)
            channels[name] = replace(channel, name=name, role=None if rival else channel.role)
            repeats_a_role |= rival is not None
            if old:
                findings.append(Finding(channel.name, f"The case already has {old.name}", f"Kept beside it as {name}"))
        adds_cement |= channel.role in CEMENT_ROLES
    if repeats_a_role and not adds_cement:
        return None
    identity = {**new.identity, **existing.identity}
    remarks = tuple(dict.fromkeys(existing.remarks + new.remarks))
    if tuple(channels.values()) == existing_channels:
        settings = (*existing.settings, *_new_user_settings(existing, new))
        is_same = (settings, identity, remarks) == (existing.settings, existing.identity, existing.remarks)
        return existing if is_same else replace(existing, settings=settings, identity=identity, remarks=remarks)
    axes: dict[bytes, Floats] = {}
    source = ", ".join(file.name for file in new.files) or new.name
    return replace(
        existing,
        channels=tuple(replace(c, depth_m=axes.setdefault(c.depth_m.tobytes(), c.depth_m)) for c in channels.values()),
        settings=_settings(existing, new),
        findings=existing.findings
        + tuple(replace(each, where=f"{source}: {each.where}") for each in (*new.findings, *findings)),
        files=tuple(dict.fromkeys(existing.files + new.files)),
        identity=identity,
        remarks=remarks,
    )


def _holds(old: Channel, new: Channel) -> bool:
    """Whether every reading of the new channel is in the old one."""
    return old.width == new.width and _agree(old, new, np.flatnonzero(_has_data(new)))


def _extended(old: Channel, new: Channel) -> Channel | None:
    """The old channel with the new one's other depths, or None if the two cannot be one channel."""
    if old.width != new.width or (old.unit and new.unit and names.key(old.unit) != names.key(new.unit)):
        return None
    has_data = _has_data(new)
    is_logged = _is_logged(old.depth_m[_has_data(old)], new.depth_m)
    shared = np.flatnonzero(is_logged & has_data)
    is_splice = not len(shared) or (np.ptp(new.depth_m[shared]) <= SPLICE_M and 2 * len(shared) < has_data.sum())
    if not is_splice and not _agree(old, new, shared):
        return None
    added = ~is_logged & (has_data | (new.depth_m < old.depth_m[0]) | (new.depth_m > old.depth_m[-1]))
    kept = _has_data(old) | ~_is_logged(new.depth_m[added & has_data], old.depth_m)
    depth_m, rows = np.unique(np.concatenate([old.depth_m[kept], new.depth_m[added]]), return_index=True)
    values = np.concatenate([old.values[kept], new.values[added]])[rows]
    return replace(old, depth_m=depth_m, values=values, role=old.role or new.role)


def _has_data(channel: Channel) -> Mask:
    return np.isfinite(np.fmax.reduce(channel.values.reshape(len(channel.values), -1), axis=1))


def _is_logged(logged_m: Floats, depth_m: Floats) -> Mask:
    """Which depths lie on the logged ones or between two of them, gaps aside."""
    padded = np.concatenate([[-np.inf], logged_m, [np.inf]])
    below = np.searchsorted(padded, depth_m)
    up, down = depth_m - padded[below - 1], padded[below] - depth_m
    return (np.minimum(up, down) <= SAME_DEPTH_M) | (up + down <= longest_step_m(logged_m))


def _agree(old: Channel, new: Channel, rows: Ints) -> bool:
    """Whether the old channel has the same values at these rows of the new one, but for rounding in an export."""
    places = np.searchsorted(old.depth_m, new.depth_m[rows] - SAME_DEPTH_M).clip(max=len(old.depth_m) - 1)
    if not np.allclose(old.depth_m[places], new.depth_m[rows], rtol=0, atol=SAME_DEPTH_M):
        return False
    blocks = (slice(start, start + 2000) for start in range(0, len(rows), 2000))
    return all(
        np.allclose(old.values[places[block]], new.values[rows[block]], rtol=1e-5, atol=1e-4, equal_nan=True)
        for block in blocks
    )


def _timing_differs(existing: Case, new: Case, channel: Channel) -> bool:
    pairs = [(existing.setting(key), new.setting(key)) for key in TIMING_KEYS]
    return channel.role == "waveform" and any(ours and theirs and ours.value != theirs.value for ours, theirs in pairs)


def _settings(existing: Case, new: Case) -> tuple[Setting, ...]:
    """A new header fills in what was unknown, and never overrules a user. Another section keeps its own settings."""
    (top_m, bottom_m), (new_top_m, new_bottom_m) = _extent(existing), _extent(new)
    stated = [s for s in new.settings if s.origin != "user" and s != existing.setting(s.key)]
    given = _new_user_settings(existing, new)
    if new_top_m >= bottom_m - SPLICE_M:
        stated, given = (_within(settings, new_top_m, math.inf) for settings in (stated, given))
    elif new_bottom_m <= top_m + SPLICE_M:
        stated, given = (_within(settings, -math.inf, top_m) for settings in (stated, given))
    else:
        stated = [setting for setting in stated if not existing.setting(setting.key)]
    first_user = next((i for i, old in enumerate(existing.settings) if old.origin == "user"), len(existing.settings))
    return (*existing.settings[:first_user], *stated, *existing.settings[first_user:], *given)


def _within(settings: list[Setting], top_m: float, bottom_m: float) -> list[Setting]:
    """The timing stays whole, as it belongs to the waveform and not to a section."""
    clipped = (
        s if s.key in TIMING_KEYS else replace(s, top_m=max(s.top_m, top_m), bottom_m=min(s.bottom_m, bottom_m))
        for s in settings
    )
    return [setting for setting in clipped if setting.top_m < setting.bottom_m]


def _new_user_settings(existing: Case, new: Case) -> list[Setting]:
    return [s for s in new.settings if s.origin == "user" and s != existing.setting(s.key)]


def _extent(case: Case) -> tuple[float, float]:
    return min(float(c.depth_m[0]) for c in case.channels), max(float(c.depth_m[-1]) for c in case.channels)

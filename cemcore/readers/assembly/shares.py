"""What a case owes to each of its files, so that a file can be taken back out."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import NO_LOG, Case, Channel, Finding, Role, Share, SourceFile
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import runs
from cemcore.readers import names
from cemcore.readers.logs.roles import find_name

Item = TypeVar("Item")


@dataclass(frozen=True, eq=False)
class Supply:
    """The rows of a merged channel that a new file added, those that it also holds, and the role it has for them."""

    added: Mask
    held: Mask
    role: Role | None


def recorded_files(case: Case) -> tuple[SourceFile, ...]:
    """Return a case's files. If there is only one and its share was never recorded, all of the case is its share."""
    if len(case.files) != 1 or case.files[0].share:
        return case.files
    share = Share(
        {each.name: [(float(each.depth_m[0]), float(each.depth_m[-1]))] for each in case.channels},
        {each.name: each.role for each in case.channels if each.role},
        tuple(setting for setting in case.settings if setting.origin != "user"),
        case.findings,
        tuple(case.identity.items()),
        case.remarks,
    )
    return (replace(case.files[0], share=share),)


def files_after_merge(
    existing: Case, new: Case, merged: Case, supplies: Mapping[str, Supply]
) -> tuple[SourceFile, ...]:
    """Return the files of a merged case, with the share of the new one recorded.

    What the case already had from an unrecorded source is not put down to the new file, so it stays if that file goes.
    """
    axes = {channel.name: channel.depth_m for channel in merged.channels}
    files = {}
    for file in recorded_files(existing):
        if share := file.share:
            kept = {name: _rows(share, name, axes[name]) & ~each.added for name, each in supplies.items()}
            file = replace(file, share=replace(share, spans=share.spans | _spans(kept, axes)))
        files[file] = file
    is_unrecorded = any(file in files and not files[file].share for file in new.files)  # and must stay so, not in part
    if len(new.files) != 1 or is_unrecorded:
        return (*files.values(), *(replace(file, share=None) for file in new.files if file not in files))
    shares = [file.share for file in files.values() if file.share]
    own = (files[new.files[0]].share if new.files[0] in files else None) or Share()
    rows = {
        name: each.added | _rows(own, name, axes[name]) | (each.held & _any_rows(shares, name, axes[name]))
        for name, each in supplies.items()
    }
    share = Share(
        own.spans | _spans(rows, axes),
        own.roles | {name: each.role for name, each in supplies.items() if each.role},
        own.settings
        + _owed((s for s in new.settings if s.origin != "user"), existing.settings, [s.settings for s in shares]),
        own.findings + merged.findings[len(existing.findings) :],
        own.identity + _owed(new.identity.items(), existing.identity.items(), [s.identity for s in shares]),
        own.remarks + _owed(new.remarks, existing.remarks, [s.remarks for s in shares]),
    )
    files[new.files[0]] = replace(new.files[0], share=share)
    return tuple(files.values())


def without_file(case: Case, wanted: str, channels: Collection[str] = ()) -> Case:
    """Return a case, as logged, without what only one of its files gave it. `wanted` is the file's name or SHA-256.

    `channels` names the file's channels, where the case has no record of them. A case that is left with no channel gets
    an empty one, which keeps its depths for its labels.
    """
    files = recorded_files(case)
    file = _find_file(case.name, files, wanted)
    others = tuple(each for each in files if each != file)
    share, staying = file.share or _named_share(case, file, channels), [each.share for each in others if each.share]
    remaining = []
    for channel in case.channels:
        kept = ~_rows(share, channel.name, channel.depth_m) | _any_rows(staying, channel.name, channel.depth_m)
        if kept.all():
            remaining.append(channel)
        elif kept.any():
            remaining.append(replace(channel, depth_m=channel.depth_m[kept], values=channel.values[kept]))
    stated = {(each.key, each.value) for other in staying for each in other.settings}
    gone = {(each.key, each.value) for each in share.settings} - stated
    settings = [each for each in case.settings if each.origin == "user" or (each.key, each.value) not in gone]
    keys = {each.key for each in settings if each.origin != "user"}
    restored = [each for other in reversed(staying) for each in other.settings if each.key not in keys]
    identity = [item for item in case.identity.items() if item not in share.identity]
    remarks = {*case.remarks} - {*share.remarks} | {line for other in staying for line in other.remarks}
    return replace(
        case,
        channels=_with_vacant_roles_filled(remaining, staying) or (_empty_channel(case),),
        settings=(*restored, *settings),
        findings=(
            *(each for each in case.findings if each not in share.findings),
            Finding(file.name, "It had been imported into this case", "Taken out again; the labels stay"),
        ),
        files=others,
        identity=dict([*(item for other in reversed(staying) for item in other.identity), *identity]),
        remarks=tuple(line for line in case.remarks if line in remarks),
    )


def _find_file(case: str, files: Sequence[SourceFile], wanted: str) -> SourceFile:
    found = [each for each in files if wanted in (each.name, each.sha256)]
    if len({each.sha256 for each in found}) > 1:
        hashes = " or ".join(each.sha256 for each in found)
        raise InputError(f"{case} has several files named {wanted}. Name one by its SHA-256: {hashes}.")
    if not found:
        known = f"Its files are {names.listing([each.name for each in files])}." if files else "It has no files."
        raise InputError(f"{case} was not read from a file {wanted!r}. {known}")
    return found[0]


def _named_share(case: Case, file: SourceFile, channels: Collection[str]) -> Share:
    known = [channel.name for channel in case.channels]
    if not channels:
        raise InputError(
            f"{case.name} was put together by an earlier cemcore, which did not record what came from {file.name}. "
            f"Name the channels to take out (--channel). It has {names.listing(known, 40)}."
        )
    return Share({find_name(name, known): [(-np.inf, np.inf)] for name in channels})


def _with_vacant_roles_filled(channels: list[Channel], shares: Sequence[Share]) -> tuple[Channel, ...]:
    """Give a channel back the role that it had in its own file, if no other channel has that role now."""
    roles = {name: role for share in shares for name, role in share.roles.items()}
    for place, channel in enumerate(channels):
        if not channel.role and (role := roles.get(channel.name)) and all(each.role != role for each in channels):
            channels[place] = replace(channel, role=role)
    return tuple(channels)


def _empty_channel(case: Case) -> Channel:
    summary = case.summary()
    depth_m = np.unique([summary.top_m, summary.bottom_m])
    return Channel(NO_LOG, "", depth_m, np.full(len(depth_m), np.nan, dtype=np.float32))


def _owed(stated: Iterable[Item], present: Collection[Item], recorded: Sequence[Collection[Item]]) -> tuple[Item, ...]:
    """Return the items that a file states, but for those that the case already has from an unrecorded source."""
    return tuple(item for item in stated if item not in present or any(item in each for each in recorded))


def _rows(share: Share, channel: str, depth_m: Floats) -> Mask:
    """Return which of a channel's depths lie in a file's spans."""
    tops, bottoms = np.reshape(share.spans.get(channel, []), (-1, 2)).T
    return np.searchsorted(tops, depth_m, "right") > np.searchsorted(bottoms, depth_m, "left")


def _any_rows(shares: Sequence[Share], channel: str, depth_m: Floats) -> Mask:
    covered: Mask = np.zeros(len(depth_m), dtype=bool)
    for share in shares:
        covered |= _rows(share, channel, depth_m)
    return covered


def _spans(rows: Mapping[str, Mask], axes: Mapping[str, Floats]) -> dict[str, list[tuple[float, float]]]:
    return {
        name: [(float(axes[name][start]), float(axes[name][stop - 1])) for start, stop in zip(*runs(mask), strict=True)]
        for name, mask in rows.items()
    }

"""Changing what a case is made of: a file is taken out, or a person corrects the roles that its files gave."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from cemcore.domain.cases import NO_LOG, SYNTHESISED, Case, Channel, Finding, Part, Role, SourceFile
from cemcore.domain.errors import InputError
from cemcore.readers import names
from cemcore.readers.assembly.merge import extent, parts_of, with_part
from cemcore.readers.logs.roles import find_name, with_roles


def without_file(case: Case, wanted: str, channels: Collection[str] = ()) -> Case:
    """Build a case again from its other files. `wanted` is the file's name or SHA-256.

    A person's settings and synthesised curves stay. A case with no file left gets an empty channel, which keeps the
    depths for its labels. `channels` names the file's channels, where it shares its part with other files.
    """
    file = _find_file(case, wanted)
    depth_m = np.unique(extent(case))
    empty = Channel(NO_LOG, "", depth_m, np.full(len(depth_m), np.nan, dtype=np.float32))
    built = Case(case.name, case.well, (empty,), case.depth_unit, simulated=case.simulated)
    parts = parts_of(case)
    for part in parts:
        if file in part.log.files and len(part.log.files) > 1:
            part = _without_channels(case.name, part, file, channels)
        if file not in part.log.files and part.log.channels:
            built = with_part(built, part)
    is_unit_chosen = case.depth_unit != parts[0].log.depth_unit
    note = Finding(file.name, "It had been imported into this case", "Taken out again; the labels stay")
    return replace(
        built,
        channels=(*built.channels, *(each for each in case.channels if each.name.endswith(SYNTHESISED))),
        depth_unit=case.depth_unit if is_unit_chosen else built.depth_unit,
        settings=(*built.settings, *(each for each in case.settings if each.origin == "user")),
        findings=(*built.findings, note),
    )


def with_chosen_roles(case: Case, roles: Mapping[Role, str | None]) -> Case:
    """Give a case's channels these roles, and its parts too, so that the choice holds when the case is built again."""
    before = {each.role: each.name for each in case.channels if each.role}
    chosen = with_roles(case, {**before, **roles})
    after = {each.role: each.name for each in chosen.channels if each.role}
    changed = {role for role in before | after if before.get(role) != after.get(role)}
    by_name = {each.name: each for each in chosen.channels}

    def corrected(channel: Channel, whole: Channel) -> Channel:
        if whole.role in changed:
            return replace(channel, role=whole.role, unit=channel.unit or whole.unit).in_unit_of(whole.role)
        return replace(channel, role=None) if channel.role in changed else channel

    def corrected_part(part: Part) -> Part:
        channels = tuple(corrected(each, by_name[part.placed[each.name]]) for each in part.log.channels)
        return replace(part, log=replace(part.log, channels=channels))

    return replace(chosen, parts=tuple(map(corrected_part, case.parts)))


def _find_file(case: Case, wanted: str) -> SourceFile:
    found = [each for each in case.files if wanted in (each.name, each.sha256)]
    if len({each.sha256 for each in found}) > 1:
        hashes = " or ".join(each.sha256 for each in found)
        raise InputError(f"{case.name} has several files named {wanted}. Name one by its SHA-256: {hashes}.")
    if not found:
        listed = names.listing([each.name for each in case.files])
        known = f"Its files are {listed}." if listed else "It has no files."
        raise InputError(f"{case.name} was not read from a file {wanted!r}. {known}")
    return found[0]


def _without_channels(case: str, part: Part, file: SourceFile, channels: Collection[str]) -> Part:
    known = list(part.placed.values())
    if not channels:
        raise InputError(
            f"{case} was put together by an earlier cemcore, which did not record what came from {file.name}. "
            f"Name the channels to take out (--channel). It has {names.listing(known, 40)}."
        )
    gone = {find_name(name, known) for name in channels}
    kept = tuple(each for each in part.log.channels if part.placed[each.name] not in gone)
    files = tuple(each for each in part.log.files if each != file)
    return replace(part, log=replace(part.log, channels=kept, files=files))

"""What each file gave a case that has several.

Readings that the case holds unchanged are not stored twice: the part only says at which depths they lie.
"""

import json
from collections import Counter
from dataclasses import asdict, dataclass, replace

import msgspec
import numpy as np

from cemcore.domain.cases import Case, Channel, Finding, Part, Role
from cemcore.domain.intervals import EVERYTHING
from cemcore.domain.prints import Traced
from cemcore.domain.settings import Setting
from cemcore.domain.units import DepthUnit
from cemcore.store import signals
from cemcore.store.sql import Cursor


@dataclass(frozen=True)
class _StoredChannel:
    """Its readings are in its `signal_table` if it has one, and else within `spans_m` of the channel `placed_in`."""

    name: str
    role: Role | None
    unit: str
    placed_in: str
    spans_m: list[tuple[float, float]]
    signal_table: str | None = None
    traced: Traced | None = None


@dataclass(frozen=True)
class _StoredPart:
    sha256s: list[str]
    channels: list[_StoredChannel]
    depth_unit: DepthUnit
    settings: tuple[Setting, ...]
    findings: tuple[Finding, ...]
    identity: list[tuple[str, str]]
    remarks: tuple[str, ...]
    forced: bool = False


def read(db: Cursor, key: int, case: Case) -> tuple[Part, ...]:
    """Read the parts of a case, which was read as logged."""
    wholes = {each.name: each for each in case.channels}
    parts = []
    for stored in _stored(db, key):
        found = (_channel(db, position, each, wholes[each.placed_in]) for position, each in enumerate(stored.channels))
        log = replace(
            case,
            channels=tuple(each for each in found if len(each.depth_m)),
            depth_unit=stored.depth_unit,
            settings=stored.settings,
            findings=stored.findings,
            files=tuple(each for each in case.files if each.sha256 in stored.sha256s),
            identity=dict(stored.identity),
            remarks=stored.remarks,
        )
        parts.append(Part(log, {each.name: each.placed_in for each in stored.channels}, stored.forced))
    return tuple(parts)


def merged_channels(db: Cursor, key: int) -> set[str]:
    """Name the channels of a case that depend on more than one part: they have a rival, a namesake or two sources."""
    channels = [each for part in _stored(db, key) for each in part.channels]
    copies = Counter(each.placed_in.partition(":")[0] for each in channels)
    return {each.placed_in for each in channels if each.role or copies[each.placed_in.partition(":")[0]] > 1}


def write(db: Cursor, key: int, case: Case) -> None:
    """Store the parts of a case in place of those that it had."""
    delete(db, key)
    wholes = {each.name: each for each in case.channels}
    for number, part in enumerate(case.parts):
        log = part.log
        apart = {
            position: each
            for position, each in enumerate(log.channels)
            if not _is_slice(each, wholes[part.placed[each.name]])
        }
        tables = signals.write_channels(db, f"parts{key}_{number}_", apart)
        channels = [
            _StoredChannel(
                each.name,
                each.role,
                each.unit,
                part.placed[each.name],
                [each.ends_m],
                tables.get(position),
                each.traced,
            )
            for position, each in enumerate(log.channels)
        ]
        sha256s, identity = [each.sha256 for each in log.files], list(log.identity.items())
        stored = _StoredPart(
            sha256s, channels, log.depth_unit, log.settings, log.findings, identity, log.remarks, part.forced
        )
        # Unlike msgspec, `json` keeps a setting's infinite depths.
        db.execute("INSERT INTO parts VALUES (?, ?, ?)", [key, number, json.dumps(asdict(stored))])


def delete(db: Cursor, key: int) -> None:
    db.execute("DELETE FROM parts WHERE case_id = ?", [key])
    signals.drop_signals(db, f"parts{key}_")


def _stored(db: Cursor, key: int) -> list[_StoredPart]:
    rows = db.execute("SELECT contents FROM parts WHERE case_id = ? ORDER BY position", [key]).fetchall()
    return [msgspec.convert(json.loads(contents), _StoredPart) for (contents,) in rows]


def _channel(db: Cursor, position: int, stored: _StoredChannel, whole: Channel) -> Channel:
    if stored.signal_table:
        depth_m, columns = signals.read_axis(db, stored.signal_table, [position], EVERYTHING)
        values = columns[position]
    else:
        tops_m, bottoms_m = np.reshape(stored.spans_m, (-1, 2)).T
        rows = np.searchsorted(tops_m, whole.depth_m, "right") > np.searchsorted(bottoms_m, whole.depth_m)
        depth_m, values = (whole.depth_m, whole.values) if rows.all() else (whole.depth_m[rows], whole.values[rows])
    return Channel(stored.name, stored.unit, depth_m, values, stored.role, stored.traced)


def _is_slice(channel: Channel, whole: Channel) -> bool:
    """Tell whether a part's channel is exactly what the case's channel holds over its depths."""
    start = int(np.searchsorted(whole.depth_m, channel.depth_m[0]))
    rows = slice(start, start + len(channel.depth_m))
    return np.array_equal(whole.depth_m[rows], channel.depth_m) and (
        channel.values is whole.values or np.array_equal(whole.values[rows], channel.values, equal_nan=True)
    )

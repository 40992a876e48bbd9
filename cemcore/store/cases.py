"""Cases, with their channels, settings, findings and files."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import count, groupby
from typing import Any

import msgspec
import numpy as np
import polars as pl

from cemcore.domain import units
from cemcore.domain.arrays import Floats
from cemcore.domain.cases import (
    Case,
    CaseSummary,
    Channel,
    ChannelSummary,
    Finding,
    Role,
    SourceFile,
)
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import EVERYTHING, Interval
from cemcore.domain.prints import Redrawn, Traced
from cemcore.domain.roles import measurement
from cemcore.domain.settings import Setting
from cemcore.domain.strings import with_context
from cemcore.store import analyses, context, features, parts, prints, signals
from cemcore.store.sql import OF_CASES, Cursor, as_frame, by_case, insert, quoted, records, scalar


@dataclass(frozen=True)
class _StoredChannel:
    position: int
    name: str
    role: Role | None
    unit: str
    signal_table: str
    rows: int
    width: int
    span_m: float
    shift_m: float
    traced: str | None
    redrawn: Sequence[Redrawn] = ()

    def holding(self, depth_m: Floats, values: Floats) -> Channel:
        for each in (each for each in self.redrawn if each.channel == self.name):
            values = each.moved(self.shift_m).over(depth_m, values)
        return Channel(self.name, self.unit, depth_m, values, self.role, _traced(self.traced))

    def stride(self, pixel_m: float) -> int:
        """Choose the coarsest stored copy that still has a row for each pixel."""
        strides = signals.overview_strides(self.rows) if self.width > 1 else []
        return max([1, *(stride for stride in strides if stride * self.span_m / self.rows <= pixel_m)])


def _traced(stored: str | None) -> Traced | None:
    return msgspec.json.decode(stored, type=Traced) if stored else None


def _channel_summary(*fields: Any) -> ChannelSummary:
    """Build a summary from its stored fields, of which the last is `traced`."""
    return replace(ChannelSummary(*fields[:-1]), traced=_traced(fields[-1]))


def summaries(db: Cursor, keys: Sequence[int] | None = None) -> list[CaseSummary]:
    found = records(
        db,
        lambda channels, **rest: CaseSummary(channels=tuple(_channel_summary(*each) for each in channels), **rest),
        f"""SELECT id, cases.name, well, depth_unit, simulated, revision, archived, stamp,
               coalesce((SELECT min(value) FROM identities WHERE case_id = id AND key = 'UWI'), '') AS well_id,
               min(top_m + coalesce(shift_m, 0)) AS top_m, max(bottom_m + coalesce(shift_m, 0)) AS bottom_m,
               list((channels.name, role, unit, rows, width, nulls, low, high, traced) ORDER BY position) AS channels
           FROM cases JOIN channels ON id = channels.case_id LEFT JOIN shifts USING (case_id, source)
           WHERE {OF_CASES} GROUP BY ALL""",
        keys,
    )
    return sorted(found, key=lambda case: case.name.casefold())


def case_id(db: Cursor, name: str) -> int:
    """Return the id of the case with this name, in any letter case."""
    found: int | None = scalar(db, "SELECT id FROM cases WHERE lower(name) = lower(trim(?))", name)
    if found is None:
        known = scalar(db, "SELECT string_agg(name, ', ' ORDER BY name) FROM cases")
        raise InputError(f"There is no case {name!r}. " + (f"The cases are: {known}." if known else "Import a log."))
    return found


def case_ids(db: Cursor, names: Sequence[str]) -> list[int]:
    """Return the id of each case, as `case_id` does. Names that are spelled as stored take one query in all."""
    spelled = dict(db.execute("SELECT name, id FROM cases WHERE name IN ?", [names]).fetchall())
    return [spelled.get(name) or case_id(db, name) for name in names]


def stamps(db: Cursor, keys: Sequence[int] | None = None) -> dict[int, tuple[Any, ...]]:
    """Return each case's stamp, depth unit and the rest of its own row, by its id. They stand for its summary."""
    query = f"""SELECT id AS case_id, (stamp, depth_unit, name, well, revision, archived)
                FROM cases WHERE {OF_CASES} ORDER BY id"""
    return dict(db.execute(query, [keys]).fetchall())


def formerly_named(db: Cursor, name: str) -> int | None:
    """Return the id of the case that was the last to give up this name, if any has."""
    found: int | None = scalar(db, "SELECT case_id FROM former_names WHERE name = ?", name)
    return found


def settings(db: Cursor, keys: Sequence[int]) -> defaultdict[int, list[Setting]]:
    """Return the stored settings of each case, by its id."""
    return by_case(db, Setting, f"SELECT * EXCLUDE (position) FROM settings WHERE {OF_CASES} ORDER BY position", keys)


def identities(db: Cursor, keys: Sequence[int] | None = None) -> dict[int, dict[str, str]]:
    """Return what the headers say of the well and the job, for each case by its id."""
    query = f"FROM identities WHERE {OF_CASES} ORDER BY rowid"
    return {key: dict(items) for key, items in by_case(db, lambda key, value: (key, value), query, keys).items()}


def every_id(db: Cursor) -> list[int]:
    return [key for (key,) in db.execute("SELECT id FROM cases").fetchall()]


def shifts(db: Cursor, key: int) -> dict[str, float]:
    return dict(db.execute("SELECT source, shift_m FROM shifts WHERE case_id = ?", [key]).fetchall())


def traced_channel(db: Cursor, key: int, name: str) -> tuple[int, float]:
    """Return the width and the depth shift of a channel that was read from a print."""
    query = """SELECT (width, coalesce(shift_m, 0)) FROM channels LEFT JOIN shifts USING (case_id, source)
               WHERE case_id = ? AND name = ? AND traced IS NOT NULL"""
    found: tuple[int, float] | None = scalar(db, query, key, name)
    if found is None:
        raise InputError(f"The case has no channel {name!r} that was traced from a print.")
    return found


def spare_arrays(db: Cursor, name: str, besides: Collection[str | None] = ()) -> set[str]:
    """Name the arrays that play no role. They can be most of a case, and few jobs need them.

    Those named in `besides`, in any letter case, are not among them.
    """
    query = "SELECT name FROM channels WHERE case_id = ? AND role IS NULL AND width > 1"
    needed = {each.strip().casefold() for each in besides if each}
    return {each for (each,) in db.execute(query, [case_id(db, name)]).fetchall() if each.casefold() not in needed}


def plain_arrays(db: Cursor, name: str, besides: Collection[str | None] = ()) -> set[str]:
    """Name the `spare_arrays` that come from one file alone, so that merging the case's files again leaves them be."""
    return spare_arrays(db, name, besides) - parts.merged_channels(db, case_id(db, name))


def read_case(
    db: Cursor,
    name: str,
    channel_names: Collection[str] | None = None,
    window: Interval = EVERYTHING,
    pixel_m: float = 0,
    as_logged: bool = False,
    without: Collection[str] = (),
) -> Case:
    """Read a case, or some channels over some depths. With `pixel_m`, arrays may come at that coarser step.

    Depth shifts come applied to the depths or, `as_logged`, listed among the settings: never both.
    The settings include those that the well's strings and slurries make, unless the case is read `as_logged`.
    The channels named in `without` are not read.
    """
    ((case, stored),) = _headers(db, [case_id(db, name)], as_logged)
    wanted = [c for c in stored if (channel_names is None or c.name in channel_names) and c.name not in without]
    return replace(case, channels=_channels(db, wanted, window, pixel_m))


def read_cases(db: Cursor, keys: Sequence[int]) -> Iterator[Case]:
    """Yield each case without its `spare_arrays`. Its signals are read only when its turn comes."""
    for case, stored in _headers(db, keys, as_logged=False):
        yield replace(case, channels=_channels(db, [each for each in stored if each.role or each.width == 1]))


def _headers(db: Cursor, keys: Sequence[int], as_logged: bool) -> Iterator[tuple[Case, list[_StoredChannel]]]:
    """Yield each case without its channels, and what is needed to read those."""
    stored = by_case(
        db,
        _StoredChannel,
        f"""SELECT case_id, position, name, role, unit, signal_table, rows, width, bottom_m - top_m AS span_m,
                if($2, 0, coalesce(shift_m, 0)) AS shift_m, traced
            FROM channels LEFT JOIN shifts USING (case_id, source) WHERE {OF_CASES} ORDER BY position""",
        keys,
        as_logged,
    )
    query = "SELECT id AS case_id, name, well, depth_unit, simulated, [] AS channels FROM cases WHERE id IN ?"
    cases = by_case(db, Case, query, keys)
    given = settings(db, keys)
    if not as_logged and (known := context.contexts(db, keys)):
        for case in summaries(db, list(known)):
            in_mv = any(each.role == "amplitude" and _is_mv(each.unit) for each in stored[case.id])
            logged = Interval(case.top_m, case.extent.bottom_m)
            given[case.id] = list(with_context(given[case.id], known[case.id], logged, in_mv))
    findings = by_case(db, Finding, f"FROM findings WHERE {OF_CASES} ORDER BY rowid", keys)
    files = by_case(db, _source_file, f"FROM files WHERE {OF_CASES} ORDER BY rowid", keys)
    remarks = by_case(db, lambda remark: remark, f"FROM remarks WHERE {OF_CASES} ORDER BY rowid", keys)
    identity = identities(db, keys)
    for key in keys:
        header = replace(
            cases[key][0],
            settings=tuple(each for each in given[key] if as_logged or not each.key.endswith("_shift_m")),
            findings=tuple(findings[key]),
            files=tuple(files[key]),
            identity=identity.get(key, {}),
            remarks=tuple(remarks[key]),
        )
        is_traced = not as_logged and any(each.traced for each in stored[key])
        redrawn = prints.redrawn(db, key) if is_traced else []
        yield header, [replace(each, redrawn=redrawn) for each in stored[key]] if redrawn else stored[key]


def _channels(
    db: Cursor, wanted: Sequence[_StoredChannel], window: Interval = EVERYTHING, pixel_m: float = 0
) -> tuple[Channel, ...]:
    def axis(channel: _StoredChannel) -> tuple[str, int, float]:
        return channel.signal_table, channel.stride(pixel_m), channel.shift_m

    channels: dict[int, Channel] = {}
    for (table, stride, shift_m), members in groupby(sorted(wanted, key=axis), axis):
        group = list(members)
        logged = Interval(window.top_m - shift_m, window.bottom_m - shift_m)
        depth_m, values = signals.read_axis(db, table, [each.position for each in group], logged, stride)
        depth_m = depth_m + shift_m
        channels |= {c.position: c.holding(depth_m, values[c.position]) for c in group}
    return tuple(channels[position] for position in sorted(channels))


def read_without_spare_arrays(db: Cursor, name: str) -> Case:
    """Read all of a case that grading can use."""
    return next(read_cases(db, [case_id(db, name)]))


def _is_mv(unit: str) -> bool:
    return bool(units.factor(unit, units.MILLIVOLTS)) or not units.is_stated(unit)


def read_outlined(db: Cursor, name: str, arrays: Collection[str]) -> Case:
    """Read a case as logged, with its parts. Of these arrays it has only the first and last depth, and no values."""
    case = read_case(db, name, as_logged=True, without=arrays)
    query = "SELECT name, unit, [top_m, bottom_m] FROM channels WHERE case_id = ? ORDER BY position"
    outlines = (
        Channel(channel, unit, np.array(ends_m), np.zeros(2, dtype=np.float32))
        for channel, unit, ends_m in db.execute(query, [case_id(db, name)]).fetchall()
        if channel in arrays
    )
    case = replace(case, channels=(*case.channels, *outlines))
    return replace(case, parts=parts.read(db, case_id(db, name), case))


def replace_outlined(db: Cursor, case: Case, arrays: Collection[str]) -> None:
    """Replace a case that `read_outlined` gave. Those of its outlined arrays that it still has stay as stored."""
    kept = {channel.name for channel in case.channels if channel.name in arrays}
    replace_case(db, replace(case, channels=tuple(each for each in case.channels if each.name not in kept)), kept)
    key = case_id(db, case.name)
    parts.write(db, key, case)
    if scalar(db, "SELECT well FROM cases WHERE id = ?", key) != case.well:
        context.forget_changes(db, key)
    db.execute("UPDATE cases SET well = ?, depth_unit = ? WHERE id = ?", [case.well, case.depth_unit, key])


def add_case(db: Cursor, case: Case) -> None:
    key = scalar(db, "SELECT nextval('case_ids')")
    db.execute(
        "INSERT INTO cases VALUES (?, ?, ?, ?, ?, 1, false, uuid())",
        [key, case.name, case.well, case.depth_unit, case.simulated],
    )
    _write_contents(db, key, case)
    if case.parts:
        parts.write(db, key, case)


def replace_case(db: Cursor, case: Case, keeping: Collection[str] = ()) -> None:
    """Replace the signals, as logged, and the settings of a stored case. Its labels and tags stay.

    So do the stored channels named in `keeping`, which `case` was read without. They are not written again.
    """
    key = case_id(db, case.name)
    _delete_contents(db, key, keeping)
    _write_contents(db, key, case)
    revise(db, key)


def replace_settings(db: Cursor, name: str, settings: Sequence[Setting]) -> None:
    key = case_id(db, name)
    db.execute("DELETE FROM settings WHERE case_id = ?", [key])
    insert(db, "settings", as_frame(settings).with_row_index("position"), case_id=key)
    revise(db, key)


def update_case(db: Cursor, name: str, changed: CaseSummary) -> None:
    """Store a case's name, well, display unit, revision and whether it is archived."""
    key = case_id(db, name)
    ((old_name, old_well),) = db.execute("SELECT name, well FROM cases WHERE id = ?", [key]).fetchall()
    analyses.rename_case(db, old_name, changed.name)
    db.execute(
        "UPDATE cases SET name = ?, well = ?, depth_unit = ?, archived = ?, revision = ? WHERE id = ?",
        [changed.name, changed.well, changed.depth_unit, changed.archived, changed.revision, key],
    )
    if changed.name != old_name:
        db.execute("DELETE FROM former_names WHERE name = ?", [old_name])
        db.execute("INSERT INTO former_names VALUES (?, ?)", [key, old_name])
    if changed.well != old_well:  # its strings and slurries may be others now
        context.follow_rename(db, key, old_well, changed.well)
        features.forget(db, key)


def delete_case(db: Cursor, name: str) -> None:
    """Remove a case with its labels, tags and all else. Runs never change, so they keep its scores."""
    key = case_id(db, name)
    signals.drop_signals(db, f"case{key}_")
    prints.write(db, key, [])
    parts.delete(db, key)
    owned = """SELECT table_name FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid)
               WHERE column_name = 'case_id'
                   AND table_name NOT IN ('run_cases', 'run_inputs', 'predictions', 'scores')"""
    for (table,) in db.execute(owned).fetchall():
        db.execute(f"DELETE FROM {quoted(table)} WHERE case_id = ?", [key])
    db.execute("DELETE FROM cases WHERE id = ?", [key])


def _source_file(channels: list[str], **rest: Any) -> SourceFile:
    return SourceFile(channels=tuple(channels), **rest)


def revise(db: Cursor, key: int) -> None:
    """Mark all that was computed from a case as out of date."""
    db.execute("UPDATE cases SET revision = revision + 1, stamp = uuid() WHERE id = ?", [key])
    features.forget(db, key)


def _delete_contents(db: Cursor, key: int, keeping: Collection[str]) -> None:
    db.execute("DELETE FROM channels WHERE case_id = ? AND NOT list_contains(?::TEXT[], name)", [key, list(keeping)])
    signals.drop_signals(db, f"case{key}_", _stored_positions(db, key))
    for table in ("settings", "findings", "files", "identities", "remarks"):
        db.execute(f"DELETE FROM {table} WHERE case_id = ?", [key])


def _stored_positions(db: Cursor, key: int) -> dict[int, str]:
    return dict(db.execute("SELECT position, signal_table FROM channels WHERE case_id = ?", [key]).fetchall())


def _write_contents(db: Cursor, key: int, case: Case) -> None:
    kept = _stored_positions(db, key)
    free_positions = (position for position in count() if position not in kept)
    channels = dict(zip(free_positions, case.channels, strict=False))
    tables = signals.write_channels(db, f"case{key}_", channels, kept.values())
    tools = {table: set[str]() for table in tables.values()}
    for position, each in channels.items():
        tools[tables[position]].update(filter(None, [measurement(each.role).tool]))
    # A gamma ray or collar locator was run with the one tool that shares its depths, and shifts with it.
    only_tool = {table: min(found) for table, found in tools.items() if len(found) == 1}
    rows = [
        {
            "position": position,
            **vars(each.summary()),
            "source": measurement(each.role).tool or only_tool.get(tables[position]),
            "signal_table": tables[position],
            "top_m": each.depth_m[0],
            "bottom_m": each.depth_m[-1],
            "traced": each.traced and json.dumps(asdict(each.traced)),
        }
        for position, each in channels.items()
    ]
    insert(db, "channels", pl.DataFrame(rows, infer_schema_length=None), case_id=key)
    insert(db, "settings", as_frame(case.settings).with_row_index("position"), case_id=key)
    insert(db, "findings", as_frame(case.findings), case_id=key)
    insert(db, "remarks", pl.DataFrame({"remark": case.remarks}, {"remark": pl.String}), case_id=key)
    insert(
        db,
        "files",
        as_frame(replace(each, picture=None) for each in case.files).drop("picture", strict=False),
        case_id=key,
    )
    prints.write(db, key, case.files)
    insert(db, "identities", pl.DataFrame(list(case.identity.items()), ["key", "value"], orient="row"), case_id=key)

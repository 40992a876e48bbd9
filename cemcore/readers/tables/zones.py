"""Zones from a table: their names, purposes, rules and reported verdicts on top of `interval_table`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Unpack

from cemcore.domain.cases import CaseSummary, Finding
from cemcore.domain.errors import InputError
from cemcore.domain.zones import MOST_ZONES, PRESETS, Reported, Rule, Zone, ZoneChange
from cemcore.readers import limits, names
from cemcore.readers.files import AnyPath, naming_errors
from cemcore.readers.tables.fields import Fields
from cemcore.readers.tables.interval_depths import IntervalRow
from cemcore.readers.tables.interval_table import TableOptions, read_intervals
from cemcore.readers.tables.rules import rule_from

_FIELDS: Fields = {
    "name": ("name", "zone", "zonename", "formation", "interval", "barrier"),
    "purpose": ("purpose", "objective", "function"),
    "criticality": ("criticality", "critical", "priority", "importance"),
    "reported": (
        *("reported", "report", "reportedquality", "goodbad", "diagnosis", "result"),
        *("isolation", "hydraulicisolation", "isolated", "quality"),
    ),
    "rule": ("rule", "isolationrule"),
}
_REPORTED: dict[str, Reported | None] = {
    **dict.fromkeys(("good", "yes", "y", "true", "1", "ok", "pass", "passed", "isolated"), "good"),
    **dict.fromkeys(("bad", "no", "n", "false", "0", "poor", "fail", "failed", "notisolated"), "bad"),
    **dict.fromkeys(("", "na", "none", "unknown")),
}


@dataclass(frozen=True)
class ZoneTable:
    """The zones of each case, by its name. A workspace adds the `changes` that they make to its stored zones."""

    zones: dict[str, list[Zone]]
    findings: tuple[Finding, ...]
    changes: dict[str, ZoneChange] = field(default_factory=dict)


def read_zones(
    path: AnyPath, cases: Sequence[CaseSummary], presets: Mapping[str, Rule] = PRESETS, **options: Unpack[TableOptions]
) -> ZoneTable:
    """Read a table of zones. A rule may be given by the name of one of the `presets`."""
    zones: dict[str, list[Zone]] = {}
    with naming_errors(path) as path:
        table = read_intervals(path, _FIELDS, cases, anywhere=True, **options)
        if table.per_depth:
            raise InputError("It has one depth in each row. Zones need the columns Top and Bottom.")
        for row in table.rows:
            zones.setdefault(row.case, []).append(_zone(row, presets))
        limits.check(max(map(len, zones.values())), MOST_ZONES, "zones for one case")
    return ZoneTable(zones, tuple(table.findings))


def reported_as(text: str) -> Reported | None:
    """Read an earlier report's word on a zone, such as `yes` or `Failed`."""
    if names.key(text) not in _REPORTED or (names.key(text) and "?" in text):
        raise InputError(f"{text[:60]!r} is neither good nor bad. Write one of those, or leave it empty.")
    return _REPORTED[names.key(text)]


def _zone(row: IntervalRow, presets: Mapping[str, Rule]) -> Zone:
    name, purpose, criticality, reported, rule = (row.cells.get(each, "") for each in _FIELDS)
    try:
        return Zone(
            row.top_m, row.bottom_m, name, purpose, criticality, reported_as(reported), rule_from(rule, presets)
        )
    except InputError as error:
        raise InputError(f"Row {row.line}: {error}") from error

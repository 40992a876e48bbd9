"""Zones as rows of text, which people type or paste into a table on the screen."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cemcore.domain import units
from cemcore.domain.errors import InputError
from cemcore.domain.units import METRES_PER, DepthUnit
from cemcore.domain.zones import PRESETS, Rule, Zone
from cemcore.readers import limits
from cemcore.readers.numbers import split_quantity, typed_number
from cemcore.readers.tables.rules import rule_from
from cemcore.readers.tables.zones import reported_as


class ZoneRow(NamedTuple):
    name: str = ""
    top: str = ""
    bottom: str = ""
    purpose: str = ""
    criticality: str = ""
    reported: str = ""
    rule: str = ""


def zone_row(zone: Zone, unit: DepthUnit) -> ZoneRow:
    top, bottom = (_shown(depth_m, unit) for depth_m in (zone.top_m, zone.bottom_m))
    rule = zone.rule.text(unit, decimals=2) if zone.rule else ""
    return ZoneRow(zone.name, top, bottom, zone.purpose, zone.criticality, zone.reported or "", rule)


def typed_zones(
    rows: Sequence[ZoneRow], stored: Sequence[Zone], unit: DepthUnit, presets: Mapping[str, Rule] = PRESETS
) -> list[Zone]:
    """Return the zones in these rows. A number that is still as a `stored` one was shown stays unrounded."""
    untouched = {zone_row(zone, unit): zone for zone in stored}
    exact_m = {_shown(depth_m, unit): depth_m for zone in stored for depth_m in (zone.top_m, zone.bottom_m)}
    exact_rules = {row.rule: zone.rule for row, zone in untouched.items()}
    zones = []
    for number, row in enumerate(rows, 1):
        if not any(row):
            continue
        try:
            if not (row.top and row.bottom):
                raise InputError("It needs a top and a bottom.")
            top_m, bottom_m = (exact_m.get(text) or typed_depth_m(text, unit) for text in (row.top, row.bottom))
            if top_m >= bottom_m:
                raise InputError(f"The bottom ({row.bottom}) must be deeper than the top ({row.top}).")
            rule = exact_rules.get(row.rule) or rule_from(row.rule, presets)
            typed = Zone(top_m, bottom_m, row.name, row.purpose, row.criticality, reported_as(row.reported), rule)
        except InputError as error:
            raise InputError(f"Row {number}: {error} Nothing was saved.") from error
        zones.append(untouched.get(row, typed))
    return zones


def typed_depth_m(text: str, unit: DepthUnit) -> float:
    """Read a depth with either decimal mark, in `unit` unless it names its own.

    `2,100` has a thousands separator, as the pages print it. `480,125` has decimals, since no well is that deep.
    """
    number, stated = split_quantity(text)
    metres = units.factor(stated, units.METRES) if stated else METRES_PER[unit]
    value = typed_number(number, limits.DEEPEST_M / metres) if metres else math.nan
    if not metres or not limits.SHALLOWEST_M <= value * metres <= limits.DEEPEST_M:
        raise InputError(f"{text[:40]!r} is not a depth in a well. Write it like 2100.5.")
    return float(value * metres)


def _shown(depth_m: float, unit: DepthUnit) -> str:
    return f"{round(depth_m / METRES_PER[unit], 2):,.10g}"

"""Items of well context as cells of text, which people type or paste, or keep in a spreadsheet."""

import math
import re
from collections.abc import Mapping, Sequence

from cemcore.domain import units
from cemcore.domain.context import LENGTHS, NUMBERS, SHAPES, Item, Kind
from cemcore.domain.errors import InputError
from cemcore.domain.units import DepthUnit
from cemcore.readers.numbers import split_quantity, typed_number
from cemcore.readers.tables.typed_zones import typed_depth_m

Row = tuple[str, ...]
"""The text of an item's fields, in the order of its kind's shape."""

_FACTORS = {
    "od_in": units.INCHES,
    "weight_lb_ft": {**units.POUNDS_PER_FOOT, "#": 1},
    "density_sg": units.SPECIFIC_GRAVITY,
    "full_bond_mv": units.MILLIVOLTS,
    "solid_mrayl": units.MRAYL,
    "pressure_bar": units.BAR,
    "strength_mpa": {unit: bar / units.BAR["mpa"] for unit, bar in units.BAR.items()},
    "fluid_sg": units.SPECIFIC_GRAVITY,
}
_BESIDE_FEET = {"pressure_bar": "psi", "strength_mpa": "psi", "density_sg": "ppg", "fluid_sg": "ppg"}


def shown_unit(field: str, unit: DepthUnit) -> str:
    """Name the unit of a field for a case that is shown in metres or in feet."""
    if field in LENGTHS:
        return unit
    return _BESIDE_FEET[field] if unit == "ft" and field in _BESIDE_FEET else NUMBERS[field].unit


def shown_quantity(value: float, field: str, unit: DepthUnit) -> str:
    """Write a field's number in its `shown_unit`."""
    factor = _FACTORS.get(field, units.METRES)[shown_unit(field, unit).lower()]
    return f"{round(value / factor, 3):.10g}"


def item_row(item: Item, unit: DepthUnit) -> Row:
    def text(field: str) -> str:
        if (value := getattr(item, field)) is None or field == "name":
            return value or ""
        return shown_quantity(value, field, unit)

    return tuple(map(text, SHAPES[item.kind].fields))


def typed_items(kind: Kind, rows: Sequence[Row], stored: Sequence[Item], unit: DepthUnit) -> list[Item]:
    """Return the items in these rows. A number that is still as a `stored` one was shown stays unrounded."""
    shape = SHAPES[kind]
    exact = {
        (field, text): getattr(each, field)
        for each in stored
        for field, text in zip(shape.fields, item_row(each, unit), strict=True)
    }

    def value(field: str, text: str) -> str | float:
        if field == "name":
            return text
        if (field, text) in exact:
            return float(exact[field, text])
        if field in LENGTHS:
            return round(typed_depth_m(text, unit), 6)
        return typed_quantity(text, field, shown_unit(field, unit))

    items = []
    for number, row in enumerate(rows, 1):
        try:
            if cells := {field: value(field, text) for field, text in zip(shape.fields, row, strict=True) if text}:
                items.append(item_of(kind, cells))
        except InputError as error:
            raise InputError(f"{shape.title}, row {number}: {error} Nothing was saved.") from error
    return items


def item_of(kind: Kind, values: Mapping[str, object], described: str = "") -> Item:
    """Make an item, unless its name or how it is `described` shows that it would be taken for what it is not."""
    item = Item(kind, **values)  # type: ignore[arg-type]
    words = f"{described} {item.name}".casefold()
    if kind == "casing" and re.search(r"tubing|\btbg\b|open.?hole|\boh\b|riser|drill.?pipe|screen", words):
        raise InputError("Tubing, screens, risers and open hole are not cemented casing.")
    if kind == "casing" and item.top_m is None and re.search(r"liner|\blnr\b", words) and "tie" not in words:
        raise InputError("A liner does not reach the surface, so it needs a value for “Top”.")
    if kind == "formation" and re.search(r"fault|contact", described.casefold()):
        raise InputError("A fault or a fluid contact is not the top of a formation.")
    if kind == "formation" and item.span.top_m < 0:
        raise InputError("A formation's top is a measured depth, which cannot be negative.")
    return item


def typed_quantity(text: str, field: str, unit: str) -> float:
    """Read a number such as `9 5/8"`, `1,9` or `500 psi` in the unit of `NUMBERS`. It is in `unit` unless it names one.

    With no unit at all, a pressure other than 0 is refused, since bar and psi are both believable.
    """
    known, (written, stated) = NUMBERS[field], split_quantity(text)
    factor = units.factor(stated or unit or known.unit, _FACTORS[field])
    if math.isnan(number := typed_number(written, known.highest / (factor or 1))):
        raise InputError(f"{text[:40]!r} is no value for “{known.title}”. Write a number, and its unit if need be.")
    if factor is None:
        raise InputError(f"{(stated or unit)[:40]!r} is not a unit of “{known.title}”. Use {known.unit}.")
    if field == "pressure_bar":
        if number and not (stated or unit):
            raise InputError(f"The pressure {text} has no unit. Put it in the header, as in Pressure (psi).")
        if re.fullmatch(r"[1-9]\d?\.\d{3}", written) and 1000 * number * factor <= known.highest:
            raise InputError(
                f"The pressure {text} could have decimals or be in the thousands. Write it like 1500 or 1.5."
            )
    return round(number * factor, 6)

"""What is known of a well beside its logs: formations, casing, slurries, perforations, and how it was logged."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from itertools import combinations
from typing import Literal

from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.settings import QUANTITIES, Quantity
from cemcore.domain.units import PSI_PER_BAR, SPECIFIC_GRAVITY, DepthUnit, format_length, format_range
from cemcore.domain.zones import LONGEST_TEXT

Kind = Literal["formation", "casing", "slurry", "perforation", "planned_top", "datum", "fluid", "pressure", "job"]
_RANKS = (("gp", "grp", "group"), ("fm", "formation"), ("mb", "mbr", "member"))
MOST_ITEMS = 1000  # for one well
SAME_STRING_IN = 0.5  # one casing cannot lie inside another whose diameter is this close


@dataclass(frozen=True)
class Shape:
    """The fields that one kind of item has, in the order in which they are typed, and those that it cannot lack."""

    title: str
    fields: tuple[str, ...]
    needed: tuple[str, ...]


SHAPES: dict[Kind, Shape] = {
    "formation": Shape("Formation", ("name", "top_m", "bottom_m"), ("name", "top_m")),
    "casing": Shape("Casing", ("name", "od_in", "top_m", "bottom_m", "weight_lb_ft"), ("od_in", "bottom_m")),
    "slurry": Shape(
        "Slurry",
        ("name", "top_m", "bottom_m", "od_in", "density_sg", "full_bond_mv", "solid_mrayl", "strength_mpa"),
        ("top_m", "bottom_m"),
    ),
    "perforation": Shape("Perforation", ("name", "top_m", "bottom_m"), ("top_m", "bottom_m")),
    "planned_top": Shape("Planned top of cement", ("top_m", "od_in"), ("top_m",)),
    "datum": Shape("Depth datum", ("name", "elevation_m"), ("name",)),
    "fluid": Shape("Borehole fluid", ("name", "density_sg"), ("name",)),
    "pressure": Shape("Logging pressure", ("pressure_bar",), ("pressure_bar",)),
    "job": Shape(
        "Cement job of the field",
        ("name", "od_in", "weight_lb_ft", "density_sg", "top_m", "bottom_m", "strength_mpa", "fluid_sg"),
        (),
    ),
}
OF_THE_PASS: tuple[Kind, ...] = ("fluid", "pressure")
"""These belong to one case, and a `job` to every well. The other kinds belong to a well, and so to all its cases."""
NUMBERS = {
    "top_m": Quantity("Top", "m", -1000, 20_000),
    "bottom_m": Quantity("Bottom", "m", -1000, 20_000),
    "elevation_m": Quantity("Elevation", "m", -1000, 6000),
    "od_in": replace(QUANTITIES["casing_od_in"], title="OD"),
    "weight_lb_ft": replace(QUANTITIES["casing_weight_lb_ft"], title="Weight"),
    "density_sg": Quantity("Density", "sg", 0.3, 3),
    "full_bond_mv": Quantity("Full bond", "mV", 0.01, 100),
    "solid_mrayl": QUANTITIES["solid_mrayl"],
    "pressure_bar": Quantity("Pressure", "bar", 0, 2000),
    "strength_mpa": replace(QUANTITIES["slurry_strength_mpa"], title="Strength"),
    "fluid_sg": QUANTITIES["fluid_density_sg"],
}
LENGTHS = ("top_m", "bottom_m", "elevation_m")


def tidy_name(name: str) -> str:
    """Drop stray spaces, and spell accents in one way, so that a formation has one name in every file."""
    return unicodedata.normalize("NFC", " ".join(name.split()))


def stratigraphic_rank(name: str) -> int | None:
    """Give 0 for a name that says it is a group, 1 for a formation and 2 for a member, and None if it does not say."""
    words = set(re.findall(r"[a-z]+", name.casefold()))
    return next((rank for rank, marks in enumerate(_RANKS) if words.intersection(marks)), None)


def field_title(kind: Kind, field: str) -> str:
    """Name a field as people know it: the bottom of a casing is its shoe."""
    if field == "name":
        return "Name"
    return "Shoe" if (kind, field) == ("casing", "bottom_m") else NUMBERS[field].title


@dataclass(frozen=True)
class Item:
    """One fact about a well. `SHAPES` lists the fields of each kind, and the others stay empty.

    A casing with no top reaches the surface. The `od_in` of a slurry or a planned top names the casing that it is for.
    A job is a slurry as the whole field pumps it, with its casing and its fluid. It fills in what a well leaves out.
    """

    kind: Kind
    name: str = ""
    top_m: float | None = None
    bottom_m: float | None = None
    od_in: float | None = None
    weight_lb_ft: float | None = None
    density_sg: float | None = None
    full_bond_mv: float | None = None
    solid_mrayl: float | None = None
    elevation_m: float | None = None
    pressure_bar: float | None = None
    strength_mpa: float | None = None
    fluid_sg: float | None = None

    def __post_init__(self) -> None:
        if self.kind not in SHAPES:
            raise InputError(f"There is no kind {self.kind!r}. The kinds are {', '.join(SHAPES)}.")
        object.__setattr__(self, "name", tidy_name(self.name))
        if len(self.name) > LONGEST_TEXT:
            raise InputError(f"A name can have {LONGEST_TEXT} characters.")
        for field in fields(self)[1:]:
            self._check(field.name)
        if self.bottom_m is not None and self.bottom_m <= (self.top_m or 0):
            raise InputError(f"The {field_title(self.kind, 'bottom_m').lower()} must be deeper than the top.")

    def _check(self, field: str) -> None:
        value, shape, title = getattr(self, field), SHAPES[self.kind], field_title(self.kind, field)
        if value in (None, ""):
            if field in shape.needed:
                raise InputError(f"A {shape.title.lower()} needs a value for “{title}”.")
        elif field not in shape.fields:
            raise InputError(f"A {shape.title.lower()} has no “{title}”.")
        elif (known := NUMBERS.get(field)) and not known.lowest <= value <= known.highest:
            raise InputError(
                f"“{title}” must be from {known.lowest:g} to {known.highest:g} {known.unit}, not {value:g}."
            )

    @property
    def span(self) -> Interval:
        """The depths that it covers. An end that is not given is open."""
        return Interval.between(self.top_m, self.bottom_m)

    def is_for(self, od_in: float | None) -> bool:
        """Tell whether it may belong to a casing of this size, as it may wherever either size is unknown."""
        return self.od_in is None or od_in is None or abs(self.od_in - od_in) < SAME_STRING_IN

    def depths(self, unit: DepthUnit) -> str:
        """Its depths in words. They are empty for a kind that has none."""
        if self.top_m is not None and self.bottom_m is not None:
            return format_range(self.top_m, self.bottom_m, unit)
        if self.bottom_m is not None:
            return f"Surface to {format_length(self.bottom_m, unit)}"
        return "" if self.top_m is None else format_length(self.top_m, unit)

    def details(self, unit: DepthUnit) -> str:
        """Its other numbers in words, such as `9.625 in, 47 lb/ft`."""
        density = "{1:.3g} ppg" if unit == "ft" else "{0:.3g} sg"  # as the page takes it
        words = {
            "od_in": "{:g} in" if self.kind in ("casing", "job") else "behind the {:g} in casing",
            "weight_lb_ft": "{:.4g} lb/ft",
            "density_sg": density,
            "strength_mpa": "{:.3g} MPa",
            "fluid_sg": f"in a fluid of {density}",
            "full_bond_mv": "full bond {:g} mV",
            "solid_mrayl": "solid above {:g} MRayl",
        }
        values = {form: value for field, form in words.items() if (value := getattr(self, field)) is not None}
        parts = [form.format(value, value / SPECIFIC_GRAVITY["ppg"]) for form, value in values.items()]
        if self.elevation_m is not None:
            parts.append(f"elevation {format_length(self.elevation_m, unit)}")
        if self.pressure_bar is not None:
            parts.append(f"{self.pressure_bar:,.1f} bar ({self.pressure_bar * PSI_PER_BAR:,.0f} psi)")
        return ", ".join(parts)

    def cells(self, unit: DepthUnit) -> dict[str, str]:
        """The item as a row of a table for people."""
        title = SHAPES[self.kind].title
        return {"kind": title, "name": self.name, "depths": self.depths(unit), "details": self.details(unit)}

    def line(self, unit: DepthUnit) -> str:
        """The whole item in words."""
        title, *rest = self.cells(unit).values()
        return f"{title}: {', '.join(filter(None, rest))}"

    def clashes(self, other: "Item") -> bool:
        """Tell whether two different items cannot both be true of one well."""
        if self.kind != other.kind or self.kind == "perforation":
            return False
        if self.kind == "formation":
            return self.name.casefold() == other.name.casefold() and self.top_m == other.top_m
        if self.kind == "job":
            casings = ((self.weight_lb_ft, other.weight_lb_ft), (self.fluid_sg, other.fluid_sg))
            differ = any(ours and theirs and ours != theirs for ours, theirs in casings)
            return self.is_for(other.od_in) and (differ or self.name.casefold() == other.name.casefold())
        if self.kind == "planned_top":
            return self.od_in == other.od_in
        return self.is_for(other.od_in) and self.span.overlap_m(other.span) > 0


@dataclass(frozen=True)
class Formation(Interval):
    """A formation with its base, which is infinite for the deepest one unless it was given."""

    name: str


@dataclass(frozen=True)
class WellContext:
    """The items of a well, with the fluid and the pressure of one of its cases, by kind and then from the top down."""

    items: tuple[Item, ...] = ()

    @classmethod
    def of(cls, items: Iterable[Item]) -> "WellContext":
        """Put items in order, each once."""
        kinds = list(SHAPES)
        ordered = sorted(
            dict.fromkeys(items), key=lambda x: (kinds.index(x.kind), x.span.top_m, x.span.bottom_m, x.name)
        )
        return cls(tuple(ordered))

    def __bool__(self) -> bool:
        return bool(self.items)

    def all(self, kind: Kind) -> list[Item]:
        return [each for each in self.items if each.kind == kind]

    @property
    def formations(self) -> list[Formation]:
        """Each ends at its own bottom if it has one, and otherwise at the next top that is not one of its own parts."""
        ranked = [(each, stratigraphic_rank(each.name)) for each in self.all("formation")]
        formations = []
        for item, rank in ranked:
            tops_m = (each.span.top_m for each, its in ranked if rank is None or its is None or its <= rank)
            next_top_m = next((top_m for top_m in tops_m if top_m > item.span.top_m), math.inf)
            bottom_m = next_top_m if item.bottom_m is None else item.bottom_m
            formations.append(Formation(item.span.top_m, bottom_m, item.name))
        return formations

    def top_of(self, formation: str) -> float | None:
        """Find the shallowest top of a formation, named in any letter case."""
        return next(
            (each.top_m for each in self.all("formation") if each.name.casefold() == formation.casefold()), None
        )

    def check(self, unit: DepthUnit) -> None:
        """Refuse items that contradict each other."""
        if len(self.items) > MOST_ITEMS:
            raise InputError(f"A well can have {MOST_ITEMS:,} items of context, and this makes {len(self.items):,}.")
        for one, other in combinations(self.items, 2):
            if one.clashes(other):
                message = f"“{one.line(unit)}” and “{other.line(unit)}” cannot both hold."
                if one.kind == "slurry":
                    message += " If they are behind different casings, give each the OD of its own."
                raise InputError(message)


@dataclass(frozen=True)
class ContextChange:
    """What an edit or an import does to the context of one case. It is false if it changes nothing."""

    added: tuple[Item, ...] = ()
    removed: tuple[Item, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.added or self.removed)

    @property
    def title(self) -> str:
        """For example `3 added, 1 removed`."""
        counts = {"added": len(self.added), "removed": len(self.removed)}
        return ", ".join(f"{count} {verb}" for verb, count in counts.items() if count)


def import_change(stored: WellContext, new: Sequence[Item]) -> ContextChange:
    """Return what importing items does: each replaces the stored ones that it corrects, and the rest stay."""

    def corrects(item: Item, old: Item) -> bool:
        if item.kind == old.kind == "formation":
            return item.name.casefold() == old.name.casefold()
        if item.kind == old.kind == "job":
            return item.name.casefold() == old.name.casefold() and item.is_for(old.od_in)
        if item.kind == old.kind == "perforation":
            return 2 * item.span.overlap_m(old.span) > min(item.span.length_m, old.span.length_m)
        return item.clashes(old)

    removed = (old for old in stored.items if old not in new and any(corrects(item, old) for item in new))
    return ContextChange(tuple(each for each in WellContext.of(new).items if each not in stored.items), tuple(removed))

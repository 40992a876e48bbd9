"""The one table of units: how files spell each, and the factor that takes it to ours.

Depth is in metres everywhere. Feet appear only where a value is read, shown or exported.
"""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal

DepthUnit = Literal["m", "ft"]
METRES_PER: dict[DepthUnit, float] = {"m": 1.0, "ft": 0.3048}
SHORT_M = 10 * METRES_PER["ft"]  # under it, rounding to the foot would change a length by over 5%
_TYPED_WITHIN_FT = 1e-4  # what a conversion to metres and back leaves of a typed value

Factors = Mapping[str, float]
"""For each spelling of a unit, what a value in that unit is multiplied by."""


def _spellings(factors: Mapping[str, float]) -> Factors:
    return {spelling: factor for spellings, factor in factors.items() for spelling in spellings.split()}


def _ratios(above: Factors, below: Factors) -> Factors:
    """Spell one unit over another in each way that files do: `us/ft`, `us per ft`, `uspf`, `us_ft` and `usft`."""
    return {
        f"{upper}{over}{lower}": above[upper] / below[lower]
        for upper in above
        for lower in below
        for over in ("/", "per", "p", "_", "")
    }


_METRIC = _spellings(
    {"m meter meters metre metres mtr mmd mkb mrkb mrt mbrt м 米": 1, "cm см": 0.01, "mm мм": 0.001, ".5mm": 0.0005}
    | {"centimeter centimeters centimetre centimetres": 0.01, "millimeter millimeters millimetre millimetres": 0.001}
)
_IMPERIAL = _spellings(
    {"ft f feet foot ftmd ftkb ftrkb ftus usft '": 0.3048, 'in inch inches "': 0.0254, ".1in": 0.00254}
)
METRES = {**_METRIC, **_IMPERIAL}
INCHES = {spelling: metres / 0.0254 for spelling, metres in METRES.items()}
_FEET = {spelling: metres / 0.3048 for spelling, metres in METRES.items()}
MICROSECONDS = _spellings(
    {
        "us usec usecs useg microsec microsecs microsecond microseconds мкс": 1,
        "ns nsec": 1e-3,
        "ms msec": 1e3,
        ".5ms": 500,
        "s sec second seconds": 1e6,
        "min": 6e7,
        "h hr": 3.6e9,
    }
)
MILLIVOLTS = _spellings({"mv millivolt millivolts мв": 1, "v volt volts": 1e3, "uv": 1e-3})
PER_CENT = _spellings({"% pct percent perc": 1})
MRAYL = _spellings({"mrayl mrayls mray mra megarayl": 1, "krayl": 1e-3, "rayl rayls kg/m2/s kg/m2s pas/m": 1e-6})
POUNDS_PER_FOOT = _spellings({"lb/ft lbm/ft lbs/ft lb/f #/ft ppf": 1, "kg/m": 0.671969})
PSI_PER_BAR = 14.503774
BAR = _spellings({"bar bars barg": 1, "psi psig": 1 / PSI_PER_BAR, "kpa": 0.01, "mpa": 10, "atm": 1.01325})
DECIBELS_PER_METRE = _ratios(_spellings({"db дб": 1}), METRES)
MICROSECONDS_PER_FOOT = _ratios(MICROSECONDS, _FEET)
GRAMS_PER_CC = _ratios(
    _spellings({"g gm gr": 1, "kg k": 1e3}), _spellings({"cc cm3 c3 ml": 1, "l dm3": 1e3, "m3": 1e6})
)
SPECIFIC_GRAVITY = {**GRAMS_PER_CC, **_spellings({"sg": 1, "ppg lb/gal lbm/gal lbs/gal": 0.119826})}
FRACTION = _spellings(
    {"v/v vv v/v_decimal decimal dec decp frac fraction m3/m3 ft3/ft3 cfcf": 1, " ".join(("pu", *PER_CENT)): 0.01}
)
API = _spellings({"api gapi apig": 1})
OHM_METRES = _spellings({"ohmm ohm-m ohm_m ohm/m ωm": 1})
MILLIDARCIES = _spellings({"md": 1, "d darcy": 1e3, "m2": 1.01325e15})
BARNS_PER_ELECTRON = _spellings({"b/e b/el b/elec barn/e barns/e": 1})
_WRITTEN_LENGTH = re.compile(r"(?<![\w.])(?:(-?\d[\d,]*(?:\.\d+)?)(?:–| to ))?(-?\d[\d,]*(?:\.\d+)?) (m|ft)\b")
_UNSTATED = ("", "_", "-", "--", "?", "none", "null", "unitless", "unknown", "unkn", "n/a")


def factor(unit: str, factors: Factors) -> float | None:
    """Look up the factor of a unit. It is None, and never 1, if the unit is missing or is not among these."""
    return factors.get(_plain(unit))


def is_stated(unit: str) -> bool:
    """Tell a unit from the blanks and placeholders that files have in its place."""
    return _plain(unit) not in _UNSTATED


def display_unit(length_unit: str) -> DepthUnit:
    """Choose feet for any imperial length, and metres otherwise."""
    return "ft" if _plain(length_unit) in _IMPERIAL else "m"


def format_length(length_m: float, unit: DepthUnit) -> str:
    """Write a length for people, as `1,524 m` or `12.5 ft`."""
    return f"{_number(length_m, unit, abs(length_m) < SHORT_M)} {unit}"


def format_range(top_m: float, bottom_m: float, unit: DepthUnit) -> str:
    """Write a range of depths for people, as `5,000–5,010 ft`."""
    top, bottom = (_number(each_m, unit, bottom_m - top_m < METRES_PER["ft"]) for each_m in (top_m, bottom_m))
    return f"{top}{'–' if top_m >= 0 else ' to '}{bottom} {unit}"


def with_lengths_in(text: str, unit: DepthUnit) -> str:
    """Convert the lengths and ranges that `format_length` and `format_range` have written in a sentence."""

    def converted(found: re.Match[str]) -> str:
        top, bottom, own = found.groups()
        ends_m = [float(each.replace(",", "")) * METRES[own] for each in (top, bottom) if each]
        if own == unit:
            return found[0]
        return format_range(ends_m[0], ends_m[1], unit) if top else format_length(ends_m[0], unit)

    return _WRITTEN_LENGTH.sub(converted, text)


def _number(metres: float, unit: DepthUnit, is_short: bool) -> str:
    """Write metres to a tenth. Feet are whole, unless they are few or were typed or logged with that decimal."""
    number = metres / METRES_PER[unit]
    has_tenths = unit == "m" or is_short or abs(number - round(number, 1)) < _TYPED_WITHIN_FT
    return f"{number:,.{int(has_tenths)}f}".removesuffix(".0")


@lru_cache(maxsize=1024)
def _plain(unit: str) -> str:
    """Normalise a unit, so that `0.1 in` and `.1IN` are one spelling, as are `µs` and `US`, or `[ft]` and `ft.`."""
    text = unicodedata.normalize("NFKC", unit).casefold().replace("μ", "u")
    return re.sub(r"[\s()\[\]^*·]|^\W*0(?=\.)|\.(?!\d)", "", text)

"""Units as files spell them, with the factor that takes each to ours."""

import re
import unicodedata
from collections.abc import Mapping

from cemcore.domain.units import DepthUnit

Factors = Mapping[str, float]


def _spellings(factors: Mapping[str, float]) -> Factors:
    return {spelling: factor for spellings, factor in factors.items() for spelling in spellings.split()}


_METRIC = _spellings({"m meter meters metre metres mtr mmd mrkb mbrt м": 1, "cm": 0.01, "mm": 0.001, ".5mm": 0.0005})
_IMPERIAL = _spellings({"ft f feet foot ftmd ftkb ftus usft '": 0.3048, 'in inch inches "': 0.0254, ".1in": 0.00254})
METRES = {**_METRIC, **_IMPERIAL}
INCHES = {spelling: metres / 0.0254 for spelling, metres in METRES.items()}
MICROSECONDS = _spellings(
    {
        "us usec usecs microsec microsecond microseconds": 1,
        "ns nsec": 1e-3,
        "ms msec": 1e3,
        ".5ms": 500,
        "s sec second seconds": 1e6,
        "min": 6e7,
        "h hr": 3.6e9,
    }
)
MILLIVOLTS = _spellings({"mv millivolt millivolts": 1, "v volt volts": 1e3, "uv": 1e-3})
MRAYL = _spellings({"mrayl mrayls mray mra megarayl": 1, "krayl": 1e-3, "rayl rayls kg/m2/s kg/m2s pas/m": 1e-6})
POUNDS_PER_FOOT = _spellings({"lb/ft lbm/ft lbs/ft lb/f #/ft ppf": 1, "kg/m": 0.671969})


def factor(unit: str, factors: Factors) -> float | None:
    """None if the unit is missing or is not among these."""
    return factors.get(_plain(unit))


def display_unit(length_unit: str) -> DepthUnit:
    return "ft" if _plain(length_unit) in _IMPERIAL else "m"


def _plain(unit: str) -> str:
    """`0.1 in` and `.1IN` are one spelling, and so are `µs` and `US`, or `[ft]` and `ft.`."""
    text = unicodedata.normalize("NFKC", unit).casefold().replace("μ", "u")
    return re.sub(r"[\s()\[\]^*]|^\W*0(?=\.)|\.(?!\d)", "", text)

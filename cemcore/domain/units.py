"""Depth is in metres everywhere. Feet appear only where a value is read, shown or exported."""

from typing import Literal

DepthUnit = Literal["m", "ft"]
METRES_PER: dict[DepthUnit, float] = {"m": 1.0, "ft": 0.3048}


def format_length(length_m: float, unit: DepthUnit) -> str:
    """For example `1,524 m` or `12.5 ft`."""
    return f"{_number(length_m, unit)} {unit}"


def format_range(top_m: float, bottom_m: float, unit: DepthUnit) -> str:
    """For example `5,000–5,010 ft`."""
    return f"{_number(top_m, unit)}{'–' if top_m >= 0 else ' to '}{format_length(bottom_m, unit)}"


def _number(metres: float, unit: DepthUnit) -> str:
    return f"{metres / METRES_PER[unit]:,.1f}".removesuffix(".0")

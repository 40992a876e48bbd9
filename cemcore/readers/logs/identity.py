"""Whose well a log is of, and who logged it when, as its header says."""

import re
from collections.abc import Sequence

from cemcore.domain import units
from cemcore.domain.cases import ELEVATIONS
from cemcore.readers import names
from cemcore.readers.logs.raw import Parameter

# The names of LAS, then those of DLIS and LIS, then what people type above a table.
SPELLINGS = {
    "COMP": ("COMP", "CN", "COMPANY", "OPERATOR"),
    "FLD": ("FLD", "FN", "FIELD"),
    "UWI": ("UWI", "UWID", "API", "APIN", "WELL ID", "API NUMBER"),
    "LOC": ("LOC", "FL", "LOCATION"),
    "CNTY": ("CNTY", "COUN", "COUNTY"),
    "STAT": ("STAT", "PROV", "STATE"),
    "CTRY": ("CTRY", "NATI", "COUNTRY"),
    "LMF": ("LMF", "DREF", "DEPTH DATUM"),
    "PDAT": ("PDAT",),
    "EKB": ("EKB", "KB"),
    "EDF": ("EDF",),
    "EGL": ("EGL", "GL"),
    "SRVC": ("SRVC",),
    "TOOL": ("TOOL", "TOOLS"),
    "DATE": ("DATE", "DLAB", "LOG DATE", "DATE LOGGED"),
    "RUN": ("RUN", "RUNN", "RUN NO", "RUN NUMBER"),
}
UNSTATED = (*names.PLACEHOLDERS, "wildcat")  # the last is the default of a DLIS field name
LONGEST = 120
_NULL = -999


def header_identity(parameters: Sequence[Parameter]) -> dict[str, str]:
    """Pick the facts of the well and the job from a header, by the keys of `IDENTITY_TITLES`."""
    stated = {each.name.upper(): each for each in reversed(parameters) if names.key(each.value) not in UNSTATED}
    found = {key: _value(key, stated[name]) for key in SPELLINGS for name in SPELLINGS[key][::-1] if name in stated}
    return {key: value for key, value in found.items() if value}


def _value(key: str, parameter: Parameter) -> str:
    """Give a value as it is written, and an elevation with its unit. Headers have 0 or a null for an unknown one."""
    written = " ".join(parameter.value.partition(" : ")[0].split())[:LONGEST]  # a caption may follow
    if key not in ELEVATIONS or not (number := re.fullmatch(r"(-?\d+(?:\.\d*)?) ?(\D*)", written)):
        return written
    height, unit = float(number[1]), number[2] or parameter.unit
    if not height or height <= _NULL:
        return ""
    return f"{height:g} {units.display_unit(unit) if units.factor(unit, units.METRES) in (1, 0.3048) else unit}".strip()

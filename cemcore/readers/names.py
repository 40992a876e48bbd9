"""Names of columns and channels: comparing them, taking a unit off them, and keeping them apart."""

import re
import unicodedata
from collections.abc import Container, Iterable, Sequence

from cemcore.domain import units

# In order of preference.
DEPTH_NAMES = ("dept", "depth", "tdep", "md", "depthmd", "measureddepth", "mdepth", "dep", "dpth", "logdepth")
TOP_NAMES = ("top", "from", "start", "topdepth", "depthtop", "topmd", "mdtop", "depthfrom", "fromdepth", "startdepth")
LABEL_NAMES = ("label", "class", "quality", "grade", "bondquality", "cementquality", "classification", "isolation")
PLACEHOLDERS = ("", "unknown", "na", "none", "null", "99925")  # the keys of what a header says when it knows nothing
WELL_NAMES = ("well", "wellname", "wellbore", "wellborename", "wn")
_BRACKETED_UNIT = re.compile(r"(.+?)\s*[(\[]\s*(?![\d.\s-]+[)\]])([^()\[\]]*?)\s*[)\]]")
LONGEST_NAME = 120
_PLAIN_BRACKETS = str.maketrans("\uff08\uff09\uff3b\uff3d", "()[]")
_TRAILING_UNIT = re.compile(r"(.+?)(?:\s+in\s+|[\s_,.:/]+)([^\s_,.:/]+)")
_UNITS_AFTER_A_NAME = {**units.METRES, **units.MILLIVOLTS, **units.MRAYL, "us": 1}


def key(name: str) -> str:
    """Reduce a name to its letters and digits in lower case, for comparing it with others."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def split_unit(header: str) -> tuple[str, str]:
    """Split `Top (ft)`, `CBL [mV]` or `depth_m` into a name and a unit. `VDL[3]` and `AQAP_F` are only names."""
    if len(header) > LONGEST_NAME:
        return header[:LONGEST_NAME], ""
    if bracketed := _BRACKETED_UNIT.fullmatch(header.translate(_PLAIN_BRACKETS)):
        return bracketed[1], bracketed[2]
    trailing = _TRAILING_UNIT.fullmatch(header)
    if trailing and units.factor(trailing[2], _UNITS_AFTER_A_NAME):
        is_depth = key(trailing[1]) in DEPTH_NAMES + TOP_NAMES
        if is_depth or key(trailing[2]) not in ("f", "v", "in"):
            return trailing[1], trailing[2]
    return header, ""


def header_key(header: str) -> str:
    """Give the key of a column's name without its unit, so that `Top (ft)` and `top` are one name."""
    return key(split_unit(header.strip())[0])


def unique(name: str, taken: Container[str]) -> str:
    """Number a name that is taken, so that the second `CBL` becomes `CBL:2`."""
    candidate, copy = name, 1
    while candidate in taken:
        copy += 1
        candidate = f"{name}:{copy}"
    return candidate


def original(name: str) -> str:
    """Return the name as it was before `unique` numbered it."""
    return re.sub(r":\d+$", "", name)


def listing(names: Sequence[str], most: int = 12) -> str:
    """List the first few names for a message, and say how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def folded(name: str) -> str:
    """Drop the letter case and odd spaces or dashes of a case's name. Punctuation stays, as 1-11 is not 11-1."""
    return " ".join(re.sub(r"[\u2010-\u2015\u2212]", "-", unicodedata.normalize("NFKC", name)).casefold().split())


def on_rows(lines: Iterable[int]) -> str:
    """Name rows in a message, as `Row 4` or `Rows 4, 9`."""
    numbers = [str(line) for line in sorted(set(lines))]
    return f"Row{'s' if len(numbers) > 1 else ''} {listing(numbers, 8)}"

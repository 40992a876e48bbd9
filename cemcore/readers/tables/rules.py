"""An isolation rule as the text of one cell, in a file of zones or in the table on the screen."""

import re
from collections.abc import Mapping

from cemcore.domain import units
from cemcore.domain.errors import InputError
from cemcore.domain.zones import DEMANDS, Rule
from cemcore.readers import names

_LENGTH = re.compile(r"(\d+(?:\.\d+|,\d{1,2})?) ?([a-z']+)(?: (continuous|cumulative))?")


def rule_from(text: str, presets: Mapping[str, Rule]) -> Rule | None:
    """Read `15 m`, `100 ft cumulative and bond to the rock` or the name of a preset. An empty cell is no rule."""
    if not (folded := names.folded(text)):
        return None
    parts, lengths_m = folded.split(" and "), {}
    for part in (each for each in parts if each not in DEMANDS.values()):
        found = _LENGTH.fullmatch(part)
        kind = f"{(found and found[3]) or 'continuous'}_m"
        if not found or not (metres := units.factor(found[2], units.METRES)) or kind in lengths_m:
            return _preset(text, presets)
        lengths_m[kind] = float(found[1].replace(",", ".")) * metres
    return Rule(
        lengths_m.get("continuous_m", 0.0),
        lengths_m.get("cumulative_m", 0.0),
        *(words in parts for words in DEMANDS.values()),
    )


def _preset(text: str, presets: Mapping[str, Rule]) -> Rule:
    for name, rule in presets.items():
        if names.folded(name) == names.folded(text):
            return rule
    raise InputError(
        f"{text[:60]!r} is not a rule. Write it like 15 m continuous or 100 ft cumulative, name a preset, "
        "or leave it empty."
    )

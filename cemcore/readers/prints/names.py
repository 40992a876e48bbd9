"""What a name in a track header stands for. The type is small, so a word may have a letter or two wrong."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal


@dataclass(frozen=True)
class Kind:
    """Something that a print can show. It becomes the channel `channel`, in `unit` unless the header has another."""

    shape: Literal["curve", "map", "vdl"]
    channel: str
    unit: str
    names: str = "(?!)"  # a pattern, matched against the header's words in lower case
    is_cement: bool = False


_AMPLITUDE = r"(amp|cbl|casing bond|cement bond|pipe bond|bond log)"
_NOT_THE_CBL = r"sector|index|echo|wave|atten|\bdb|\bs ?\d|amps|amp ?[124-9]|\b[125] ?(f(oo|ee)?t|f\b|')"
# In the order in which they are tried.
KINDS = {
    "waveform": Kind("vdl", "VDL", "", r"\bvdl|variable ?dens|\bw?msg\b|seismogram|\bwv?f ?5"),
    "flexural": Kind("map", "UFAK", "dB/m", r"flexural|ufak"),
    "impedance": Kind("map", "AIBK", "MRayl", r"^(?!.*(classif|debond))(?=.*(imped|aibk|mray|\bzp\b))", True),
    "sectors": Kind("map", "AMPS", "mV", r"(sector|radial|cement|amplitude) ?(map|image)(?!.*(imped|mray))"),
    "transit_time": Kind(
        "curve", "TT", "us", r"^(?!.*(\b5 ?(f|')|/))(?=.*(\btt ?3?(ft)?\b|\bt usec|(transit|travel) ?time))"
    ),
    "sector_min": Kind("curve", "AMPMIN", "mV", r"\bmin(imum)? ?(sector|amp)|(amp\w*|sector) ?min"),
    "sector_max": Kind("curve", "AMPMAX", "mV", r"\bmax(imum)? ?(sector|amp)|(amp\w*|sector) ?max"),
    "sector_mean": Kind("curve", "AMPAVG", "mV", r"\b(avg|average|mean) ?(sector|amp)|(amp\w*|sector) ?av[ge]"),
    "amplified": Kind("curve", "CBL", "mV", rf"^(?=.*{_AMPLITUDE})(?=.*(amplified|expanded|x ?\d|\d ?x))"),
    "amplitude": Kind(
        "curve",
        "CBL",
        "mV",
        rf"^(?!.*({_NOT_THE_CBL})).*\b\d?(ft)?d?{_AMPLITUDE}",
        True,
    ),
    "attenuation": Kind("curve", "ATAV", "", r"^(?!.*\b(min|max))(?=.*(attenuation|\batav\b))", True),
    "gamma": Kind("curve", "GR", "gAPI", r"gamma|\bgr\b|gapi"),
    "collars": Kind("curve", "CCL", "", r"\bccl|collar"),
    "tension": Kind("curve", "TENS", "lbf"),
    "eccentering": Kind("curve", "ECCE", "in"),
}
UNITS = {
    "%": r"%|per ?cent",
    "dB/ft": r"db ?/ ?f",
    "dB/m": r"db ?/ ?m",
    "mV": r"\bmv\b|millivolt",
}
_ANY_UNIT = r"g?api|\w*sec\w*|milliv\w*|mray\w?|db ?/ ?\w+|per ?cent"
_WORDS = (
    "amplitude amplified attenuation average casing cement classification collar debonding density flexural gamma "
    "impedance maximum millivolts minimum radial sector transit travel traveltime variable ampmin ampmax ampavg"
)
_LIKENESS = 0.75  # of a word to the one that it is taken for


def role_named(name: str, shapes: tuple[str, ...]) -> str:
    """Give the key in `KINDS` that a header's words stand for, among the kinds of these shapes. It may be empty."""
    words = _respelled(name)
    return next((role for role, kind in KINDS.items() if kind.shape in shapes and re.search(kind.names, words)), "")


def is_unit(name: str) -> bool:
    """Tell whether a header's words name no curve, but at most its unit."""
    words = re.sub(_ANY_UNIT, "", re.sub(r"\(.*\)", "", name).lower())
    return len(re.sub(r"\W", "", words)) < 4 and not role_named(words, ("curve", "vdl"))


def unit_named(name: str) -> str:
    """Give the unit that a header's words state, if it is one that decides how a cement curve is read."""
    words = _respelled(name)
    return next((unit for unit, pattern in UNITS.items() if re.search(pattern, words)), "")


def _respelled(name: str) -> str:
    def nearest(word: re.Match[str]) -> str:
        return (get_close_matches(word[0], _WORDS.split(), 1, _LIKENESS) or [word[0]])[0]

    return re.sub(r"[a-z]{5,}", nearest, re.sub(r"[^a-z0-9%/']+", " ", name.lower())).strip()

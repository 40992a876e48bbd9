"""Whether two headers speak of one well, and of one logging job."""

import math
import re
from collections.abc import Mapping
from datetime import date, datetime

from dateutil import parser

from cemcore.domain.cases import IDENTITY_TITLES
from cemcore.readers import names

Identity = Mapping[str, str]

SAME_JOB_DAYS = 2  # the tools of one job may go down on successive days, and a squeeze takes longer to pump and set
API_DIGITS = 10  # the part of an API number that names the well
WELLBORE_DIGITS = 12  # with the sidetrack
EVENT_DIGITS = 14  # with the completion
_TIME_WITHOUT_COLONS = re.compile(r"[\s_T](\d\d?)[-.](\d\d)[-.](\d\d)(?![\d.-])")  # as in Wed Feb 11 13-14-57 2015
RUN_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def well_id(identity: Identity) -> str:
    """Return the well's ID in a form that ignores how it is punctuated, or "" if the header gives none."""
    stated = identity.get("UWI", "").removesuffix(".0")
    if stated.isdigit() and len(stated) + 1 in (API_DIGITS, WELLBORE_DIGITS, EVENT_DIGITS):
        stated = f"0{stated}"  # a spreadsheet drops the zero of states 01 to 09
    key = names.key(stated)
    if not key.strip("0x"):
        return ""
    if len(key) < API_DIGITS:  # in so short an ID the punctuation matters: 1-11 is not 11-1
        return "-".join(re.findall(r"\d+|[^\W\d_]+", stated.casefold()))
    return key.ljust(WELLBORE_DIGITS, "0")[:WELLBORE_DIGITS] if key.isdigit() else key


def same_well_id(ours: Identity, theirs: Identity) -> bool:
    """Tell whether two headers both state a well ID, and the same one."""
    return well_id(ours) == well_id(theirs) != ""


def other_well(ours: Identity, theirs: Identity, by_id_alone: bool = False) -> str:
    """Say what shows that two headers are of different wells, or return "" if nothing does.

    The IDs decide. Without them, the wells differ if the operator, field and location have no word in common.
    """
    if well_id(ours) and well_id(theirs):
        return _contrast("UWI", ours, theirs) if well_id(ours) != well_id(theirs) else ""
    stated = [key for key in ("COMP", "FLD", "LOC") if key in ours and key in theirs]
    if by_id_alone or not stated or any(_words(ours[key]) & _words(theirs[key]) for key in stated):
        return ""
    return _contrast(stated[0], ours, theirs)


def other_job(ours: Identity, theirs: Identity) -> str:
    """Say what shows that two headers are of different jobs, or return "" if nothing does.

    The log dates decide, since one job may take several runs. Without them, the run numbers do.
    """
    if (days := days_apart(ours, theirs)) is not None:
        return _contrast("DATE", ours, theirs) if days > SAME_JOB_DAYS else ""
    return _contrast("RUN", ours, theirs) if run(ours) and run(theirs) and run(ours) != run(theirs) else ""


def days_apart(ours: Identity, theirs: Identity) -> float | None:
    """Return the days between two log dates, or None if one is not stated.

    Where both dates can be read day first or month first, the longer time is taken. Dates that cannot be read are
    infinitely far apart unless they are written alike.
    """
    texts = [identity.get("DATE", "") for identity in (ours, theirs)]
    if not all(re.search(r"[1-9]", text) for text in texts):
        return None
    if names.folded(texts[0]) == names.folded(texts[1]):
        return 0
    one, other = ([each.date() for each in possible_times(text)] for text in texts)
    days = [abs((a - b).days) for a, b in zip(one, other, strict=False)]
    both_unclear = len(set(one)) == len(set(other)) == 2
    return max(days) if both_unclear else min(days, default=math.inf)


def log_date(identity: Identity) -> date | None:
    """Return the log date, read day first where it could be either, or None if there is none that can be read."""
    return next((each.date() for each in possible_times(identity.get("DATE", ""))), None)


def run(identity: Identity) -> str:
    """Return the run's number in a form in which `ONE`, `01` and `Run 1` are alike, or "" if there is none."""
    key = names.key(identity.get("RUN", "")).removeprefix("run").lstrip("0")
    return str(RUN_WORDS.index(key) + 1) if key in RUN_WORDS else key


def possible_times(text: str) -> list[datetime]:
    """Read a time day first and month first, or return nothing if it is none. After a leading year comes the month."""
    year_first = bool(re.match(r"\d{4}", text))
    if re.search(r"\d{4}", text):  # the year is elsewhere, so three pairs of digits are a time and not a date
        text = _TIME_WITHOUT_COLONS.sub(r" \1:\2:\3", text)
    try:
        return [
            parser.parse(text, default=datetime(2000, 1, 1), dayfirst=day_first and not year_first, ignoretz=True)
            for day_first in (True, False)
        ]
    except (ValueError, OverflowError):
        return []


def _words(text: str) -> set[str]:
    """Return the words of a name, without those that most companies and fields have."""
    common = {"oil", "gas", "energy", "petroleum", "company", "co", "inc", "llc", "ltd", "as", "asa", "field", "and"}
    words = set(re.findall(r"[^\W_]+", text.casefold()))
    return (words - common) | {names.key(text)}


def _contrast(key: str, ours: Identity, theirs: Identity) -> str:
    title = IDENTITY_TITLES[key]
    return f"its {title[0].lower()}{title[1:]} is {ours[key]}, not {theirs[key]}"

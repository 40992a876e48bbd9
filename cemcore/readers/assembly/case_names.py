"""The names that tell the passes of a well apart, and wells that share a name: `F-9 (pass 2)` and `1 (well 2)`."""

import re
from collections.abc import Iterable
from itertools import chain, count

from cemcore.domain.cases import Case
from cemcore.readers import jobs, names

_PASS_SUFFIX = re.compile(r" \(pass \d+\)$")
_WELL_SUFFIX = re.compile(r" \(well .*\)$")


def without_pass(name: str) -> str:
    """Return a name without the number of its pass."""
    return _PASS_SUFFIX.sub("", name)


def for_passes(name: str) -> Iterable[str]:
    """Return the names to try for another pass: the name itself, then with each number from 2."""
    return chain([name], (f"{name} (pass {number})" for number in count(2)))


def stem(name: str) -> str:
    """Return a name as it was before a pass or a well was added to tell it apart."""
    return names.folded(_WELL_SUFFIX.sub("", without_pass(name)))


def spellings(name: str) -> set[str]:
    """Return the folded names by which a log may refer to a case of this name."""
    return {names.folded(name), names.folded(without_pass(name)), stem(name)}


def for_namesakes(name: str, case: Case) -> Iterable[str]:
    """Return the names to try for a well that may have a namesake: its own, then with its ID, then with a number."""
    marks = chain([case.identity["UWI"]] if jobs.well_id(case.identity) else [], map(str, count(2)))
    return chain([name], (f"{name} (well {mark})" for mark in marks))


def unused(candidates: Iterable[str], taken: Iterable[str]) -> str:
    """Return the first of the candidates that is not taken, in any spelling."""
    folded = {names.folded(name) for name in taken}
    return next(name for name in candidates if names.folded(name) not in folded)

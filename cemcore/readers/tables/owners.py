"""Which cases each row of a table is for. A well is told by its UWI or API number, and else by its name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from cemcore.domain.cases import CaseSummary, Finding
from cemcore.domain.errors import InputError
from cemcore.readers import jobs, names

WELL_FIELDS: Mapping[str, Sequence[str]] = {
    "case": ("case", "casename"),
    "lease": ("lease", "leasename"),
    "well": ("well", "wellname", "wells", "wn", "wellidentifier", "wellno", "wellnumber", "borehole", "holeid"),
    "wellbore": ("wellbore", "wellborename", "wlbname", "wlbwellborename", "sidetrack"),
    "well_id": (
        *("uwi", "uwid", "uniquewellidentifier", "api", "apinumber", "apino", "apinum", "apiwellnumber", "wellapi"),
        *("api14", "api12", "api10", "wellid"),
    ),
}
_FIRST_BORES = ("", "0", "00", "oh", "original", "originalhole", "main", "mainbore")
# An API number, or a quadrant, block and well as in the North Sea.
_LOOKS_LIKE_A_WELL = re.compile(r"\d\d-\d{3}-\d{5}[-\d]*|\d{14}|([A-Z]{2} )?\d+/\d+[a-z]?-[A-Z\d][-\w ]*")
_PAIR = (
    "If it calls a well otherwise, pair that name with a case (--well NAME=CASE). "
    "If those are no wells, say that no column names any (--map well=)."
)
_PREFIX_LETTERS = 2  # of a country's code, as in NO 15/9-F-9


class UnknownWells(InputError):
    """The table names `wells` that no case is of. The same import can succeed once they are paired with cases."""

    wells: tuple[str, ...] = ()


class Named(NamedTuple):
    """What a row says of its case or well, by the fields of `WELL_FIELDS`."""

    case: str = ""
    lease: str = ""
    well: str = ""
    wellbore: str = ""
    well_id: str = ""

    @property
    def spellings(self) -> list[str]:
        """The names that it may go by, the fullest first. A sidetrack does not go by the name of its parent well."""
        well = [f"{self.lease} {self.well}".strip()]
        if not (self.lease and self.well.isdigit()):  # well 2 of a lease is not every well 2
            well.append(self.well)
        if names.key(self.wellbore) not in _FIRST_BORES:
            is_whole_name = names.key(self.wellbore).startswith(names.key(self.well))
            well = [self.wellbore] if is_whole_name else [f"{well[0]} {self.wellbore}", self.wellbore]
        return [name for name in ([self.case] if self.case else [*well, self.well_id]) if name]

    @property
    def title(self) -> str:
        name = next(iter(self.spellings), self.wellbore)
        return f"{name} ({self.well_id})" if self.well_id not in ("", name) else name


def resembles(name: str, case: CaseSummary) -> bool:
    """Tell whether a name is that of a case or its well, but for punctuation and a country's code before either."""

    def without_prefix(words: tuple[str, ...]) -> tuple[str, ...]:
        return words[1:] if len(words) > 2 and words[0].isalpha() and len(words[0]) == _PREFIX_LETTERS else words

    theirs = _words(name)
    return any(
        ours == without_prefix(theirs) or without_prefix(ours) == theirs for ours in map(_words, (case.name, case.well))
    )


class Owners:
    """Finds the cases that rows name.

    A `chosen` case stands in where none is named, and the rows of others are left out. Rows that are `for_wells` go to
    every case of their well, and other rows to one case. `pairs` gives the case for a name in the file.
    """

    def __init__(
        self,
        cases: Sequence[CaseSummary],
        chosen: str | None = None,
        pairs: Mapping[str, str] | None = None,
        for_wells: bool = False,
    ) -> None:
        self._cases, self._for_wells, self._pairs = cases, for_wells, dict[str, CaseSummary]()
        self.noun = "well" if for_wells else "case"
        self.unknown: list[str] = []  # the wells in the file that no case is of
        self._by_name, self._by_well, self._by_words, self._by_id = (
            defaultdict[object, list[CaseSummary]](list) for _ in range(4)
        )
        self._ids = {case.well: key for case in cases if (key := _id(case.well_id))}  # one pass may lack its ID
        for case in cases:
            self._by_name[names.folded(case.name)].append(case)
            self._by_well[names.folded(case.well)].append(case)
            self._by_words[_words(case.well)].append(case)
            if case.well in self._ids:
                self._by_id[self._ids[case.well]].append(case)
        self.chosen = self._only(chosen) if chosen else None
        self._pairs = {names.folded(name): self._only(case) for name, case in (pairs or {}).items()}

    def is_a_well(self, text: str) -> bool:
        """Tell whether a cell names a well, known or not. A short number, such as 2, could be anything."""
        is_short_number = len(text) < jobs.API_DIGITS - 1 and not re.search(r"[^\d.,]", text)
        return not is_short_number and bool(_LOOKS_LIKE_A_WELL.fullmatch(text) or self.find(Named(well=text)))

    def find(self, named: Named) -> list[CaseSummary]:
        """Return the cases that a row names. An ID outranks a name, which a well with another ID may have too."""
        for name in (named.title, *named.spellings, named.well_id):
            if paired := self._pairs.get(names.folded(name)):
                return [case for case in self._cases if case.well == paired.well] if self._for_wells else [paired]
        by_name = next(filter(None, (self._called(name, bool(named.case)) for name in named.spellings)), [])
        if by_id := self._by_id.get(_id(named.well_id)):
            return [case for case in by_name if case in by_id] or by_id
        return [case for case in by_name if not self._has_other_id(named, case)]

    def _has_other_id(self, named: Named, case: CaseSummary) -> bool:
        theirs, ours = _stated_id(named), self._ids.get(case.well, "")
        return bool(theirs and ours) and theirs != ours and theirs.isdigit() == ours.isdigit()

    def _called(self, name: str, is_case: bool) -> list[CaseSummary]:
        folded = names.folded(name)
        as_case, as_well = self._by_name.get(folded, []), self._by_well.get(folded)
        as_case = [case for case in as_case if case.name == name] or as_case
        first, second = (as_well, as_case) if self._for_wells and not is_case else (as_case, as_well)
        return first or second or self._by_id.get(_id(name)) or self._by_words.get(_words(name), [])

    def _only(self, name: str) -> CaseSummary:
        """Return the one case that a name stands for."""
        if not (cases := self.find(named := Named(case=name))):
            raise InputError(f"There is no case {name!r}.")
        if doubt := self._doubt(named, cases):
            raise InputError(doubt)
        return cases[0]

    def of(self, rows: Iterable[tuple[Named, int]], findings: list[Finding]) -> dict[Named, list[CaseSummary]]:
        """Return the cases for each name in a file's rows, which come with their lines. A row with none is left out."""
        lines: dict[Named, list[int]] = defaultdict(list)
        for named, line in rows:
            lines[named].append(line)
        if not self._cases:
            raise InputError("There are no cases yet. Import the logs first.")
        found = {named: self.find(named) for named in lines if any(named)}
        self.unknown = [named.title for named, cases in found.items() if not cases]
        if self.chosen:
            found = self._of_chosen(self.chosen, found, findings)
        if Named() in lines:
            found[Named()] = [self.chosen] if self.chosen else list(self._cases)
        for named, cases in found.items():
            if doubt := self._doubt(named, cases):
                raise self._refusal(f"{names.on_rows(lines[named])}: {doubt}")
        self._tell_left_out(found, findings)
        return found

    def _tell_left_out(self, found: dict[Named, list[CaseSummary]], findings: list[Finding]) -> None:
        """List the names that have no case, and refuse a file in which none has one."""
        left_out = names.listing([named.title for named, cases in found.items() if not cases])
        if not any(found.values()):
            wanted = [self.chosen] if self.chosen else self._cases
            ours = names.listing(list(dict.fromkeys(case.well if self._for_wells else case.name for case in wanted)))
            verb = "has context" if self._for_wells else "is"
            raise self._refusal(f"None of its rows {verb} for {ours}. It names {left_out}. {_PAIR}")
        if left_out:
            what = f"It also has rows for {left_out}" if self.chosen else f"There is no log of {left_out}"
            findings.append(Finding(f"{self.noun.title()}s", what, "Left out"))

    def _of_chosen(
        self, chosen: CaseSummary, found: dict[Named, list[CaseSummary]], findings: list[Finding]
    ) -> dict[Named, list[CaseSummary]]:
        def ours(named: Named, cases: list[CaseSummary]) -> list[CaseSummary]:
            if self._for_wells:
                return [case for case in cases if case.well == chosen.well]
            is_its_well = bool(cases) and names.folded(chosen.well) in map(names.folded, named.spellings)
            return [chosen] if chosen in cases or is_its_well else []

        kept = {named: ours(named, cases) for named, cases in found.items()}
        if any(kept.values()):
            return kept
        # The file may call the case otherwise. Labels may also be copied from another case, but not a well's context.
        free = [
            each for each in found if not self._has_other_id(each, chosen) and not (self._for_wells and found[each])
        ]
        is_one_well = len({names.folded(named.title) for named in found}) == 1
        for named in free:
            if is_one_well or (not found[named] and resembles(named.title, chosen)):
                kept[named] = [chosen]
                findings.append(
                    Finding("Case", f"The file names {named.title}", f"Imported to {chosen.name}, as asked")
                )
        return kept

    def _doubt(self, named: Named, cases: list[CaseSummary]) -> str:
        """Say why rows cannot be placed, or return "" if they can."""
        if len(cases) == 1 or (not cases and (self.chosen or self._pairs or self._for_wells or _stated_id(named))):
            return ""
        known = names.listing([case.name for case in cases or self._cases])
        if not cases:  # a name, unlike an ID, may well be mistyped
            return f"there is no case {named.title!r}. Import its log first, or name one of {known}. {_PAIR}"
        if not any(named):
            return f"no {self.noun} is named. Add a column {self.noun.title()}, or choose a case (--case) of {known}."
        if len({case.well for case in cases}) > 1:
            return f"{named.title} could be any of {known}. Name one of them."
        return "" if self._for_wells else f"the well {named.title} has several cases: {known}. Name one of them."

    def _refusal(self, message: str) -> UnknownWells:
        error = UnknownWells(message)
        error.wells = tuple(self.unknown)
        return error


@lru_cache(maxsize=2**16)
def _words(name: str) -> tuple[str, ...]:
    """Split a name so that `15/9-F-9 A` and `15_9_F09A` are alike, but not `1-11` and `11-1`."""
    return tuple(word.lstrip("0") for word in re.findall(r"\d+|[^\W\d_]+", names.folded(name))) or (name,)


def _id(text: str) -> str:
    return jobs.well_id({"UWI": text})


def _stated_id(named: Named) -> str:
    """Return a row's ID, unless that is too short to be more than a key in somebody's database."""
    texts = [named.well_id, *(name for name in named.spellings if _id(name).isdigit())]
    return next((key for key in map(_id, texts) if len(names.key(key)) >= jobs.API_DIGITS), "")

"""Which case each log of a batch goes to, and why. Nothing here stores anything.

A log joins a case only if it is of the same well and the same job, and measures nothing over again. Where two cases
fit it equally well, it joins neither.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from typing import Literal

from cemcore.domain.cases import Case, Finding
from cemcore.domain.checks import check_settings
from cemcore.domain.errors import InputError
from cemcore.domain.units import format_range
from cemcore.readers import jobs, names
from cemcore.readers.assembly import case_names
from cemcore.readers.assembly.merge import extent, is_from_bond_tool, merge_cases, parts_of
from cemcore.readers.assembly.wells import KnownCase, in_well_of_its_files, of_its_well, same_well, well_for

Outcome = Literal["created", "extended", "unchanged", "refused"]
EQUAL_FIT = 0.1  # of the depths that a log and a case span together; passes differ by less through depth matching alone
TOUCHING_M = 5.0  # the sections of one pass meet to within about the length of the tool


@dataclass(frozen=True, eq=False)
class Incoming:
    """A log to import.

    If it is `named`, a person chose its name, and it only joins a case of that name. With `into`, it goes to that very
    case whatever its header says, and is spliced on however far it overlaps.
    """

    case: Case
    named: bool = False
    into: str | None = None


@dataclass(frozen=True)
class Imported:
    """What becomes of a log, and why: a new case, more of a case, nothing as it is there already, or a refusal."""

    case: str
    outcome: Outcome
    findings: tuple[Finding, ...]
    file: str = ""
    reason: str = ""
    well: str = ""

    @property
    def sentence(self) -> str:
        verbs = {"created": "imported as", "extended": "added to", "unchanged": "nothing new for"}
        return f"{verbs.get(self.outcome, 'not added to')} {self.case}."


@dataclass(frozen=True, eq=False)
class _Option:
    """A case that a log could join. The lower its `rank`, the surer it is that the two are of one job."""

    case: Case
    merged: Case
    days: float | None
    rank: tuple[float, bool, bool]
    fit: float

    @property
    def holds_it(self) -> bool:
        return self.merged.channels is self.case.channels


class Plan:
    """The plan for a batch. `steps` has an entry for each log in turn, and `changed` the cases as they would be stored.

    `load` reads one of the `known` cases whole, as logged.
    """

    def __init__(self, logs: Sequence[Incoming], known: Iterable[KnownCase], load: Callable[[str], Case]) -> None:
        self.changed: dict[str, Case] = {}
        self._known = {each.name: each for each in known}
        self._load = lru_cache(maxsize=4)(load)
        self._in_batch: set[str] = set()  # the cases that hold a log of this batch
        steps = {log: self._place(log) for log in self._in_order(logs)}
        self.steps = [steps[log] for log in logs]

    def _in_order(self, logs: Sequence[Incoming]) -> list[Incoming]:
        """Put first the logs that start a pass, so that the others can choose among all the passes."""
        if len(logs) == 1:
            return list(logs)
        usual_names = {names.folded(name) for name in (*self._known, *(log.case.name for log in logs))}
        rivals = Counter((log.case.well, log.case.sources) for log in logs)

        def order(log: Incoming) -> tuple[object, ...]:
            case = log.case
            longest_m = max(_length_m(other.case) for other in logs if other.case.well == case.well)
            options = self._options(log, self._candidates(log)[0])[0]
            # A log that is sent to a case of a new name starts that case. One sent to any other goes last.
            sent = 0
            if log.into:
                sent = 1 if case_names.stem(log.into) in usual_names else -1
            return (
                sent,
                not is_from_bond_tool(case),
                not all(each.holds_it for each in options),
                -rivals[case.well, case.sources],
                jobs.log_date(case.identity) or date.max,
                _length_m(case) < longest_m / 2,
            )

        return sorted(logs, key=order)

    def _place(self, log: Incoming) -> Imported:
        try:
            check_settings(log.case)
            step = self._force(log, log.into) if log.into else self._choose(log)
            self._in_batch.add(step.case)
        except InputError as error:
            step = Imported(log.into or log.case.name, "refused", (), reason=str(error), well=log.case.well)
        return replace(step, file=", ".join(file.name for file in log.case.files))

    def _force(self, log: Incoming, name: str) -> Imported:
        known = next((each for each in self._known.values() if each.name.casefold() == name.casefold()), None)
        if known is None:
            return self._create(log, name, self._well_for(log), "It was chosen to start this case.")
        if known.archived:
            raise InputError(f"{known.name} is archived. Restore it first, or choose another case.")
        if known.simulated != log.case.simulated:
            raise InputError("A real log and a simulated one cannot share a case.")
        case = self._case(known.name)
        if (merged := merge_cases(case, log.case, forced=True)) is None:
            raise InputError(
                f"{known.name} already has other readings of what this log measures, and the log cannot be spliced on. "
                "Take the earlier file out of that case first, or choose another case."
            )
        doubt = jobs.other_well(log.case.identity, case.identity) or _other_job(log.case, case)
        return self._join(case, merged, f"This case was chosen for it{f', although {doubt}' if doubt else ''}.")

    def _choose(self, log: Incoming) -> Imported:
        candidates, reasons = self._candidates(log)
        options, objections = self._options(log, candidates)
        if held := next((each for each in options if each.holds_it), None):
            return self._join(held.case, held.merged, "The case has all its readings already.")
        if options:
            best = self._best(log, options)
            if len(best) == 1:
                return self._join(best[0].case, best[0].merged, self._why_it_joins(log, best[0]))
            tied = names.listing([each.case.name for each in best])
            objections = [f"Its header does not say which of {tied} it belongs to. You can choose one (--into)."]
        well = self._well_for(log)
        reason = " ".join([*objections, *reasons][:3]) or (
            f"It is another case of the well {well}."
            if any(each.well == well for each in self._known.values())
            else "It is the first log of this well."
        )
        return self._create(log, self._free_name(log, well, candidates), well, reason)

    def _best(self, log: Incoming, options: list[_Option]) -> list[_Option]:
        """Return the one case that a log should join, or the several between which its header does not decide."""
        best = min(options, key=lambda each: (each.rank, -each.fit))
        equals = [each for each in options if each.rank == best.rank and best.fit - each.fit < EQUAL_FIT]
        equals = [each for each in equals if each.case.name in self._in_batch] or equals
        if log.named:
            return equals[:1]
        if len(equals) > 1 and best.days is None and is_from_bond_tool(log.case):
            return equals
        return equals[:1] if len({each.case.well for each in options}) == 1 else options

    def _candidates(self, log: Incoming) -> tuple[list[KnownCase], list[str]]:
        """Return the cases that a log may join as far as its well goes, and why its namesakes are not among them."""
        case = log.case
        if not log.named:
            return of_its_well(case, self._known.values())
        family = [each for each in self._known.values() if names.folded(case.name) in case_names.spellings(each.name)]
        return same_well(case, family, by_id_alone=True)

    def _options(self, log: Incoming, candidates: Sequence[KnownCase]) -> tuple[list[_Option], list[str]]:
        """Return the candidates that can take a log, and why the others cannot."""
        new, options, objections, is_repeat = log.case, [], [], False
        for known in candidates:
            if known.archived:
                objections.append(f"{known.name} is archived, so nothing is added to it.")
                continue
            case = self._case(known.name)
            merged, job = merge_cases(case, new), _other_job(new, case)
            if merged and (not job or merged.channels is case.channels):
                days = jobs.days_apart(new.identity, case.identity)
                is_same_run = bool(jobs.run(new.identity)) and jobs.run(new.identity) == jobs.run(case.identity)
                is_apart = days is None and case.name not in self._in_batch
                rank = (math.inf if days is None else days, not is_same_run, is_apart)
                options.append(_Option(case, merged, days, rank, _fit(new, case)))
            elif job:
                objections.append(f"It is another job than {case.name}: {job}.")
            else:
                objections.append(_why_it_repeats(new, case))
                is_repeat |= _overlap_m(new, case) > 0
        if is_repeat:  # it is then no further section of some other repeat
            options = [each for each in options if _overlap_m(new, each.case) > -TOUCHING_M]
        return options, objections

    def _why_it_joins(self, log: Incoming, option: _Option) -> str:
        new, case = log.case, option.case
        name = "case name" if log.named else "well name"
        well = "well ID" if jobs.same_well_id(new.identity, case.identity) else name
        roles = {each.role for each in case.channels}
        added = [each.role.replace("_", " ") for each in new.channels if each.role and each.role not in roles]
        more = "more depths" if extent(option.merged) != extent(case) else "more readings"
        adds = names.listing(added, 4) or more
        if not (is_from_bond_tool(new) and is_from_bond_tool(case)):
            return f"It has the same {well}, and adds {adds}."
        if option.days is not None:
            return f"It has the same {well}, was logged on the same job ({new.identity['DATE']}), and adds {adds}."
        together = ", came in the same drop" if case.name in self._in_batch else ""
        return f"It has the same {well}{together}, and adds {adds}. There are no two log dates to compare."

    def _well_for(self, log: Incoming) -> str:
        if len(related := {each.well for each in self._candidates(log)[0]}) == 1:
            return related.pop()
        return well_for(log.case, self._known.values())

    def _free_name(self, log: Incoming, well: str, candidates: Sequence[KnownCase]) -> str:
        if related := [each for each in candidates if each.well == well]:
            name = case_names.without_pass(related[0].name) if log.named else well
            return case_names.unused(case_names.for_passes(name), self._known)
        return case_names.unused(case_names.for_namesakes(log.case.name, log.case), self._known)

    def _case(self, name: str) -> Case:
        return self.changed.get(name) or self._load(name)

    def _create(self, log: Incoming, name: str, well: str, reason: str) -> Imported:
        self._keep(replace(log.case, name=name, well=well))
        return Imported(name, "created", log.case.findings, reason=reason, well=well)

    def _join(self, case: Case, merged: Case, reason: str) -> Imported:
        if merged is case:
            return Imported(case.name, "unchanged", (), reason=reason, well=case.well)
        check_settings(merged)
        if not parts_of(case):  # all its files were taken out, so the new one says which well it is
            merged = in_well_of_its_files(
                case, merged, [each for each in self._known.values() if each.name != case.name]
            )
        self._keep(merged)
        return Imported(case.name, "extended", merged.findings[len(case.findings) :], reason=reason, well=merged.well)

    def _keep(self, case: Case) -> None:
        self.changed[case.name] = case
        self._known[case.name] = KnownCase(case.name, case.well, case.identity, case.simulated)


def _other_job(new: Case, case: Case) -> str:
    """Compare the jobs of bond logs only. Open-hole curves are older than any bond log, and go with all of them."""
    return jobs.other_job(new.identity, case.identity) if is_from_bond_tool(new) and is_from_bond_tool(case) else ""


def _why_it_repeats(new: Case, case: Case) -> str:
    (top_m, bottom_m), (old_top_m, old_bottom_m) = extent(new), extent(case)
    if _overlap_m(new, case) <= 0:
        return f"It cannot be spliced on to {case.name}, whose channels have another width, unit or timing."
    shared = format_range(max(top_m, old_top_m), min(bottom_m, old_bottom_m), case.depth_unit)
    reaches_further = min(top_m - old_top_m, old_bottom_m - bottom_m) < -TOUCHING_M
    advice = " To splice it on, choose that case (--into)." if reaches_further else ""
    return f"It is another pass: {case.name} has other readings over {shared}.{advice}"


def _overlap_m(one: Case, other: Case) -> float:
    """Return the length that two logs share, or minus the distance between them."""
    (top_m, bottom_m), (other_top_m, other_bottom_m) = extent(one), extent(other)
    return min(bottom_m, other_bottom_m) - max(top_m, other_top_m)


def _fit(one: Case, other: Case) -> float:
    """Return 1 for logs of the same depths, 0 for logs that just meet, and less for logs that lie apart."""
    edges = (*extent(one), *extent(other))
    return _overlap_m(one, other) / max(max(edges) - min(edges), 1.0)


def _length_m(case: Case) -> float:
    return _overlap_m(case, case)

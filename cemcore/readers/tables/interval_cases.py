"""Which case each row of a table of intervals belongs to."""

from collections import defaultdict
from collections.abc import Sequence

from cemcore.domain.cases import CaseSummary, Finding
from cemcore.domain.errors import InputError
from cemcore.readers import names


def row_cases(
    rows: list[tuple[int, dict[str, str]]], cases: Sequence[CaseSummary], chosen: str | None, findings: list[Finding]
) -> list[CaseSummary | None]:
    """Find the case of each row. It is None for the rows of other cases than the chosen one."""
    written, above = [], ""
    for _, cells in rows:
        above = cells.get("case") or above  # merged cells name the case once
        written.append(above)
    if inherited := [line for (line, cells), name in zip(rows, written, strict=True) if name and not cells["case"]]:
        findings.append(Finding(names.on_rows(inherited), "No case is named", "Took the case of the row above"))
    lines: dict[str, list[int]] = defaultdict(list)
    for (line, _), name in zip(rows, written, strict=True):
        lines[name].append(line)
    if chosen is None:
        owner_of = {name: _case_named(name, cases, f"{names.on_rows(lines[name])}: ") for name in lines}
        return [owner_of[name] for name in written]
    owner = _case_named(chosen, cases, "")
    ours = {name for name in lines if not name or owner in _matches(name, cases) or _same(name, owner.well)}
    if not ours and len({name.casefold() for name in lines}) == 1:
        findings.append(Finding("Case", f"The file names {written[0]}", f"Imported to {owner.name}, as asked"))
        ours = set(lines)
    if not ours:
        raise InputError(f"None of its rows is for {owner.name}. It names {names.listing(list(lines))}.")
    if others := [name for name in lines if name not in ours]:
        findings.append(Finding("Case", f"It also has rows for {names.listing(others)}", "Left out"))
    return [owner if name in ours else None for name in written]


def _case_named(name: str, cases: Sequence[CaseSummary], place: str) -> CaseSummary:
    matches = _matches(name, cases) if name else list(cases)
    if len(matches) == 1:
        return matches[0]
    known = names.listing([each.name for each in matches or cases])
    if not cases:
        raise InputError("There are no cases yet. Import the logs first.")
    if not name:
        raise InputError(f"{place}no case is named. Add a column Case, or choose one (--case) of {known}.")
    if matches:
        raise InputError(f"{place}the well {name} has several cases: {known}. Name one of them.")
    raise InputError(f"{place}there is no case {name!r}. Import its log first, or name one of {known}.")


def _matches(name: str, cases: Sequence[CaseSummary]) -> list[CaseSummary]:
    return (
        [case for case in cases if case.name == name]
        or [case for case in cases if _same(case.name, name)]
        or [case for case in cases if _same(case.well, name)]
    )


def _same(one: str, other: str) -> bool:
    return names.folded(one) == names.folded(other)

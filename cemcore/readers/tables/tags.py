"""Tags from a table: their causes, notes, authors and times on top of `interval_table`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Unpack

from cemcore.domain.cases import CaseSummary, Finding
from cemcore.domain.causes import Cause, Tag
from cemcore.domain.errors import InputError
from cemcore.readers import names
from cemcore.readers.files import AnyPath, naming_errors
from cemcore.readers.jobs import possible_times
from cemcore.readers.tables.fields import Fields
from cemcore.readers.tables.interval_depths import IntervalRow
from cemcore.readers.tables.interval_table import TableOptions, read_intervals

_FIELDS: Fields = {
    "cause": ("cause", "tag", "scenario"),
    "note": ("note", "notes", "comment", "comments", "remark", "remarks"),
    "author": ("author", "interpreter", "taggedby", "by"),
    "time": ("time", "date"),
}


@dataclass(frozen=True)
class TagTable:
    """Until a tag is stored, its `id` is its row."""

    tags: list[Tag]
    findings: tuple[Finding, ...]


def read_tags(
    path: AnyPath, causes: Mapping[str, Cause], cases: Sequence[CaseSummary], **options: Unpack[TableOptions]
) -> TagTable:
    """Read a table of tags. A cause may be given by its name or its title, and a row with no time is tagged now."""
    with naming_errors(path) as path:
        table = read_intervals(path, _FIELDS, cases, **options)
        if table.per_depth or "cause" not in table.columns:
            raise InputError("Tags need the columns Top, Bottom and Cause.")
        return TagTable([_tag(row, causes) for row in table.rows], tuple(table.findings))


def _tag(row: IntervalRow, causes: Mapping[str, Cause]) -> Tag:
    written, note, author, time = (row.cells.get(field, "") for field in _FIELDS)
    alike = [name for name, cause in causes.items() if names.key(written) in map(names.key, (name, cause.title))]
    if written not in causes and not alike:
        known = names.listing([cause.title for cause in causes.values()])
        raise InputError(f"Row {row.line}: there is no cause {written[:60]!r}. Add it in Settings, or use {known}.")
    try:
        made = _time(time).astimezone(UTC) if time else datetime.now(UTC)
    except (ValueError, OverflowError):
        raise InputError(f"Row {row.line}: write the time like 2026-03-31 14:05, not {time[:60]!r}.") from None
    cause = written if written in causes else alike[0]
    return Tag(row.top_m, row.bottom_m, row.line, row.case, cause, note, author, made)


def _time(text: str) -> datetime:
    """Read a time in ISO form, or a local one with its whole year if its day cannot be taken for its month."""
    is_local = re.fullmatch(r"(\d{4}/\d\d?/\d\d?|\w+\W+\w+\W+\d{4})([ ,]+\d\d?:[\d:]+( ?[AP]M)?)?", text)
    times = set(possible_times(text)) if is_local else set()
    return times.pop() if len(times) == 1 else datetime.fromisoformat(text)

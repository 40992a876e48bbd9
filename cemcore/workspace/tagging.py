"""Tags, which put a cause on an interval."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from cemcore import store
from cemcore.domain.causes import Tag
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.units import format_range
from cemcore.readers.tables.tags import TagTable, read_tags
from cemcore.store.sql import Cursor
from cemcore.workspace.base import AnyPath, author_name
from cemcore.workspace.vocabulary import known_cause

if TYPE_CHECKING:
    from cemcore.workspace import Workspace

LONGEST_NOTE = 2000


def tags(self: "Workspace", case: str | None = None) -> list[Tag]:
    """Return the tags that count, oldest first. A depth has one cause: a later tag covers the earlier ones.

    A tag that is partly covered comes as the parts that are left, each with its `id`.

    Args:
        case: The name of a case. The default is every case.
    """
    with self._lease.read() as db:
        return store.edits.tags(db, [store.cases.case_id(db, case)] if case else None)


def add_tag(
    self: "Workspace",
    case: str,
    top_m: float,
    bottom_m: float,
    cause: str,
    note: str = "",
    author: str | None = None,
    token: str | None = None,
    time: datetime | None = None,
) -> int:
    """Put a cause on an interval, over any earlier one, and return the number of the edit, which `undo` takes.

    Args:
        case: The name of the case.
        top_m: The top of the interval, in metres.
        bottom_m: The bottom of the interval, in metres.
        cause: The name of one of the `causes`.
        note: Any remark.
        author: Who makes the change. The default is the name of the account.
        token: Any unique text. A call that repeats a token changes nothing, so it is safe to retry.
        time: When the tag was made. The default is now.

    Example:
        >>> edit = workspace.add_tag("Simulated A", 2500, 2504, "channel", "On the low side")
        >>> workspace.tags("Simulated A")[-1].note
        'On the low side'
    """
    interval = Interval(top_m, bottom_m)
    if not math.isfinite(interval.length_m):
        raise InputError("A tag needs a top and a bottom.")
    with self._lease.write() as db:
        if token and (edit := store.edits.with_token(db, token)):
            return edit
        known_cause(self, cause)
        tag = Tag(top_m, bottom_m, 0, case, cause, note, author_name(author), time or datetime.now(UTC))
        return _store(self, db, [tag], token)


def _store(workspace: "Workspace", db: Cursor, tags: Sequence[Tag], token: str | None = None) -> int:
    """Store each tag as an edit of its own, and return the number of the last."""
    if (longest := max((len(tag.note) for tag in tags), default=0)) > LONGEST_NOTE:
        raise InputError(f"A note can have {LONGEST_NOTE:,} characters, and this one has {longest:,}.")
    causes, cases = workspace.causes(), {name: workspace.summary(name) for name in {tag.case for tag in tags}}
    rows = []
    for tag in tags:
        depths = format_range(tag.top_m, tag.bottom_m, cases[tag.case].depth_unit)
        rows.append((tag, cases[tag.case].id, f"Tagged {depths} as {causes[tag.cause].title}"))
    return store.edits.add_tags(db, rows, token)


def remove_tag(self: "Workspace", tag: int, author: str | None = None, token: str | None = None) -> None:
    """Remove a tag. The label that the Inspector stored with a label error goes too.

    Args:
        tag: The `id` of the tag.
        author: Who makes the change. The default is the name of the account.
        token: Any unique text. A call that repeats a token changes nothing, so it is safe to retry.
    """
    with self._lease.write() as db:
        if not (token and store.edits.with_token(db, token)):
            self.undo(tag, author, token)
            store.edits.turn(db, store.steps.made_with(db, tag), author_name(author), back=True)


def add_note(
    self: "Workspace",
    case: str,
    top_m: float,
    bottom_m: float,
    note: str,
    author: str | None = None,
    token: str | None = None,
) -> None:
    """Put a note on the tags in an interval, by tagging those depths again with the cause that they have.

    Args:
        case: The name of the case.
        top_m: The top of the interval, in metres.
        bottom_m: The bottom of the interval, in metres.
        note: The remark.
        author: Who makes the change. The default is the name of the account.
        token: Any unique text. A call that repeats a token changes nothing, so it is safe to retry.
    """
    interval = Interval(top_m, bottom_m)
    with self._lease.write() as db:
        if token and store.edits.with_token(db, token):
            return
        if not (tagged := [tag for tag in self.tags(case) if tag.overlap_m(interval)]):
            raise InputError("A note belongs to a tag, and these depths have none. Press a cause's key to store both.")
        for tag in tagged:
            part = tag.intersection(interval)
            self.add_tag(case, part.top_m, part.bottom_m, tag.cause, note, author, token if tag is tagged[0] else None)


def tagged_intervals(workspace: "Workspace", case: str, cause: str) -> list[Interval]:
    """Return the intervals of a case that are tagged with a cause."""
    return [tag for tag in workspace.tags(case) if tag.cause == cause]


def import_tags(
    self: "Workspace",
    path: AnyPath,
    case: str | None = None,
    author: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    wells: Mapping[str, str] | None = None,
) -> TagTable:
    """Store a table of tags, and return those that were new. If any row has a fault, nothing is stored.

    Args:
        path: The file to read.
        case: The case of the rows, for a file that does not name it.
        author: Who signs the rows that name nobody. The default is the name of the account.
        columns: The file's column for each field that is not recognised, such as `{"top": "Techo"}`.
        encoding: The code page of a text file that is neither Unicode nor Western European, such as `gbk`.
        wells: A case for each well that the file calls otherwise, such as `{"NO 15/9-F-9": "F-9"}`.
    """
    with self.held():
        causes, known, case = self.causes(), self.cases(), case and self.summary(case).name
    table = read_tags(path, causes, known, case=case, columns=columns, encoding=encoding, wells=wells)

    def identity(tag: Tag) -> tuple[object, ...]:
        depths = (round(tag.top_m, 5), round(tag.bottom_m, 5))
        return (tag.case, *depths, tag.cause, tag.note, author_name(tag.author or author).lower())

    with self._lease.write() as db:
        stored = set(map(identity, [*self.tags(), *store.edits.tag_events(db)]))
        new = [tag for tag in table.tags if identity(tag) not in stored]
        if new:
            _store(self, db, [replace(tag, author=author_name(tag.author or author)) for tag in new])
    return TagTable(new, table.findings)

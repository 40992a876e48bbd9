"""Steps: what one person stored on one page with one key or button, and takes back with one.

A step lists its edits of labels and tags, and its changes of zones, context and settings. Each undo or redo of it adds
a token to its `turns`, so it is taken back while their number is odd.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from cemcore.domain.runs import Step
from cemcore.store.sql import Cursor, records, scalar

_OWN = "page = $1 AND lower(author) = lower($2)"
_TAKEN_BACK = "len(turns) % 2 = 1"
_SUMMARY = """coalesce(
    if(len(step.edits) > 2, 'Made ' || len(step.edits) || ' changes to labels or tags', NULL),
    (SELECT string_agg(summary, '. ' ORDER BY id) FROM edits WHERE id BETWEEN step.edits[1] AND step.edits[-1]
         AND id IN step.edits),
    (SELECT 'Changed the ' || string_agg(DISTINCT kind, ' and ')
         || CASE count(DISTINCT name) WHEN 0 THEN '' WHEN 1 THEN ' of ' || min(name)
            ELSE ' of ' || count(DISTINCT name) || ' cases' END
     FROM changes LEFT JOIN cases ON id = case_id WHERE changes.number IN step.changes),
    '')"""


def add(
    db: Cursor,
    page: str,
    author: str,
    token: str,
    place: Mapping[str, Any],
    edits: Sequence[int],
    changes: Sequence[int],
) -> None:
    """Add to the step with this token, or start one. A new step ends the redoing of those that were taken back."""
    query = "UPDATE steps SET edits = edits || $2::INTEGER[], changes = changes || $3::INTEGER[] WHERE token = $1"
    if not scalar(db, query, token, edits, changes):
        db.execute(f"UPDATE steps SET page = NULL WHERE {_OWN} AND {_TAKEN_BACK}", [page, author])
        db.execute(
            "INSERT INTO steps SELECT count(*) + 1, ?, ?, ?, ?, ?, ?, [] FROM steps",
            [page, author, token, json.dumps(place), edits, changes],
        )


def steps(db: Cursor, page: str, author: str, most: int) -> list[Step]:
    """Return at most so many of an author's steps on a page that can be undone, and as many to redo, oldest first."""
    if not scalar(db, f"SELECT count(*) FROM steps WHERE {_OWN}", page, author):  # the usual case, and far quicker
        return []
    return records(
        db,
        lambda place, **rest: Step(place=json.loads(place), **rest),
        f"""SELECT token AS id, {_SUMMARY} AS summary, place, {_TAKEN_BACK} AS taken_back FROM (
                FROM steps WHERE {_OWN}
                QUALIFY row_number() OVER (PARTITION BY {_TAKEN_BACK} ORDER BY if({_TAKEN_BACK}, number, -number)) <= $3
            ) AS step ORDER BY number""",
        page,
        author,
        most,
    )


def contents(db: Cursor, token: str, author: str) -> tuple[list[int], list[int], list[str]] | None:
    """Return the edits, the changes and the turns of an author's step."""
    query = "SELECT (edits, changes, turns) FROM steps WHERE token = ? AND lower(author) = lower(?)"
    return scalar(db, query, token, author)


def turn(db: Cursor, token: str, by: str) -> None:
    db.execute("UPDATE steps SET turns = list_append(turns, ?) WHERE token = ?", [by, token])


def forget_emptied(db: Cursor) -> None:
    """Take those steps off their pages of which nothing is left, as after their case was deleted."""
    db.execute(
        """UPDATE steps SET page = NULL WHERE len(edits || changes) > 0
           AND number NOT IN (
               SELECT number FROM (SELECT number, unnest(edits) AS id FROM steps) JOIN edits USING (id)
               WHERE coalesce(undoes, redoes, id) IN (SELECT edit FROM label_events UNION SELECT edit FROM tag_events))
           AND NOT list_has_any(changes, (SELECT coalesce(list(number), []) FROM changes))"""
    )


def made_with(db: Cursor, tag: int) -> list[int]:
    """Return the edits that labelled in the step that made a tag, as that of a label error does."""
    query = "SELECT DISTINCT edit FROM label_events WHERE edit IN (SELECT unnest(edits) FROM steps WHERE edits[1] = ?)"
    return [edit for (edit,) in db.execute(query, [tag]).fetchall()]


def covered_by(db: Cursor, edits: Sequence[int]) -> str | None:
    """Return who has since written over any of these edits' labels in their own layer, as a restore does."""
    return scalar(
        db,
        """SELECT arg_max(edits.author, edits.id)
           FROM label_history AS own JOIN labels AS later USING (case_id, scale, source, author)
               JOIN edits ON edits.id = later.edit
           WHERE own.edit IN $1::INTEGER[] AND later.edit > list_max($1::INTEGER[])
               AND later.top_m < own.bottom_m AND later.bottom_m > own.top_m""",
        edits,
    )

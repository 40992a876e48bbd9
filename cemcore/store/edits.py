"""Labels and tags, as append-only events. An edit groups the events of one step; an undo is one more edit."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import polars as pl

from cemcore.domain.causes import Tag, standing_tags
from cemcore.domain.labels import Label, standing
from cemcore.domain.runs import Edit
from cemcore.store.cases import shifts
from cemcore.store.sql import OF_CASES, Cursor, as_frame, frame, insert, records, scalar


def now() -> datetime:
    """Return the time as it is stored: in UTC, without a zone."""
    return datetime.now(UTC).replace(tzinfo=None)


def start(db: Cursor, author: str, summary: str, token: str | None = None) -> int:
    """Record a new edit and return its number."""
    edit, author = latest(db) + 1, _spellings(db).get(author.lower(), author)
    db.execute("INSERT INTO edits VALUES (?, ?, ?, ?, ?, NULL, NULL)", [edit, now(), author, summary, token])
    return edit


def _spellings(db: Cursor) -> dict[str, str]:
    """Return each author's name as it was first spelled, by its lower case. "anna" and "Anna" are one person."""
    query = "SELECT author FROM edits UNION SELECT author FROM label_events"
    return {name.lower(): name for (name,) in db.execute(query).fetchall()}


def latest(db: Cursor) -> int:
    return scalar(db, "SELECT coalesce(max(id), 0) FROM edits")


def with_token(db: Cursor, token: str) -> int | None:
    return scalar(db, "SELECT id FROM edits WHERE token = ?", token)


def turn(db: Cursor, edits: Sequence[int], author: str, back: bool, token: str | None = None) -> None:
    """Reverse what these edits did or, unless `back`, do it again. One that is an undo is reversed by a redo."""
    db.execute(
        """INSERT INTO edits BY NAME
           SELECT $2 + row_number() OVER (ORDER BY own.id) AS id, $3 AS time, $4 AS author, $6 AS token,
               if(undo, 'Undid: ', 'Redid: ') || made.summary AS summary,
               if(undo, made.id, NULL) AS undoes, if(undo, NULL, made.id) AS redoes
           FROM (SELECT *, (undoes IS NULL) = $5 AS undo FROM edits WHERE id IN $1::INTEGER[]) AS own
               JOIN edits AS made ON made.id = coalesce(own.undoes, own.redoes, own.id)""",
        [edits, latest(db), now(), _spellings(db).get(author.lower(), author), back, token],
    )


def is_original(db: Cursor, edit: int) -> bool:
    """Tell whether an edit exists and made labels or a tag, as an undo or a redo does not."""
    return bool(scalar(db, "SELECT coalesce(undoes, redoes) IS NULL FROM edits WHERE id = ?", edit))


def history(db: Cursor, case_id: int, layer: tuple[str, str] | None = None) -> list[Edit]:
    """Return every edit of a case, or of one author's labels of one source, undos included, newest first."""
    return records(
        db,
        lambda time, **rest: Edit(time=time.replace(tzinfo=UTC), **rest),
        """SELECT id, time, author, summary, id IN (FROM undone_edits) AS undone,
               (SELECT any_value(scale) FROM label_events WHERE edit = coalesce(undoes, redoes, id)) AS scale
           FROM edits
           WHERE coalesce(undoes, redoes, id) IN (
               SELECT edit FROM label_events
               WHERE case_id = $1 AND coalesce(source = $2 AND lower(author) = lower($3), true)
               UNION SELECT edit FROM tag_events WHERE case_id = $1 AND $2 IS NULL)
           ORDER BY id DESC""",
        case_id,
        *(layer or (None, None)),
    )


def label_revision(db: Cursor, scale: str, tags: bool = True) -> int:
    """Return the last edit to what a model on this scale learns from: labels and, with `tags`, bad data.

    A tag that covers one of bad data counts too, since it brings those depths back.
    """
    return scalar(
        db,
        """SELECT coalesce(max(id), 0) FROM edits WHERE coalesce(undoes, redoes, id) IN (
               SELECT edit FROM label_events WHERE scale = ?
               UNION SELECT edit FROM tag_events AS later WHERE ? AND EXISTS (
                   FROM tag_events WHERE cause = 'bad_data' AND case_id = later.case_id AND edit <= later.edit
                       AND top_m < later.bottom_m AND bottom_m > later.top_m))""",
        scale,
        tags,
    )


def add_labels(db: Cursor, edit: int, case_id: int, scale: str, labels: Sequence[Label]) -> None:
    """Store labels at the depths as logged, so that they move with their source's depth shift."""
    spellings = _spellings(db)
    labels = [replace(each, author=spellings.setdefault(each.author.lower(), each.author)) for each in labels]
    shift_m = pl.col("source").replace_strict(shifts(db, case_id), default=0.0, return_dtype=pl.Float64)
    rows = as_frame(labels).drop("order").with_row_index("position").with_columns(pl.col("top_m", "bottom_m") - shift_m)
    insert(db, "label_events", rows, edit=edit, case_id=case_id, scale=scale)


def move_with_every_log(db: Cursor, case_id: int, down_m: float) -> None:
    """Move a case's combined labels and its tags, which belong to no one source and so have no depth shift."""
    moved = "SET top_m = top_m + $2, bottom_m = bottom_m + $2 WHERE case_id = $1 AND $2 != 0"
    db.execute(f"UPDATE label_events {moved} AND source = 'combined'", [case_id, down_m])
    db.execute(f"UPDATE tag_events {moved}", [case_id, down_m])


def label_events(
    db: Cursor, keys: Sequence[int] | None = None, scale: str | None = None, as_of: int | None = None
) -> defaultdict[tuple[Any, ...], pl.DataFrame]:
    """Return the events that are not undone, or were not just after the edit `as_of`, by case id and scale.

    They come oldest first, as frames, since those of a whole field then load in a moment. See `layers`.
    """
    query = f"""SELECT case_id, scale,
                    top_m, bottom_m, source, label, author, blind, unsure, assisted, mapped_from, edit
                FROM label_history WHERE {OF_CASES} AND scale = coalesce($2, scale) AND edit <= $3 AND edit NOT IN (
                    SELECT coalesce(undoes, redoes) FROM edits WHERE id <= $3 AND coalesce(undoes, redoes) IS NOT NULL
                    GROUP BY ALL HAVING arg_max(undoes IS NOT NULL, id))
                ORDER BY edit, position"""
    rows = frame(db, query, keys, scale, latest(db) if as_of is None else as_of)
    none = rows.drop("case_id", "scale").clear()
    return defaultdict(lambda: none, rows.partition_by("case_id", "scale", as_dict=True, include_key=False))


def layers(events: pl.DataFrame) -> list[Label]:
    """Return the labels that stand after one of the frames of `label_events`."""
    return standing([Label(*row) for row in events.iter_rows()])


def scales_in_use(db: Cursor) -> list[str]:
    """Return the names of the scales that have labels, in the order they were first used."""
    query = "SELECT scale FROM labels WHERE label > 0 GROUP BY scale ORDER BY min(edit)"
    return [name for (name,) in db.execute(query).fetchall()]


def add_tags(db: Cursor, tags: Sequence[tuple[Tag, int, str]], token: str | None = None) -> int:
    """Store each tag, with its case's id and a summary, as an edit of its own. Return the number of the last."""
    first, spellings = latest(db) + 1, _spellings(db)
    rows = pl.DataFrame(
        {
            "edit": edit,
            "time": tag.time.astimezone(UTC).replace(tzinfo=None),
            "author": spellings.setdefault(tag.author.lower(), tag.author),
            "summary": summary,
            "case_id": case_id,
            "top_m": float(tag.top_m),
            "bottom_m": float(tag.bottom_m),
            "cause": tag.cause,
            "note": tag.note.strip(),
        }
        for edit, (tag, case_id, summary) in enumerate(tags, first)
    )
    insert(db, "edits", rows.select("time", "author", "summary", id="edit"), token=token)
    insert(db, "tag_events", rows.drop("time", "author", "summary"))
    return first + len(tags) - 1


def tags(db: Cursor, keys: Sequence[int] | None = None) -> list[Tag]:
    """Return the tags as they are shown: at each depth, the latest."""
    return standing_tags(tag_events(db, keys))


def tag_events(db: Cursor, keys: Sequence[int] | None = None) -> list[Tag]:
    """Return the tag events that are not undone, oldest first, whether or not later ones cover them."""
    return records(
        db,
        lambda time, **rest: Tag(time=time.replace(tzinfo=UTC), **rest),
        f"""SELECT top_m, bottom_m, edit AS id, name AS "case", cause, note, author, time
            FROM tags JOIN cases ON id = case_id WHERE {OF_CASES} ORDER BY edit""",
        keys,
    )

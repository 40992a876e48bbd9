"""Steps: what one person did with one key, and takes back with one key.

A step is an edit. The table `step_parts` ties other edits to it: those that follow it up, such as the new label of a
label error, and those by which it was taken back and brought back.
"""

from typing import Literal

from cemcore.domain.runs import Step
from cemcore.store.sql import Cursor, records, scalar

Part = Literal["follows", "takes_back", "brings_back"]
Layer = tuple[str, str, str]
"""A scale, a source, and the author whose labels they are."""

_LABELLED = """SELECT edit, if(count(*) = 1, min(top_m), NULL) AS top_m,
                   if(count(*) = 1, min(bottom_m), NULL) AS bottom_m
               FROM label_history WHERE case_id = $1 AND scale = $3 AND source = $4 AND lower(author) = lower($5)
               GROUP BY edit"""
_TAGGED = """SELECT edit, min(top_m) AS top_m, max(bottom_m) AS bottom_m
             FROM tag_events WHERE case_id = $1 GROUP BY edit"""
_LAST_UNDO_OR_REDO = """SELECT step, max(edit) AS last_edit, arg_max(part, edit) = 'takes_back' AS taken_back
            FROM step_parts WHERE part != 'follows' GROUP BY step"""


def steps(db: Cursor, case_id: int, author: str, layer: Layer | None) -> list[Step]:
    """Return an author's steps on a layer of labels, or else on the tags, in the order in which they last changed.

    One that was taken back is left out once a new step has followed.
    """
    return records(
        db,
        lambda id, token, **rest: Step(token or id, **rest),
        f"""SELECT id, token, summary, top_m, bottom_m, coalesce(undos.taken_back, false) AS taken_back
            FROM edits JOIN ({_LABELLED if layer else _TAGGED}) AS touched ON edit = coalesce(undoes, redoes, id)
                LEFT JOIN ({_LAST_UNDO_OR_REDO}) AS undos ON step = id
            WHERE lower(author) = lower($2) AND id NOT IN (SELECT edit FROM step_parts)
            QUALIFY undos.taken_back IS NOT true OR last_edit > max(id) OVER ()
            ORDER BY coalesce(last_edit, id)""",
        case_id,
        author,
        *(layer or ()),
    )


def add_part(db: Cursor, edit: int, step: int, part: Part) -> None:
    db.execute("INSERT INTO step_parts VALUES (?, ?, ?)", [edit, step, part])


def is_taken_back(db: Cursor, step: int) -> bool:
    return bool(scalar(db, f"SELECT taken_back FROM ({_LAST_UNDO_OR_REDO}) WHERE step = ?", step))


def effects(db: Cursor, step: int) -> list[tuple[int, bool]]:
    """Return each edit of labels or tags that a step acts on, and whether it undoes it, as removing a tag does."""
    query = """SELECT coalesce(undoes, redoes, id), undoes IS NOT NULL FROM edits
               WHERE id = $1 OR id IN (SELECT edit FROM step_parts WHERE step = $1 AND part = 'follows') ORDER BY id"""
    return db.execute(query, [step]).fetchall()


def covered_by(db: Cursor, edit: int) -> str | None:
    """Return who has since written over any of an edit's labels in their own layer, as a restore does."""
    return scalar(
        db,
        """SELECT arg_max(edits.author, edits.id)
           FROM label_history AS own JOIN labels AS later USING (case_id, scale, source, author)
               JOIN edits ON edits.id = later.edit
           WHERE own.edit = $1 AND later.edit > $1 AND later.top_m < own.bottom_m AND later.bottom_m > own.top_m""",
        edit,
    )

"""The log viewer's undo and redo, which work on whole steps and are read from the stored history."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from cemcore import store
from cemcore.domain.errors import InputError
from cemcore.domain.runs import Step
from cemcore.store.sql import Cursor
from cemcore.store.steps import Layer

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def own_steps(workspace: "Workspace", case_id: int, author: str, layer: Layer | None = None) -> list[Step]:
    """Return what an author can undo and redo on a layer of labels, or else on the tags, the latest changed last."""
    with workspace._lease.read() as db:
        return store.steps.steps(db, case_id, author, layer)


@contextmanager
def follow_up(workspace: "Workspace", step: int | str | None) -> Iterator[None]:
    """Make the edits that are stored within the block part of an earlier step, if one is given, and undone with it."""
    with workspace._lease.write() as db:
        before = store.edits.latest(db)
        yield
        if step:
            for edit in range(before + 1, store.edits.latest(db) + 1):
                store.steps.add_part(db, edit, _number(db, step), "follows")


def undo_or_redo_step(workspace: "Workspace", step: int | str, back: bool, author: str, token: str) -> None:
    """Take a step back, or bring it back. If that would not do what it says, it is refused."""
    with workspace._lease.write() as db:
        if store.edits.with_token(db, token):
            return
        number = _number(db, step)
        effects = store.steps.effects(db, number)
        if store.steps.is_taken_back(db, number) == back:
            raise InputError(f"That change has been {'undone' if back else 'redone'} already.")
        if other := store.steps.covered_by(db, effects[0][0]):
            raise InputError(f"{other} has changed those labels since. Use the history to go back.")
        for index, (edit, undoes) in enumerate(effects):
            (workspace.redo if undoes == back else workspace.undo)(edit, author, None if index else token)
            store.steps.add_part(db, store.edits.latest(db), number, "takes_back" if back else "brings_back")
        if {tag.cause for tag in workspace.tags()} - workspace.causes().keys():
            raise InputError("The cause of that tag has been removed.")


def _number(db: Cursor, step: int | str) -> int:
    number = store.edits.with_token(db, step) if isinstance(step, str) else step
    if number is None or not store.steps.effects(db, number):
        raise InputError("The change that this refers to was not stored.")
    return number

"""The one undo: a person takes back the last thing that they stored on a page, and nothing else."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any, cast
from uuid import uuid4

from cemcore import store
from cemcore.domain.context import Item
from cemcore.domain.errors import InputError
from cemcore.domain.runs import Step
from cemcore.domain.scales import Scale
from cemcore.store.changes import Change
from cemcore.store.lease import Lease, lease_of
from cemcore.store.small_tables import TABLES, Subject
from cemcore.store.sql import Cursor
from cemcore.workspace.base import author_name
from cemcore.workspace.interpreting import change_own_intervals
from cemcore.workspace.tracing import change_redrawn

if TYPE_CHECKING:
    from cemcore.workspace import Workspace

MOST_STEPS = 200  # listed at a time; earlier ones follow as these are undone


@dataclass(frozen=True)
class _PageLease:
    """A lease that records each transaction as a step."""

    lease: Lease
    page: str
    author: str
    place: Callable[[], Mapping[str, Any]]
    token: str | None

    def __getattr__(self, name: str) -> Any:
        return getattr(self.lease, name)

    @contextmanager
    def write(self, incidental: bool = False) -> Iterator[Cursor]:
        is_step = not (incidental or self.lease.in_transaction)
        with self.lease.write(incidental) as db:
            if not is_step:
                yield db
                return
            edit, change = store.edits.latest(db), store.changes.latest(db)
            before = None if self.token else store.small_tables.subjects(db)  # a log viewer changes none of them
            yield db
            if before is not None:
                _record_small_tables(db, before)
            made = list(range(edit + 1, store.edits.latest(db) + 1)), store.changes.since(db, change)
            if any(made) or not self.token:
                store.steps.add(db, self.page, self.author, self.token or uuid4().hex, self.place(), *made)


def _record_small_tables(db: Cursor, before: Mapping[tuple[str, int], set[Subject]]) -> None:
    after, known = store.small_tables.subjects(db), {0, *store.cases.every_id(db)}
    for kind, case_id in sorted({*before, *after}):
        old, new = (each.get((kind, case_id), set()) for each in (before, after))
        if old != new and case_id in known:  # nothing is kept of a case that was deleted
            store.changes.add(db, kind, {case_id: (list(new - old), list(old - new))})


def for_page(
    self: "Workspace", page: str, author: str, place: Callable[[], Mapping[str, Any]] = dict, token: str | None = None
) -> "Workspace":
    """Return this workspace, with whatever is stored through it recorded as one person's `steps` on one page.

    Args:
        page: The name of the page.
        author: The person.
        place: A function that says where they are, as anything that JSON can hold. Each step keeps its answer.
        token: The `id` of the step. Calls that share one are one step, if they store anything that can be undone.
            By default, each call is a step of its own.

    Example:
        >>> edit = workspace.for_page("inspector", "Ada").add_tag("Simulated A", 2500, 2504, "channel")
        >>> (step,) = workspace.steps("inspector", "Ada")
        >>> workspace.undo_step(step.id, "Ada")
        >>> workspace.tags()
        []
    """
    recording = copy(self)
    recording._lease = cast(Lease, _PageLease(lease_of(self.path), page, author, place, token))
    return recording


def steps(self: "Workspace", page: str, author: str) -> list[Step]:
    """Return a person's latest steps on a page, oldest first. Those that are `taken_back` come last.

    Args:
        page: The name of the page.
        author: The person.
    """
    with self._lease.read() as db:
        return store.steps.steps(db, page, author, MOST_STEPS)


def undo_step(self: "Workspace", step: str, author: str, token: str | None = None) -> None:
    """Take back what a step stored, unless somebody has changed the same thing since.

    Args:
        step: The `id` of one of the person's `steps`.
        author: The person.
        token: Any unique text. A call that repeats a token changes nothing, so it is safe to retry.
    """
    _turn_step(self, step, author, token or uuid4().hex, back=True)


def redo_step(self: "Workspace", step: str, author: str, token: str | None = None) -> None:
    """Bring back a step that was taken back.

    Args:
        step: The `id` of one of the person's `steps`.
        author: The person.
        token: Any unique text. A call that repeats a token changes nothing, so it is safe to retry.
    """
    _turn_step(self, step, author, token or uuid4().hex, back=False)


def _turn_step(workspace: "Workspace", step: str, author: str, token: str, back: bool) -> None:
    with lease_of(workspace.path).write() as db:  # not the page's lease, since this is no new step
        if (contents := store.steps.contents(db, step, author)) is None:
            raise InputError("The change that this refers to was not stored.")
        edits, numbers, turns = contents
        if token in turns:
            return
        if len(turns) % 2 == back:
            raise InputError(f"That change has been {'undone' if back else 'redone'} already.")
        if other := store.steps.covered_by(db, edits):
            raise InputError(f"{other} has changed those labels since. Use the history to go back.")
        store.edits.turn(db, edits, author_name(author), back)
        scales = workspace.scales()
        changes = [each for each in store.changes.numbered(db, numbers) if each.undone != back]
        for change in reversed(changes) if back else changes:
            turn_change(workspace, change, overrides=False)
        if {tag.cause for tag in workspace.tags()} - workspace.causes().keys():
            raise InputError("The cause of that tag has been removed.")
        if changes:
            _check_scales(workspace, db, scales)
        store.steps.turn(db, step, token)


def _check_scales(workspace: "Workspace", db: Cursor, before: Mapping[str, Scale]) -> None:
    """Refuse an undo that has taken away a scale that is in use, or classes that have labels."""
    now, labelled = workspace.scales(), [name for name in before if store.edits.label_revision(db, name, tags=False)]
    for name in filter(None, (*labelled, store.vocabulary.team_scale(db), *store.vocabulary.case_scales(db).values())):
        if name not in now or (name in labelled and now[name].classes != before[name].classes):
            raise InputError(f"The scale {name!r} has been used or removed since, so this stays as it is.")


def turn_change(workspace: "Workspace", change: Change, overrides: bool = True) -> None:
    """Undo a change, or redo one that is undone. Unless it `overrides` them, later changes in its way refuse it."""
    case = workspace.summary_by_id(change.case_id).name if change.case_id else "the team"
    coming, going = (change.added, change.removed) if change.undone else (change.removed, change.added)
    with workspace._lease.write() as db:
        (stored, alter, clash), latest = _items(workspace, case, change), store.changes.latest(db)
        clashing = [old for old in stored if old not in going and any(clash(old, new) for new in coming)]
        if not overrides and (clashing or any(each not in stored for each in going)):
            raise InputError(f"Somebody has changed that in the {change.kind} of {case} since, so it stays as it is.")
        alter(case, coming, [*going, *clashing])
        store.changes.mark(db, change, not change.undone, latest)


def _items(
    workspace: "Workspace", case: str, change: Change
) -> tuple[Sequence[Any], Callable[..., object], Callable[[Any, Any], bool]]:
    """Return a case's items of a kind, the method that adds and removes them, and whether two exclude each other."""
    match change.kind:
        case kind if kind in TABLES:
            with workspace._lease.read() as db:
                held = list(store.small_tables.subjects(db).get((kind, change.case_id), ()))
            return held, partial(_change_rows, workspace, change), lambda one, other: one.key == other.key
        case "zones":
            return workspace.zones(case), workspace.change_zones, lambda one, other: False
        case "context":
            return workspace.context(case).items, workspace.change_context, Item.clashes
        case "traces":
            with workspace._lease.read() as db:
                drawn = store.prints.redrawn(db, store.cases.case_id(db, case))
            return drawn, partial(change_redrawn, workspace), lambda one, other: False
        case "interpretation":
            intervals = workspace.inputs(case).statements.intervals
            return intervals, partial(change_own_intervals, workspace), lambda one, other: one.overlap_m(other) > 0
        case _:
            own = [each for each in workspace.header(case).settings if each.origin == "user"]
            place = attrgetter("key", "top_m", "bottom_m")
            return own, workspace.change_settings, lambda one, other: place(one) == place(other)


def _change_rows(workspace: "Workspace", change: Change, _: str, *rows: Sequence[Subject]) -> None:
    with workspace._lease.write() as db:
        store.small_tables.change(db, change.kind, change.case_id, *rows)

"""Labels: making them, undoing them, and counting them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from cemcore import store
from cemcore.domain.cases import CaseSummary, Source
from cemcore.domain.errors import InputError
from cemcore.domain.labels import UNLABELLED, Label, segment_labels, settled
from cemcore.domain.runs import Edit
from cemcore.domain.scales import Scale
from cemcore.domain.units import format_range
from cemcore.store.sql import Cursor
from cemcore.workspace.base import author_name
from cemcore.workspace.cache import cached

if TYPE_CHECKING:
    from cemcore.workspace import Workspace

THINNEST_M = 1e-6
COUNTS = pl.Schema({"case": pl.String, "source": pl.String, "label": pl.Int8, "metres": pl.Int64})
MOST_COUNTED = 2000  # cases whose counts are kept, so that a new label recounts one case and not a field


def _check(labels: Sequence[Label], case: CaseSummary, scale: Scale) -> None:
    if not labels:
        raise InputError("There are no labels to store.")
    for label in labels:
        if label.source not in (*case.sources, "combined"):
            raise InputError(f"{case.name} has no {label.source} log to label.")
        if label.label not in (UNLABELLED, *scale.numbers):
            raise InputError(f"The scale {scale.name!r} has classes 1 to {scale.size}, and no class {label.label}.")
        if not THINNEST_M <= label.length_m < math.inf:
            raise InputError("A label needs a top and a deeper bottom.")


def _describe(labels: Sequence[Label], case: CaseSummary, scale: Scale) -> str:
    depths = format_range(min(each.top_m for each in labels), max(each.bottom_m for each in labels), case.depth_unit)
    if len(labels) > 1:
        return f"Labelled {len(labels)} intervals at {depths}"
    (only,) = labels
    return f"Labelled {only.source} {depths} as {scale.title(only.label)}" if only.label else f"Erased {depths}"


def layers(self: "Workspace", case: str, scale: str | None = None) -> list[Label]:
    """Return everybody's labels as they stand, oldest first. Those of different authors may overlap.

    Args:
        case: The name of the case.
        scale: The name of a scale. The default is the team's.
    """
    with self._lease.read() as db:
        return _layers(db, case, self.scale(scale))


def labels(
    self: "Workspace", case: str, source: Source, scale: str | None = None, blind_only: bool = False
) -> list[Label]:
    """Return the labels that train and score a model: at each depth, the latest that is not marked unsure.

    An accepted draft counts only where nobody has chosen a class.

    Args:
        case: The name of the case.
        source: `sonic`, `ultrasonic` or `combined`.
        scale: The name of a scale. The default is the team's.
        blind_only: Whether to use only the labels that were made blind.
    """
    return settled(self.layers(case, scale), source, blind_only)


def add_labels(
    self: "Workspace",
    case: str,
    labels: Sequence[Label],
    scale: str | None = None,
    author: str | None = None,
    token: str | None = None,
) -> int:
    """Store labels over their authors' earlier ones, and return the number of the edit, which `undo` takes.

    Args:
        case: The name of the case.
        labels: The labels. Where they overlap the later one holds, and class 0 erases.
        scale: The name of a scale. The default is the team's.
        author: Who signs the edit, and any label that has no author. The default is the first label's author, else the
            name of the account.
        token: Any unique text. A call that repeats a token changes nothing, so it is safe to retry.

    Example:
        >>> from cemcore.domain.labels import Label
        >>> edit = workspace.add_labels("Simulated A", [Label(2500, 2510, "sonic", 2)], author="Ada")
        >>> [each.label for each in workspace.layers("Simulated A") if each.author == "Ada"]
        [2]
        >>> workspace.undo(edit)
        >>> [each.label for each in workspace.layers("Simulated A") if each.author == "Ada"]
        []
    """
    with self._lease.write() as db:
        if token and (edit := store.edits.with_token(db, token)):
            return edit
        summary, used = self.summary(case), self.scale(scale)
        _check(labels, summary, used)
        return _store_labels(
            self, case, labels, used, author or labels[0].author, _describe(labels, summary, used), token
        )


def undo(self: "Workspace", edit: int | str, author: str | None = None, token: str | None = None) -> None:
    """Take back labels or a tag. The history keeps both the edit and its undoing.

    Args:
        edit: The number of the edit, or its token.
        author: Who makes the change. The default is the name of the account.
        token: Any unique text. A call that repeats a token changes nothing, so it is safe to retry.
    """
    _undo_or_redo(self, edit, author, token, undo=True)


def redo(self: "Workspace", edit: int | str, author: str | None = None, token: str | None = None) -> None:
    """Bring back an edit that was undone.

    Args:
        edit: The number of the edit, or its token.
        author: Who makes the change. The default is the name of the account.
        token: Any unique text. A call that repeats a token changes nothing, so it is safe to retry.
    """
    _undo_or_redo(self, edit, author, token, undo=False)


def history(self: "Workspace", case: str, layer: tuple[Source, str] | None = None) -> list[Edit]:
    """Return who changed the labels and tags of a case and when, newest first.

    Args:
        case: The name of the case.
        layer: A source and an author, to list only the changes to those labels.
    """
    with self._lease.read() as db:
        return store.edits.history(db, store.cases.case_id(db, case), layer)


def restore(self: "Workspace", case: str, edit: int, scale: str | None = None, author: str | None = None) -> int:
    """Bring back the labels as they were just after an edit. This is a new edit, whose number is returned.

    Args:
        case: The name of the case.
        edit: The number of the edit to go back to. If it made labels, they must be on this scale.
        scale: The name of a scale. The default is that of the edit's labels, else the team's.
        author: Who makes the change. The default is the name of the account.
    """
    with self._lease.write() as db:
        its_scale = next((each.scale for each in self.history(case) if each.id == edit), None)
        used = self.scale(scale or its_scale)
        if its_scale not in (None, used.name):
            raise InputError(f"Change {edit} is on the scale {its_scale!r}. Choose a change on {used.name!r}.")
        erased = [replace(label, label=UNLABELLED) for label in _layers(db, case, used)]
        restored = [*erased, *_layers(db, case, used, as_of=edit)]
        if not restored:
            raise InputError(f"{case} had no labels on the scale {used.name!r} then, and has none now.")
        return _store_labels(self, case, restored, used, author, f"Restored the labels as of change {edit}")


def revision(self: "Workspace") -> int:
    """Return a number that rises with every change to labels or tags."""
    with self._lease.read() as db:
        return store.edits.latest(db)


def label_counts(self: "Workspace", scale: str | None = None) -> pl.DataFrame:
    """Return the `metres` in each class for every case and source. Label 0 counts the unlabelled ones.

    Args:
        scale: The name of a scale. The default is the team's.
    """
    with self._lease.snapshot() as db:
        used, cases = self.scale(scale), self.cases()
        events = store.edits.label_events(db, scale=used.name)
    counted = (_counted(self, case, used, events[case.id, used.name]) for case in cases)
    return pl.DataFrame([row for rows in counted for row in rows], COUNTS, orient="row")


@cached(MOST_COUNTED)
def _counted(
    workspace: "Workspace", case: CaseSummary, scale: Scale, events: pl.DataFrame
) -> list[tuple[str, Source, int, int]]:
    layers, rows = store.edits.layers(events), []
    for source in (*case.sources, "combined"):
        counts = np.bincount(segment_labels(settled(layers, source), case.tops_m), minlength=scale.size + 1)
        rows += [(case.name, source, label, metres) for label, metres in enumerate(counts.tolist())]
    return rows


def _layers(db: Cursor, case: str, scale: Scale, as_of: int | None = None) -> list[Label]:
    key = store.cases.case_id(db, case)
    return store.edits.layers(store.edits.label_events(db, [key], scale.name, as_of)[key, scale.name])


def _store_labels(
    workspace: "Workspace",
    case: str,
    labels: Sequence[Label],
    scale: Scale,
    author: str | None,
    what: str,
    token: str | None = None,
) -> int:
    author = author_name(author)
    labels = [replace(label, author=author_name(label.author or author)) for label in labels]
    with workspace._lease.write() as db:
        edit = store.edits.start(db, author, what, token)
        store.edits.add_labels(db, edit, store.cases.case_id(db, case), scale.name, labels)
    return edit


def _undo_or_redo(workspace: "Workspace", edit: int | str, author: str | None, token: str | None, undo: bool) -> None:
    with workspace._lease.write() as db:
        if token and store.edits.with_token(db, token):
            return
        number = store.edits.with_token(db, edit) if isinstance(edit, str) else edit
        if number is None or not store.edits.is_original(db, number):
            raise InputError("That change made no labels and no tag.")
        store.edits.turn(db, [number], author_name(author), undo, token)

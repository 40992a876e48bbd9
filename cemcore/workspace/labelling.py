"""Labels: making them, undoing them, and counting them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from cemcore.domain.cases import CaseSummary, Source
from cemcore.domain.errors import InputError
from cemcore.domain.labels import UNLABELLED, Label, segment_labels, settled, standing
from cemcore.domain.runs import Edit
from cemcore.domain.scales import Scale
from cemcore.domain.units import format_range
from cemcore.store import cases, edits
from cemcore.workspace.base import signed
from cemcore.workspace.cases import Cases
from cemcore.workspace.vocabulary import Vocabulary

THINNEST_M = 1e-6
COUNTS = pl.Schema({"case": pl.String, "source": pl.String, "label": pl.Int8, "metres": pl.Int64})
_Count = tuple[str, Source, int, int]
_COUNTED: dict[Path, dict[tuple[CaseSummary, Scale, Any], list[_Count]]] = {}
"""Each file's latest counts, by the state of each case, so that a new label recounts one case and not a field."""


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


def _count(events: Sequence[Label], case: CaseSummary, scale: Scale) -> list[_Count]:
    layers, rows = standing(events), []
    for source in (*case.sources, "combined"):
        counts = np.bincount(segment_labels(settled(layers, source), case.tops_m), minlength=scale.size + 1)
        rows += [(case.name, source, label, metres) for label, metres in enumerate(counts.tolist())]
    return rows


class Labelling(Cases, Vocabulary):
    def layers(self, case: str, scale: str | None = None) -> list[Label]:
        """Everybody's labels as they stand, oldest first. Those of different authors may overlap."""
        with self._lease.read() as db:
            events = edits.label_events(db, self.scale(scale).name, cases.case_id(db, case))
        return standing(next(iter(events.values()), []))

    def labels(self, case: str, source: Source, scale: str | None = None, blind_only: bool = False) -> list[Label]:
        """The labels that train and score a model: at each depth, the latest that is not marked unsure."""
        return settled(self.layers(case, scale), source, blind_only)

    def add_labels(
        self,
        case: str,
        labels: Sequence[Label],
        scale: str | None = None,
        author: str | None = None,
        token: str | None = None,
    ) -> int:
        """Paint labels, in order, over their authors' earlier ones. Returns the edit, which `undo` takes back whole.

        `author` signs the edit and any label that has no author. A repeated `token` stores nothing more, so that a
        browser can safely send an edit again.
        """
        with self._lease.write() as db:
            if token and (edit := edits.with_token(db, token)):
                return edit
            summary, used = self.summary(case), self.scale(scale)
            _check(labels, summary, used)
            return self._paint(case, labels, used, author or labels[0].author, _describe(labels, summary, used), token)

    def map_labels(self, scale: str, onto: str, classes: Mapping[int, int], author: str | None = None) -> int:
        """Copy all labels onto another scale, class by class, beneath any that it has. Returns how many."""
        with self._lease.write():
            old, new = self.scale(scale), self.scale(onto)
            if old == new or set(classes) != set(old.numbers) or not set(classes.values()) <= set(new.numbers):
                raise InputError(f"Give each class of {old.name!r} a class of another scale.")
            count = 0
            for case in self.cases():
                if mapped := [replace(each, label=classes[each.label]) for each in self.layers(case.name, old.name)]:
                    kept = self.layers(case.name, new.name)
                    self._paint(case.name, [*mapped, *kept], new, author, f"Mapped {old.name} onto {new.name}")
                    count += len(mapped)
            return count

    def undo(self, edit: int | str, author: str | None = None, token: str | None = None) -> None:
        """Take back labels or a tag, by the edit's number or token. The history keeps both the edit and its undoing."""
        self._revisit(edit, author, token, undo=True)

    def redo(self, edit: int | str, author: str | None = None, token: str | None = None) -> None:
        self._revisit(edit, author, token, undo=False)

    def history(self, case: str, layer: tuple[Source, str] | None = None) -> list[Edit]:
        """Who changed the labels and tags of a case, or one `layer` (source, author), and when. Newest first."""
        with self._lease.read() as db:
            return edits.history(db, cases.case_id(db, case), layer)

    def restore(self, case: str, edit: int, scale: str | None = None, author: str | None = None) -> int:
        """Bring back the labels as they were just after an edit. That is one more edit, so it can be undone."""
        with self._lease.write() as db:
            used = self.scale(scale)
            then = edits.label_events(db, used.name, cases.case_id(db, case), as_of=edit)
            erased = [replace(label, label=UNLABELLED) for label in self.layers(case, used.name)]
            restored = [*erased, *standing(next(iter(then.values()), []))]
            if not restored:
                raise InputError(f"{case} had no labels on the scale {used.name!r} then, and has none now.")
            return self._paint(case, restored, used, author, f"Restored the labels as of change {edit}")

    def revision(self) -> int:
        """A number that rises with every change to labels or tags."""
        with self._lease.read() as db:
            return edits.latest(db)

    def label_counts(self, scale: str | None = None) -> pl.DataFrame:
        """The `metres` in each class for every case and source. Label 0 counts the unlabelled ones."""
        with self._lease.snapshot() as db:
            used, kept = self.scale(scale), _COUNTED.get(self.path, {})
            changes = edits.last_label_changes(db, used.name)
            states = [(case, used, changes.get(case.name)) for case in self.cases()]
            stale = [state[0].name for state in states if state not in kept]
            events = edits.label_events(db, used.name, names=stale) if stale else {}
        counted = {state: kept.get(state) or _count(events.get(state[0].name, []), *state[:2]) for state in states}
        _COUNTED[self.path] = counted
        return pl.DataFrame([row for rows in counted.values() for row in rows], COUNTS, orient="row")

    def _paint(
        self, case: str, labels: Sequence[Label], scale: Scale, author: str | None, what: str, token: str | None = None
    ) -> int:
        author = signed(author)
        labels = [replace(label, author=signed(label.author or author)) for label in labels]
        with self._lease.write() as db:
            edit = edits.start(db, author, what, token)
            edits.add_labels(db, edit, cases.case_id(db, case), scale.name, labels)
        return edit

    def _revisit(self, edit: int | str, author: str | None, token: str | None, undo: bool) -> None:
        with self._lease.write() as db:
            if token and edits.with_token(db, token):
                return
            number = edits.with_token(db, edit) if isinstance(edit, str) else edit
            if number is None or (what := edits.summary_of(db, number)) is None:
                raise InputError("That change made no labels and no tag.")
            if undo:
                edits.start(db, signed(author), f"Undid: {what}", token, undoes=number)
            else:
                edits.start(db, signed(author), f"Redid: {what}", token, redoes=number)

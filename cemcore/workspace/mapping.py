"""Copying labels from one scale onto another."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from cemcore import store
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import paint
from cemcore.domain.labels import UNLABELLED, Label
from cemcore.workspace.base import author_name

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def map_labels(self: "Workspace", scale: str, onto: str, classes: Mapping[int, int], author: str | None = None) -> int:
    """Copy the labels of every case, archived or not, onto another scale, and return how many that changed.

    Labels that were made on the other scale stay, and the copies of an earlier mapping are replaced. It is one edit,
    which `history` lists and `undo` takes back.

    Args:
        scale: The name of the scale to copy from.
        onto: The name of the scale to copy to.
        classes: The new class for each old one.
        author: Who makes the change. The default is the name of the account.
    """
    with self._lease.write() as db:
        old, new = self.scale(scale), self.scale(onto)
        if old == new or set(classes) != set(old.numbers) or not set(classes.values()) <= set(new.numbers):
            raise InputError(f"Give each class of {old.name!r} a class of another scale.")
        events = store.edits.label_events(db, scale=new.name)
        count, changes = 0, {}
        for case in self.all_summaries():
            there = events[case.id, new.name]
            kept = store.edits.layers(there.filter(there["mapped_from"] != old.name))
            mapped = [
                replace(each, label=classes[each.label], mapped_from=old.name)
                for each in self.layers(case.name, old.name)
            ]
            wanted, present = _around(mapped, kept), _around(self.layers(case.name, new.name), kept)
            if wanted != present:
                changes[case.id] = [
                    *(replace(each, label=UNLABELLED, mapped_from=old.name) for each in present),
                    *wanted,
                ]
                unchanged = set(present)
                count += sum(not unchanged.issuperset(_around([each], kept)) for each in mapped)
        if changes:
            edit = store.edits.start(db, author_name(author), f"Mapped {old.name} onto {new.name}")
            for case_id, labels in changes.items():
                store.edits.add_labels(db, edit, case_id, new.name, labels)
    return count


def _around(labels: Sequence[Label], kept: Sequence[Label]) -> list[Label]:
    """Return the parts of the labels that no kept label of the same source covers."""
    parts = []
    for label in labels:
        holes = [replace(k, label=UNLABELLED) for k in kept if k.source == label.source and k.overlap_m(label)]
        parts += [part for part in paint([label, *holes]) if part.label != UNLABELLED]
    return parts

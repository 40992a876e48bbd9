"""Correcting what was read from prints: a stretch of a trace, and the layout of the next print."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from cemcore import store
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.prints import Layout, Redrawn
from cemcore.workspace.base import author_name

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def redraw(
    self: "Workspace",
    case: str,
    channel: str,
    top_m: float,
    bottom_m: float,
    points: Sequence[Sequence[float]] | None = (),
    author: str | None = None,
    token: str | None = None,
) -> None:
    """Replace a stretch of a channel that was traced from a print. What was traced is kept beneath it.

    Args:
        case: The name of the case.
        channel: The name of the channel.
        top_m: The top of the stretch.
        bottom_m: Its bottom.
        points: Pairs of a depth and a value, from the top to the bottom, which are joined by straight lines. With no
            pairs the stretch is null. None removes what people have drawn there.
        author: The person who drew it.
        token: The `id` of the step that this is, on a page. A call that repeats it changes nothing.
    """
    span = Interval(top_m, bottom_m)
    with self._lease.write() as db:
        if token and store.steps.contents(db, token, author_name(author)):
            return
        key = store.cases.case_id(db, case)
        width, shift_m = store.cases.traced_channel(db, key, channel)
        if not span.overlap_m(self.summary(case).extent):
            raise InputError("Those depths lie outside the log.")
        if points is None:
            there = [each for each in store.prints.redrawn(db, key) if each.moved(shift_m).overlap_m(span)]
            change_redrawn(self, case, [], [each for each in there if each.channel == channel])
            return
        pairs = tuple(sorted((float(depth_m), float(value)) for depth_m, value in points))
        if pairs and width > 1:
            raise InputError("A map or a VDL cannot be redrawn, only blanked.")
        if pairs and not (np.isfinite(pairs).all() and pairs[0][0] <= top_m and bottom_m <= pairs[-1][0]):
            raise InputError("The points must be numbers, and reach from the top of the stretch to its bottom.")
        change_redrawn(self, case, [Redrawn(top_m, bottom_m, channel, pairs, author_name(author)).moved(-shift_m)])


def redrawn(self: "Workspace", case: str) -> list[Redrawn]:
    """Return the stretches of a case's traces that people have redrawn or blanked, oldest first.

    Args:
        case: The name of the case.
    """
    with self._lease.read() as db:
        key = store.cases.case_id(db, case)
        stored = store.prints.redrawn(db, key)
        return [each.moved(store.cases.traced_channel(db, key, each.channel)[1]) for each in stored]


def change_redrawn(workspace: "Workspace", case: str, add: Sequence[Redrawn], remove: Sequence[Redrawn] = ()) -> None:
    """Add and remove stretches, which are at their depths as logged."""
    with workspace._lease.write() as db:
        key = store.cases.case_id(db, case)
        for each in add:
            store.cases.traced_channel(db, key, each.channel)  # an undo may come after the print has been removed
        if add or remove:
            kept = [each for each in store.prints.redrawn(db, key) if each not in (*add, *remove)]
            store.prints.replace_redrawn(db, key, [*kept, *add])
            store.changes.add(db, "traces", {key: (add, remove)})
            store.cases.revise(db, key)


def print_layouts(self: "Workspace") -> list[Layout]:
    """Return the layouts of the prints whose tracks people have given, the latest first. They hold no scales."""
    if not self.path.exists():
        return []
    with self._lease.read() as db:
        return store.prints.layouts(db)

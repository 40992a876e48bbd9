"""The interpretation of a well in a few intervals, which the interpreter can split, merge and reword."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import polars as pl

from cemcore import store
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.interpretation import MOST_INTERVALS, Described
from cemcore.diagnosis.interpretation import interpretation as intervals_of
from cemcore.diagnosis.opinion import OwnInterval
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval, paint
from cemcore.domain.units import format_length, format_range
from cemcore.domain.zones import LONGEST_TEXT
from cemcore.exports.grades import interpretation_table
from cemcore.workspace.base import author_name
from cemcore.workspace.catalogue import summary_by_id
from cemcore.workspace.opinions import clean_text

if TYPE_CHECKING:
    from cemcore.workspace import Workspace

_THINNEST_M = 0.1  # depths are shown to a tenth


def interpretation(self: "Workspace", case: str, run: int | None = None, scale: str | None = None) -> pl.DataFrame:
    """Return the well in at most 40 intervals, each with its class, what it counts as (`state`) and a comment.

    Args:
        case: The name of the case.
        run: The number of a run. The default is the latest `default` run if it is valid for the case, else `rules`.
        scale: The name of a scale. The default is the case's.

    Example:
        >>> workspace.interpretation("Simulated A").columns[:6]
        ['top_m', 'bottom_m', 'grade', 'class_name', 'state', 'comment']
    """
    return interpretation_table(self.diagnose(case, run=run, scale=scale))


def split_interval(self: "Workspace", case: str | Diagnosis, depth_m: float) -> None:
    """Split the interval of the interpretation that holds a depth. A comment of yours stays with the upper part.

    Args:
        case: The name of a case, or the diagnosis of it that you looked at.
        depth_m: Where to split it.
    """
    diagnosis = self.diagnose(case) if isinstance(case, str) else case
    intervals, unit = intervals_of(diagnosis), diagnosis.case.depth_unit
    old = _at(diagnosis, intervals, depth_m)
    if len(intervals) >= MOST_INTERVALS:
        raise InputError(f"An interpretation can have {MOST_INTERVALS} intervals. Merge some first.")
    if not old.top_m + _THINNEST_M <= depth_m <= old.bottom_m - _THINNEST_M:
        raise InputError(f"An interval starts or ends at {format_length(depth_m, unit)} already.")
    upper = OwnInterval(old.top_m, depth_m, old.comment if old.author else "", old.author)
    _lay(self, diagnosis, upper, OwnInterval(depth_m, old.bottom_m))


def merge_intervals(self: "Workspace", case: str | Diagnosis, top_m: float, bottom_m: float) -> None:
    """Make one of all the intervals of the interpretation that reach into these depths. Comments of people are joined.

    It counts as good only if all of it is sure cement.

    Args:
        case: The name of a case, or the diagnosis of it that you looked at.
        top_m: A depth in the first of them.
        bottom_m: A depth in the last, or its bottom.
    """
    diagnosis, span = self.diagnose(case) if isinstance(case, str) else case, Interval(top_m, bottom_m)
    if len(old := [each for each in intervals_of(diagnosis) if each.overlap_m(span)]) < 2:
        raise InputError(f"There are no two intervals in {format_range(top_m, bottom_m, diagnosis.case.depth_unit)}.")
    comment = " ".join(dict.fromkeys(each.comment for each in old if each.author))
    authors = " and ".join(dict.fromkeys(each.author for each in old if each.author))
    _lay(self, diagnosis, OwnInterval(old[0].top_m, old[-1].bottom_m, comment, authors))


def reword_interval(
    self: "Workspace", case: str | Diagnosis, depth_m: float, comment: str, author: str | None = None
) -> None:
    """Give your own comment to the interval of the interpretation that holds a depth.

    Args:
        case: The name of a case, or the diagnosis of it that you looked at.
        depth_m: A depth in the interval, or its top.
        comment: Plain text. An empty one brings the computed comment back.
        author: Whose comment it is. The default is your account's name.
    """
    diagnosis = self.diagnose(case) if isinstance(case, str) else case
    old, text = _at(diagnosis, intervals_of(diagnosis), depth_m), clean_text(comment, "A comment", LONGEST_TEXT)
    _lay(self, diagnosis, OwnInterval(old.top_m, old.bottom_m, " ".join(text.split()), text and author_name(author)))


def reset_interpretation(self: "Workspace", case: str) -> None:
    """Remove all splits, merges and comments that people have made in a case's interpretation.

    Args:
        case: The name of the case.
    """
    with self._lease.write():
        change_own_intervals(self, case, [], self.inputs(case).statements.intervals)


def change_own_intervals(
    workspace: "Workspace", case: str, added: Sequence[OwnInterval], removed: Collection[OwnInterval]
) -> None:
    """Remove some of the interpreter's intervals and lay others over the rest, as one change that can be undone."""
    with workspace._lease.write() as db:
        key = store.cases.case_id(db, case)
        old = store.opinions.statements(db, key).intervals
        new = paint([*(each for each in old if each not in removed), *added])
        store.opinions.replace_intervals(db, key, new)
        made = [each for each in new if each not in old], [each for each in old if each not in new]
        store.changes.add(db, "interpretation", {key: made})


def _lay(workspace: "Workspace", seen: Diagnosis, *new: OwnInterval) -> None:
    """Store intervals, unless a colleague has edited those depths since the diagnosis was made."""
    with workspace._lease.write() as db:
        now = store.opinions.statements(db, seen.case.id).intervals
        if any(old.overlap_m(each) for old in set(now) ^ set(seen.opinion.intervals) for each in new):
            raise InputError("Somebody has just changed the interpretation there. Look at it again.")
        exact = [replace(each, top_m=float(each.top_m), bottom_m=float(each.bottom_m)) for each in new]
        change_own_intervals(workspace, summary_by_id(workspace, seen.case.id).name, exact, [])


def _at(diagnosis: Diagnosis, intervals: Sequence[Described], depth_m: float) -> Described:
    if found := next((each for each in intervals if each.top_m <= depth_m < each.bottom_m), None):
        return found
    case = diagnosis.case
    raise InputError(f"The log of {case.name} covers only {format_range(case.top_m, case.bottom_m, case.depth_unit)}.")

"""Reading and managing cases."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from cemcore import store
from cemcore.domain.cases import Case, CaseSummary, Source
from cemcore.domain.checks import check_settings
from cemcore.domain.errors import InputError
from cemcore.domain.settings import Setting
from cemcore.domain.units import DepthUnit
from cemcore.store.sql import Cursor
from cemcore.workspace.base import clean_name
from cemcore.workspace.cache import cached

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


def _check_unused(db: Cursor, name: str) -> None:
    if name.casefold() in {case.name.casefold() for case in store.cases.summaries(db)}:
        raise InputError(f"There is a case named {name!r} already. Choose another name.")


def cases(self: "Workspace", archived: bool = False) -> list[CaseSummary]:
    """Return a summary of each case, sorted by name.

    Args:
        archived: Whether to list the archived cases instead of those in use.

    Example:
        >>> [case.name for case in workspace.cases()][:2]
        ['Simulated A', 'Simulated B']
    """
    return [case for case in self.all_summaries() if case.archived == archived]


def summary(self: "Workspace", case: str) -> CaseSummary:
    """Return the well, depths, sources and channel names of a case, without reading its signals.

    Args:
        case: The name of the case.
    """
    with self._lease.read() as db:
        return store.cases.summaries(db, [store.cases.case_id(db, case)])[0]


def summary_by_id(self: "Workspace", case_id: int) -> CaseSummary:
    """Return the summary of a case as it is now, whatever it has been renamed to.

    Args:
        case_id: The `id` of its summary.
    """
    with self._lease.read() as db:
        found = store.cases.summaries(db, [case_id])
    if not found:
        raise InputError("Somebody has deleted this case.")
    return found[0]


def formerly_named(self: "Workspace", name: str) -> int | None:
    """Return the id of the case that had this name before it was renamed, so that an old link still finds it.

    Args:
        name: The former name.
    """
    with self._lease.read() as db:
        return store.cases.formerly_named(db, name)


def case(self: "Workspace", name: str) -> Case:
    """Return a case with all its signals, and with its depth shifts applied.

    Args:
        name: The name of the case.

    Example:
        >>> workspace.case("Simulated A").channel("impedance").values.ndim
        2
    """
    with self._lease.snapshot() as db:
        return store.cases.read_case(db, name)


def header(self: "Workspace", case: str) -> Case:
    """Return a case with its settings, findings and files, but without its signals.

    Args:
        case: The name of the case.
    """
    with self._lease.snapshot() as db:
        return store.cases.read_case(db, case, channel_names=(), as_logged=True)


def update_case(
    self: "Workspace",
    case: str,
    *,
    name: str | None = None,
    well: str | None = None,
    depth_unit: DepthUnit | None = None,
    archived: bool | None = None,
) -> None:
    """Change how a case is filed and shown. Whatever is not given stays as it is.

    Args:
        case: The name of the case.
        name: A new name.
        well: The well that it belongs to. Cases of one well are held out together.
        depth_unit: The unit in which its depths are shown, `m` or `ft`.
        archived: True to take it out of use, and False to restore it.
    """
    with self._lease.write() as db:
        old = self.summary(case)
        new = replace(
            old,
            name=old.name if name is None else clean_name(name, "A case's name"),
            well=old.well if well is None else clean_name(well, "A well's name"),
            depth_unit=depth_unit or old.depth_unit,
            archived=old.archived if archived is None else archived,
        )
        if new.name.casefold() != old.name.casefold():
            _check_unused(db, new.name)
        if new.well != old.well:  # a well's cases are held out together, so earlier runs no longer describe this one
            new = replace(new, revision=old.revision + 1)
        store.cases.update_case(db, case, new)


def set_settings(self: "Workspace", case: str, settings: Sequence[Setting]) -> None:
    """Replace the settings that people have given a case. Those from its files' headers stay beneath them.

    Args:
        case: The name of the case.
        settings: All of the user's settings for the case. An empty list clears them.

    Example:
        >>> from cemcore.domain.settings import Setting
        >>> workspace.set_settings("Simulated A", [Setting("sonic_shift_m", 0.5)])
        >>> workspace.shifts("Simulated A")["sonic"]
        0.5
    """
    with self._lease.write() as db:
        header = self.header(case)
        merged = (*(each for each in header.settings if each.origin != "user"), *settings)
        check_settings(replace(header, settings=merged))
        if merged != header.settings:
            summary, before_m = self.summary(case), self.shifts(case)
            store.cases.replace_settings(db, case, merged)
            added = [each for each in merged if each not in header.settings]
            store.changes.add(db, "settings", {summary.id: (added, [x for x in header.settings if x not in merged])})
            after_m = self.shifts(case)
            moves_m = {after_m.get(source, 0) - before_m.get(source, 0) for source in summary.sources}
            if len(moves_m) == 1:  # every log has moved alike, as a case's only log does
                store.edits.move_with_every_log(db, summary.id, moves_m.pop())


def change_settings(self: "Workspace", case: str, added: Sequence[Setting], removed: Collection[Setting] = ()) -> None:
    """Change some of the user's settings and keep the rest. An added one replaces that of its key and depths.

    Args:
        case: The name of the case.
        added: The settings to add.
        removed: The settings to remove, as `header` lists them.
    """
    with self._lease.write():
        self.set_settings(case, changed_settings(self.header(case).settings, added, removed))


def changed_settings(
    settings: Sequence[Setting], added: Sequence[Setting], removed: Collection[Setting] = ()
) -> list[Setting]:
    """Return the user's settings among these, as `change_settings` would leave them."""
    new = {(each.key, each.top_m, each.bottom_m): each for each in added}
    own = (each for each in settings if each.origin == "user" and each not in removed)
    kept = (each for each in own if (each.key, each.top_m, each.bottom_m) not in new)
    return sorted((*kept, *new.values()), key=lambda each: (each.key, each.precedence))


def shifts(self: "Workspace", case: str) -> dict[str, float]:
    """Return how far down each shifted source has been moved, in metres.

    Args:
        case: The name of the case.
    """
    with self._lease.read() as db:
        return store.cases.shifts(db, store.cases.case_id(db, case))


def suggested_shift(self: "Workspace", case: str, source: Source) -> float | None:
    """Return how much further down to move a source, in metres, for its collars to meet the other source's.

    The answer is None if the collars cannot be matched.

    Args:
        case: The name of the case.
        source: The source to move, `sonic` or `ultrasonic`.
    """
    from cemcore.signals.alignment import best_shift
    from cemcore.signals.collars import find_collars

    with self._lease.snapshot() as db:
        signals = store.cases.read_without_spare_arrays(db, case)
    other: Source = "ultrasonic" if source == "sonic" else "sonic"
    return best_shift(find_collars(signals, source), find_collars(signals, other))


def delete_case(self: "Workspace", case: str) -> None:
    """Remove a case with its labels and tags. This cannot be undone.

    Args:
        case: The name of the case.
    """
    with self._lease.write() as db:
        store.cases.delete_case(db, case)
        store.steps.forget_emptied(db)


def all_summaries(self: "Workspace") -> list[CaseSummary]:
    """Return the summary of every case, archived or not."""
    with self._lease.snapshot() as db:
        return list(_summaries(self, store.cases.stamps(db)))


@cached()
def _summaries(workspace: "Workspace", stamps: object) -> list[CaseSummary]:
    with workspace._lease.read() as db:
        return store.cases.summaries(db)

"""Reading just as much of a case as a picture of it needs, and the team's layout of that picture."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from cemcore import store
from cemcore.domain.cases import Source
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.layout import Placement
from cemcore.figures.signal_tracks import Excerpt, shown_channels
from cemcore.workspace.assessing import store_assessments

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


@contextmanager
def one_state(workspace: "Workspace", case: str) -> Iterator[None]:
    """Let the block read a case as it is at one moment, whatever other people store meanwhile."""
    store_assessments(workspace, [case])  # first, since a snapshot cannot store
    with workspace._lease.snapshot():
        yield


def read_excerpt(
    self: "Workspace",
    case: str,
    window: Interval,
    pixel_m: float = 0,
    sources: Sequence[Source] | None = None,
    channels: Sequence[str] | None = None,
    also: Sequence[str] = (),
) -> Excerpt:
    """Read a window at about `pixel_m` a row: the channels named, else the standard ones of these sources.

    The standard ones come with the case's prints.

    Args:
        case: The name of the case.
        window: The depths to read.
        pixel_m: The step that is fine enough. The default is every row.
        sources: The sources whose standard channels are read. The default is all.
        channels: The names of the channels to read instead.
        also: The names of channels to read besides.
    """
    with self._lease.read() as db:
        summary = self.summary(case)
        assessment = self.assessment(case, window)
        placements = self.layout() if channels is None else []
        scale = self.scale()
        names = shown_channels(summary, sources, placements) if channels is None else channels
        with self._lease.snapshot():
            signals = store.cases.read_case(db, case, [*names, *also], window, pixel_m)
            # A print shows every tool that was run, so it would spoil a blind label of one of them.
            with_prints = pixel_m and channels is None and set(summary.sources) <= set(sources or summary.sources)
            prints = store.prints.read(db, summary.id, window, pixel_m) if with_prints else []
    return Excerpt(signals, summary, assessment, pixel_m, placements, prints, scale)


def layout(self: "Workspace") -> list[Placement]:
    """Return the team's changes to the standard log display, which the pages and the report share."""
    with self._lease.read() as db:
        return store.layout.layout(db)


def place_curve(self: "Workspace", placement: Placement) -> None:
    """Add a curve to a track of the log display, move it to another, or change its scale.

    Args:
        placement: The curve, its track and its scale. It replaces any earlier one of that curve.

    Example:
        >>> from cemcore.domain.layout import Placement
        >>> workspace.place_curve(Placement("transit_time", "Correlation", 250, 350))
        >>> workspace.layout()[0].right_edge
        350.0
        >>> workspace.reset_curve("transit_time")
    """
    with self._lease.write() as db:
        by_curve = {each.curve.casefold(): each for each in (*self.layout(), placement)}
        store.layout.replace_layout(db, list(by_curve.values()))


def reset_curve(self: "Workspace", curve: str) -> None:
    """Take a curve out of the team's layout, so that it is drawn as in the standard display, or not at all.

    Args:
        curve: The role or the name under which it was placed.
    """
    with self._lease.write() as db:
        kept = [each for each in self.layout() if each.curve.casefold() != curve.casefold()]
        if kept == self.layout():
            raise InputError(f"The layout has no curve {curve!r}.")
        store.layout.replace_layout(db, kept)

"""Reading just as much of a case as a picture of it needs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from cemcore import store
from cemcore.domain.cases import Source
from cemcore.domain.intervals import Interval
from cemcore.figures.signal_tracks import Excerpt, shown_channels

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


@contextmanager
def one_state(workspace: "Workspace", case: str) -> Iterator[None]:
    """Let the block read a case as it is at one moment, whatever other people store meanwhile."""
    workspace.assessment(case, Interval(0, 1))  # it may have to be stored first, which a snapshot cannot do
    with workspace._lease.snapshot():
        yield


def read_excerpt(
    workspace: "Workspace",
    case: str,
    window: Interval,
    pixel_m: float = 0,
    sources: Sequence[Source] | None = None,
    channels: Sequence[str] | None = None,
) -> Excerpt:
    """Read a window at about `pixel_m` a row: the channels named, else the standard ones of these sources."""
    with workspace._lease.read() as db:
        summary = workspace.summary(case)
        assessment = workspace.assessment(case, window)
        names = shown_channels(summary, sources) if channels is None else channels
        with workspace._lease.snapshot():
            return Excerpt(store.cases.read_case(db, case, names, window, pixel_m), summary, assessment, pixel_m)

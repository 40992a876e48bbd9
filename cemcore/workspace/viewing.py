"""Reading just as much of a case as a picture of it needs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cemcore import store
from cemcore.domain.cases import Source
from cemcore.domain.intervals import Interval
from cemcore.figures.signal_tracks import Excerpt, shown_channels

if TYPE_CHECKING:
    from cemcore.workspace import Workspace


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

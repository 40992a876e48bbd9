"""Reading just as much of a case as a picture of it needs."""

from collections.abc import Sequence

from cemcore.domain.cases import Source
from cemcore.domain.intervals import Interval
from cemcore.figures.signal_tracks import Excerpt, shown_channels
from cemcore.store import cases
from cemcore.workspace.cases import Cases


class Viewing(Cases):
    def excerpt(
        self,
        case: str,
        window: Interval,
        pixel_m: float = 0,
        sources: Sequence[Source] | None = None,
        channels: Sequence[str] | None = None,
    ) -> Excerpt:
        """The channels named, else the standard display's for these sources, over a window at about `pixel_m`."""
        with self._lease.read() as db:
            summary = self.summary(case)
            assessment = self.assessment(case, window)
            names = shown_channels(summary, sources) if channels is None else channels
            with self._lease.snapshot():
                return Excerpt(cases.read_case(db, case, names, window, pixel_m), summary, assessment, pixel_m)

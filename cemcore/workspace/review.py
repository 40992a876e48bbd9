"""Going through a run's errors, and tagging their causes."""

import math
from datetime import datetime

import polars as pl

from cemcore.domain.cases import Source
from cemcore.domain.causes import Tag
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.units import format_range
from cemcore.learning import errors
from cemcore.learning.method import MODEL_NAME
from cemcore.store import cases, edits
from cemcore.workspace.base import signed
from cemcore.workspace.training import Training

LONGEST_NOTE = 2000


class Review(Training):
    def tags(self, case: str | None = None) -> list[Tag]:
        """Oldest first."""
        with self._lease.read() as db:
            return edits.tags(db, cases.case_id(db, case) if case else None)

    def add_tag(
        self,
        case: str,
        top_m: float,
        bottom_m: float,
        cause: str,
        note: str = "",
        author: str | None = None,
        token: str | None = None,
        time: datetime | None = None,
    ) -> int:
        """Put a cause on an interval. Returns the tag's id, which `undo` takes. `token` is as in `add_labels`."""
        interval = Interval(top_m, bottom_m)
        if not math.isfinite(interval.length_m):
            raise InputError("A tag needs a top and a bottom.")
        if len(note) > LONGEST_NOTE:
            raise InputError(f"A note can have {LONGEST_NOTE:,} characters, and this one has {len(note):,}.")
        with self._lease.write() as db:
            if token and (edit := edits.with_token(db, token)):
                return edit
            if cause not in (causes := self.causes()):
                raise InputError(f"There is no cause {cause!r}. The causes are: {', '.join(causes)}.")
            depths = format_range(top_m, bottom_m, self.summary(case).depth_unit)
            edit = edits.start(db, signed(author), f"Tagged {depths} as {causes[cause].title}", token, time=time)
            edits.add_tag(db, edit, cases.case_id(db, case), interval, cause, note.strip())
        return edit

    def series(self, case: str, source: Source, run: int | None = None, model: str = "main") -> pl.DataFrame:
        """One source's predictions by one model of a run: `main`, `on <case>`, `held_out`, `rules` or `constant`."""
        found = self.predictions(run, case, main_only=model == "main").filter(source=source)
        return found if model == "main" else found.filter(model == MODEL_NAME)

    def errors(self, case: str | None = None, run: int | None = None) -> pl.DataFrame:
        """The intervals where a run differs from the labels that it was scored on, the gravest first."""
        with self.held():
            return errors.error_intervals(self.predictions(run, case), self.run(run).scale, self.tags(case))

    def explained(self, run: int | None = None) -> pl.DataFrame:
        """How much of a run's error each cause explains, by case and source."""
        with self.held():
            return errors.explained(self.predictions(run), self.tags())

    def scores_without_tags(self, run: int | None = None) -> pl.DataFrame:
        """As `scores`, with the tagged intervals left out."""
        from cemcore.learning.metrics import score_table

        with self.held():
            used, tagged = self.run(run), errors.with_causes(self.predictions(run, main_only=False), self.tags())
        untagged = tagged.with_columns(label=pl.when(pl.col("cause").is_null()).then("label"))
        return score_table(untagged.drop("cause"), used.scale, used.seed)

    def detector_agreement(self) -> pl.DataFrame:
        """How well the detectors agree with the experts' tags, by cause."""
        tags = self.tags()
        return errors.detector_agreement(tags, {case: self.detections(case) for case in {tag.case for tag in tags}})

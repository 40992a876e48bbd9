"""Going through a run's errors, and tagging their causes."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import polars as pl

from cemcore.domain.cases import Source
from cemcore.domain.causes import Tag
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.labels import UNLABELLED
from cemcore.domain.runs import Run
from cemcore.domain.units import format_range
from cemcore.learning.method import MODEL_NAME, Dataset, Parameters
from cemcore.learning.review import errors
from cemcore.learning.study.metrics import SERIES, score_table
from cemcore.store import cases, edits, runs
from cemcore.workspace.base import signed
from cemcore.workspace.cache import cached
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
        """One source's predictions by one model of a run: `main`, `on <case>`, `held_out`, `rules` or `constant`.

        Those of another case's model are made now, as the run made them, and come with the labels that it scored.
        """
        from cemcore.learning.methods import METHODS
        from cemcore.learning.study.grading import grade

        with self.held():
            used = self.run(run)
            stored = self.predictions(used.id, case, main_only=model == "main").filter(source=source)
            found = stored if model == "main" else stored.filter(model == MODEL_NAME)
            if found.height or not stored.height:
                return found
            if self._scores(used.id).filter(model == MODEL_NAME, source=source, test=stored["case"][0]).is_empty():
                return found
            train, rules = model.removeprefix("on "), stored.filter(kind="rules")
            parameters, dataset = self._models(used.id)[source][train], self._as_graded(used, rules)
        grades = grade(METHODS[used.method], [parameters], dataset, used.scale)
        return rules.with_columns(*grades, kind=pl.lit("cross"), train=pl.lit(train))

    def errors(self, case: str | None = None, run: int | None = None) -> pl.DataFrame:
        """The intervals where a run differs from the labels that it was scored on, the gravest first."""
        with self.held():
            used = self.run(run)
            if case:
                return errors.error_intervals(self.predictions(used.id, case), used.scale, self.tags(case))
            return self._reviewed(used.id)[0].clone()

    def explained(self, run: int | None = None) -> pl.DataFrame:
        """How much of a run's error each cause explains, by case and source."""
        with self.held():
            return self._reviewed(self.run(run).id)[1].clone()

    def scores_without_tags(self, run: int | None = None) -> pl.DataFrame:
        """As `scores`, with the tagged intervals left out. A tagged case must be as the run saw it."""
        with self.held():
            return self._scores_without_tags(self.run(run).id).clone()

    def detector_agreement(self) -> pl.DataFrame:
        """How well the detectors agree with the experts' tags, by cause."""
        tags = self.tags()
        return errors.detector_agreement(tags, {case: self.detections(case) for case in {tag.case for tag in tags}})

    @cached("runs", "cases", "tags")
    def _reviewed(self, run: int) -> tuple[pl.DataFrame, pl.DataFrame]:
        wrong, tags = self._wrong_metres(run), self.tags()
        return errors.error_intervals(wrong, self.run(run).scale, tags), errors.explained(wrong, tags)

    @cached("runs", "cases")
    def _wrong_metres(self, run: int) -> pl.DataFrame:
        with self._lease.read() as db:
            return runs.predictions(db, run, None, "wrong")

    @cached("runs", "cases", "tags", most=2)
    def _scores_without_tags(self, run: int) -> pl.DataFrame:
        scores, tags = self._scores(run), self.tags()
        tagged = sorted({tag.case for tag in tags} & set(self.run(run).cases))
        columns = [self._rescored(run, case, tuple(tag for tag in tags if tag.case == case)) for case in tagged]
        changed = pl.concat([scores.filter(~pl.col("test").is_in(tagged)), *columns])
        return scores.select(SERIES).join(changed, on=SERIES, nulls_equal=True, maintain_order="left")

    @cached("runs", "cases", most=500)
    def _rescored(self, run: int, case: str, tags: Sequence[Tag]) -> pl.DataFrame:
        """Every score on one case, without its tagged metres."""
        from cemcore.learning.methods import METHODS
        from cemcore.learning.study.grading import score_pairs

        used, stored = self.run(run), errors.with_causes(self.predictions(run, case, main_only=False), tags)
        stored = stored.with_columns(label=pl.when(pl.col("cause").is_null()).then("label")).drop("cause")
        tables = [score_table(stored, used.scale, used.seed)]
        pairs = self._scores(run).filter(test=case).join(tables[0], on=SERIES, how="anti", nulls_equal=True)
        for (source,), column in pairs.group_by("source"):
            dataset, models = self._as_graded(used, stored.filter(source=source, kind="rules")), self._models(run)
            others = {train: models[source][train] for train in column["train"]}
            tables.append(score_pairs(METHODS[used.method], others, dataset, used.scale, used.seed))
        return pl.concat(tables)

    @cached("runs", "cases", most=2)
    def _models(self, run: int) -> dict[str, dict[str, Parameters]]:
        """By source and by the case that each was trained on."""
        with self._lease.read() as db:
            inputs, models = runs.inputs(db, run).drop_nulls("model"), runs.models(db, run)
        return {
            source: {case: models[key] for case, key in rows.select("case", "model").iter_rows()}
            for (source,), rows in inputs.group_by("source")
        }

    def _as_graded(self, run: Run, rules: pl.DataFrame) -> Dataset:
        """The dataset that a run graded, with the labels of its `rules` series."""
        from cemcore.learning.methods import METHODS
        from cemcore.learning.study.datasets import datasets_of
        from cemcore.learning.study.fitting import inputs_digest

        case, source = rules["case"][0], rules["source"][0]
        with self._lease.read() as db:
            digest = runs.inputs(db, run.id).filter(case=case, source=source)["digest"].item()
        for dataset in datasets_of(next(self._study_cases([self.summary(case)], run.method)), run.scale)[0]:
            if dataset.source == source and inputs_digest(METHODS[run.method], dataset) == digest:
                return replace(dataset, labels=rules["label"].fill_null(UNLABELLED).to_numpy())
        raise InputError(
            f"The {source} log of {case}, its settings or cemcore itself has changed since run {run.id}, so the "
            "grades that other cases' models gave it then cannot be made again. Train again."
        )

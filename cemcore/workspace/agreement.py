"""Setting labels against each other and against the model."""

import polars as pl

from cemcore.domain.cases import Source
from cemcore.domain.intervals import covered_share
from cemcore.domain.labels import UNLABELLED
from cemcore.learning.method import GRADES
from cemcore.learning.review import agreement
from cemcore.learning.review.stretches import stretches
from cemcore.workspace.training import Training


class Agreement(Training):
    def agreement(self, case: str, source: Source, scale: str | None = None) -> pl.DataFrame:
        """`err`, `err_normalized` and weighted `kappa` between experts, and between the model and each of them."""
        reading, tops_m = self.reading(case, scale=scale), self.summary(case).tops_m
        grades = pl.DataFrame({"top_m": tops_m}).cast(pl.Int32)
        grades = grades.join(reading.grades.get(source, GRADES.to_frame()), "top_m", "left", maintain_order="left")
        model = f"Method {reading.method}", grades["predicted"].fill_null(UNLABELLED).to_numpy()
        return agreement.agreement_table(
            agreement.opinions(self.layers(case, scale), source, tops_m), model, reading.scale
        )

    def disputes(self, case: str, source: Source, scale: str | None = None) -> pl.DataFrame:
        """The intervals on which experts differ. A label in the `SETTLED` layer settles one."""
        return agreement.disputes(self.layers(case, scale), source, self.summary(case).tops_m)

    def contradictions(self, case: str, source: Source, scale: str | None = None) -> pl.DataFrame:
        """The labels that the latest `default` run, which did not train on them, contradicts with confidence."""
        grades = self.reading(case, scale=scale).grades.get(source, GRADES.to_frame())
        return agreement.contradictions(self.layers(case, scale), source, grades)

    def drafts(self, case: str, source: Source, author: str, scale: str | None = None) -> pl.DataFrame:
        """The model's intervals where an author has no label yet, the most uncertain first."""
        reading = self.reading(case, scale=scale)
        grades = reading.grades.get(source, GRADES.to_frame()).drop_nulls("predicted")
        own = (each for each in self.layers(case, scale) if (each.author, each.source) == (author, source))
        grades = grades.filter(covered_share(own, grades["top_m"].to_numpy()) < 0.5)
        # The rules give no confidence. They are least sure where the measurement lies close to a cut-off.
        features = self.assessment(case).features
        measured = source if source in features else max(features)
        margin = pl.min_horizontal((pl.col("index") - cutoff).abs() for cutoff in reading.scale.cutoffs(measured))
        grades = grades.join(features[measured].select("top_m", margin=margin), "top_m", "left", maintain_order="left")
        merged = stretches(grades, "predicted", confidence=pl.col("confidence").mean(), margin=pl.col("margin").mean())
        return merged.sort("confidence", "margin", "top_m").drop("margin")

"""A case's grades as tables, by the metre and by the interval."""

from collections.abc import Sequence

import polars as pl

from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.interpretation import interpretation
from cemcore.domain.cases import SOURCES, CaseSummary
from cemcore.domain.labels import UNLABELLED, Label, segment_labels, settled
from cemcore.exports.overrulings import overrulings, with_overruled
from cemcore.learning.method import CaseGrades, Features


def segment_table(
    summary: CaseSummary, case_grades: CaseGrades, layers: Sequence[Label], features: Features
) -> pl.DataFrame:
    """Return a row for each metre, with the bond index and each source's label, grade and confidence."""
    tops_m = summary.tops_m
    table = pl.DataFrame({"top_m": tops_m, "bottom_m": tops_m + 1}).cast(pl.Int32)

    def aligned(rows: pl.DataFrame) -> pl.DataFrame:
        return table.select("top_m").join(rows, on="top_m", how="left", maintain_order="left")

    sonic = features.get("sonic")
    columns = {"bond_index": aligned(sonic)["bond_index"] if sonic is not None else pl.lit(None, pl.Float32)}
    reasons = []
    for source in (source for source in SOURCES if source in case_grades.grades):
        grades = aligned(case_grades.grades[source])
        labels = pl.Series(segment_labels(settled(layers, source), tops_m), dtype=pl.Int8)
        columns[f"{source}_label"] = labels.replace(UNLABELLED, None)
        columns[f"{source}_predicted"] = grades["predicted"]
        columns[f"{source}_confidence"] = grades["confidence"]
        if source != "combined":
            reason = f"{source}: " + grades["reason"].fill_null("not logged")
            reasons.append(pl.when(grades["predicted"].is_null()).then(reason))
    return table.with_columns(
        **columns,
        reason=pl.concat_str(reasons, separator="; ", ignore_nulls=True).replace("", None),
        method=_method_column(case_grades.method, summary),
    ).with_columns(pl.col(pl.Float32).cast(pl.Float64).round(4))


def interval_table(diagnosis: Diagnosis) -> pl.DataFrame:
    """Return a row for each interval of the diagnosis. Nothing above the interpreter's top of cement counts."""
    names = pl.col("grade").replace_strict(diagnosis.scale.numbers, diagnosis.scale.classes, default=None)
    table = diagnosis.standing_intervals.select(
        "top_m",
        "bottom_m",
        "grade",
        names.alias("class_name"),
        "state",
        pl.col("reason").replace("", None),
        "basis",
        pl.col("author").replace("", None),
        method=_method_column(diagnosis.method, diagnosis.case),
        computed_state="computed_state",
    )
    return with_overruled(table, overrulings(diagnosis))


def interpretation_table(diagnosis: Diagnosis) -> pl.DataFrame:
    """Return a row for each interval of the interpretation. `author` is whoever wrote the comment."""
    classes = diagnosis.scale.classes
    rows = [
        (x.top_m, x.bottom_m, x.grade, x.grade and classes[x.grade - 1], x.state, x.comment, x.author or None)
        for x in interpretation(diagnosis)
    ]
    texts = dict.fromkeys(("class_name", "state", "comment", "author"), pl.String)
    table = pl.DataFrame(rows, {"top_m": pl.Float64, "bottom_m": pl.Float64, "grade": pl.Int8, **texts}, orient="row")
    return table.with_columns(method=_method_column(diagnosis.method, diagnosis.case))


def _method_column(method: str, case: CaseSummary) -> pl.Expr:
    return pl.lit(method + " (simulated data)" * case.simulated + " (read from a print)" * case.is_printed)

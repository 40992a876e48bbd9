"""What is computed from a case's signals. It is kept until the case or the code that computes it changes."""

import polars as pl

from cemcore.domain.causes import Detection
from cemcore.domain.intervals import EVERYTHING, Interval
from cemcore.domain.settings import Reference, Section
from cemcore.learning.method import Assessment
from cemcore.store.sql import Cursor, as_frame, frame, insert, records, scalar

TABLES = ("feature_names", "feature_rows", "reference_values", "detections", "suggested_sections")
OF_SET = "WHERE case_id = ? AND feature_set = ?"


def is_stored(db: Cursor, case_id: int, name: str, version: int) -> bool:
    return bool(scalar(db, "SELECT version FROM feature_sets WHERE case_id = ? AND name = ?", case_id, name) == version)


def read(db: Cursor, case_id: int, name: str, version: int, window: Interval) -> Assessment | None:
    if not is_stored(db, case_id, name, version):
        return None
    key = (case_id, name)
    near = (*key, window.top_m, window.bottom_m)
    rows = frame(db, f"FROM feature_rows {OF_SET} AND top_m + 1 > ? AND top_m < ?", *near)
    detections = f"SELECT * EXCLUDE (case_id, feature_set) FROM detections {OF_SET} AND bottom_m > ? AND top_m < ?"
    references = f"SELECT * EXCLUDE (case_id, feature_set, title) FROM reference_values {OF_SET} ORDER BY rowid"
    sections = f"SELECT * EXCLUDE (case_id, feature_set) FROM suggested_sections {OF_SET} ORDER BY top_m"
    return Assessment(
        features={
            source: rows.filter(source=source).select(
                "top_m", "reason", *(pl.col("vector").list.get(index).alias(each) for index, each in enumerate(names))
            )
            for source, names in db.execute(f"SELECT source, names FROM feature_names {OF_SET}", key).fetchall()
        },
        references=tuple(records(db, Reference, references, *key)),
        detections=tuple(records(db, Detection, detections, *near)),
        sections=tuple(records(db, Section, sections, *key)),
    )


def write(db: Cursor, case_id: int, name: str, version: int, assessment: Assessment) -> None:
    if scalar(db, "DELETE FROM feature_sets WHERE case_id = ? AND name = ?", case_id, name):
        for table in TABLES:
            db.execute(f"DELETE FROM {table} {OF_SET}", [case_id, name])
    db.execute("INSERT INTO feature_sets VALUES (?, ?, ?)", [case_id, name, version])
    key = {"case_id": case_id, "feature_set": name}
    for source, table_rows in assessment.features.items():
        names = table_rows.drop("top_m", "reason").columns
        db.execute("INSERT INTO feature_names VALUES (?, ?, ?, ?)", [case_id, name, source, names])
        rows = table_rows.select("top_m", "reason", vector=pl.concat_list(names))
        insert(db, "feature_rows", rows, source=source, **key)
    titles = pl.Series([each.title for each in assessment.references], dtype=pl.String)
    insert(db, "reference_values", as_frame(assessment.references).with_columns(title=titles), **key)
    insert(db, "detections", as_frame(assessment.detections), **key)
    insert(db, "suggested_sections", as_frame(assessment.sections), **key)


def write_extras(db: Cursor, case_id: int, run: int, extras: pl.DataFrame) -> None:
    """Store the extra features that a run gave a case, as a feature set that is named after the run."""
    write(db, case_id, f"run {run:d}", 1, Assessment({"combined": extras.with_columns(reason=pl.lit(None, pl.String))}))


def read_extras(db: Cursor, case_id: int, run: int) -> pl.DataFrame | None:
    """Return what `write_extras` stored, unless the case has changed since."""
    found = read(db, case_id, f"run {run:d}", 1, EVERYTHING)
    return found.features["combined"].drop("reason") if found else None


def forget(db: Cursor, case_id: int) -> None:
    for table in ("feature_sets", *TABLES):
        db.execute(f"DELETE FROM {table} WHERE case_id = ?", [case_id])

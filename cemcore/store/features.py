"""What is computed from a case's signals. Each feature set is stored under the digest of its inputs."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from cemcore.domain.cases import Source
from cemcore.domain.causes import Detection
from cemcore.domain.intervals import EVERYTHING, Interval
from cemcore.domain.settings import Reference, Section
from cemcore.learning.method import Assessment
from cemcore.store.sql import OF_CASES, Cursor, by_case, frame, insert, scalar

TABLES = ("feature_names", "feature_rows", "reference_values", "detections", "suggested_sections")
_OF_SET = f"WHERE {OF_CASES} AND feature_set = $2"
_OF_A_RUN = ""  # in place of a digest, since what a run stored cannot be computed again


def stored(db: Cursor, name: str, digests: Mapping[int, str]) -> list[int]:
    """Return the ids of the cases whose feature set is stored under the digest that is given for them."""
    query = f"SELECT case_id, digest FROM feature_sets WHERE {OF_CASES} AND name = $2"
    return [key for key, digest in db.execute(query, [list(digests), name]).fetchall() if digest == digests[key]]


def read(db: Cursor, name: str, digests: Mapping[int, str], window: Interval) -> dict[int, Assessment]:
    """Return the assessments that are stored under these digests, by the ids of their cases."""
    if not (keys := stored(db, name, digests)):
        return {}
    near = (keys, name, window.top_m, window.bottom_m)
    rows = frame(db, f"FROM feature_rows {_OF_SET} AND top_m + 1 > $3 AND top_m < $4", *near)  # in any order
    query = f"SELECT * EXCLUDE (feature_set) FROM detections {_OF_SET} AND bottom_m > $3 AND top_m < $4"
    detections = by_case(db, Detection, f"{query} ORDER BY rowid", *near)
    query = f"SELECT * EXCLUDE (feature_set, title) FROM reference_values {_OF_SET} ORDER BY rowid"
    references = by_case(db, Reference, query, keys, name)
    query = f"SELECT * EXCLUDE (feature_set) FROM suggested_sections {_OF_SET} ORDER BY top_m"
    sections = by_case(db, Section, query, keys, name)
    features: dict[int, dict[Source, pl.DataFrame]] = {key: {} for key in keys}
    query = f"SELECT case_id, source, names FROM feature_names {_OF_SET}"
    for key, source, names in db.execute(query, [keys, name]).fetchall():
        columns = (pl.col("vector").list.get(index).alias(each) for index, each in enumerate(names))
        features[key][source] = (
            rows.filter(case_id=key, source=source).select("top_m", "reason", *columns).sort("top_m")
        )
    return {
        key: Assessment(features[key], tuple(references[key]), tuple(detections[key]), tuple(sections[key]))
        for key in keys
    }


def write(db: Cursor, name: str, digests: Mapping[int, str], assessments: Mapping[int, Assessment]) -> None:
    """Store a feature set for each of these cases, by their ids, in place of any earlier one."""
    keys = list(assessments)
    if scalar(db, f"DELETE FROM feature_sets WHERE {OF_CASES} AND name = $2", keys, name):
        for table in TABLES:
            db.execute(f"DELETE FROM {table} {_OF_SET}", [keys, name])
    insert(db, "feature_sets", pl.DataFrame({"case_id": keys, "digest": [digests[key] for key in keys]}), name=name)

    def add(table: str, rows: Iterable[dict[str, Any]]) -> None:
        insert(db, table, pl.DataFrame(rows, infer_schema_length=None), feature_set=name)

    names, vectors = [], []
    for key, assessment in assessments.items():
        for source, rows in assessment.features.items():
            columns = rows.drop("top_m", "reason").columns
            names.append({"case_id": key, "source": source, "names": columns})
            vectors.append(
                rows.select("top_m", "reason", vector=pl.concat_list(columns), case_id=key, source=pl.lit(source))
            )
    add("feature_names", names)
    if vectors:
        insert(db, "feature_rows", pl.concat(vectors, how="vertical_relaxed"), feature_set=name)
    cases = assessments.items()
    references = ((key, each) for key, found in cases for each in found.references)
    add("reference_values", ({"case_id": key, "title": each.title, **vars(each)} for key, each in references))
    add("detections", ({"case_id": key, **vars(each)} for key, found in cases for each in found.detections))
    add("suggested_sections", ({"case_id": key, **vars(each)} for key, found in cases for each in found.sections))


def write_extras(db: Cursor, case_id: int, run: int, extras: pl.DataFrame) -> None:
    """Store the extra features that a run gave a case, as a feature set that is named after the run."""
    rows = extras.with_columns(reason=pl.lit(None, pl.String))
    write(db, f"run {run:d}", {case_id: _OF_A_RUN}, {case_id: Assessment({"combined": rows})})


def read_extras(db: Cursor, case_id: int, run: int) -> pl.DataFrame | None:
    """Return what `write_extras` stored, unless the case has changed since."""
    found = read(db, f"run {run:d}", {case_id: _OF_A_RUN}, EVERYTHING).get(case_id)
    return found.features["combined"].drop("reason") if found else None


def forget(db: Cursor, case_id: int) -> None:
    for table in ("feature_sets", *TABLES):
        db.execute(f"DELETE FROM {table} WHERE case_id = ?", [case_id])

"""Runs, with their predictions and scores, and the models from which their pairs are graded on demand."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from cemcore.domain.arrays import Floats
from cemcore.domain.runs import Run
from cemcore.learning.method import PREDICTIONS, Parameters
from cemcore.learning.study.metrics import SCORES, SERIES
from cemcore.store.sql import Cursor, frame, insert, records, scalar
from cemcore.store.vocabulary import scale_from

if TYPE_CHECKING:
    from cemcore.learning.study.cross_case import Study

NAMED = """JOIN run_case_names AS tested USING (run, case_id)
    LEFT JOIN run_case_names AS trained ON trained.run = tested.run AND trained.case_id = train_id"""
ID_COLUMNS = {"case": "case_id", "test": "case_id", "train": "train_id"}
SELECTIONS = {
    "all": "true",
    "main": "main",
    "wrong": "main AND label != predicted",
    "trials": "kind IN ('within', 'held_out')",
}


def add_run(db: Cursor, run: Run, case_ids: Mapping[str, int], study: "Study") -> Run:
    """Store a run under the next number, and return it with that number."""
    run = replace(run, id=scalar(db, "SELECT coalesce(max(id), 0) + 1 FROM runs"))
    time, scale = run.time.astimezone(UTC).replace(tzinfo=None), json.dumps(asdict(run.scale))
    db.execute(
        "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            run.id,
            time,
            run.method,
            scale,
            run.seed,
            run.blind_only,
            run.label_revision,
            json.dumps(run.versions),
            run.notes,
            list(run.features),
            run.tags_digest,
        ],
    )
    cases = [{"case_id": case_ids[name], "name": name, "revision": revision} for name, revision in run.cases.items()]
    insert(db, "run_cases", pl.DataFrame(cases), run=run.id)
    tables = {"predictions": study.predictions, "scores": study.scores, "run_inputs": study.inputs}
    for table, rows in tables.items():
        columns = {name: ID_COLUMNS[name] for name in rows.columns if name in ID_COLUMNS}
        ids = pl.col(list(columns)).replace_strict(dict(case_ids), return_dtype=pl.Int32)
        insert(db, table, rows.with_columns(ids).rename(columns), run=run.id)
    stored = set(frame(db, "SELECT DISTINCT key FROM models")["key"])
    _add_models(db, {key: model for key, model in study.models.items() if key not in stored})
    return run


def latest_like(db: Cursor, run: Run) -> int | None:
    """Return the number of the latest run that was made in the same way, by the same software."""
    return scalar(
        db,
        """SELECT max(id) FROM runs
           WHERE method = ? AND scale = ? AND seed = ? AND blind_only = ? AND versions = ?""",
        *(run.method, json.dumps(asdict(run.scale)), run.seed, run.blind_only, json.dumps(run.versions)),
    )


def runs(db: Cursor) -> list[Run]:
    """Return every run, newest first."""

    def build(
        time: datetime,
        scale: str,
        cases: list[tuple[str, int]],
        notes: list[str],
        versions: str,
        features: list[str],
        **rest: Any,
    ) -> Run:
        return Run(
            time=time.replace(tzinfo=UTC),
            scale=scale_from(**json.loads(scale)),
            cases=dict(cases),
            notes=tuple(notes),
            features=tuple(features),
            versions=json.loads(versions),
            **rest,
        )

    return records(
        db,
        build,
        """SELECT runs.*, list((name, revision) ORDER BY lower(name)) AS cases
           FROM runs JOIN run_case_names ON run = id GROUP BY ALL ORDER BY id DESC""",
    )


def scores(db: Cursor, run: int, keyed: bool = False) -> pl.DataFrame:
    numbers = [name for name in SCORES if name not in SERIES] + (["key"] if keyed else [])
    return frame(
        db,
        f"""SELECT source, kind, trained.name AS train, tested.name AS test, {", ".join(numbers)}
            FROM scores {NAMED} WHERE scores.run = ? ORDER BY scores.rowid""",
        run,
    )


def predictions(db: Cursor, run: int, case_id: int | None, which: str) -> pl.DataFrame:
    """Return the predictions of a run that `which`, a key of `SELECTIONS`, selects."""
    return frame(
        db,
        f"""SELECT tested.name AS "case", trained.name AS train, predictions.* FROM predictions {NAMED}
            WHERE predictions.run = $1 AND ($2 IS NULL OR predictions.case_id = $2) AND {SELECTIONS[which]}
            ORDER BY predictions.rowid""",
        run,
        case_id,
    ).select(PREDICTIONS.names())


def inputs(db: Cursor, run: int) -> pl.DataFrame:
    """Return, by case and source, the `digest` of what the run graded and the key of its own `model`, if any."""
    query = """SELECT name AS "case", source, digest, model FROM run_inputs JOIN run_case_names USING (run, case_id)
               WHERE run = ? ORDER BY run_inputs.rowid"""
    return frame(db, query, run)


def models(db: Cursor, run: int) -> dict[str, Parameters]:
    found: dict[str, dict[str, Floats]] = {}
    rows = frame(db, "FROM models WHERE key IN (SELECT model FROM run_inputs WHERE run = ?)", run)
    for (key, name, shape), numbers in zip(rows.drop("numbers").iter_rows(), rows["numbers"], strict=True):
        found.setdefault(key, {})[name] = numbers.to_numpy().reshape(shape)
    return dict(found)


def _add_models(db: Cursor, fitted: Mapping[str, Parameters]) -> None:
    rows = [
        (key, name, np.shape(array), np.ravel(array).tolist())
        for key, parameters in fitted.items()
        for name, array in parameters.items()
    ]
    schema = pl.Schema(
        {"key": pl.String(), "name": pl.String(), "shape": pl.List(pl.Int32), "numbers": pl.List(pl.Float64)}
    )
    insert(db, "models", pl.DataFrame(rows, schema, orient="row"))

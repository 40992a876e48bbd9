"""Runs, with their predictions and scores, and the fitted models that later runs can reuse."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
import polars as pl

from cemcore.domain.arrays import Floats
from cemcore.domain.runs import Run
from cemcore.learning.method import PREDICTIONS, Parameters
from cemcore.store.sql import Cursor, frame, insert, records, scalar
from cemcore.store.vocabulary import scale_from

NAMED = """JOIN run_case_names AS tested USING (run, case_id)
    LEFT JOIN run_case_names AS trained ON trained.run = tested.run AND trained.case_id = train_id"""


def add_run(
    db: Cursor,
    run: Run,
    case_ids: Mapping[str, int],
    versions: Mapping[str, str],
    predictions: pl.DataFrame,
    scores: pl.DataFrame,
) -> Run:
    """Store a run under the next number, and return it with that number."""
    run = replace(run, id=scalar(db, "SELECT coalesce(max(id), 0) + 1 FROM runs"))
    time, scale = run.time.astimezone(UTC).replace(tzinfo=None), json.dumps(asdict(run.scale))
    db.execute(
        "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            run.id,
            time,
            run.method,
            scale,
            run.seed,
            run.blind_only,
            run.label_revision,
            json.dumps(versions),
            run.notes,
        ],
    )
    cases = [{"case_id": case_ids[name], "name": name, "revision": revision} for name, revision in run.cases.items()]
    insert(db, "run_cases", pl.DataFrame(cases), run=run.id)
    for table, rows, tested in (("predictions", predictions, "case"), ("scores", scores, "test")):
        ids = pl.col(tested, "train").replace_strict(dict(case_ids), return_dtype=pl.Int32)
        insert(db, table, rows.with_columns(ids).rename({tested: "case_id", "train": "train_id"}), run=run.id)
    return run


def runs(db: Cursor) -> list[Run]:
    """Newest first."""

    def build(time: datetime, scale: str, cases: list[tuple[str, int]], notes: list[str], **rest: Any) -> Run:
        return Run(
            time=time.replace(tzinfo=UTC),
            scale=scale_from(**json.loads(scale)),
            cases=dict(cases),
            notes=tuple(notes),
            **rest,
        )

    return records(
        db,
        build,
        """SELECT runs.* EXCLUDE (versions), list((name, revision) ORDER BY lower(name)) AS cases
           FROM runs JOIN run_case_names ON run = id GROUP BY ALL ORDER BY id DESC""",
    )


def scores(db: Cursor, run: int) -> pl.DataFrame:
    return frame(
        db,
        f"""SELECT source, kind, trained.name AS train, tested.name AS test,
                scores.* EXCLUDE (run, source, kind, train_id, case_id)
            FROM scores {NAMED} WHERE scores.run = ? ORDER BY scores.rowid""",
        run,
    )


def predictions(db: Cursor, run: int, case_id: int | None, main_only: bool) -> pl.DataFrame:
    return frame(
        db,
        f"""SELECT tested.name AS "case", trained.name AS train, predictions.* FROM predictions {NAMED}
            WHERE predictions.run = $1 AND ($2 IS NULL OR predictions.case_id = $2) AND (main OR NOT $3)
            ORDER BY predictions.rowid""",
        run,
        case_id,
        main_only,
    ).select(PREDICTIONS.names())


def models(db: Cursor, keys: Sequence[str]) -> dict[str, Parameters]:
    found: dict[str, dict[str, Floats]] = {}
    rows = frame(db, "FROM models WHERE key IN (SELECT unnest(?::TEXT[]))", list(keys))
    for (key, name, shape), numbers in zip(rows.drop("numbers").iter_rows(), rows["numbers"], strict=True):
        found.setdefault(key, {})[name] = numbers.to_numpy().reshape(shape)
    return dict(found)


def add_models(db: Cursor, fitted: Mapping[str, Parameters]) -> None:
    rows = [
        (key, name, np.shape(array), np.ravel(array).tolist())
        for key, parameters in fitted.items()
        for name, array in parameters.items()
    ]
    schema = pl.Schema(
        {"key": pl.String(), "name": pl.String(), "shape": pl.List(pl.Int32), "numbers": pl.List(pl.Float64)}
    )
    insert(db, "models", pl.DataFrame(rows, schema, orient="row"))

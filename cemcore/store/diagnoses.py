"""Each case's last diagnosis, kept for as long as nothing that it could rest on has changed."""

import hashlib
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
import polars as pl

from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.domain.runs import Run
from cemcore.store.fingerprint import fingerprint
from cemcore.store.sql import Cursor, execute_on, quoted

# Every other table counts, so that a table that is added later cannot leave a verdict stale.
_DERIVED = (
    *("diagnoses", "feature_sets", "feature_names", "feature_rows", "reference_values", "detections"),
    *("suggested_sections", "run_cases", "run_inputs", "predictions", "scores", "models", "reliability"),
    *("analyses", "analysis_curves"),
)
# What now holds is in other tables, or in the views `labels` and `tags`.
_HISTORY = ("edits", "step_parts", "label_events", "tag_events", "zone_changes", "context_changes")
_UNRELATED = ("cemcore_format", "started_runs", "mappings", "track_layout", "rule_presets", "former_names")
_BY_ID, _BY_WELL = "each.case_id = cases.id", "each.well = cases.well"


def states(db: Cursor, *shared: object) -> dict[int, str]:
    """Return for each case, by its id, a text that differs whenever its diagnosis might.

    It covers the case's own rows, the tables that all cases share, the `shared` values and this program's code.
    """
    definitions = db.execute(
        """SELECT table_name, sql FROM duckdb_tables()
           WHERE schema_name = 'main' AND NOT temporary AND NOT list_contains(?, table_name) ORDER BY ALL""",
        [["cases", *_DERIVED, *_HISTORY, *_UNRELATED]],
    ).fetchall()
    owners = {name: _owner(definition) for name, definition in definitions} | dict.fromkeys(("labels", "tags"), _BY_ID)
    common = (_code_digest(), shared, fingerprint(db, [quoted(name) for name, owner in owners.items() if not owner]))
    rows = " UNION ALL ".join(
        f"SELECT cases.id, hash({number}, each) FROM {quoted(name)} each JOIN cases ON {owner}"
        for number, (name, owner) in enumerate(owners.items())
        if owner
    )
    query = (
        f"SELECT id, sum(digest) FROM (SELECT id, hash(each) AS digest FROM cases each UNION ALL {rows}) GROUP BY id"
    )
    prefix = hashlib.sha256(repr(common).encode()).hexdigest()[:32]
    return {key: f"{prefix} {digest}" for key, digest in db.execute(query).fetchall()}


def _owner(definition: str) -> str:
    """Return the condition that joins a table's rows to their cases. It is empty for a table that all cases share."""
    if re.search(r"[( ]case_id INTEGER NOT NULL", definition):
        return _BY_ID
    return _BY_WELL if re.search(r"[( ]well VARCHAR NOT NULL", definition) else ""


def read(db: Cursor, now: Mapping[int, str], runs: Mapping[int, Run]) -> dict[int, Diagnosis]:
    """Return the stored diagnoses whose state is still the one in `now`, by the id of their case."""
    decoder = msgspec.msgpack.Decoder(Diagnosis, dec_hook=lambda _, content: pl.read_ipc_stream(io.BytesIO(content)))
    rows = db.execute("SELECT case_id, state, run, content FROM diagnoses").fetchall()
    return {
        key: replace(decoder.decode(content), run=runs.get(run))
        for key, state, run, content in rows
        if now.get(key) == state
    }


def write(db: Cursor, then: Mapping[int, str], found: Sequence[Diagnosis]) -> None:
    """Store diagnoses under the states in which they were made. A case that has since been deleted is left out."""
    rows = [(each.case.id, then[each.case.id], each.run and each.run.id, _encoded(each)) for each in found]
    schema = {"case_id": pl.Int32, "state": pl.String, "run": pl.Int32, "content": pl.Binary}
    incoming = pl.DataFrame(rows, schema, orient="row")
    execute_on(db, incoming, "DELETE FROM diagnoses WHERE case_id IN (SELECT case_id FROM incoming)")
    execute_on(db, incoming, "INSERT INTO diagnoses BY NAME FROM incoming WHERE case_id IN (SELECT id FROM cases)")


def _encoded(diagnosis: Diagnosis) -> bytes:
    """Leave the run out, since it lists every case."""
    return msgspec.msgpack.encode(replace(diagnosis, run=None), enc_hook=_plain)


def _plain(value: pl.DataFrame | np.generic) -> object:
    return value.write_ipc_stream(None).getvalue() if isinstance(value, pl.DataFrame) else value.item()


@cache
def _code_digest() -> str:
    """Stand for this program's version more surely than a number that somebody has to raise."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(each.read_bytes() for each in files)).hexdigest()

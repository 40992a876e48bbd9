"""Each case's latest answer of a kind, such as its diagnosis, under the digest of what it was computed from."""

import io
from collections.abc import Mapping
from typing import TypeVar

import msgspec
import numpy as np
import polars as pl

from cemcore.store.sql import OF_CASES, Cursor, execute_on

Answer = TypeVar("Answer")


def read(db: Cursor, kind: str, digests: Mapping[int, str], shape: type[Answer]) -> dict[int, Answer]:
    """Return the answers that are stored under these digests. Both are by the id of their case."""
    decoder = msgspec.msgpack.Decoder(shape, dec_hook=lambda _, content: pl.read_ipc_stream(io.BytesIO(content)))
    query = f"SELECT case_id, digest, content FROM cached_answers WHERE {OF_CASES} AND kind = $2"
    rows = db.execute(query, [list(digests), kind]).fetchall()
    return {key: decoder.decode(content) for key, digest, content in rows if digest == digests[key]}


def write(db: Cursor, kind: str, digests: Mapping[int, str], answers: Mapping[int, object]) -> None:
    """Store answers in place of the earlier ones. A case that has since been deleted is left out."""
    rows = [(key, kind, digests[key], msgspec.msgpack.encode(each, enc_hook=_plain)) for key, each in answers.items()]
    schema = {"case_id": pl.Int32, "kind": pl.String, "digest": pl.String, "content": pl.Binary}
    db.execute(f"DELETE FROM cached_answers WHERE {OF_CASES} AND kind = $2", [list(answers), kind])
    incoming = pl.DataFrame(rows, schema, orient="row")
    execute_on(db, incoming, "INSERT INTO cached_answers BY NAME FROM incoming WHERE case_id IN (SELECT id FROM cases)")


def _plain(value: pl.DataFrame | np.generic) -> object:
    return value.write_ipc_stream(None).getvalue() if isinstance(value, pl.DataFrame) else value.item()

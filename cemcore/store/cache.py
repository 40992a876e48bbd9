"""Each case's latest answer of a kind, such as its diagnosis, under the digest of what it was computed from."""

import io
from collections.abc import Hashable, Mapping
from functools import lru_cache
from typing import Any, TypeVar, cast

import msgspec
import numpy as np
import polars as pl

from cemcore.store.sql import OF_CASES, Cursor, execute_on

Answer = TypeVar("Answer")
MOST_DECODED = 1000  # answers kept in memory too, since decoding a field takes as long as all else on its page


def read(db: Cursor, kind: str, digests: Mapping[int, str], shape: type[Answer]) -> dict[int, Answer]:
    """Return the answers that are stored under these digests. Both are by the id of their case. Do not change them."""
    query = f"SELECT case_id, digest, content FROM cached_answers WHERE {OF_CASES} AND kind = $2"
    rows = db.execute(query, [list(digests), kind]).fetchall()
    return {key: _decoded(content, cast(Hashable, shape)) for key, digest, content in rows if digest == digests[key]}


def write(db: Cursor, kind: str, digests: Mapping[int, str], answers: Mapping[int, object]) -> None:
    """Store answers in place of the earlier ones. A case that has since been deleted is left out."""
    rows = [(key, kind, digests[key], msgspec.msgpack.encode(each, enc_hook=_plain)) for key, each in answers.items()]
    schema = {"case_id": pl.Int32, "kind": pl.String, "digest": pl.String, "content": pl.Binary}
    db.execute(f"DELETE FROM cached_answers WHERE {OF_CASES} AND kind = $2", [list(answers), kind])
    incoming = pl.DataFrame(rows, schema, orient="row")
    execute_on(db, incoming, "INSERT INTO cached_answers BY NAME FROM incoming WHERE case_id IN (SELECT id FROM cases)")


@lru_cache(MOST_DECODED)
def _decoded(content: bytes, shape: Any) -> Any:
    return msgspec.msgpack.decode(content, type=shape, dec_hook=lambda _, rows: pl.read_ipc_stream(io.BytesIO(rows)))


def _plain(value: pl.DataFrame | np.generic) -> object:
    return value.write_ipc_stream(None).getvalue() if isinstance(value, pl.DataFrame) else value.item()

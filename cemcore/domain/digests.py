"""Digests: short texts that differ whenever the values that they stand for do."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import polars as pl


def digest(*values: object) -> str:
    """Return the digest of plain values, dataclasses, arrays and frames. A function counts by its name."""
    return hashlib.sha256(msgspec.msgpack.encode(values, enc_hook=_plain)).hexdigest()


def answer_digest(*inputs: object) -> str:
    """Return the key of an answer that is stored: the digest of its inputs, and of the code that computes it."""
    return digest(_code(), *inputs)


def _plain(value: Any) -> object:
    if isinstance(value, pl.DataFrame):
        return value.write_json()
    if isinstance(value, np.ndarray | np.generic):
        return value.tobytes() if value.ndim else value.item()
    if callable(value):
        return getattr(value, "__qualname__", type(value).__qualname__)
    raise TypeError(f"{type(value).__name__} has no digest.")


@cache
def _code() -> str:
    return digest([each.read_bytes() for each in sorted(Path(__file__).parents[1].rglob("*.py"))])

"""Opening a user's file: its size, its text, its hash, and its name in every message."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from cemcore.domain.errors import InputError
from cemcore.readers import limits

AnyPath = str | os.PathLike[str]
SAMPLE_BYTES = 2**20
HEADER_LINES = 50_000
# Among all code pages, a few accented letters are too little to go on, and Norwegian names come out as Czech.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]


@contextmanager
def naming_errors(name: AnyPath) -> Iterator[Path]:
    """Refuses an empty or oversized file, and puts the file's name before any message about it."""
    path = Path(name)
    try:
        if path.is_dir():
            raise InputError("This is a folder. Name the files in it.")
        size = path.stat().st_size
        if not size:
            raise InputError("The file is empty. Copy or export it again.")
        limits.check(size, limits.FILE_BYTES, "bytes")
        yield path
    except InputError as error:
        raise type(error)(f"{path.name}: {error}") from error
    except OSError as error:
        raise InputError(f"{path.name}: The file cannot be opened ({error.strerror or error}).") from error


def head(path: Path, size: int = 4096) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def check_lines(path: Path) -> None:
    """Counting line ends refuses too long a table in a fraction of the time that parsing it would take."""
    if path.stat().st_size <= 2 * limits.ROWS:
        return
    lines = -HEADER_LINES
    with path.open("rb") as file:
        while block := file.read(SAMPLE_BYTES):
            lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            limits.check(lines, limits.ROWS, "rows")


def text_lines(path: Path) -> Iterator[str]:
    """The lines of a text file with their ends, one at a time, so that a large file is never held whole."""
    from charset_normalizer import from_bytes

    sample = head(path, SAMPLE_BYTES)
    if len(sample) == SAMPLE_BYTES:
        sample = sample.rstrip(bytes(range(128, 256)))  # the cut may have split a character
    # The library ranks by how much the text resembles prose, which a table of symbols does not. Bytes that form
    # UTF-8 characters never do so by chance.
    matches = from_bytes(sample, cp_isolation=ENCODINGS, threshold=10)
    match = max(matches, key=lambda each: each.encoding == "utf_8" and each.multi_byte_usage > 0, default=None)
    if match is None:
        raise InputError("This is not a text file, or it is damaged. Copy or export it again.")
    with path.open(encoding="utf_8" if match.encoding == "ascii" else match.encoding, errors="replace") as file:
        for number, line in enumerate(file, 1):
            if "\0" in line:
                raise InputError(
                    f"Line {number} holds zero bytes, so the file is damaged or is not text. Copy or export it again."
                )
            yield line.strip("\ufeff\x1a")


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

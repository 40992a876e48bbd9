"""Opening a user's file: its size, its text, its hash, and its name in every message."""

import hashlib
import os
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from cemcore.domain.cases import Finding
from cemcore.domain.errors import InputError
from cemcore.readers import limits

AnyPath = str | os.PathLike[str]
BLOCK_BYTES = 2**20
WESTERN = "cp1252"
# Among all code pages, a few accented letters are too little to go on, and Norwegian names come out as Czech.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", WESTERN]
_END_OF_FILE = b"\x1a"  # with which DOS programs fill a file's last block


@contextmanager
def naming_errors(name: AnyPath) -> Iterator[Path]:
    """Refuse an empty or oversized file, and put the file's name before any message about it."""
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
        error.args = (f"{path.name}: {error}",)
        raise
    except OSError as error:
        raise InputError(f"{path.name}: The file cannot be opened ({error.strerror or error}).") from error


def head(path: Path, size: int = 4096) -> bytes:
    """Read the first bytes of a file."""
    with path.open("rb") as file:
        return file.read(size)


def check_rows(path: Path, lines_before: int, limit: int) -> None:
    """Refuse too long a table by counting its lines that are not empty, in a fraction of the time of parsing them."""
    if path.stat().st_size <= 2 * limit:
        return
    line_end = ord("\n" if b"\n" in head(path, BLOCK_BYTES) else "\r")
    rows, last_end = -lines_before, -1
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            ends = np.flatnonzero(np.frombuffer(block, np.uint8) == line_end)
            rows += int(np.count_nonzero(np.diff(ends, prepend=last_end) > len("\r\n")))
            last_end = (ends[-1] if len(ends) else last_end) - len(block)
            limits.check(rows, limit, "rows")
    limits.check(rows + int(-last_end > len("\r\n")), limit, "rows")  # the last line need not have an end


def check_encoding(name: str) -> str:
    """Refuse a name that is not that of a text encoding."""
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding {name!r}. Use a name such as utf-8, cp1251 or gbk.") from None
    return name


def text_lines(path: Path, encoding: str | None, findings: list[Finding]) -> Iterator[str]:
    """Read the lines of a text file with their ends, one at a time."""
    chosen = check_encoding(encoding) if encoding else _detect_encoding(path, findings)
    try:
        with path.open(encoding=chosen) as file:
            for number, line in enumerate(iter(partial(file.readline, limits.LINE_CHARACTERS + 1), ""), 1):
                limits.check(len(line), limits.LINE_CHARACTERS, "characters in a line")
                if "\0" in line:
                    raise InputError(
                        f"Line {number} holds zero bytes, so the file is damaged or is not text. "
                        "Copy or export it again."
                    )
                yield line.strip("\ufeff\x1a")
    except UnicodeError:
        raise InputError(f"Its text is not in {chosen}. Choose another encoding (--encoding).") from None


def _detect_encoding(path: Path, findings: list[Finding]) -> str:
    import chardet

    text = path.read_bytes().rstrip(_END_OF_FILE)
    found = chardet.detect(text, max_bytes=limits.FILE_BYTES, include_encodings=ENCODINGS, compat_names=False)
    if found["encoding"] is None:
        raise InputError("This is not a text file, or it is damaged. Copy it again, or name its encoding (--encoding).")
    if found["encoding"] == WESTERN:
        findings.append(western_text_finding())
    return found["encoding"]


def western_text_finding() -> Finding:
    """Say that the code page was assumed: the bytes of a short name do not tell one from another."""
    advice = "If names look wrong, import it with another encoding (--encoding cp1251 or gbk, for example)"
    return Finding("Text", "It is not Unicode, and does not name its code page", "Read as Western European", advice)


@contextmanager
def hashing(path: Path) -> Iterator[Future[str]]:
    """Compute the file's SHA-256 while the block reads it. A block that fails does not wait for the rest."""
    ended = threading.Event()

    def digest() -> str:
        sha256 = hashlib.sha256()
        with path.open("rb") as file:
            while not ended.is_set() and (block := file.read(BLOCK_BYTES)):
                sha256.update(block)
        return sha256.hexdigest()

    with ThreadPoolExecutor(1) as thread:
        try:
            yield thread.submit(digest)
        finally:
            ended.set()

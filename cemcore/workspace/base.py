"""The arguments that many use cases share: paths, names, authors and progress."""

import getpass
from collections.abc import Callable
from os import PathLike
from pathlib import Path

from cemcore.domain.errors import InputError

AnyPath = str | PathLike[str]
Progress = Callable[[float, str], None]
"""A function that is told the share of the work that is done, and what is being done now."""

LONGEST_NAME = 120


def no_progress(done: float, doing: str) -> None:
    """Report no progress."""


def clean_name(text: str, what: str) -> str:
    name = " ".join(text.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(f"{what} needs from 1 to {LONGEST_NAME} characters.")
    return name


def author_name(author: str | None) -> str:
    """Return the name under which an edit is stored: the one given, else the name of the account."""
    return clean_name(author or getpass.getuser(), "An author's name")


def ending(path: AnyPath) -> str:
    return Path(path).suffix.lower().removeprefix(".")


def save(path: AnyPath, content: bytes) -> None:
    try:
        Path(path).expanduser().write_bytes(content)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error

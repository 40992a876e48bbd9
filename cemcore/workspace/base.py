"""The arguments that many use cases share: paths, names, authors and progress."""

import getpass
import os
import secrets
import shutil
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from cemcore.domain.errors import InputError

if TYPE_CHECKING:
    from cemcore.workspace import Workspace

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
    """Write a file whole or not at all. A file that is there already stays until the new one is on disk."""
    target = Path(path).expanduser()
    try:
        if target.exists() and not target.is_file():  # a pipe or a device cannot be replaced
            target.write_bytes(content)
        else:
            _replace(target.resolve(), content)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error


def _replace(target: Path, content: bytes) -> None:
    if target.exists():
        target.open("ab").close()  # a file that may not be written must not be replaced either
    draft = target.with_name(f".cemcore-{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def before_commit(self: "Workspace", action: Callable[[], None]) -> None:
    """Have `action` called whenever this process is about to commit a change, other than to a cache.

    Args:
        action: A function with no arguments.
    """
    self._lease.before_commit = action

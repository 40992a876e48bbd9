"""The file behind a workspace."""

import getpass
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from cemcore.domain.errors import InputError
from cemcore.location import own_path
from cemcore.store.lease import lease_of

AnyPath = str | PathLike[str]
Progress = Callable[[float, str], None]
"""Told the share of the work that is done, and what is being done now."""

LONGEST_NAME = 120


def quiet(done: float, doing: str) -> None:
    """Report no progress."""


def clean_name(text: str, what: str) -> str:
    name = " ".join(text.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(f"{what} needs from 1 to {LONGEST_NAME} characters.")
    return name


def signed(author: str | None) -> str:
    """The name under which an edit is stored: the one given, else the name of the account."""
    return clean_name(author or getpass.getuser(), "An author's name")


class Base:
    def __init__(self, path: AnyPath | None = None) -> None:
        self.path = (Path(path) if path else own_path()).expanduser().resolve()
        self._lease = lease_of(self.path)

    def __repr__(self) -> str:
        return f"Workspace({str(self.path)!r})"

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep the file open over several quick calls, which saves opening it for each. Other programs must wait."""
        with self._lease.read():
            yield

    def linger(self, lingers: bool = True) -> None:
        """From now on, keep the file open for a moment after each call, which makes a series of calls much quicker.

        Other cemcore processes still get their turns. It holds for every `Workspace` of this file in this process.
        """
        self._lease.linger(lingers)

    def backup(self, target: AnyPath) -> None:
        """Write a consistent copy, even while others use the workspace. It never overwrites a file."""
        target = Path(target).expanduser()
        if target.exists():
            raise InputError(f"{target} exists already. Choose another name for the backup.")
        if not target.parent.is_dir():
            raise InputError(f"There is no folder {target.parent}.")
        self._lease.copy_to(target)

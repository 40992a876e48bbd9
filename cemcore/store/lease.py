"""Sharing one DuckDB file between threads and processes.

DuckDB lets one process hold a file at a time, even to read it, so a process holds it only while some thread uses it.
Its threads share one connection, with a cursor each, and the last one out closes it. A process that wants the file
takes a gate and then waits for the lock. While someone stands in the gate, the holder lets no more threads join, so a
busy dashboard cannot starve the command line.
"""

import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from cemcore.domain.errors import WorkspaceError
from cemcore.store import schema
from cemcore.store.sql import Cursor

TIMEOUT_S = 120.0
TURN_S = 0.25
POLL_S = 0.005
CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "storage_compatibility_version": "v1.4.0",
    # A view planted in a file that someone sent can then neither read other files nor load an extension.
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}


class Lease:
    """Get one through `lease_of`, so that a process has a single lease on each file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._gate = FileLock(f"{path}.gate", thread_local=False)
        self._lock = FileLock(f"{path}.lock", thread_local=False)
        self._changed = threading.Condition()
        self._writer = threading.Lock()
        self._thread = threading.local()
        self._connection: Cursor | None = None
        self._users = 0
        self._opened_at = 0.0

    @contextmanager
    def read(self) -> Iterator[Cursor]:
        """This thread's cursor. It may be nested."""
        if (cursor := getattr(self._thread, "cursor", None)) is not None:
            yield cursor
            return
        with self._plain_errors():
            connection = self._join()
            try:
                with connection.cursor() as self._thread.cursor:
                    yield self._thread.cursor
            finally:
                self._thread.cursor = None
                self._leave()

    @contextmanager
    def snapshot(self) -> Iterator[Cursor]:
        """Several reads that see one state, whatever other threads write meanwhile. It must not hold a write."""
        with self._transaction(nullcontext()) as cursor:
            yield cursor

    @contextmanager
    def write(self) -> Iterator[Cursor]:
        """One transaction, which is on disk when the block ends. A nested one joins the outer one."""
        with self._transaction(self._writer) as cursor:
            yield cursor

    def copy_to(self, target: Path) -> None:
        """Copy the file between other people's turns."""
        with self._plain_errors(), self._changed:
            self._wait_until(lambda: not self._users)
            self._take_turn()
            try:
                self._connect().close()
                _copy(self.path, target)
            finally:
                self._lock.release()

    @contextmanager
    def _transaction(self, turn: AbstractContextManager[object]) -> Iterator[Cursor]:
        with self.read() as cursor:
            if getattr(self._thread, "in_transaction", False):
                yield cursor
                return
            with turn:
                cursor.begin()
                self._thread.in_transaction = True
                try:
                    yield cursor
                except BaseException:
                    cursor.rollback()
                    raise
                finally:
                    self._thread.in_transaction = False
                cursor.commit()

    def _join(self) -> Cursor:
        with self._changed:
            self._wait_until(self._may_join)
            if self._connection is None:
                self._take_turn()
                try:
                    self._connection = self._connect()
                except BaseException:
                    self._lock.release()
                    raise
                self._opened_at = time.monotonic()
            self._users += 1
            return self._connection

    def _leave(self) -> None:
        with self._changed:
            self._users -= 1
            if not self._users and self._connection is not None:
                connection, self._connection = self._connection, None
                try:
                    connection.close()
                finally:
                    self._lock.release()
                    self._changed.notify_all()

    def _wait_until(self, ready: Callable[[], bool]) -> None:
        if not self._changed.wait_for(ready, TIMEOUT_S):
            raise Timeout(str(self.path))

    def _take_turn(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._gate.acquire(TIMEOUT_S, POLL_S):
            self._lock.acquire(TIMEOUT_S, POLL_S)

    def _may_join(self) -> bool:
        if not self._users or time.monotonic() - self._opened_at < TURN_S:
            return True
        with suppress(Timeout), self._gate.acquire(blocking=False):
            return True
        return False

    def _connect(self) -> Cursor:
        connection = duckdb.connect(self.path, config=CONFIG)
        try:
            version = schema.stored_version(connection, self.path)
            if 0 < version < len(schema.MIGRATIONS):
                # Opening the file with plain I/O while connected would silently drop DuckDB's own lock.
                connection.close()
                _copy(self.path, self.path.with_suffix(f".format{version}.duckdb"))
                connection = duckdb.connect(self.path, config=CONFIG)
            if version < len(schema.MIGRATIONS):
                schema.migrate(connection, version)
        except BaseException:
            connection.close()
            raise
        return connection

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except Timeout as error:
            raise WorkspaceError(f"{self.path} has been busy for {TIMEOUT_S:.0f} s. Try again shortly.") from error
        except (OSError, duckdb.OperationalError, duckdb.FatalException) as error:
            raise WorkspaceError(_explain(self.path, error)) from error


def _explain(path: Path, error: Exception) -> str:
    text = str(error).lower()
    for clues, advice in (
        (("could not set lock", "another process"), "is open in another program. Close it there and try again."),
        (("no space left", "not enough space", "too large"), "cannot grow: the disk is full. Nothing was changed."),
        (("permission denied", "read-only"), "is in a place where you may not write. Copy it to a folder of your own."),
        (("not a valid duckdb", "corrupt", "could not read"), "is damaged or is no workspace. Restore a backup."),
    ):
        if any(clue in text for clue in clues):
            return f"{path} {advice}"
    return f"{path} cannot be used: {error}"


def _copy(source: Path, target: Path) -> None:
    partial = target.with_name(f"{target.name}.part")
    try:
        shutil.copyfile(source, partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


_LEASES: dict[Path, Lease] = {}


def lease_of(path: Path) -> Lease:
    return _LEASES.setdefault(path.resolve(), Lease(path.resolve()))

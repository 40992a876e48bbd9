"""Sharing one DuckDB file between threads and processes.

DuckDB lets one process hold a file at a time, even to read it, so a process holds it only while some thread uses it.
Its threads share one connection, with a cursor each, and the last one out closes it. A process that wants the file
takes a gate and then waits for the lock. While someone stands in the gate, the holder lets no more threads join, so a
busy dashboard cannot starve the command line.

Opening the file costs as much as ten queries, so a lease can be told to linger: it then closes a moment after its last
user has left, unless another has come.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from cemcore.domain.errors import WorkspaceError
from cemcore.store import file, space
from cemcore.store.sql import Cursor

TIMEOUT_S = 120.0
TURN_S = 0.25
POLL_S = 0.005


class Lease:
    """Shares one file among threads and processes. Get it from `lease_of`, so that a process has only one a file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.before_commit: Callable[[], None] = lambda: None
        self._gate = FileLock(f"{path}.gate", thread_local=False)
        self._lock = FileLock(f"{path}.lock", thread_local=False)
        self._changed = threading.Condition()
        self._writer = threading.Lock()
        self._thread = threading.local()
        self._connection: Cursor | None = None
        self._users = 0
        self._copiers = 0
        self._opened_at = 0.0
        self._lingers = False
        self._sound = True  # a connection that has met a fault may be dead, so it does not linger
        self._closer: threading.Timer | None = None

    @contextmanager
    def read(self) -> Iterator[Cursor]:
        """Open the file, and yield this thread's cursor. Calls may be nested."""
        if (cursor := getattr(self._thread, "cursor", None)) is not None:
            yield cursor
            return
        with self._plain_errors():
            connection = self._join()
            try:
                with connection.cursor() as self._thread.cursor:
                    yield self._thread.cursor
            except Exception:
                self._sound = False
                raise
            finally:
                self._thread.cursor = None
                self._leave()

    @contextmanager
    def snapshot(self) -> Iterator[Cursor]:
        """Yield a cursor whose reads see one state, whatever other threads write. No write may be nested in it."""
        with self._transaction(nullcontext()) as cursor:
            yield cursor

    @contextmanager
    def write(self, incidental: bool = False) -> Iterator[Cursor]:
        """Run the block as one transaction, which is on disk when it ends. A nested one joins the outer one.

        An `incidental` write, such as to a cache, is no change that anybody asked for, so it skips `before_commit`.
        """
        with self._transaction(self._writer, announce=not incidental) as cursor:
            yield cursor

    @property
    def in_transaction(self) -> bool:
        """Whether this thread is within a snapshot or a write."""
        return getattr(self._thread, "in_transaction", False)

    def linger(self, lingers: bool) -> None:
        with self._changed:
            self._lingers = lingers
            if not lingers:
                self._stop_closer()
                self._close_if_idle()

    def copy_to(self, target: Path) -> None:
        """Copy the file in a turn of its own. Others wait only for the bytes to be read, not for the target's disk."""
        if getattr(self._thread, "cursor", None) is not None:
            raise WorkspaceError("A backup cannot be made while this thread holds the workspace.")
        with file.plain_errors(target), file.draft_of(target) as draft, self._plain_errors(), self._exclusive():
            file.connect(self.path).close()
            with file.plain_errors(target):
                file.copy(self.path, draft)

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        """Give this thread sole use of the file, with the connection closed."""
        with self._changed:
            self._copiers += 1
            try:
                self._wait_until(lambda: not self._users)
            finally:
                self._copiers -= 1
                self._changed.notify_all()
            self._close_if_idle()
            self._take_turn()
            try:
                yield
            finally:
                self._lock.release()

    @contextmanager
    def _transaction(self, turn: AbstractContextManager[object], announce: bool = False) -> Iterator[Cursor]:
        with self.read() as cursor:
            if self.in_transaction:
                yield cursor
                return
            with turn:
                size = self.path.stat().st_size if turn is self._writer else None
                cursor.begin()
                self._thread.in_transaction = True
                try:
                    yield cursor
                    if announce:
                        self.before_commit()
                except BaseException:
                    cursor.rollback()
                    if size is not None:
                        space.shrink(cursor, self.path, size)
                    raise
                finally:
                    self._thread.in_transaction = False
                if not file.commit(cursor):
                    self._sound = False

    def _join(self) -> Cursor:
        with self._changed:
            self._wait_until(lambda: not self._copiers and not (self._users and self._is_wanted()))
            if self._connection is not None and not self._users and self._is_wanted():
                self._close_if_idle()
            self._stop_closer()
            if self._connection is None:
                self._take_turn()
                try:
                    self._connection = file.connect(self.path)
                except BaseException:
                    self._lock.release()
                    raise
                self._opened_at, self._sound = time.monotonic(), True
            self._users += 1
            return self._connection

    def _leave(self) -> None:
        with self._changed:
            self._users -= 1
            if self._users:
                return
            self._changed.notify_all()
            if self._lingers and self._sound and not self._is_wanted():
                self._closer = threading.Timer(TURN_S, self._close_if_idle)
                self._closer.daemon = False  # as a daemon, it could be killed inside DuckDB when the process exits
                self._closer.start()
            else:
                self._close_if_idle()

    def _stop_closer(self) -> None:
        if self._closer:
            self._closer.cancel()

    def _close_if_idle(self) -> None:
        with self._changed:
            if not self._users and self._connection is not None:
                connection, self._connection = self._connection, None
                try:
                    connection.close()
                finally:
                    self._lock.release()

    def _wait_until(self, ready: Callable[[], bool]) -> None:
        if not self._changed.wait_for(ready, TIMEOUT_S):
            raise Timeout(str(self.path))

    def _take_turn(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._gate.acquire(TIMEOUT_S, POLL_S):
            self._lock.acquire(TIMEOUT_S, POLL_S)

    def _is_wanted(self) -> bool:
        """Say whether this process has had its turn, and another is waiting for the file."""
        if time.monotonic() - self._opened_at < TURN_S:
            return False
        with suppress(Timeout), self._gate.acquire(blocking=False):
            return False
        return True

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        with file.plain_errors(self.path):
            try:
                yield
            except Timeout as error:
                raise WorkspaceError(f"{self.path} has been busy for {TIMEOUT_S:.0f} s. Try again shortly.") from error


_LEASES: dict[Path, Lease] = {}


def lease_of(path: Path) -> Lease:
    return _LEASES.setdefault(path.resolve(), Lease(path.resolve()))

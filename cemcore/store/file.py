"""The workspace as a file on disk: creating, opening and copying it, and saying plainly what is wrong with it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from cemcore.domain.errors import WorkspaceError
from cemcore.store import schema, space
from cemcore.store.sql import Cursor

CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "storage_compatibility_version": "v1.4.0",
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
ADVICE = {
    ("could not set lock", "another process"): "is open in another program. Close it there and try again.",
    ("no space left", "not enough space", "file too large", "quota exceeded"): (
        "cannot be written: the disk is full. Nothing was changed. Free some space and try again."
    ),
    ("permission denied", "read-only file", "access is denied"): (
        "is in a place where you may not write. Use a folder of your own."
    ),
    ("with version number", "newer version"): "was written by a newer cemcore. Upgrade cemcore to open it.",
    ("not a valid duckdb", "corrupt", "could not read", "failed to deserialize", "replaying wal"): (
        "is damaged or is not a cemcore workspace. Restore a backup, or choose another file."
    ),
}


def connect(path: Path) -> Cursor:
    """Open a workspace. A missing one is created, and an older one is backed up and then brought up to date."""
    if not path.exists():
        _log_of(path).unlink(missing_ok=True)  # of a deleted workspace
        with draft_of(path) as draft, _open(draft) as connection:
            schema.migrate(connection, 0)
    connection = _open(path)
    try:
        version = schema.stored_version(connection, path)
        if version < len(schema.MIGRATIONS):
            connection.close()
            with draft_of(path.with_name(f"{path.name.removesuffix('.duckdb')}.format{version}.duckdb")) as draft:
                copy(path, draft)
            connection = _open(path)
            schema.migrate(connection, version)
        space.tidy_after_kill(connection, path)
    except BaseException:
        connection.close()
        raise
    return connection


def commit(db: Cursor) -> bool:
    """Commit. The change is safe once it is in DuckDB's write-ahead log, even if the file then has no room for it.

    Returns False in that case, after which the connection is of no more use.
    """
    try:
        db.commit()
    except duckdb.Error as error:
        if "succeeded and is durable" not in str(error):
            raise
        return False
    return True


def copy(source: Path, draft: Path) -> None:
    """Copy the file. Nobody may be connected, since plain I/O on it would silently drop DuckDB's own lock."""
    for old, new in ((source, draft), (_log_of(source), _log_of(draft))):
        if old.exists():
            new.touch(old.stat().st_mode & 0o777)
            shutil.copyfile(old, new)


@contextmanager
def draft_of(target: Path) -> Iterator[Path]:
    """Return a temporary path for a workspace that gets its name only once it is whole and on disk."""
    draft = target.with_name(f"{target.name}.part")

    def discard() -> None:
        draft.unlink(missing_ok=True)
        _log_of(draft).unlink(missing_ok=True)

    discard()
    try:
        yield draft
        if _log_of(draft).exists():  # on a full disk, closing a file leaves its last commits in the log
            with _open(draft) as connection:
                connection.execute("CHECKPOINT")
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    finally:
        discard()


@contextmanager
def plain_errors(path: Path) -> Iterator[None]:
    """Turn faults of the file or the disk into messages. A fault in a query is a bug, and stays as it is."""
    try:
        yield
    except RuntimeError as error:
        if str(error) == "Query interrupted":  # DuckDB's word for Ctrl-C
            raise KeyboardInterrupt from None
        raise
    except (duckdb.ProgrammingError, duckdb.DataError, duckdb.IntegrityError):
        raise
    except (OSError, duckdb.Error) as error:
        text = str(error).replace(str(path), "").lower()
        advice = (advice for phrases, advice in ADVICE.items() if any(phrase in text for phrase in phrases))
        raise WorkspaceError(f"{path} {next(advice, f'cannot be used: {error}')}") from error


def _open(path: Path) -> Cursor:
    """Open the file with ATTACH, to set smaller row groups. The usual size buffers a waveform three times over."""
    connection = duckdb.connect(":memory:", config=CONFIG | {"temp_directory": f"{path}.tmp"})
    literal = "'" + str(path).replace("'", "''") + "'"
    try:
        connection.execute(f"ATTACH {literal} AS workspace (TYPE duckdb, ROW_GROUP_SIZE 2048)")
        # A view planted in a file that someone sent can then neither read other files nor load an extension.
        connection.execute("USE workspace; DETACH memory; SET enable_external_access = false")
    except BaseException:
        connection.close()
        raise
    return connection


def _log_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.wal")

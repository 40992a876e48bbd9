"""The format of a workspace. Version n is what the first n files in `migrations/` build."""

from pathlib import Path

from cemcore.domain.errors import WorkspaceError
from cemcore.store.sql import Cursor, scalar

MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("*.sql"))


def stored_version(db: Cursor, path: Path) -> int:
    """The file's format version, or 0 if the file is empty."""
    tables = {name for (name,) in db.execute("SELECT table_name FROM duckdb_tables()").fetchall()}
    if not tables:
        return 0
    if "cemcore_format" not in tables:
        raise WorkspaceError(f"{path} is a DuckDB file, but not a cemcore workspace. Choose another file.")
    version: int = scalar(db, "SELECT max(version) FROM cemcore_format")
    if version > len(MIGRATIONS):
        raise WorkspaceError(
            f"{path} was written by a newer cemcore (format {version}; this one reads up to {len(MIGRATIONS)}). "
            "Upgrade cemcore to open it."
        )
    return version


def migrate(db: Cursor, version: int) -> None:
    """Bring the file from `version` up to date, all or nothing."""
    db.begin()
    db.execute("CREATE TABLE IF NOT EXISTS cemcore_format (version INTEGER NOT NULL)")
    for migration in MIGRATIONS[version:]:
        db.execute(migration.read_text(encoding="utf-8"))
    db.execute("INSERT INTO cemcore_format VALUES (?)", [len(MIGRATIONS)])
    db.commit()

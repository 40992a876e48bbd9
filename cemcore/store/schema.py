"""The format of a workspace. Version n is what the first n files in `migrations/` build."""

from pathlib import Path

import duckdb

from cemcore.domain.errors import WorkspaceError
from cemcore.store.sql import Cursor, scalar

MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("*.sql"))


def stored_version(db: Cursor, path: Path) -> int:
    try:
        version: int = scalar(db, "SELECT max(version) FROM cemcore_format")
    except duckdb.CatalogException:
        raise WorkspaceError(f"{path} is not a cemcore workspace. Choose another file.") from None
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

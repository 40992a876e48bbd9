"""Grade the cement behind well casing, train classifiers on the grades, and learn from their errors."""

from typing import TYPE_CHECKING

from cemcore.domain.errors import CemcoreError, InputError, WorkspaceError

if TYPE_CHECKING:
    from cemcore.workspace import Workspace

__all__ = ["CemcoreError", "InputError", "Workspace", "WorkspaceError"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `cemcore --help` does not wait for Polars and DuckDB.
    if name != "Workspace":
        raise AttributeError(f"module 'cemcore' has no attribute {name!r}")
    from cemcore.workspace import Workspace

    return Workspace

"""Where the workspaces and the dashboard are."""

import os
from pathlib import Path

from platformdirs import user_data_path

_PACKAGE = Path(__file__).parent
_INSTALLED = (_PACKAGE / "dashboard").is_dir()
APP = (_PACKAGE / "dashboard" if _INSTALLED else _PACKAGE.parent) / "app.py"


def data_folder() -> Path:
    default = user_data_path("cemcore", appauthor=False) if _INSTALLED else _PACKAGE.parent / "data"
    return Path(os.environ.get("CEMCORE_DATA") or default)


def named_path() -> Path | None:
    return Path(named) if (named := os.environ.get("CEMCORE_DB")) else None


def own_path() -> Path:
    """The user's workspace, to which imports go."""
    return named_path() or data_folder() / "workspace.duckdb"


def demo_path() -> Path:
    return data_folder() / "demo.duckdb"

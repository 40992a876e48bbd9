"""The sign-ins that were ended. Each is an empty file in the data folder, so a restart does not revive its cookie."""

import logging
import time
from hashlib import sha256
from pathlib import Path

from cemcore.location import data_folder
from cemcore.ui.server.password import TICKET_LIFE_S

_UNSTORED: set[Path] = set()  # sign-outs that the disk refused, which hold until the server stops


def prepare() -> None:
    """Make the folder. Raises `OSError` if that is not possible."""
    _folder().mkdir(mode=0o700, parents=True, exist_ok=True)


def record(session_id: bytes) -> None:
    """End a sign-in, and delete the records of those whose cookies have expired since."""
    try:
        prepare()
        _path(session_id).touch()
        for path in _folder().iterdir():
            if path.stat().st_mtime < time.time() - TICKET_LIFE_S:  # no cookie lasts longer than a ticket
                path.unlink()
    except OSError as error:
        _UNSTORED.add(_path(session_id))
        logging.getLogger(__name__).error("A sign-out may not outlast a restart, since it was not stored: %s", error)


def is_recorded(session_id: bytes) -> bool:
    path = _path(session_id)
    return path in _UNSTORED or path.exists()


def _folder() -> Path:
    return data_folder() / "signed-out"


def _path(session_id: bytes) -> Path:
    return _folder() / sha256(session_id).hexdigest()

"""Files to import: those dropped on the page, and those in the one server folder that the operator has named."""

import os
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st
from streamlit.typing import UploadedFile

from cemcore.ui.page import plain_errors
from cemcore.workspace import save

MOST_LISTED = 5000
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")


def choose_files(label: str, suffixes: Sequence[str], key: str) -> list[Path]:
    """Draw the file picker, and return the paths of the chosen files. `forget_files` clears it."""
    round_key = f"{key}-{st.session_state.get(f'{key}-round', 0)}"
    dropped = st.file_uploader(label, accept_multiple_files=True, key=f"dropped-{round_key}")
    paths = []
    with plain_errors():
        paths = _on_disk(dropped, key)
    if named := os.environ.get("CEMCORE_IMPORT_DIR"):
        folder = Path(named).resolve()
        listed = {str(path.relative_to(folder)): path for path in _inside(folder, suffixes)}
        picked = st.multiselect("Or files on the server", sorted(listed), key=f"picked-{round_key}")
        paths += [listed[name] for name in picked if name in listed]
    return paths


def forget_files(key: str) -> None:
    st.session_state[f"{key}-round"] = st.session_state.get(f"{key}-round", 0) + 1


def _inside(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    """List the folder's files that have these suffixes, leaving out symbolic links that lead out of it."""
    found = (path for path in folder.rglob("*") if path.suffix.lower() in suffixes and path.is_file())
    return list(islice((path for path in found if path.resolve().is_relative_to(folder)), MOST_LISTED))


def _on_disk(dropped: Sequence[UploadedFile], key: str) -> list[Path]:
    """Copy uploads to temporary files for the readers. A copy is deleted with its upload, or with the session."""
    before: dict[str, TemporaryDirectory[str]] = st.session_state.get(f"{key}-copies", {})
    folders = {file.file_id: before.get(file.file_id) or TemporaryDirectory(prefix="cemcore-") for file in dropped}
    st.session_state[f"{key}-copies"] = folders
    for file_id in before.keys() - folders.keys():
        before[file_id].cleanup()
    paths = []
    for file in dropped:
        name = re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", file.name).strip(". ")[-80:] or "file"
        paths.append(Path(folders[file.file_id].name) / name)
        if not paths[-1].exists():
            save(paths[-1], file.getvalue())
    return paths

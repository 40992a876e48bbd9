"""The boxes in which a user says which column of a table holds what."""

from collections.abc import Mapping
from pathlib import Path

import streamlit as st

from cemcore.readers import table_headers

_TITLES = {None: "Find it", "": "None"}


def column_boxes(path: Path, encoding: str | None, fields: Mapping[str, str]) -> dict[str, str]:
    """Draw a box for each field under its title, and return the headers that were chosen. An empty one means none."""
    headers = [*_TITLES, *table_headers(path, encoding)]
    chosen = {
        field: place.selectbox(
            f"{title} column", headers, 0, lambda each: _TITLES.get(each, each), f"{field}-of-{path}"
        )
        for place, (field, title) in zip(st.columns(len(fields)), fields.items(), strict=True)
    }
    return {field: header for field, header in chosen.items() if header is not None}

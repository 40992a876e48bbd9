"""Select boxes whose choice stays out of the address, among them those that say how to read a file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st

from cemcore.readers import table_headers
from cemcore.ui.streamlit_internals import Container

Option = TypeVar("Option")
ENCODINGS = {
    "": "Unicode or Western",
    "cp1250": "Central European (cp1250)",
    "cp1251": "Cyrillic (cp1251)",
    "cp866": "Cyrillic, DOS (cp866)",
    "koi8_r": "Cyrillic (KOI8-R)",
    "cp1253": "Greek (cp1253)",
    "cp1254": "Turkish (cp1254)",
    "cp1256": "Arabic, Persian (cp1256)",
    "cp1258": "Vietnamese (cp1258)",
    "cp874": "Thai (cp874)",
    "gb18030": "Chinese, simplified (GBK)",
    "cp950": "Chinese, traditional (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (cp949)",
    "cp850": "Western, DOS (cp850)",
}


def select(label: str, titles: Mapping[Option, str], first: object = None, **options: Any) -> Option:
    """Draw a box of the options in `titles`. It starts on `first` if that is one of them, and else on the top one."""
    index = next((index for index, each in enumerate(titles) if each == first), 0)
    return st.selectbox(label, list(titles), index, titles.__getitem__, **options)


def encoding_box(place: Container, key: str, before: str | None = None) -> str | None:
    """Return the chosen encoding, or None to have it detected."""
    about = "Change this if names look garbled."
    with place:
        return select("Text encoding", ENCODINGS, before, key=f"encoding-{key}", help=about, width=210) or None


def column_boxes(path: Path, encoding: str | None, fields: Mapping[str, str]) -> dict[str, str]:
    """Draw a box for each field under its title, and return the headers that were chosen. An empty one means none."""
    headers = {None: "Find it", "": "None"} | {each: each for each in table_headers(path, encoding)}
    chosen = {}
    for place, (field, title) in zip(st.columns(len(fields)), fields.items(), strict=True):
        with place:
            chosen[field] = select(f"{title} column", headers, key=f"{field}-of-{path}")
    return {field: header for field, header in chosen.items() if header is not None}

"""Putting users' text and error messages on the screen."""

import re
from collections.abc import Iterable
from typing import Any

import streamlit as st

from cemcore.ui.streamlit_internals import Container

SOURCE_TITLES = {"sonic": "Sonic", "ultrasonic": "Ultrasonic", "combined": "Combined"}
_MARGINS_PX, _LETTER_PX, _WIDEST_PX = 24, 6, 240  # of a table's column, as measured in its font


def plain(text: object) -> str:
    """Escape text so that Markdown shows it as typed. A word joiner stops emoji codes, automatic links and arrows."""
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(str(text).split()))
    return re.sub(r"(\\[:@](?=\S)|\\[<>~-](?=\\[>=-])|www(?=\S))", "\\1\u2060", escaped)


def refusal(error: object) -> str:
    """Return an error's message as it is shown on a page."""
    return plain(without_options(str(error)))


def without_options(message: str) -> str:
    """Remove the command-line options that a message names, since the page has boxes for them."""
    return re.sub(r" \(--[^)]*\)", "", message)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' if number != 1 else ''}"


def names_px(names: Iterable[str]) -> int:
    """Return the width of a column for these names. Streamlit measures only some rows, and cuts a longer name short."""
    return min(_MARGINS_PX + _LETTER_PX * max(map(len, names)), _WIDEST_PX)


def warn(*warnings: str) -> None:
    """Show each warning that is not empty, as it is written."""
    for warning in filter(None, warnings):
        st.warning(plain(warning), icon=":material/warning:")


def row(**options: Any) -> Container:
    """Return a line of text and controls that does not wrap."""
    return st.container(horizontal=True, vertical_alignment="center", wrap=False, **options)

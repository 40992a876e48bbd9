"""A table that people type or paste into."""

from collections.abc import Mapping, Sequence

import polars as pl
import streamlit as st

from cemcore.domain.zones import LONGEST_TEXT


def text_table(
    rows: Sequence[Sequence[str]],
    titles: Sequence[str],
    key: str,
    helps: Mapping[str, str] | None = None,
    options: Mapping[str, Sequence[str]] | None = None,
    fixed: int = 0,
) -> list[tuple[str, ...]]:
    """Draw an editor, and return its rows, blank ones included. The columns in `options` are chosen from a list.

    Every other cell is text, since a number cell drops or alters what is pasted: it reads `480,5` as 4805. An empty
    table gets one blank row, to paste into. If so many first columns are `fixed`, so are the rows.
    """
    helps, options = helps or {}, options or {}
    edited = st.data_editor(
        pl.DataFrame(rows or [("",) * len(titles)], dict.fromkeys(titles, pl.String), orient="row"),
        key=key,
        num_rows="fixed" if fixed else "dynamic",
        disabled=titles[:fixed],
        column_config={
            title: st.column_config.SelectboxColumn(options=options[title], help=helps.get(title))
            if title in options
            else st.column_config.TextColumn(max_chars=LONGEST_TEXT, help=helps.get(title))
            for title in titles
        },
        hide_index=True,
        placeholder="",
    )
    return [tuple((cell or "").strip() for cell in row) for row in pl.DataFrame(edited).iter_rows()]

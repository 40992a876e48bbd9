"""The Field page's table: choosing and ordering its rows, and drawing them."""

from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import polars as pl
import polars.selectors as cs
import streamlit as st

from cemcore.domain.units import METRES_PER
from cemcore.exports import field
from cemcore.exports.field import NO_LOG, OUTCOME_TITLES, PROSPECT_TITLES, Column
from cemcore.figures.diagnosis_tracks import ONLY_A_PLACE
from cemcore.figures.field_strips import HEIGHT_PX
from cemcore.ui.page import link_column
from cemcore.ui.shared.links import choose, search_box
from cemcore.ui.shared.text import counted, names_px

OUTCOMES = {
    "fails_rule": (f"✖ {OUTCOME_TITLES['fails_rule']}", "red", "zone"),
    "none_qualifies": (PROSPECT_TITLES["none_qualifies"], "red", "case"),
    "cannot_tell": (f"? {OUTCOME_TITLES['cannot_tell']}", "gray", "zone"),
    "may_qualify": (PROSPECT_TITLES["may_qualify"], "gray", "case"),
    "not_diagnosed": (OUTCOME_TITLES["not_diagnosed"], "orange", "case"),
    "qualifies": (PROSPECT_TITLES["qualifies"], "blue", "case"),
    "meets_rule": (f"✔ {OUTCOME_TITLES['meets_rule']}", "blue", "zone"),
}
"""Worst first: the title of each outcome, its colour, and what is counted. A case with no zones shows its prospect."""
_OUTCOME = pl.coalesce("prospect", "verdict")
_LEADING = ("case", "verdict", "zone", "computed_verdict", "top_of_cement_m", "logged_in", "candidate", "action")
_NEXT = ("Open", "margin_m", "margin_as_graded_m")
_WIDE_PX = 185  # a table that is wider than the screen would cut a candidate short, and with it “not sure”
_NUMBERS_PADDED = (  # so that F-2 comes before F-10
    pl.col("case").str.to_lowercase().str.replace_all(r"\d+", "00000000$0").str.replace_all(r"0*(\d{8})", "$1")
)
ORDERS: Mapping[str, tuple[str, pl.Expr]] = {
    "case": ("By case", _NUMBERS_PADDED),
    "verdict": ("Worst verdict first", _OUTCOME.cast(pl.Enum(list(OUTCOMES)))),
    "margin": ("Least margin first", pl.col("margin_m", "margin_as_graded_m")),
    "top": ("Deepest top of cement first", -pl.col("top_of_cement_m")),
}


def chosen_rows(table: pl.DataFrame) -> pl.DataFrame:
    """Draw the controls that filter and sort, and return the rows that they leave."""
    titles = {"all": "Every verdict", **{name: title for name, (title, *_) in OUTCOMES.items()}, "no_zones": "No zones"}
    outcomes = {name: name for name in titles}
    outcome = choose("Verdict", "verdict", outcomes, titles.__getitem__, clears=["strips"], width=150, strict=True)
    wanted = search_box("Find a case, a well or a zone", "find", "Case or zone", 165, clears=["strips"])
    _, order = choose("Order", "order", ORDERS, lambda each: each[0], clears=["strips"], width=165, strict=True)
    named = pl.col("case", "well", "zone").str.to_lowercase().str.contains(wanted.strip().lower(), literal=True)
    rows = table.filter(
        pl.any_horizontal(named), pl.lit(outcome == "all") | (pl.col("verdict") == outcome) | (outcome == _OUTCOME)
    )
    return rows.sort(pl.col("action") == NO_LOG, order, nulls_last=True, maintain_order=True)


def counts(table: pl.DataFrame) -> None:
    """Say how many zones have each verdict, and how many of the cases with no zones have each prospect."""
    numbers = Counter(table.select(_OUTCOME).to_series())
    badges = [
        f":{colour}-badge[{title}: **{counted(numbers[outcome], noun)}**]"
        for outcome, (title, colour, noun) in reversed(OUTCOMES.items())
        if numbers[outcome]
    ]
    as_of = f":gray[:small[As of {datetime.now(UTC):%H:%M} UTC]]"
    st.container(key="field-counts").markdown(" ".join([*badges, as_of]))


def show(rows: pl.DataFrame) -> None:
    """Draw the table. Each row is in the unit of its case, which the titles name if all rows share it."""
    units = rows.drop_nulls("zone")["logged_in"].unique()
    shown = _worded(rows).with_columns(cs.ends_with("_m") / pl.col("logged_in").replace_strict(METRES_PER))
    margins = cs.starts_with("margin")  # rounded down, so that a shortfall never reads as 0
    per_digit = pl.col("logged_in").replace_strict({"m": 10, "ft": 1})
    shown = shown.with_columns((margins * per_digit).round(4).floor() / per_digit)
    columns = {
        each.name: _column(each, f" ({units[0]})" if len(units) == 1 else "")
        for each in field.COLUMNS
        if each.title and (not each.optional or shown[each.name].count())
    }
    links = [{"case": name, "view": "verdicts"} for name in rows["case"]]
    columns["Open"] = link_column("diagnosis", links, "open-zone")
    about = "The longest unbroken cement that is sure and meets the rule, or else the longest that reads as good."
    columns["candidate"] = st.column_config.TextColumn("Best candidate", help=about, width=_WIDE_PX)
    columns["case"]["width"] = names_px(rows["case"])
    if len(units) > 1:
        columns["logged_in"] = st.column_config.TextColumn("Unit", width=45, help="Of the numbers in this row.")
    st.dataframe(
        shown.select(name for name in dict.fromkeys([*_LEADING, *_NEXT, *columns]) if name in columns),
        hide_index=True,
        height=HEIGHT_PX if rows.height > 13 else "content",
        placeholder="",
        column_config=columns,
    )
    if rows["prospect"].count():
        st.caption(f"A case with no zones has no verdict. {ONLY_A_PLACE}")


def _worded(rows: pl.DataFrame) -> pl.DataFrame:
    """Put the outcomes and the best candidate in words. A computed answer stays only where it was overruled."""
    titles = {name: title for name, (title, *_) in OUTCOMES.items()}
    candidates = [field.candidate_title(row, row["logged_in"]) for row in rows.iter_rows(named=True)]
    computed = (
        pl.when(pl.col(name).ne_missing(pl.col(f"computed_{name}"))).then(f"computed_{name}")
        for name in ("verdict", "top_of_cement_m")
    )
    return rows.with_columns(computed).with_columns(
        pl.col("computed_verdict").replace(titles),
        pl.when(pl.col("prospect").is_null()).then(pl.col("zone", "top_m", "bottom_m")),
        verdict=_OUTCOME.replace(titles),
        candidate=pl.Series(candidates, dtype=pl.String),
        Open=pl.when(pl.col("action") != NO_LOG).then(pl.lit("Open")),
    )


def _column(column: Column, in_unit: str) -> Any:
    about = column.about or None
    if not column.name.endswith("_m"):
        width = {"action": _WIDE_PX, "zone": 110}.get(column.name)
        return st.column_config.Column(column.title, width=width, help=about, pinned=column.name == "case")
    form = "%+g" if column.name.startswith("margin") else "%,.0f"
    return st.column_config.NumberColumn(column.title + in_unit, help=about, format=form)

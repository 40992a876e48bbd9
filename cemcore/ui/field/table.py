"""The Field page's table: choosing and ordering its rows, and drawing them."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import polars as pl
import streamlit as st

from cemcore.domain.units import DepthUnit, format_range
from cemcore.exports import field
from cemcore.exports.field import NO_LOG, OUTCOME_TITLES, Column
from cemcore.exports.tables import in_unit
from cemcore.figures.field_strips import HEIGHT_PX
from cemcore.ui.diagnosis.verdicts import BADGES
from cemcore.ui.page import link_column
from cemcore.ui.shared.links import choose, set_link
from cemcore.ui.shared.text import counted

SIGNS = {"meets_rule": "✔", "fails_rule": "✖", "cannot_tell": "?"}
_LEADING = ("case", "verdict", "zone", "computed_verdict", "action", "Open", "top_of_cement_m", "margin_m", "best")
_WORST_FIRST = ("fails_rule", "cannot_tell", "not_diagnosed", "no_zones", "meets_rule")
_NUMBERS_PADDED = (  # so that F-2 comes before F-10
    pl.col("case").str.to_lowercase().str.replace_all(r"\d+", "00000000$0").str.replace_all(r"0*(\d{8})", "$1")
)
ORDERS: Mapping[str, tuple[str, pl.Expr]] = {
    "case": ("By case", _NUMBERS_PADDED),
    "verdict": ("Worst verdict first", pl.col("verdict").cast(pl.Enum(_WORST_FIRST))),
    "margin": ("Least margin first", pl.col("margin_m")),
    "top": ("Deepest top of cement first", -pl.col("top_of_cement_m")),
}


def chosen_rows(table: pl.DataFrame) -> pl.DataFrame:
    """Draw the controls that filter and sort, and return the rows that they leave."""
    outcomes = {"all": "all", **{name: name for name in OUTCOME_TITLES}}
    titles = {"all": "Every verdict", **OUTCOME_TITLES}
    outcome = choose("Verdict", "verdict", outcomes, titles.__getitem__, clears=["strips"], width=150, strict=True)
    st.session_state["find"] = st.query_params.get("find", "")
    wanted = st.text_input(
        "Find a case, a well or a zone",
        key="find",
        placeholder="Case or zone",
        on_change=lambda: set_link(find=st.session_state["find"] or None, strips=None),
        label_visibility="collapsed",
        icon=":material/search:",
        width=165,
    )
    _, order = choose("Order", "order", ORDERS, lambda each: each[0], clears=["strips"], width=165, strict=True)
    named = pl.col("case", "well", "zone").str.to_lowercase().str.contains(wanted.strip().lower(), literal=True)
    rows = table.filter(pl.any_horizontal(named), pl.lit(outcome == "all") | (pl.col("verdict") == outcome))
    return rows.sort(order, nulls_last=True, maintain_order=True)


def counts(table: pl.DataFrame) -> None:
    """Say how many zones have each verdict, and how many cases have none."""
    badges = []
    for outcome, title in OUTCOME_TITLES.items():
        colour, icon = next((badge for verdict, badge in BADGES.items() if verdict == outcome), ("orange", ""))
        if number := (table["verdict"] == outcome).sum():
            noun = "zone" if outcome in SIGNS else "case"
            badges.append(f":{colour}-badge[{icon} {title}: **{counted(int(number), noun)}**]")
    st.container(key="field-counts").markdown(
        " ".join([*badges, f":gray[:small[As of {datetime.now(UTC):%H:%M} UTC]]"])
    )


def show(rows: pl.DataFrame, unit: DepthUnit) -> None:
    words = {name: f"{SIGNS.get(name, '')} {title}".strip() for name, title in OUTCOME_TITLES.items()}
    computed = (
        pl.when(pl.col(name).ne_missing(pl.col(f"computed_{name}"))).then(f"computed_{name}")
        for name in ("verdict", "top_of_cement_m")
    )
    ends_m = rows.select("best_top_m", "best_bottom_m").iter_rows()
    best = pl.Series([None if top_m is None else format_range(top_m, bottom_m, unit) for top_m, bottom_m in ends_m])
    shown = rows.with_columns(computed).with_columns(
        pl.col("verdict", "computed_verdict").replace(words),
        best=best.cast(pl.String),
        Open=pl.when(pl.col("action") != NO_LOG).then(pl.lit("Open")),
    )
    columns = {
        each.name: _column(each, unit)
        for each in field.COLUMNS
        if each.title and (not each.optional or shown[each.name].count())
    }
    columns["Open"] = link_column(
        "diagnosis", [{"case": name, "view": "verdicts"} for name in rows["case"]], "open-zone"
    )
    columns["best"] = st.column_config.TextColumn(
        "Best interval", help="The longest unbroken cement that is good beyond doubt."
    )
    names = [name for name in dict.fromkeys([*_LEADING, *columns]) if name in columns]
    shown = in_unit(shown.select(names), unit)
    st.dataframe(
        shown,
        hide_index=True,
        height=HEIGHT_PX if rows.height > 13 else "content",
        placeholder="",
        column_config={shown_name: columns[name] for shown_name, name in zip(shown.columns, names, strict=True)},
    )


def _column(column: Column, unit: DepthUnit) -> Any:
    if not column.name.endswith("_m"):
        return st.column_config.Column(column.title, help=column.about or None, pinned=column.name == "case")
    form = "%+.1f" if column.name == "margin_m" else "%,.0f"
    return st.column_config.NumberColumn(f"{column.title} ({unit})", help=column.about or None, format=form)

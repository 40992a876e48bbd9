"""The parts of the Overview page."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import streamlit as st

from cemcore import Workspace
from cemcore.domain.cases import SOURCES, CaseSummary
from cemcore.domain.roles import ROLES
from cemcore.domain.scales import Scale
from cemcore.domain.units import METRES_PER, DepthUnit, format_range
from cemcore.figures.charts import share_bars
from cemcore.ui.page import link_column, show_chart
from cemcore.ui.shared.text import SOURCE_TITLES, counted, plain

MISSING = "⚠ none"
MOST_CHARTED = 20


def next_step(workspace: Workspace) -> tuple[str, str, str, dict[str, str]]:
    """Return the advice, and the page, the label and the parameters of its link."""
    measured = [case for case in workspace.cases() if case.sources]
    if not measured:
        return "no case has a cement log yet.", "import_data", "Import a cement log", {}
    if not workspace.scales_in_use():
        advice = "every case has a first draft from the rules already. Labels let you train and score a model."
        return advice, "inspector", "See the draft", {"case": measured[0].name}
    if not workspace.runs():
        return "train a model on your labels.", "cross_case", "Train", {}
    if changes := workspace.changes_since(run := workspace.run()):
        return f"since the last run, {plain(changes[0])}.", "cross_case", "Train again", {"run": str(run.id)}
    untagged = workspace.errors().filter(pl.col("cause").is_null())
    if not workspace.scores(run.id)["n"].sum():
        return "the last run had no labels to be scored on.", "cross_case", "Train again", {}
    if untagged.is_empty():
        return "no error is left to tag.", "causes", "See what they explain", {}
    dangerous = untagged["false_good"].sum()
    advice = f"{counted(untagged.height, 'error')} to tag; {dangerous or 'none'} of them call bad cement good."
    return advice, "cross_case", "See how the model does on each well", {"run": str(run.id)}


def cases_table(cases: Sequence[CaseSummary], counts: pl.DataFrame) -> None:
    metres = pl.col("metres")
    shares = counts.group_by("case", "source").agg(metres.filter(pl.col("label") > 0).sum() / metres.sum())
    covered = {(case, source): share for case, source, share in shares.iter_rows()}
    columns = {source: f"{SOURCE_TITLES[source]} labelled" for source in SOURCES}

    def row(case: CaseSummary) -> dict[str, object]:
        roles, measured = {channel.role for channel in case.channels}, bool(case.sources)
        signals = [each.brief for role, each in ROLES.items() if each.brief and role in roles]
        return {
            "Case": case.name,
            "Well": case.well,
            "Depths": format_range(case.top_m, case.bottom_m, case.depth_unit),
            "Signals": ", ".join(signals) if measured else "Curves only",
            **{title: covered.get((case.name, source)) if measured else None for source, title in columns.items()},
            "Log": "Open",
        }

    table = pl.DataFrame([row(case) for case in cases], schema_overrides=dict.fromkeys(columns.values(), pl.Float64))
    bar = st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1, step=0.01)
    button = link_column("inspector", [{"case": case.name} for case in cases], "open-case")
    st.dataframe(
        table.drop("Well") if table["Well"].equals(table["Case"]) else table,
        hide_index=True,
        placeholder="no log",
        column_config={**dict.fromkeys(columns.values(), bar), "Log": button},
    )


def distribution(counts: pl.DataFrame, scale: Scale, source: str, unit: DepthUnit) -> None:
    """Show one source's labelled metres by case and class, as a chart and a table that marks missing classes."""
    counts = counts.filter(pl.col("metres").sum().over("case") > 0)
    names = counts["case"].unique(maintain_order=True).to_list()
    metres = counts["metres"].to_numpy().reshape(-1, scale.size)
    shares = metres / metres.sum(axis=1, keepdims=True)
    titles = [scale.title(number) for number in scale.numbers]
    amount = np.vectorize(lambda m, share: f"{m / METRES_PER[unit]:,.0f} {unit} ({share:.0%})" if m else MISSING)
    table = pl.DataFrame({"Case": names} | dict(zip(titles, amount(metres, shares).T, strict=True)))
    left, right = st.columns([2, 3])
    with left:
        parts = list(zip(titles, scale.colours, shares[:MOST_CHARTED].T.tolist(), strict=True))
        show_chart(share_bars(names[:MOST_CHARTED], parts, "Share of the labelled metres"), f"distribution-{source}")
        if len(names) > MOST_CHARTED:
            st.caption(f"The first {MOST_CHARTED} cases. The table has them all.")
    with right:
        marked = "background-color: #ffe8cc; color: #8a3b00; font-weight: bold"
        if len(names) > MOST_CHARTED:  # styling takes a tenth of a millisecond a cell
            st.dataframe(table, hide_index=True, height=110 + 32 * MOST_CHARTED)
        else:
            st.dataframe(table.to_pandas().style.map(lambda cell: marked if cell == MISSING else ""), hide_index=True)
        if lacking := int((metres == 0).any(axis=1).sum()):
            st.caption(
                f"A class is missing in {lacking} of {counted(len(names), 'case')}. No model can learn an unseen class."
            )

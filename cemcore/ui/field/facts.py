"""Entering what the field's verdicts wait for, for many wells at once."""

from collections.abc import Mapping
from functools import partial

import polars as pl
import streamlit as st

from cemcore import InputError, Workspace
from cemcore.domain.settings import QUANTITIES
from cemcore.domain.units import DepthUnit
from cemcore.readers.tables.typed_context import shown_quantity, shown_unit, typed_quantity
from cemcore.ui.context.field_zones import field_zones
from cemcore.ui.context.well import job_form
from cemcore.ui.page import plain_errors, saved
from cemcore.ui.shared.forms import as_opened
from cemcore.ui.shared.links import tabs
from cemcore.ui.shared.text import counted

FIELDS = {"casing_od_in": "od_in", "casing_weight_lb_ft": "weight_lb_ft", "slurry_density_sg": "density_sg"}
"""The settings that can be typed, each with the field of a well's context that is written in the same way."""
_BUTTON = "save-casing-and-slurry"


def enter(workspace: Workspace, rows: pl.DataFrame, unit: DepthUnit) -> None:
    actions = dict(rows.drop_nulls("zone").unique("case", keep="first", maintain_order=True)["case", "action"].rows())
    case = min(workspace.cases(), key=lambda each: each.depth_unit != unit)
    views = {
        "Casing and slurry": partial(_casing_and_slurry, workspace, actions, unit),
        "The same job in every well": partial(job_form, workspace, case),
        "Zones by formation": partial(field_zones, workspace, unit),
    }
    tabs("enter", views)


def _casing_and_slurry(workspace: Workspace, actions: Mapping[str, str], unit: DepthUnit) -> None:
    st.markdown(
        "Type, paste, or drag a cell's corner down. A value holds for the whole log, except where the well has its own "
        "strings or slurries on **Diagnosis**. A cell may name its unit, as in `1.9 sg` or `15.8 ppg`."
    )
    # The rows stay as they were opened, or a colleague's change would wipe the typing.
    by_listing: dict[tuple[str, ...], pl.DataFrame] = as_opened(_BUTTON, {})
    if (listed := tuple(actions)) not in by_listing:
        by_listing[listed] = _table(workspace, actions, unit)
    opened = by_listing[listed]
    titles = {
        key: st.column_config.TextColumn(f"{QUANTITIES[key].title} ({shown_unit(field, unit)})")
        for key, field in FIELDS.items()
    }
    edited = st.data_editor(
        opened,
        key=f"casing-and-slurry-{hash(tuple(opened.rows()))}",
        column_config=titles,
        disabled=["Case", "What to do next"],
        hide_index=True,
        placeholder="",
    )
    if st.button("Save", key=_BUTTON, type="primary"):
        with plain_errors():
            changes = typed_changes(opened, pl.DataFrame(edited), unit)
            workspace.set_for_cases(changes)
            saved(f"Saved for {counted(len(changes), 'case')}." if changes else "There was nothing new to save.")


def _table(workspace: Workspace, actions: Mapping[str, str], unit: DepthUnit) -> pl.DataFrame:
    def cells(case: str) -> list[str]:
        own = (each for each in workspace.header(case).settings if each.origin == "user" and each.is_for_whole_case)
        values = {each.key: each.value for each in own}
        return [shown_quantity(values[key], field, unit) if key in values else "" for key, field in FIELDS.items()]

    with workspace.held():
        rows = [(case, action, *cells(case)) for case, action in actions.items()]
    return pl.DataFrame(rows, dict.fromkeys(("Case", "What to do next", *FIELDS), pl.String), orient="row")


def typed_changes(opened: pl.DataFrame, edited: pl.DataFrame, unit: DepthUnit) -> dict[str, dict[str, float | None]]:
    """Read the cells that were changed, by case and setting. One that was emptied is None."""
    changes: dict[str, dict[str, float | None]] = {}
    for key, field in FIELDS.items():
        for case, old, new in zip(
            opened["Case"], opened[key], edited[key].fill_null("").str.strip_chars(), strict=True
        ):
            try:
                if new != old:
                    value = typed_quantity(new, field, shown_unit(field, unit)) if new else None
                    changes.setdefault(case, {})[key] = value
            except InputError as error:
                raise InputError(f"{case}: {error} Nothing was saved.") from error
    return changes

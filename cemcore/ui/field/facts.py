"""Entering what the field's verdicts wait for, for many wells at once."""

from collections.abc import Mapping, Sequence
from functools import partial

import polars as pl
import streamlit as st

from cemcore import InputError, Workspace
from cemcore.domain.settings import QUANTITIES
from cemcore.domain.units import DepthUnit
from cemcore.readers.tables.typed_context import Row, shown_quantity, shown_unit, typed_quantity
from cemcore.ui.context.field_zones import field_zones
from cemcore.ui.context.well import job_form
from cemcore.ui.page import saved
from cemcore.ui.shared.forms import as_opened
from cemcore.ui.shared.links import tabs
from cemcore.ui.shared.text import counted
from cemcore.ui.shared.text_table import text_table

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
    by_listing: dict[tuple[str, ...], list[Row]] = as_opened(_BUTTON, {})
    if (listed := tuple(actions)) not in by_listing:
        with workspace.held():
            by_listing[listed] = [(case, action, *_cells(workspace, case, unit)) for case, action in actions.items()]
    opened = by_listing[listed]
    titles = (f"{QUANTITIES[key].title} ({shown_unit(field, unit)})" for key, field in FIELDS.items())
    edited = text_table(opened, ["Case", "What to do next", *titles], f"facts-{hash(tuple(opened))}", fixed=2)
    if st.button("Save", key=_BUTTON, type="primary"):
        workspace.set_for_cases(changes := typed_changes(opened, edited, unit))
        saved(f"Saved for {counted(len(changes), 'case')}." if changes else "There was nothing new to save.")


def _cells(workspace: Workspace, case: str, unit: DepthUnit) -> list[str]:
    own = {x.key: x.value for x in workspace.header(case).settings if x.origin == "user" and x.is_for_whole_case}
    return [shown_quantity(own[key], field, unit) if key in own else "" for key, field in FIELDS.items()]


def typed_changes(opened: Sequence[Row], edited: Sequence[Row], unit: DepthUnit) -> dict[str, dict[str, float | None]]:
    """Read the cells that were changed, by case and setting. One that was emptied is None."""
    changes: dict[str, dict[str, float | None]] = {}
    for (case, _, *before), (_, _, *after) in zip(opened, edited, strict=True):
        for (key, field), old, new in zip(FIELDS.items(), before, after, strict=True):
            try:
                if new != old:
                    value = typed_quantity(new, field, shown_unit(field, unit)) if new else None
                    changes.setdefault(case, {})[key] = value
            except InputError as error:
                raise InputError(f"{case}: {error} Nothing was saved.") from error
    return changes

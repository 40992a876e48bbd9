"""A case's channels as a table, and the boxes for their roles and for the case's settings."""

from collections.abc import Sequence

import polars as pl
import streamlit as st

from cemcore.domain.cases import SYNTHESISED, ChannelSummary, Role
from cemcore.domain.roles import ROLES, measurement
from cemcore.domain.settings import QUANTITIES, Setting

SETTING_TITLES = {
    key: f"{each.title} ({each.unit})" if each.unit else each.title
    for key, each in QUANTITIES.items()
    if "shift" not in key
}


def channel_table(channels: Sequence[ChannelSummary]) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "Channel": each.name,
            "Unit": each.unit,
            "Role": measurement(each.role).title,
            "Size": f"{each.rows:,}" + (f" × {each.width}" if each.width > 1 else ""),
            "Null": f"{each.nulls / (each.rows * each.width):.0%}",
            "Usual values": f"{each.low:.4g} to {each.high:.4g}",
        }
        for each in channels
    )


def role_boxes(channels: Sequence[ChannelSummary], key: str) -> dict[Role, str | None]:
    """Draw a box for each role, and return the choices that differ from the channels' present roles."""
    names = [each.name for each in channels if not each.name.endswith(SYNTHESISED)]
    present = {each.role: each.name for each in channels}
    places, chosen = st.columns(3), {}
    for index, role in enumerate(ROLES):
        at = names.index(present[role]) + 1 if role in present else 0
        box = places[index % 3].selectbox(
            ROLES[role].title, [None, *names], at, lambda name: name or "–", f"{key}-{role}"
        )
        if box != present.get(role):
            chosen[role] = box
    return chosen


def setting_boxes(settings: Sequence[Setting], key: str) -> tuple[Setting, ...]:
    """Draw a box for each setting of the whole case, and return those that are filled in."""
    given, places = {each.key: each.value for each in settings}, st.columns(3)
    values = {}
    for index, (name, title) in enumerate(SETTING_TITLES.items()):
        st.session_state.setdefault(f"{name}-{key}", given.get(name))  # a box with a default could not be emptied
        values[name] = places[index % 3].number_input(title, value=None, format="%g", key=f"{name}-{key}")
    return tuple(Setting(name, value) for name, value in values.items() if value is not None)

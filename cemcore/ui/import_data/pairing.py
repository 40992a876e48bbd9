"""Pairing the wells that a table names with cases, where it calls them otherwise."""

from collections.abc import Callable, Sequence
from pathlib import Path

import streamlit as st

from cemcore import InputError
from cemcore.domain.cases import CaseSummary
from cemcore.readers.tables.context import ContextTable
from cemcore.readers.tables.owners import UnknownWells, resembles
from cemcore.ui.shared.text import plain

ABSENT = "Not in the file"
MOST_PAIRED = 100  # cases at a time, each of which has a box


def pair_wells(read: Callable[[], object], cases: Sequence[CaseSummary], path: Path) -> dict[str, str]:
    """Try to read a table. Offer its unknown wells to the cases that lack rows, and return the pairs chosen."""
    served, unknown = set[str](), tuple[str, ...]()
    try:
        if isinstance(table := read(), ContextTable):
            served, unknown = {case.well for case in cases if case.name in table.items}, table.unknown_wells
    except UnknownWells as error:
        unknown = error.wells
    except InputError:
        pass  # the reading that follows reports it
    lacking = [case for case in cases if case.well not in served][:MOST_PAIRED] if unknown else []
    alike = [[name for name in unknown if resembles(name, case)] for case in lacking]
    if not lacking:
        return {}
    pairs: dict[str, str] = {}
    with st.expander("Pair the file's wells with yours, if it calls them otherwise", not served or any(alike)):
        row = st.container(horizontal=True)
        for case, names in zip(lacking, alike, strict=True):
            guess = unknown.index(names[0]) if len(names) == 1 == alike.count(names) else None
            title, key = f"{plain(case.name)} is called", f"pair-{path}-{case.id}"
            name = row.selectbox(
                title, [*unknown, ""], guess, lambda each: each or ABSENT, key, placeholder=ABSENT, width=230
            )
            if name and pairs.setdefault(name, case.name) != case.name:
                raise InputError(f"{name} is paired with two cases. Choose it for only one.")
    return pairs

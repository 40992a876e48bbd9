"""Find more like this: the matches of an example in all cases, as the list that the inspector steps through.

The address holds the example, as `like=CASE ID_TOP_BOTTOM`, so a search has a link like any other view.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import streamlit as st

from cemcore import InputError, Workspace
from cemcore.analysis.curves import measured
from cemcore.domain.cases import SOURCES, CaseSummary, Source
from cemcore.domain.causes import Tag
from cemcore.domain.intervals import Interval
from cemcore.domain.units import format_range
from cemcore.learning.patterns.search import Match
from cemcore.ui.inspector.scene import confirming
from cemcore.ui.shared.links import WINDOW, choose, item_link, set_link
from cemcore.ui.shared.text import plain
from cemcore.ui.viewer import Action, Item, Scene

SEARCH = ("like", "compare")
"""The parameters of a search in the address."""

_FIND = Action(
    "m",
    "Find more like this",
    {"op": "page", "name": "find", "only_looks": True},
    about="Lists the intervals of all wells that look most like the selected range",
    wide=True,
)
_CURVE = "curve "
_COMPARED = {"combined": "All logs", "sonic": "Sonic logs only", "ultrasonic": "The map only"}
_UNTAGGED_COLOUR = "#adb5bd"


@dataclass(frozen=True)
class Search:
    example: Match
    matches: Sequence[Match]


def linked_search(workspace: Workspace, cases: Sequence[CaseSummary]) -> Search | None:
    """Return the search that the address asks for, if any, and draw the bar that says what is searched for."""
    if not (linked := st.query_params.get("like")):
        return None
    bar = st.container(horizontal=True, vertical_alignment="center")
    title, choice = bar.container(width="content"), bar.container(width="content")
    bar.button("End the search", on_click=lambda: set_link(**dict.fromkeys((*SEARCH, "item"))), icon=":material/close:")
    try:
        case_id, top_m, bottom_m = map(float, linked.split("_"))
        (case,) = (each for each in cases if each.id == case_id)
    except ValueError:
        raise InputError("The example of this search is no longer there. End the search.") from None
    example = Match(top_m, bottom_m, case.name, 1)
    title.markdown(f"More like **{plain(case.name)}, {format_range(top_m, bottom_m, case.depth_unit)}**, in all wells")
    titles: dict[str, str] = {source: _COMPARED[source] for source in ("combined", *case.sources)}
    titles |= {_CURVE + each.name: f"{each.name} only" for each in measured(case)}
    with choice:
        compared = choose("Compare", "compare", {each: each for each in titles}, titles.__getitem__, clears=WINDOW)
    return Search(example, _matches(workspace, case, Interval(top_m, bottom_m), compared))


def with_search(workspace: Workspace, case: CaseSummary, build: Callable[[], Scene], search: Search | None) -> Scene:
    """Offer the search in a scene. During one, its matches take the place of the scene's list."""
    scene = build()
    assert scene.tool is not None
    tool = replace(scene.tool, actions=[*scene.tool.actions, _FIND])
    if search:
        by_cause = {str(each.edit["cause"]): each for each in tool.actions if each.edit and "cause" in each.edit}
        tags, ids = workspace.tags(), {each.name: each.id for each in workspace.cases()}
        usual = by_cause.get(_cause_of(search.example, tags))
        items = [
            replace(
                _item(match, search, by_cause, tags),
                actions=[confirming(usual)] if usual else [],
                elsewhere="" if match.case == case.name else f"open {ids.get(match.case)}",
            )
            for match in (*search.matches, search.example)
        ]
        hint = "Step through the matches with →, and press a cause's key to tag one."
        tool = replace(tool, hint=hint, items=items, items_title="Matches", counts_done=True)
    return replace(scene, tool=tool)


def on_action(workspace: Workspace, case: CaseSummary, name: str, interval: Interval, note: str) -> None:
    """Start a search from a range, or open a match in another case."""
    if name == "find":
        # The page searches when it runs again, since the viewer holds the workspace and a first search may be long.
        set_link(
            like=f"{case.id}_{interval.top_m!r}_{interval.bottom_m!r}", compare="combined", **dict.fromkeys(WINDOW)
        )
    elif other := next((each for each in workspace.cases() if name == f"open {each.id}"), None):
        set_link(case=other.name, model=None, **item_link(interval))


def _matches(workspace: Workspace, case: CaseSummary, example: Interval, compared: str) -> Sequence[Match]:
    """Search once, and keep the answer for as long as the cases stay as they are."""
    asked = (workspace.path, case.id, example, compared, workspace.cases())
    if st.session_state.get("search", [None])[0] != asked:
        with st.spinner("Comparing all wells. The first search takes longest."):
            source: Source = next((each for each in SOURCES if each == compared), "combined")
            curve = compared.removeprefix(_CURVE) if compared.startswith(_CURVE) else None
            found = workspace.similar(case.name, example.top_m, example.bottom_m, source, curve=curve)
        st.session_state["search"] = asked, found
    matches: Sequence[Match] = st.session_state["search"][1]
    return matches


def _cause_of(match: Match, tags: Sequence[Tag]) -> str:
    """Return the cause that covers most of an interval, or "" if tags cover less than half of it."""
    overlaps = [(tag.overlap_m(match), tag.cause) for tag in tags if tag.case == match.case]
    return max(overlaps)[1] if sum(length_m for length_m, _ in overlaps) >= match.length_m / 2 else ""


def _item(match: Match, search: Search, by_cause: Mapping[str, Action], tags: Sequence[Tag]) -> Item:
    tagged = by_cause.get(_cause_of(match, tags))
    title = f"{match.case}, " + ("the example" if match is search.example else f"{match.score:.0%} alike")
    lines = [] if tagged else ["Press a cause's key to tag it, or → to pass it over."]
    return Item(match.top_m, match.bottom_m, title, tagged.colour if tagged else _UNTAGGED_COLOUR, lines, bool(tagged))

"""The parts of the Causes page."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product

import polars as pl
import streamlit as st

from cemcore import Workspace
from cemcore.domain.causes import Cause, Tag
from cemcore.domain.intervals import Interval
from cemcore.domain.runs import Run
from cemcore.domain.units import METRES_PER, format_range
from cemcore.figures import review_tables as tables
from cemcore.figures.charts import share_bars
from cemcore.figures.log import still_log
from cemcore.figures.signal_tracks import standard_tracks
from cemcore.learning.review.errors import UNEXPLAINED
from cemcore.ui.page import link_column, link_to, show_chart
from cemcore.ui.shared.links import around, choose, choose_some, item_link, window_link
from cemcore.ui.shared.text import plain

MOST_CHARTED, MOST_LISTED, GALLERY, THUMBNAIL_PX = 20, 200, 6, 260
NOT_IN_THUMBNAILS = ("Correlation", "Collars", "Transit", "Shift", "Amplified", "Bond", "Shares", "Print")
UNTAGGED_COLOUR = "#dee2e6"


def shares(explained: pl.DataFrame, causes: Mapping[str, Cause], source: str) -> None:
    """Chart each cause's share of the error, for all cases together and for those with the most error."""
    own = explained.filter(source=source)
    names = own.group_by("case").agg(pl.col("steps").sum()).top_k(MOST_CHARTED, by="steps")["case"].sort().to_list()
    steps: Counter[tuple[str | None, str | None]] = Counter()  # None stands for all
    for case, cause, count in own.select("case", "cause", "steps").iter_rows():
        steps.update(dict.fromkeys(product((case, None), (cause, None)), count))
    colours = {name: cause.colour for name, cause in causes.items()} | {UNEXPLAINED: UNTAGGED_COLOUR}
    parts = [
        (title, colours[name], [steps[case, name] / steps[case, None] for case in (None, *names)])
        for name, title in tables.cause_titles(causes).items()
        if name in own["cause"]
    ]
    if not parts:
        st.caption("The run agrees with every label of this source.")
        return
    show_chart(share_bars(["All cases", *names], parts, "Share of the error"), "causes")
    st.expander("The same as a table").dataframe(tables.explained_table(own, causes).drop("Source"), hide_index=True)


def unexplained(workspace: Workspace, errors: pl.DataFrame, run: Run) -> None:
    if errors.is_empty():
        st.caption("No error is left to tag.")
        return
    listed = errors.head(MOST_LISTED)
    table = tables.error_table(listed, run.scale, workspace.cases()).drop("Source")
    links = [
        {"case": case, "source": source, "run": str(run.id), "model": "main", **item_link(Interval(top_m, bottom_m))}
        for case, source, top_m, bottom_m in listed.select("case", "source", "top_m", "bottom_m").iter_rows()
    ]
    button = link_column("inspector", links, "open-error")
    st.dataframe(table.with_columns(Log=pl.lit("Inspect")), hide_index=True, height=250, column_config={"Log": button})


def gallery(workspace: Workspace, tags: Sequence[Tag], causes: Mapping[str, Cause], source: str) -> None:
    if not tags:
        st.caption("Tagged examples will appear here, with their notes.")
        return
    tagged = {tag.cause for tag in tags}
    present = {"all": "All causes"} | {name: each.title for name, each in causes.items() if name in tagged}
    with st.container(horizontal=True):
        cause = choose("Cause", "cause", {name: name for name in present}, present.__getitem__, clears=["from"])
        chosen = [tag for tag in reversed(tags) if cause in ("all", tag.cause)]
        shown = choose_some("Examples", "from", chosen, GALLERY)
    for index, tag in enumerate(shown):
        if index % 3 == 0:
            places = st.columns(3)
        with places[index % 3].container(border=True, gap="xsmall"):
            _example(workspace, tag, causes[tag.cause], source)


def _example(workspace: Workspace, tag: Tag, cause: Cause, source: str) -> None:
    window = around(tag)
    excerpt = workspace.read_excerpt(tag.case, window, window.length_m / THUMBNAIL_PX)
    unit = excerpt.summary.depth_unit
    tracks = [track for track in standard_tracks(excerpt) if track.title not in NOT_IN_THUMBNAILS]
    st.markdown(f"**{plain(cause.title)}** · {plain(tag.case)}, {format_range(tag.top_m, tag.bottom_m, unit)}")
    if tracks:
        figure = still_log(tracks, window, unit, THUMBNAIL_PX)
        depths = {"y0": tag.top_m / METRES_PER[unit], "y1": tag.bottom_m / METRES_PER[unit]}
        figure["layout"]["shapes"] = [{"x0": 0, "x1": 1, **depths, "line": {"color": cause.colour, "width": 3}}]
        show_chart(figure, f"example-{tag.id}-{tag.top_m}")
    st.caption((f"“{plain(tag.note)}” " if tag.note else "") + f"— {plain(tag.author)}")
    link_to("inspector", "Open the log", case=tag.case, source=source, **window_link(tag))


def detectors(workspace: Workspace, causes: Mapping[str, Cause]) -> None:
    table = tables.agreement_table(workspace.detector_agreement(), causes)
    if table.height:
        st.dataframe(table, hide_index=True)
    st.caption(
        "Only tagged intervals are counted. A confirmed suggestion agrees by its nature, so read the misses first."
    )


def changes(workspace: Workspace, run: Run) -> None:
    if not (before := workspace.previous_run(run)):
        st.caption("Correct some labels or tag bad data, and train again. What that changed will appear here.")
        return
    table = tables.changes_table(workspace.run_changes(before.id, run.id))
    st.markdown(f"Since {plain(before.title)}" + (":" if table.height else ", no label and no grade has changed."))
    if table.height:
        st.dataframe(table, hide_index=True, placeholder="–")
        st.caption("A change is within chance if it could come from a few blocks of depth tipping either way.")

"""The frame around every page: navigation, the choice of workspace, and plain errors."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import streamlit as st

from cemcore import CemcoreError, Workspace
from cemcore.figures.log import Spec
from cemcore.location import APP, demo_path
from cemcore.ui.shared import identity, jobs, undo
from cemcore.ui.shared.access import require_access, sign_out_button
from cemcore.ui.shared.forms import reopen_forms
from cemcore.ui.shared.text import plain, refusal
from cemcore.ui.streamlit_internals import Container
from cemcore.workspace import preferred_workspace

GROUPS = {
    "Review": {
        "overview": "Overview",
        "cross_case": "Cross-case errors",
        "inspector": "Inspector",
        "causes": "Causes",
    },
    "Wells": {"field": "Field", "import_data": "Import", "cases": "Cases", "label": "Label", "diagnosis": "Diagnosis"},
    "Tools": {"log_quality": "Log quality", "curve_fit": "Curve fit", "settings": "Settings"},
}
"""The title of each page, by the name of its file in `pages/`, which is also its address."""
TITLES = {name: title for group in GROUPS.values() for name, title in group.items()}
PRESENTED_PAGES = (*GROUPS["Review"], "diagnosis")
WORKSPACES = {"own": "Your wells", "demo": "Demo"}
UNDOABLE = "Done. Ctrl+Z takes it back."
CHART_CONFIG = {"displayModeBar": False, "showSendToCloud": False}


@dataclass(frozen=True)
class Page:
    """What `start_page` gives a page: its workspace, and the row for `controls` beside the title."""

    workspace: Workspace
    controls: Container


def run_dashboard() -> None:
    page = _navigation()
    with plain_errors():
        page.run()


def start_page(name: str, signs: bool = False, own: bool = False) -> Page:
    """Check access and draw the frame. With `signs` it asks for a name.

    With `own` the page works on the user's own wells, even on a tour of the demo. The tour goes on until `leave_demo`.
    """
    if "navigated" not in st.session_state:
        # A deep link to a fresh server runs a page without app.py. Once there is navigation, app.py always runs.
        _navigation()
        st.rerun()
    st.set_page_config(f"{TITLES[name]} · cemcore", "🛢️", "wide")
    presenting = _sticky("present", ("0", "1"), "0", usual="0") == "1"
    with st.container(key="unseen-style"):
        for sheet in ("page.css", *(["presenter.css"] if presenting else [])):
            st.html(f"<style>{_source(sheet)}</style>")
        st.html(f"<script>{_source('page.js')}</script>", unsafe_allow_javascript=True)
        identity.remember_name()

    require_access()

    first = st.session_state.get("workspace") or ("demo" if preferred_workspace().path != Workspace().path else "own")
    in_demo = _sticky("workspace", tuple(WORKSPACES), first) == "demo"
    demo = in_demo and not own
    workspace = Workspace(demo_path() if demo else None)
    workspace.linger()
    if (name, demo) != (st.session_state.get("page"), st.session_state.get("page-of-demo")):
        st.session_state.update({"page": name, "page-of-demo": demo, "listed-cases": {}})

    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall", key="page-head"):
        controls = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
        controls.title(TITLES[name], anchor=False, width="content")
        if signs and not identity.author():
            identity.name_box("name-asked")
        badge = st.container(width="content")
        history = st.container(horizontal=True, wrap=False, gap="xsmall", width="content", key="steps")
        _menu(in_demo, presenting)
    if demo and not workspace.runs():
        _build_demo(workspace)
    if demo or any(case.simulated for case in workspace.cases()):
        badge.badge("Simulated", color="orange", help="These wells are simulated. Their scores are not field accuracy.")
    if message := st.session_state.pop("saved", ""):
        st.toast(plain(message), icon=":material/check:")
    if refused := st.session_state.pop("refused", None):
        st.toast(refusal(refused), icon=":material/error:", duration="long")
    with history:
        undo.undo_buttons(workspace, name)
    return Page(workspace.for_page(name, undo.person(), undo.place), controls)


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except CemcoreError as error:
        st.error(refusal(error), icon=":material/error:")


def saved(message: str) -> NoReturn:
    """Draw the page again after a change, and confirm the change there."""
    st.session_state["saved"] = message
    reopen_forms()
    st.rerun()


def save_button(label: str, key: str, store: Callable[[], object], done: str, **options: Any) -> None:
    """Draw a button that calls `store`, and then says that it is `done`, or why it was refused."""
    if st.button(label, key, **options):
        with plain_errors():
            store()
            saved(done)


def leave_demo() -> None:
    """Show the user's own wells on every page from now on."""
    _change("workspace", "own")


def page_path(name: str) -> Path:
    return APP.parent / "pages" / f"{name}.py"


def link_to(page: str, label: str, icon: str = ":material/arrow_forward:", **parameters: str) -> None:
    st.page_link(page_path(page), label=label, icon=icon, query_params=parameters)


def link_column(page: str, links: Sequence[Mapping[str, str]], key: str) -> Any:
    """Return a table's column of buttons, which open a page with the query parameters in `links`, one for each row."""

    def clicked() -> None:
        # A callback has the rows that were on screen. By the next run, a colleague may have changed them.
        st.session_state[f"{key}-link"] = links[st.session_state[key]["row"]]

    if link := st.session_state.pop(f"{key}-link", None):
        st.switch_page(page_path(page), query_params=link)
    return st.column_config.ButtonColumn(key=key, on_click=clicked)


def empty_state(message: str, page: str = "", label: str = "") -> NoReturn:
    """Say why there is nothing to show and, if the next step is on another page, where to go. Then stop."""
    st.info(message, icon=":material/info:")
    if page:
        link_to(page, label)
    st.stop()


def show_chart(figure: Spec, key: str) -> None:
    st.plotly_chart(figure, key=key, config=CHART_CONFIG)


def clickable_chart(figure: Spec, key: str, clicked: Callable[[Mapping[str, Any]], object]) -> None:
    """Draw a chart that reports a click on a point. Until `key` changes, Plotly dims the other points."""

    def selected() -> None:
        for point in st.session_state[key]["selection"]["points"][:1]:
            clicked(point)

    st.plotly_chart(figure, key=key, on_select=selected, selection_mode="points", config=CHART_CONFIG)


def _navigation() -> st.Page:
    st.session_state.navigated = True
    pages = {
        group: [st.Page(page_path(name), title=title, default=name == "overview") for name, title in titles.items()]
        for group, titles in GROUPS.items()
    }
    return st.navigation(pages, position="top")


def _source(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _sticky(name: str, allowed: tuple[str, ...], first: str, usual: str | None = None) -> str:
    """Return a choice that holds on every page, and keep it in the address unless it is the `usual` one."""
    linked = st.query_params.get(name)
    value = linked if linked and linked in allowed else st.session_state.get(name, first)
    if value != st.session_state.get(name) or linked != (None if value == usual else value):
        _change(name, value, usual)
    return value


def _change(name: str, value: str, usual: str | None = None) -> None:
    st.session_state[name] = value
    if value == usual:
        st.query_params.pop(name, None)
    elif st.query_params.get(name) != value:
        st.query_params[name] = value


def _menu(demo: bool, presenting: bool) -> None:
    def switch_workspace() -> None:
        st.query_params.clear()
        st.session_state.pop("choices", None)
        _change("workspace", st.session_state["menu-workspace"])

    st.session_state["menu-workspace"], st.session_state["menu-present"] = "demo" if demo else "own", presenting
    with st.popover("", icon=":material/tune:", help="Workspace, your name and presenting", key="menu"):
        st.segmented_control(
            "Workspace",
            list(WORKSPACES),
            format_func=WORKSPACES.__getitem__,
            required=True,
            key="menu-workspace",
            on_change=switch_workspace,
        )
        identity.name_box("name-in-menu")
        st.toggle(
            "Presenter layout", key="menu-present", on_change=_change, args=("present", "0" if presenting else "1", "0")
        )
        for name in PRESENTED_PAGES if presenting else ():  # the presenter layout hides the bar of pages
            link_to(name, TITLES[name])
        sign_out_button()


def _build_demo(workspace: Workspace) -> None:
    bar = st.progress(0.0, "Building the simulated demo. This happens only once.")

    def show(done: float, doing: str) -> None:
        bar.progress(done, f"Building the simulated demo: {plain(doing)}")

    workspace.build_demo(show)
    jobs.start_training(workspace.path, "paper")
    bar.empty()

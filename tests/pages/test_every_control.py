"""Operates every control on every tab of every page. New pages, tabs and controls are found on the screen."""

import shutil
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from streamlit.runtime.state.common import TESTING_KEY
from streamlit.testing.v1.element_tree import Widget

from cemcore import Workspace
from cemcore.analysis.fitting import FitSettings
from cemcore.domain.labels import Label
from cemcore.domain.zones import Zone
from cemcore.location import demo_path
from cemcore.ui.page import TITLES
from cemcore.ui.shared import jobs
from tests.conftest import ROOT
from tests.openhole import case_of, rock
from tests.small_workspace import build, small_case

MOST_OPTIONS = 4  # every option of so short a list is tried once. A longer one lists data, such as channels
MOST_MOVES = 400
LAST_STEPS = 2  # as many as bring back most controls: change a value, and store it
TURNS = ("undo-step", "redo-step")  # the keys of the buttons whose words change with every save
ON_EVERY_VIEW = ("menu-", "name-", "preset ", "rule-for ", "own-scale", "use own-scale", *TURNS)  # tried once a page
LOG = ("Depth (m),CBL (mV)\n" + "".join(f"{1000 + n / 2},{50 - n / 5}\n" for n in range(200))).encode()
TABLE = b"Case,Name,Top (m),Bottom (m),Label,Cause\nNorth,Seal,1500,1520,1,channel\n"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A workspace that gives every control something to show: two scales, experts, passes and runs, and a stale run."""
    workspace = build(tmp_path_factory.mktemp("controls") / "built.duckdb")
    workspace.add_case(replace(small_case("North again", 2), well="North"))
    workspace.add_labels("North", [Label(1500, 1530, "sonic", 2)], author="Colleague")
    workspace.add_labels("North", [Label(1500, 1530, "sonic", 2)], "good_bad")
    workspace.change_zones("North", [Zone(1505, 1535, "Seal")], [])
    curves = case_of({name: values for name, values in rock(300).items() if name != "GR"}, "North", simulated=True)
    channels = tuple(replace(each, depth_m=np.linspace(1500, 1540, 300)) for each in curves.channels)
    workspace.add_case(replace(curves, channels=channels))
    workspace.train()
    workspace.add_tag("North", 1530, 1533, "bad_data")
    for analyse in (workspace.find_outliers, workspace.find_anomalies):
        analyse("North")
    workspace.fit_curve("North", FitSettings("DTS", ["DTC", "NPHI"]))
    return workspace.path


@pytest.fixture(autouse=True)
def instant_training(monkeypatch):
    """Training ends at once, and the page opens the latest run as if it were new."""
    ended = SimpleNamespace(running=False, error="", succeeded=True)
    monkeypatch.setattr(jobs, "start_training", lambda *_: None)
    monkeypatch.setattr(jobs, "training", lambda _: ended)


def values_to_try(widget):
    """Returns what to set a widget to, by a name for each. A kind of widget that is not known here fails the test."""
    match widget.type:
        case "button" | "download_button":
            return {"press": True}
        case "checkbox" | "toggle":
            return {"flip": not widget.value}
        case "number_input":
            more = (widget.value or widget.min or 0) + widget.step
            return {"change": more if widget.max is None else min(more, widget.max)}
        case "slider":
            return {"change": widget.max}
        case "text_input" | "text_area":
            return {"type": f"{widget.value or ''} *x*"}
        case "color_picker":
            return {"pick": "#123456"}
        case "file_uploader":
            return {"drop": ("dropped.csv", LOG if "job" in widget.label else TABLE, "text/csv")}
        case "multiselect":
            return {"change": [widget.options[at] for at in widget.indices][:-1] or widget.options[:1]}
        case "selectbox" | "radio":
            return (
                {"another": widget.options[((widget.index or 0) + 1) % len(widget.options)]} if widget.options else {}
            )
        case "button_group":
            return {"another": widget.options[(max(widget.indices, default=0) + 1) % len(widget.options)]}
    raise AssertionError(f"Say here how to operate a {widget.type}.")


def moves(app):
    """Returns a function for each thing that can be done on this screen, by the view, the control and its new value."""
    tabs = [each for each in app.main if each.type == "tab_container" and each.key in app.session_state]
    parts = [each for each in app.main if each.type == "button_group" and is_navigation(each)]
    view = (*(app.session_state[each.key] for each in tabs), *(str(each.value) for each in parts))
    found = {}
    for widget in app._tree:
        if isinstance(widget, Widget) and not widget.disabled and widget not in parts:
            in_frame = (widget.key or "").startswith(ON_EVERY_VIEW) or widget.form_id == "rule"
            label = widget.label or next(filter((widget.key or "").startswith, TURNS), widget.help)
            for name, value in values_to_try(widget).items():
                found.setdefault((() if in_frame else view, label, name), (widget, value))
            if widget.type in ("selectbox", "radio", "button_group") and len(widget.options) <= MOST_OPTIONS:
                found |= {((), label, at): (widget, option) for at, option in enumerate(widget.options[2:], 2)}
    # Going elsewhere comes last, and before that the buttons, which may remove what the other controls work on.
    found = dict(sorted(found.items(), key=lambda move: move[1][0].type == "button"))
    found |= {((), each.label, option): (each, option) for each in parts for option in each.options}
    return found | {((), each.key, tab.label): (each, tab.label) for each in tabs for tab in each.children.values()}


def is_navigation(buttons):
    return (buttons.key or "").startswith("choose-") and buttons.key != "choose-source"


def operate(app, control, value):
    if control.type == "tab_container":
        app.session_state[control.key] = app.query_params[control.key] = value
    else:
        # An option is given as it is shown, as the browser gives it, so it must not be formatted again.
        formats, shown = app.session_state[TESTING_KEY], getattr(control, "options", ())
        usual = formats.get(control.id)
        formats[control.id] = lambda option: option if option in shown else usual(option)
        control.set_value(value)
    return app.run()


@pytest.mark.slow
@pytest.mark.parametrize("page", TITLES)
def test_no_control_raises(page, built, open_page):
    def replay(path):
        for workspace in (Workspace(), Workspace(demo_path())):
            workspace.linger(False)
            shutil.copy(built, workspace.path)
        app = open_page(page, workspace="own")
        for step in path:
            app = open_page(page, **step) if isinstance(step, dict) else operate(app, *moves(app)[step])
        return app

    app, path, seen, done = replay([]), [], {}, set()
    while left := [name for name in (*moves(app), *seen) if name not in done]:
        seen = dict.fromkeys(moves(app), (dict(app.query_params), path)) | seen
        done.add(name := left[0])
        assert len(done) < MOST_MOVES, "a control's label changes every time that it is used"
        # A control that is gone is sought at its address, then by doing the last steps again, and else all.
        address, route = seen[name]
        if name not in moves(app):
            app, path = open_page(page, **address), [*path, address]
        if name not in moves(app):
            with suppress(KeyError):  # a step may need what an earlier one did
                shortcut = [address, *route[-LAST_STEPS:]]
                app, path = replay(shortcut), shortcut
        if name not in moves(app):
            app, path = replay(route), route
        path = [*path, name]
        operate(app, *moves(app)[name])
        assert not app.exception, path
    assert len(done) > 5


def test_every_page_is_listed():
    assert {path.stem for path in (ROOT / "pages").glob("*.py")} == set(TITLES)

"""Reading what a page drew under AppTest."""

import json
import re

from cemcore.ui.viewer.exchange import respond
from cemcore.ui.viewer.view import VIEWS


def words(app):
    """All the prose on the page, without Markdown's escapes."""
    kinds = ("title", "header", "subheader", "markdown", "caption", "info", "success", "warning", "error")
    return re.sub(r"\\(.)|\u2060", r"\1", "\n".join(each.value for kind in kinds for each in app.get(kind)))


def metrics(app):
    return {metric.label: metric.value for metric in app.metric}


def charts(app):
    return [json.loads(chart.proto.spec) for chart in app.get("plotly_chart")]


def viewer(app, **message):
    """Everything that the browser gets for the log viewer: from the page, and then from the route for a first view."""
    (sent,) = (each.proto for each in app.get("bidi_component") if each.proto.component_name == "log")
    setup = json.loads(sent.json or sent.mixed.json)
    window = setup["start"] or setup["extent"]
    asked = {"view": setup["view"], "log": window | {"pixel_m": (window["bottom_m"] - window["top_m"]) / 500}}
    answer = respond(VIEWS[setup["view"]].workspace.path, json.dumps(asked | message).encode(), "")
    return setup | json.loads(answer.body)


def press(app, label):
    next(each for each in app.button if each.label == label).click().run()
    assert not app.exception
    return app


def undo(app):
    """Press the page's Undo button."""
    next(each for each in app.button if (each.key or "").startswith("undo-step-")).click().run()
    assert not app.exception
    return app

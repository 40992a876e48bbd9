"""Reading what a page drew under AppTest."""

import json
import re


def words(app):
    """All the prose on the page, without Markdown's escapes."""
    kinds = ("title", "header", "subheader", "markdown", "caption", "info", "success", "warning", "error")
    return re.sub(r"\\(.)|\u2060", r"\1", "\n".join(each.value for kind in kinds for each in app.get(kind)))


def metrics(app):
    return {metric.label: metric.value for metric in app.metric}


def charts(app):
    return [json.loads(chart.proto.spec) for chart in app.get("plotly_chart")]


def viewer(app):
    """Everything that the log viewer sends to the browser."""
    (sent,) = (each.proto for each in app.get("bidi_component") if each.proto.component_name == "log")
    return json.loads(sent.json or sent.mixed.json)


def press(app, label):
    next(each for each in app.button if each.label == label).click().run()
    assert not app.exception
    return app

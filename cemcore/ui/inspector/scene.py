"""The inspector's scene: one source's labels, predictions and errors, and the tools to tag them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from cemcore import Workspace
from cemcore.domain.cases import CaseSummary, Source
from cemcore.domain.causes import Cause, Detection, Tag
from cemcore.domain.intervals import Interval
from cemcore.domain.labels import teaching
from cemcore.domain.runs import Run
from cemcore.domain.scales import Scale
from cemcore.figures import band_tracks
from cemcore.learning.review.errors import error_intervals, likely_cause
from cemcore.ui.viewer import Action, Item, Scene, Tool
from cemcore.ui.viewer.scene import class_actions, digit_key

TAGS = "Tags"
NOTE = "Note for the tag (T)"


def inspector_scene(workspace: Workspace, case: CaseSummary, source: Source, run: Run | None, model: str) -> Scene:
    """Build the scene. With no run, it shows the grades of `rules` and lists detections instead of errors."""
    causes, tags, detections = workspace.causes(), workspace.tags(case.name), workspace.suggestions(case.name)
    scale = run.scale if run else workspace.scale()

    def grades_of(each: Source) -> pl.DataFrame:
        return workspace.series(case.name, each, run.id, model) if run else workspace.draft(case.name, scale.name)[each]

    grades = grades_of(source)
    errors = error_intervals(grades, scale, tags) if run else pl.DataFrame()
    # A source with no labels of its own learns from the combined ones. Correcting it instead would set those aside.
    labels = teaching(workspace.layers(case.name, scale.name), source)
    actions = _tag_actions(causes, scale, "combined" if any(each.source == "combined" for each in labels) else source)
    scored = bool(run and grades["label"].count())

    tracks = [band_tracks.label_track("Label", labels, scale)] if labels else []
    tracks.append(predicted := band_tracks.grade_track("Predicted" if run else "Rules draft", grades, scale))
    tracks += [band_tracks.error_track(errors)] if scored else []
    if source == "combined" and len(case.sources) > 1:
        tracks.append(band_tracks.disagreement_track(grades_of("sonic"), grades_of("ultrasonic"), grades))
    tracks += [band_tracks.detection_track(detections, causes), band_tracks.tag_track(tags, causes)]

    if scored:
        items = [_error_item(error, grades, scale, detections, actions) for error in errors.iter_rows(named=True)]
        hint = "Step through the errors with →, or drag any range." if items else "No prediction differs from a label."
    else:
        items = [_detection_item(each, actions[each.cause], tags) for each in detections if each.cause != "collar"]
        step = "Train on the Cross-case errors page" if labels else "Label this case and train"
        hint = f"{step} to see where the model is wrong. Drag any range to tag it."
    tool = Tool(hint, list(actions.values()), items, "Errors" if scored else "Detected", counts_done=scored, note=NOTE)
    return Scene(tracks, ["Error" if scored else "Detected", predicted.title], tool)


def curves_scene(workspace: Workspace, case: CaseSummary) -> Scene:
    """Build the scene of a case with no cement log, in which there is nothing to grade but much to tag."""
    causes = workspace.causes()
    actions = [each for each in _tag_actions(causes, workspace.scale(), "combined").values() if not each.then]
    tool = Tool("Drag any range to tag it.", actions, note=NOTE)
    return Scene([band_tracks.tag_track(workspace.tags(case.name), causes)], tool=tool)


def _tag_actions(causes: Mapping[str, Cause], scale: Scale, source: Source) -> dict[str, Action]:
    actions = {
        name: Action(
            digit_key(number), cause.title, {"op": "tag", "cause": name}, cause.colour, TAGS, about=cause.meaning
        )
        for number, (name, cause) in enumerate(causes.items(), 1)
    }
    relabel = [*class_actions(scale, source, "Label"), Action("Escape", "Leave the label", None)]
    actions["label_error"] = replace(actions["label_error"], prompt="What should the label be?", then=relabel)
    return actions


def confirming(action: Action) -> Action:
    """Return a tag's action as the one that Enter confirms."""
    return replace(action, key="Enter", title=f"Confirm: {action.title}")


def _detection_item(detection: Detection, action: Action, tags: Sequence[Tag]) -> Item:
    lines = [detection.evidence, f"The detector is {detection.confidence:.0%} sure."]
    tagged = sum(tag.overlap_m(detection) for tag in tags) >= detection.length_m / 2
    return Item(detection.top_m, detection.bottom_m, action.title, action.colour, lines, tagged, [confirming(action)])


def _error_item(
    error: Mapping[str, Any],
    grades: pl.DataFrame,
    scale: Scale,
    detections: Sequence[Detection],
    tag: Mapping[str, Action],
) -> Item:
    interval = Interval(error["top_m"], error["bottom_m"])
    kind = band_tracks.error_kind(error)
    inside = grades.slice(grades["top_m"].search_sorted(error["top_m"]), error["bottom_m"] - error["top_m"])
    lines = [_describe(error, inside, scale)]
    if evidence := inside["evidence"][inside.height // 2]:
        lines.append(f"Why, at its middle: {evidence}")
    suggested = None if error["cause"] else likely_cause(interval, error["source"], detections)
    if suggested:
        lines.append(f"Likely cause: {suggested.evidence}")
    actions = [confirming(tag[suggested.cause])] if suggested else []
    return Item(interval.top_m, interval.bottom_m, kind.title, kind.colour, lines, bool(error["cause"]), actions)


def _describe(error: Mapping[str, Any], inside: pl.DataFrame, scale: Scale) -> str:
    """Describe an error by its worst metre, which may differ from the rest of it."""
    ((usual, _),) = Counter(inside.select("label", "predicted").iter_rows()).most_common(1)
    worst = error["label"], error["predicted"]
    sure = f" ({error['confidence']:.0%} sure)" if error["confidence"] is not None else ""
    words = f"{scale.title(usual[0])}, predicted {scale.title(usual[1])}{sure}."
    if usual == worst:
        return f"Labelled {words}"
    return f"Mostly labelled {words} Its worst metre is labelled {worst[0]} and predicted {worst[1]}."

"""The Label page's scenes, one for each way of working."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from cemcore import Workspace
from cemcore.domain.cases import CaseSummary, Source
from cemcore.domain.labels import SETTLED, Label, settled
from cemcore.domain.scales import Scale
from cemcore.figures.band_tracks import DISAGREE, grade_track, label_track, validity_track
from cemcore.figures.tracks import Track
from cemcore.learning.review.live_draft import LiveDraft, draft_intervals
from cemcore.ui.shared.text import counted
from cemcore.ui.viewer import Action, Item, Scene, Tool
from cemcore.ui.viewer.scene import class_actions, erasing

MINE, DECIDED = "Your label", "Settled"
PIN = Action(
    "p", "Pin as free pipe", {"op": "page", "name": "pin"}, about="Keep this range beside the log, to compare with"
)


@dataclass(frozen=True)
class LabelTask:
    """What is being labelled, and by whom."""

    workspace: Workspace
    case: CaseSummary
    source: Source
    scale: Scale
    author: str

    def labels(self) -> list[Label]:
        return [each for each in self.workspace.layers(self.case.name, self.scale.name) if each.source == self.source]

    def track(self, title: str, labels: Sequence[Label], author: str, width: float = 0.45) -> Track:
        own = [each for each in labels if each.is_by(author)]
        return replace(label_track(title, own, self.scale), width=width)

    def actions(self, track: str, blind: bool = False, layer: str = "") -> list[Action]:
        """Return an action for each class, and one that erases."""
        classes = class_actions(self.scale, self.source, track, blind, layer)
        return [*classes, erasing(classes[0])]

    def model_track(self) -> Track:
        reading = self.workspace.reading(self.case.name, scale=self.scale.name)
        return grade_track("Model" if reading.run else "Rules draft", reading.grades[self.source], self.scale)

    @property
    def pinning(self) -> list[Action]:
        return [PIN] if self.source != "ultrasonic" and "sonic" in self.case.sources else []


def blind(task: LabelTask) -> Scene:
    """Build the scene for blind labelling. Only the author's labels and invalid depths reach the browser."""
    hint = "Click where a stretch ends, or drag a range. Then press its class. Drag a boundary to move it."
    tool = Tool(hint, [*task.actions(MINE, blind=True), *task.pinning], counts_done=False, layer=MINE)
    features = task.workspace.assessment(task.case.name).features
    own = features.get(task.source, features.get(task.case.sources[0]))
    invalid = [validity_track(own)] if own is not None and own["reason"].is_not_null().any() else []
    return Scene([*invalid, task.track(MINE, task.labels(), task.author)], [MINE], tool)


def assisted(task: LabelTask) -> Scene:
    """Build the scene for labelling from a draft, which follows the author's labels."""
    draft = task.workspace.live_draft(task.case.name, task.source, task.author, task.scale.name)
    actions = task.actions(MINE)
    items = [_draft_item(each, actions) for each in draft_intervals(draft).iter_rows(named=True)]
    first = "the stretch that would teach it most" if draft.suggested else "the most uncertain draft"
    hint = f"Press → for {first}." if items else "Every draft has your label."
    tracks = [grade_track("Draft", draft.grades, task.scale), task.track(MINE, task.labels(), task.author)]
    tool = Tool(hint, [*actions, *task.pinning], items, "Drafts", layer=MINE, remark=_learning(draft) if items else "")
    return Scene(tracks, [track.title for track in tracks], tool)


def _draft_item(draft: Mapping[str, Any], actions: Sequence[Action]) -> Item:
    same = actions[draft["predicted"] - 1]
    accept = replace(same, key="Enter", title=f"Accept: {same.title}", edit={**(same.edit or {}), "assisted": True})
    sure = f"The draft is {draft['confidence']:.0%} sure. " if draft["confidence"] is not None else ""
    title = f"{same.title} ★" if draft["suggested"] else same.title
    lines = [sure + "Accept it, or press a class to make that your own label."]
    return Item(draft["top_m"], draft["bottom_m"], title, same.colour, lines, actions=[accept])


def _learning(draft: LiveDraft) -> str:
    """Say what the author's labels have done to the draft, or why they have done nothing yet."""
    words = []
    if draft.regraded_m:
        words.append(f"Your labels have regraded {draft.regraded_m:,} m of the rest.")
    elif draft.differing:
        words.append(
            f"You differ from the draft in {counted(draft.differing, 'place')}. It follows once about five agree "
            "and some 50 m are labelled, so that one odd label cannot regrade the well."
        )
    if draft.suggested:
        words.append(f"★ marks the {len(draft.suggested)} that would teach it most.")
    return " ".join(words)


def compare(task: LabelTask) -> Scene:
    labels, items = task.labels(), []
    authors = sorted({label.author for label in labels} - {SETTLED})
    for each in task.workspace.disputes(task.case.name, task.source, task.scale.name).iter_rows(named=True):
        lines = [f"{view['author']}: {task.scale.title(view['label'])}" for view in each["views"]]
        title = " or ".join(sorted({str(view["label"]) for view in each["views"]}))
        items.append(Item(each["top_m"], each["bottom_m"], title, DISAGREE.colour, lines, each["settled"]))
    hint = "Step through them with →, and press the class that you agree on."
    if not items:
        hint = (
            "Nobody disagrees." if len(authors) > 1 else "It takes two people's labels on this source to compare them."
        )
    # The zero-width space keeps a name apart from the title of any other track.
    layers = [task.track(f"{author}\u200b", labels, author, 0.3) for author in authors]
    tracks = [*layers, task.track(DECIDED, labels, SETTLED, 0.3)]
    tool = Tool(hint, task.actions(DECIDED, layer=SETTLED), items, "Disagreements")
    return Scene(tracks, [track.title for track in tracks[-4:]], tool)


def check(task: LabelTask) -> Scene:
    actions, items = task.actions("Label", layer=SETTLED)[:-1], []
    for each in task.workspace.contradictions(task.case.name, task.source, task.scale.name).iter_rows(named=True):
        label, predicted = task.scale.title(each["label"]), task.scale.title(each["predicted"])
        lines = [f"Labelled {label}. The model says {predicted}, and is {each['confidence']:.0%} sure."]
        keep = replace(actions[each["label"] - 1], key="Enter", title=f"Keep: {label}")
        items.append(Item(each["top_m"], each["bottom_m"], f"{label}?", keep.colour, lines, actions=[keep]))
    model = task.model_track()
    hint = "Keep each label, or press another class." if items else "The model contradicts no label with confidence."
    if not task.workspace.reading(task.case.name, scale=task.scale.name).run:
        hint = "Train the default method first, on the Cross-case errors page."
    tracks = [label_track("Label", settled(task.labels(), task.source), task.scale), model]
    return Scene(tracks, [track.title for track in tracks], Tool(hint, actions, items, "Doubted labels"))


MODES: dict[str, tuple[str, Callable[[LabelTask], Scene]]] = {
    "blind": ("Blind", blind),
    "assisted": ("From the draft", assisted),
    "compare": ("Compare experts", compare),
    "check": ("Check labels", check),
}

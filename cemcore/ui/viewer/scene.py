"""What a page puts beside the measurements: more tracks, a list to step through, and actions on a range."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from cemcore.domain.intervals import Interval
from cemcore.domain.labels import UNLABELLED
from cemcore.domain.scales import Scale
from cemcore.figures.tracks import Track


@dataclass(frozen=True)
class Action:
    """A button and its key, which act on the selected range. With no title it is only a key.

    `edit` is sent to the server with the range, the note and the author. `edits.py` stores it by its `op`, except that
    the op `page` goes to the page's `on_action`. Until it is stored, it is drawn on `track` in `colour`, with `text`.
    After it, `then` is offered under `prompt`.
    """

    key: str
    title: str
    edit: Mapping[str, object] | None
    colour: str = ""
    track: str = ""
    text: str = ""
    about: str = ""
    wide: bool = False
    prompt: str = ""
    then: Sequence["Action"] = ()


@dataclass(frozen=True)
class Item(Interval):
    """An entry of the list that the user steps through, with the actions that apply only to it.

    One that lies in another case names, as `elsewhere`, the page's action that opens it there.
    """

    title: str
    colour: str
    lines: Sequence[str] = ()
    done: bool = False
    actions: Sequence[Action] = ()
    elsewhere: str = ""


@dataclass(frozen=True)
class Tool:
    """The panel. `hint` shows while no item is chosen, and `note` is the placeholder of a text box, if it has one."""

    hint: str
    actions: Sequence[Action] = ()
    items: Sequence[Item] = ()
    items_title: str = ""
    counts_done: bool = True  # the list is work to get through, and opens on its first item that is not done
    note: str = ""
    layer: str = ""  # the title of the track that holds the interpreter's own labels, on a page that paints them
    pen: str = ""  # the title of the track in which the pointer draws a curve, for an edit that is `drawn`
    remark: str = ""  # stands over the list, whichever item is chosen


@dataclass(frozen=True, eq=False)
class Scene:
    """What a page adds to the viewer. Track titles must differ, and `strip` names those on the overview strip.

    `marks_m` are the depths to rule across the log, by name.
    """

    tracks: Sequence[Track] = ()
    strip: Sequence[str] = ()
    tool: Tool | None = None
    marks_m: Mapping[str, float] = field(default_factory=dict)


def digit_key(number: int) -> str:
    """Return the key for a class: 1 to 9, 0 for the tenth, and none beyond that."""
    return str(number % 10) if number <= 10 else ""


def class_actions(scale: Scale, source: str, track: str = "", blind: bool = False, layer: str = "") -> list[Action]:
    """Return an action for each class, which labels the range in the author's layer unless `layer` is given."""
    edit = {"op": "label", "source": source, "scale": scale.name, "blind": blind, "layer": layer}
    return [
        Action(digit_key(number), name, {**edit, "label": number}, colour, track, str(number))
        for number, name, colour in zip(scale.numbers, scale.classes, scale.colours, strict=True)
    ]


def erasing(labelling: Action) -> Action:
    """Return the action that removes the labels which one of `class_actions` makes."""
    return Action("Delete", "Erase", {**(labelling.edit or {}), "label": UNLABELLED}, track=labelling.track)

"""Storing what the viewer's outbox holds. Each edit has a token, so one that arrives twice is stored once."""

from collections.abc import Callable, Mapping
from typing import Any

from cemcore import InputError, Workspace
from cemcore.domain.intervals import Interval
from cemcore.domain.labels import Label

OnAction = Callable[[str, Interval, str], None]
"""A page's own handler, for edits of op `page`. It gets the edit's `name`, the range and the note."""


def store_edit(workspace: Workspace, edit: Mapping[str, Any], case: str, on_action: OnAction | None) -> None:
    signed = {"author": edit["author"], "token": edit["token"]}
    match edit["op"]:
        case "label":
            flags = {name: edit.get(name, False) for name in ("blind", "unsure", "assisted")}
            # The source may have been shifted since it was drawn. A label belongs to the signal that was seen.
            moved_m = workspace.shifts(edit["case"]).get(edit["source"], 0) - edit["shifts_m"].get(edit["source"], 0)
            label = Label(
                edit["top_m"] + moved_m,
                edit["bottom_m"] + moved_m,
                edit["source"],
                edit["label"],
                edit.get("layer", ""),
                **flags,
            )
            workspace.add_labels(edit["case"], [label], edit["scale"], **signed)
        case "tag":
            workspace.add_tag(edit["case"], edit["top_m"], edit["bottom_m"], edit["cause"], edit["note"], **signed)
        case "confirm":
            workspace.confirm_outlier(edit["case"], edit["top_m"], edit["bottom_m"], note=edit["note"], **signed)
        case "reject":
            workspace.reject_outlier(edit["case"], edit["top_m"], edit["bottom_m"], **signed)
        case "undo":
            workspace.undo(edit["target"], **signed)
        case "redo":
            workspace.redo(edit["target"], **signed)
        case "page" if on_action and edit["case"] == case:
            on_action(edit["name"], Interval(edit["top_m"], edit["bottom_m"]), edit["note"])
        case _:
            raise InputError("that action belongs to another page.")

"""Storing what the viewer's outbox holds. Each edit has a token, so one that arrives twice is stored once."""

from collections.abc import Mapping
from typing import Any

from cemcore import InputError, Workspace
from cemcore.domain.labels import Label

NOT_UNDERSTOOD = "cemcore has been upgraded since. Reload the page, and do it again."


def store_edit(workspace: Workspace, edit: Mapping[str, Any]) -> None:
    """Store an edit in the case that it was made on, which need not be the one shown now, or have the same name."""
    author = edit["author"] or edit["person"]
    signed = {"author": author, "token": edit["token"]}
    if edit["op"] in ("take_back", "bring_back"):
        (workspace.undo_step if edit["op"] == "take_back" else workspace.redo_step)(edit["step"], **signed)
        return
    workspace = workspace.for_page(edit["on_page"], author, lambda: edit["place"], edit.get("step") or edit["token"])
    case = workspace.summary_by_id(edit["case_id"]).name
    match edit["op"]:
        case "label":
            workspace.add_labels(case, [_label(edit, workspace.shifts(case))], edit["scale"], **signed)
        case "note":
            workspace.add_note(case, edit["top_m"], edit["bottom_m"], edit["note"], **signed)
        case "tag":
            workspace.add_tag(case, edit["top_m"], edit["bottom_m"], edit["cause"], edit["note"], **signed)
        case "confirm":
            workspace.confirm_outlier(case, edit["top_m"], edit["bottom_m"], note=edit["note"], **signed)
        case "reject":
            workspace.reject_outlier(case, edit["top_m"], edit["bottom_m"], **signed)
        case "redraw":
            workspace.redraw(case, edit["channel"], edit["top_m"], edit["bottom_m"], edit["points"], **signed)
        case "remove":
            workspace.remove_tag(edit["target"], **signed)
        case _:
            raise InputError(NOT_UNDERSTOOD)


def _label(edit: Mapping[str, Any], shifts_m: Mapping[str, float]) -> Label:
    # The source may have been shifted since it was drawn. A label belongs to the signal that was seen.
    source, flags = edit["source"], {name: edit.get(name, False) for name in ("blind", "unsure", "assisted")}
    moved_m = shifts_m.get(source, 0) - edit["shifts_m"].get(source, 0)
    top_m, bottom_m = edit["top_m"] + moved_m, edit["bottom_m"] + moved_m
    return Label(top_m, bottom_m, source, edit["label"], edit.get("layer", ""), **flags)

"""Answering one request of the viewer: its edits are stored, and then it gets only what it lacks."""

from pathlib import Path
from typing import Any

import msgspec
from starlette.responses import Response

from cemcore import CemcoreError, InputError, Workspace
from cemcore.ui.viewer.edits import NOT_UNDERSTOOD, store_edit
from cemcore.ui.viewer.view import VIEWS, Window
from cemcore.workspace import LONGEST_NAME

ARCHIVED = "Somebody has archived this case. Your work on it is kept, but is not trained on."


class Message(msgspec.Struct):
    """What the browser sends. `have` holds the signature of each part that it has already."""

    view: str = ""
    outbox: list[dict[str, Any]] = []
    log: Window | None = None
    probe_m: float | None = None
    have: dict[str, str] = {}


def respond(path: Path, body: bytes, account: str) -> Response:
    """Answer a request. Edits need no view, so they are stored also after a restart, or once the page is left."""
    try:
        message = msgspec.json.decode(body, type=Message)
    except (msgspec.DecodeError, InputError) as error:
        return Response(str(error), 400, media_type="text/plain")
    workspace, handled = Workspace(path), {}
    workspace.linger()
    try:
        with workspace.held():
            for edit in message.outbox:
                handled[str(edit.get("token"))] = _stored(workspace, edit, account)
            answer = _read(workspace, message)
    except CemcoreError as error:
        answer = {"trouble": str(error), "again": not isinstance(error, InputError)}
    content = msgspec.json.encode({"trouble": "", "handled": handled} | answer, enc_hook=lambda number: number.item())
    return Response(content, headers={"Cache-Control": "no-store"}, media_type="application/json")


def _stored(workspace: Workspace, edit: dict[str, Any], account: str) -> str:
    """Store an edit, and return "" or why it is refused. One that can never be stored must not hold up the rest."""
    try:
        store_edit(workspace, edit | {"author": account[:LONGEST_NAME] or edit["author"]})
    except InputError as error:
        return str(error)
    except (KeyError, TypeError):
        return NOT_UNDERSTOOD
    return ""


def _read(workspace: Workspace, message: Message) -> dict[str, Any]:
    view = VIEWS.get(message.view)
    if view is None or view.workspace.path != workspace.path:
        return {"stale": True}
    case = workspace.summary_by_id(view.case.id)
    if case != view.case and not case.archived:
        return {"stale": True}
    if message.outbox:  # an undo can change the steps and no label or tag
        message.have.pop("scene", None)
    return {"trouble": ARCHIVED if case.archived else "", **view.parts(message.log, message.probe_m, message.have)}

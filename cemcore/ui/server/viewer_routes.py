"""The log viewer's own routes, through which it reads and saves without running a page again."""

import asyncio
import secrets
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from weakref import WeakValueDictionary

from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from cemcore.location import demo_path, own_path
from cemcore.ui.server.gate import VIEWER_PATH, admitted, signed_in_as
from cemcore.ui.server.startup import load_libraries

WATCH_S = 0.4  # how often the server looks whether the workspace file has changed
_STRIPS: "WeakValueDictionary[str, Strips]" = WeakValueDictionary()


class Strips:
    """The PNG strips of a print that is being imported. They are served for as long as a session holds them."""

    def __init__(self, files: Sequence[bytes]) -> None:
        self.files, self.id = files, secrets.token_hex()
        self.url = f"{VIEWER_PATH}{self.id}"
        _STRIPS[self.id] = self


def _strip(request: Request) -> Response:
    strips, number = _STRIPS.get(request.path_params["id"]), request.path_params["number"]
    if not admitted(request) or strips is None or number >= len(strips.files):
        return Response(status_code=404)
    return Response(strips.files[number], headers={"Cache-Control": "private, max-age=3600"}, media_type="image/png")


def viewer_url(workspace: Path) -> str:
    """Return the address of a workspace's routes, relative to any page. It does not give the file's place away."""
    return f"{VIEWER_PATH}{sha256(repr((workspace,)).encode()).hexdigest()[:16]}"


def _workspace(connection: HTTPConnection) -> Path | None:
    paths = (path.expanduser().resolve() for path in (own_path(), demo_path()))
    return next((path for path in paths if viewer_url(path).endswith(f"/{connection.path_params['id']}")), None)


async def _exchange(request: Request) -> Response:
    """Store the browser's edits, and send what it lacks of the log."""
    if not admitted(request):
        return Response(status_code=403)
    # Another site can send JSON only after asking for leave, which the gate refuses.
    if request.headers.get("content-type") != "application/json":
        return Response(status_code=415)
    if (path := _workspace(request)) is None:
        return Response(status_code=404)
    return await run_in_threadpool(_answer, path, await request.body(), signed_in_as(request))


def _answer(path: Path, body: bytes, account: str) -> Response:
    load_libraries()
    from cemcore.ui.viewer.exchange import respond

    return respond(path, body, account)


async def _news(socket: WebSocket) -> None:
    """Tell the browser whenever the workspace has changed, whether through this server or another program."""
    if not admitted(socket) or (path := _workspace(socket)) is None:
        await socket.close()
        return
    await socket.accept()
    told = None
    with suppress(WebSocketDisconnect):
        while admitted(socket):
            if (stamp := _stamp(path)) != told:
                told = stamp
                await socket.send_text("changed")
            with suppress(TimeoutError):
                await asyncio.wait_for(socket.receive(), WATCH_S)
                return  # the browser sends nothing, so it has left
        await socket.close()


def _stamp(path: Path) -> list[tuple[int, int]]:
    """Return what changes with every commit. It takes no lease, so an idle viewer holds nobody up."""
    stamps = []
    for file in (path, Path(f"{path}.wal")):
        with suppress(FileNotFoundError):
            status = file.stat()
            stamps.append((status.st_mtime_ns, status.st_size))
    return stamps


VIEWER_ROUTES = [
    Route(f"/{{base_url:path}}{VIEWER_PATH}{{id}}", _exchange, methods=["POST"]),
    Route(f"/{{base_url:path}}{VIEWER_PATH}{{id}}/{{number:int}}", _strip),
    WebSocketRoute(f"/{{base_url:path}}{VIEWER_PATH}{{id}}", _news),
]

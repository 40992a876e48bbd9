"""The log viewer's scripts and plotly.js, served from the installed packages.

Each address holds a version, so a browser may keep a file for good and still gets the new one after an upgrade. The
addresses are relative to any page, so they hold under a base path too. They are under `static`, which Streamlit does
not compress, since compressing plotly.js would cost more time than it saves.
"""

from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

VIEWER_FOLDER = Path(__file__).parents[1] / "viewer" / "web"
_MODULES = {path.name: path.read_bytes() for path in sorted(VIEWER_FOLDER.glob("*.js"))}
# The modules import each other by relative address, so the version is in their folder's name.
MODULES_URL = f"static/viewer-{sha256(repr(_MODULES).encode()).hexdigest()[:16]}"
_CACHED = {"Cache-Control": "public, max-age=31536000, immutable"}

PLOTLY_URL = f"static/plotly-{version('plotly')}.js"


def _module(request: Request) -> Response:
    source = _MODULES.get(request.path_params["name"])
    if source is None:
        return Response(status_code=404)
    return Response(source, headers=_CACHED, media_type="text/javascript")


def _plotly(_: Request) -> FileResponse:
    return FileResponse(str(files("plotly") / "package_data" / "plotly.min.js"), headers=_CACHED)


ASSET_ROUTES = [
    Route(f"/{{base_url:path}}{PLOTLY_URL}", _plotly),
    Route(f"/{{base_url:path}}{MODULES_URL}/{{name}}", _module),
]

"""plotly.js for the log viewer, served from the installed package so that a browser fetches it once."""

from importlib.metadata import version
from importlib.resources import files

from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

PLOTLY_URL = f"static/plotly-{version('plotly')}.js"
"""Relative to any page. Streamlit does not compress what is under `static`, which would cost more than it saves."""


def _plotly(_: Request) -> FileResponse:
    script = files("plotly") / "package_data" / "plotly.min.js"
    return FileResponse(str(script), headers={"Cache-Control": "public, max-age=31536000, immutable"})


ROUTES = [Route(f"/{{base_url:path}}{PLOTLY_URL}", _plotly)]

import asyncio
import re
import runpy
import shutil
from pathlib import Path

import httpx
from starlette.applications import Starlette

from cemcore.ui.server import assets


def fetch(path):
    client = httpx.AsyncClient(transport=httpx.ASGITransport(Starlette(routes=assets.ASSET_ROUTES)))
    return asyncio.run(client.get(f"http://localhost{path}"))


def test_every_module_is_reached_by_imports_from_the_viewer():
    folder = f"/base/{assets.MODULES_URL}"
    reached, waiting = set(), {"viewer.js", "histogram.js", "print.js"}
    while waiting:
        reached.add(name := waiting.pop())
        response = fetch(f"{folder}/{name}")
        assert response.headers["content-type"].startswith("text/javascript")
        waiting |= set(re.findall(r'^import .* from "\./(.*)";', response.text, re.MULTILINE)) - reached
    assert reached == {path.name for path in assets.VIEWER_FOLDER.glob("*.js")}
    assert fetch(f"{folder}/viewer.html").status_code == 404


def test_a_change_to_any_module_changes_the_address_of_all(tmp_path):
    ui = shutil.copytree(Path(assets.__file__).parents[1], tmp_path / "ui")
    script = str(ui / "server" / "assets.py")
    assert runpy.run_path(script)["MODULES_URL"] == assets.MODULES_URL
    with (ui / "viewer" / "web" / "dom.js").open("a") as module:
        module.write("\n")
    assert runpy.run_path(script)["MODULES_URL"] != assets.MODULES_URL

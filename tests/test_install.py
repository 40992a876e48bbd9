"""cemcore works away from the checkout."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.dashboard import ROOT

PAGE = """
from streamlit.testing.v1 import AppTest
from cemcore.location import APP
app = AppTest.from_file(APP, default_timeout=120).run().switch_page("pages/inspector.py").run()
print(APP, (APP.parent / ".streamlit" / "config.toml").exists(), len(app.exception), len(app.get("bidi_component")))
"""


@pytest.mark.skipif(not shutil.which("git") or not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_installed_from_git_it_builds_the_demo_and_draws_a_log(tmp_path):
    site = tmp_path / "site"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, f"git+{ROOT.as_uri()}"],
        check=True,
    )

    def python(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(site)}
        return subprocess.check_output([sys.executable, *arguments], cwd=tmp_path, env=environment, text=True)

    python("-m", "cemcore", "demo", "--quick")
    assert len(json.loads(python("-m", "cemcore", "cases", "--json"))) == 5
    assert python("-c", PAGE).split() == [str(site / "cemcore" / "dashboard" / "app.py"), "True", "0", "2"]

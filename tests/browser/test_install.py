"""cemcore works away from the checkout."""

import os
import subprocess
import sys

import pytest

from tests.dashboard import ROOT, Server, viewer_ready


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_installed_from_git_it_writes_a_report_and_serves_a_log(demo, tmp_path, tab):
    site = tmp_path / "site"
    install = ["install", "-q", "--no-deps", "--target", site, f"git+{ROOT.as_uri()}"]  # pip builds the wheel
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    assert (site / "cemcore" / "dashboard" / ".streamlit" / "config.toml").exists()

    command, environment = site / "bin" / "cemcore", {**os.environ, "PYTHONPATH": str(site)}
    where = [sys.executable, "-c", "from cemcore.location import APP; print(APP)"]
    assert subprocess.check_output(where, cwd=tmp_path, env=environment, text=True).startswith(str(site))
    subprocess.run([command, "report", "Simulated A", "--out=a.pdf"], cwd=tmp_path, env=environment, check=True)
    with Server(tmp_path, (command, "app"), cwd=tmp_path, PYTHONPATH=str(site)) as server:
        page = tab()
        page.goto(server.url("inspector"))
        viewer_ready(page)
        assert "VDL" in page.locator(".cc-heads").inner_text()

"""A real server and a real Chromium, for the browser tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote, urlencode

from playwright.sync_api import expect, sync_playwright

from cemcore.ui.page import GROUPS

ROOT = Path(__file__).parent.parent
CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
VIEWER = "window.cemcoreViewer"
EDITOR_DEBOUNCE_MS = 150  # how long Streamlit's table editor keeps an edit to itself
IDLE = "!document.querySelector('[data-test-script-state]:not([data-test-script-state=notRunning])')"
# A window would draw its own toolbar in a renderer of its own, for a second of CPU. This list replaces Playwright's, so
# it also has those of Playwright's that call other machines or change how a page loads.
UNWANTED_FEATURES = (
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "PreloadTopChromeWebUI", "InitialWebUI", "WebUIReloadButton"),
    *("AimEnabled", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints", "PaintHolding"),
    *("PreconnectToSearch", "HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "DestroyProfileOnBrowserClose"),
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "AvoidCorsURLLoaderRestartOnRedirect", "SpareRendererForSitePerProcess"),
)


def free_port():
    """A port that is left in TIME_WAIT, in which a server may bind it but the system hands it to nobody else."""
    with socket.create_server(("127.0.0.1", 0)) as probe, socket.create_connection(probe.getsockname()):
        probe.accept()[0].close()
        return probe.getsockname()[1]


class Server:
    """Serves the dashboard on loopback. It can be killed and started again on the same port."""

    def __init__(self, data_folder, command=(sys.executable, "-m", "cemcore", "app"), cwd=ROOT, **environment):
        self.port, self.command, self.cwd = free_port(), command, cwd
        self.environment = {**os.environ, "CEMCORE_DATA": str(data_folder), **environment}

    def start(self):
        options = [f"--server.port={self.port}", "--server.headless=true"]
        self.process = subprocess.Popen(
            [*self.command, *options], cwd=self.cwd, env=self.environment, stdout=subprocess.DEVNULL
        )
        for _ in range(1200):
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return self
            assert self.process.poll() is None, "the server exited"
            time.sleep(0.05)
        raise TimeoutError("the server did not start")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def url(self, page="", **parameters):
        return f"http://127.0.0.1:{self.port}/{page}?{urlencode(parameters)}"

    __enter__ = start

    def __exit__(self, *_):
        self.kill()


@contextmanager
def chromium():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    quiet.append(f"--disable-features={','.join(UNWANTED_FEATURES)}")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


def visitor(browser, name="Tester", **options):
    """A tab of somebody with cookies of their own, on a projector-sized screen."""
    context = browser.new_context(**{"viewport": {"width": 1280, "height": 720}, **options})
    context.set_default_timeout(60_000)
    if name:
        context.add_cookies([{"name": "cemcore_name", "value": quote(name), "url": "http://127.0.0.1"}])
    return context.new_page()


def page_link(page, title):
    """Opens the group of pages that holds this one, and returns its link."""
    group = next(group for group, titles in GROUPS.items() if title in titles.values())
    page.get_by_role("navigation").get_by_role("button", name=group).click()
    return page.get_by_role("menuitem", name=title, exact=True)


def settled(page):
    """Waits for the end of the page's run, once something of that run is on screen.

    Until then, parts of the run before are still there, things move, and what is typed in a box may be overwritten.
    """
    page.wait_for_function(IDLE)


def viewer_ready(page):
    """Waits until the log is drawn, the server has answered everything, and the page has settled."""
    page.wait_for_function(
        f"""(v => v?.started && v.root.isConnected && v.log.drawn && v.frame === null && {IDLE}
            && !v.link.stale && !v.link.dirty && !v.link.waitingSince && !v.link.outbox.length)({VIEWER})"""
    )


def choose(page, box, option, exact=False):
    """Chooses in a select box. A scroll would close its list, and is reported only with the next frame."""
    control = page.get_by_role("combobox", name=box)
    control.wait_for()
    settled(page)
    control.scroll_into_view_if_needed()
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    control.click()
    page.get_by_role("option", name=option, exact=exact).click()


def click_cell(page, number):
    """Clicks a cell of the first matrix of Cross-case errors. The click is forced, so it waits for nothing itself."""
    cell = page.locator(".js-plotly-plot").first.locator(".scatterlayer .point").nth(number)
    page.wait_for_url("**/cross_case*")
    cell.wait_for(state="attached")
    settled(page)
    cell.click(force=True)


def paste(page, text):
    """Pastes rows into the first editable table, at its first cell, and waits until the table has passed them on."""
    table, cells = page.locator(".dvn-scroller").first, page.get_by_test_id("data-grid-canvas").first
    table.wait_for()
    settled(page)
    table.click(position={"x": 90, "y": 52})
    expect(cells.locator("td[aria-selected=true]:focus")).to_be_attached()
    # The system's clipboard answers after a while, and nothing on the page shows when. This one answers at once.
    page.evaluate("text => Object.assign(navigator.clipboard, { read: undefined, readText: async () => text })", text)
    page.keyboard.press("Control+V")
    # The editor has set a timer of its own by now. A page's timers fire in order, however slow the machine is.
    page.evaluate(f"new Promise(done => setTimeout(done, {EDITOR_DEBOUNCE_MS}))")


def point_at(page, depth_m, track=None):
    """The screen position of a depth, in the middle of a track or else near the left edge."""
    return page.evaluate(
        f"""([depth_m, track]) => {{
            const log = {VIEWER}.log, box = log.body.getBoundingClientRect();
            const {{ left, right }} = log.columns.find((each) => each.title === track) ?? log.columns[0];
            return [box.left + (left + right) / 2, box.top + (depth_m - log.view.top_m) / log.pixel_m];
        }}""",
        [depth_m, track],
    )


def drag(page, top_m, bottom_m, track=None):
    page.mouse.move(*point_at(page, top_m, track))
    page.mouse.down()
    page.mouse.move(*point_at(page, bottom_m, track), steps=3)
    page.mouse.up()

"""How fast the log viewer answers, in Chromium. Run: python -m benchmarks.viewer

The wells are simulated. Each figure is the median of 15 moves, timed in the browser from the input to the frame after
the change is drawn. The peer is `heatmap_page.py`: the same well's VDL and map as two `go.Heatmap` traces.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np

from cemcore import Workspace
from cemcore.simulate import random_plan, simulate_well
from tests.dashboard import VIEWER, Server, chromium, viewer_ready, visitor

MOVES = 15
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
UNTIL = "(ready) => new Promise(function check(done) { ready() ? done() : setTimeout(check, 2, done) })"
DETAIL = f"""async ([share, length_m]) => {{
    const {{ log }} = {VIEWER}, before = log.figure, start = performance.now();
    log.show(log.extent.top_m + share * (log.extent.bottom_m - log.extent.top_m), length_m);
    await ({UNTIL})(() => log.figure !== before);
    await {PAINTED};
    return performance.now() - start;
}}"""
WHEEL = f"""async () => {{
    const start = performance.now();
    {VIEWER}.log.body.dispatchEvent(new WheelEvent("wheel", {{ deltaY: 8 }}));
    await {PAINTED};
    return performance.now() - start;
}}"""
KEY = f"""async (at) => {{
    const {{ log, tool }} = {VIEWER};
    tool.select({{ top_m: log.view.top_m + at, bottom_m: log.view.top_m + at + 1 }});
    await {PAINTED};
    const start = performance.now();
    document.body.dispatchEvent(new KeyboardEvent("keydown", {{ key: "3", bubbles: true }}));
    await {PAINTED};
    return performance.now() - start;
}}"""
PEER = f"""async () => {{
    const top = () => document.querySelector(".js-plotly-plot")?._fullLayout?.yaxis.range[1];
    const before = top(), start = performance.now();
    document.querySelector(".stButton button").click();
    await ({UNTIL})(() => ![undefined, before].includes(top()));
    await {PAINTED};
    return performance.now() - start;
}}"""


def timed(page, script, arguments):
    times = []
    for argument in arguments:
        times.append(page.evaluate(script, argument))
        viewer_ready(page)
        page.wait_for_timeout(200)
    return times


def ours(browser, server, case):
    page, sizes = visitor(browser), []
    page.on("requestfinished", lambda request: sizes.append(request.sizes()["responseBodySize"]))
    page.goto(server.url("inspector", case=case))
    viewer_ready(page)
    sizes.clear()
    shares = np.random.default_rng(0).permutation(np.linspace(0, 0.85, MOVES)).tolist()
    result = {
        "detail": median(timed(page, DETAIL, [(share, 60) for share in shares])),
        "wheel": median(timed(page, WHEEL, range(MOVES))),
        "whole": median(timed(page, DETAIL, [(0, 1e5), (0.5, 60)] * 5)[::2]),
        "megabytes": max(sizes) / 1e6,
    }
    page.goto(server.url("label", case=case))
    viewer_ready(page)
    result["key"] = max(timed(page, KEY, range(MOVES)))
    page.context.close()
    return result


def peer(browser, folder):
    command = (
        sys.executable,
        "-m",
        "streamlit",
        "run",
        "--server.address=127.0.0.1",
        Path(__file__).with_name("heatmap_page.py"),
    )
    with Server(folder, command) as server:
        page = visitor(browser)
        page.goto(server.url())
        page.wait_for_selector(".heatmaplayer image", state="attached")
        return median(page.evaluate(PEER) for _ in range(5))


def main():
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        workspace = Workspace(Path(folder) / "workspace.duckdb")
        for rows in (10_000, 100_000):
            well = simulate_well(
                random_plan(7001, name=f"{rows}", rows=rows, top_m=500, step_m=0.15, samples=511, azimuths=72)
            )
            workspace.add_case(well.case)
            workspace.add_labels(well.case.name, well.labels)
        workspace.train()
        with Server(folder) as server:
            small, large = (ours(browser, server, case) for case in ("10000", "100000"))
        heatmap = peer(browser, folder)

    print(f"{'':44}{'10,000 rows':>14}{'100,000 rows':>14}")
    for key, title, form in (
        ("detail", "Sharp detail after a jump (ms)", ".0f"),
        ("whole", "The whole log (ms)", ".0f"),
        ("wheel", "Following the wheel (ms)", ".0f"),
        ("key", "A label after its key, at worst (ms)", ".0f"),
        ("megabytes", "Largest redraw (MB)", ".2f"),
    ):
        print(f"{title:44}{small[key]:14{form}}{large[key]:14{form}}")
    print(f"Ten times the rows take {large['detail'] / small['detail']:.2f} times as long.")
    print(f"go.Heatmap at 10,000 rows: {heatmap:.0f} ms, which is {heatmap / small['detail']:.0f} times as long.")


if __name__ == "__main__":
    main()

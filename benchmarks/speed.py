"""Every feature through Python, the command line and the page, on a small and a ten times larger input.

    python -m benchmarks.speed [--peers]

Each interface gets an empty workspace and three simulated wells, as DLIS and CSV files, and goes through the steps
once, in order. Commands are whole processes. Python and the server have had one small round before, as they would have
in use. `--peers` then runs the benchmarks that time cemcore beside an alternative.
"""

import compileall
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stderr
from dataclasses import dataclass
from importlib.util import find_spec
from io import StringIO
from pathlib import Path
from statistics import median

from cemcore import Workspace
from cemcore.analysis.fitting import FitSettings
from cemcore.simulate import random_plan, simulate_well
from tests.dashboard import ROOT, VIEWER, Server, chromium, page_link, viewer_ready, visitor
from tests.dlis_files import write_dlis, write_labels_csv

SIZES = (3000, 30_000)
CASE = "Well 0"
PAGES = ("Cross-case errors", "Inspector", "Causes", "Label", "Diagnosis", "Cases", "Log quality", "Overview")


@dataclass
class Job:
    logs: list[Path]
    labels: list[Path]
    folder: Path


def write_job(folder, rows):
    folder.mkdir()
    wells = [simulate_well(random_plan(8100 + n, name=f"Well {n}", rows=rows, samples=511)) for n in range(3)]
    with redirect_stderr(StringIO()):
        logs = [write_dlis(well.case, folder / f"{n}.dlis") for n, well in enumerate(wells)]
    return Job(logs, [write_labels_csv(well, folder / f"{n}.csv") for n, well in enumerate(wells)], folder)


def seconds(step):
    start = time.perf_counter()
    step()
    return time.perf_counter() - start


def python_steps(job):
    workspace = Workspace(job.folder / "python.duckdb")
    return {
        "import": lambda: [workspace.import_log(path) for path in job.logs],
        "import-labels": lambda: [workspace.import_labels(path) for path in job.labels],
        "cases": workspace.cases,
        "train": workspace.train,
        "errors": workspace.errors,
        "causes": lambda: workspace.detections(CASE),
        "reliability": workspace.reliability,
        "diagnose": lambda: workspace.diagnose(CASE),
        "report": lambda: workspace.report(CASE, job.folder / "report.pdf"),
        "export": lambda: workspace.export(CASE, job.folder / "grades.csv"),
        "outliers": lambda: workspace.find_outliers(CASE),
        "anomalies": lambda: workspace.find_anomalies(CASE),
        "fit": lambda: workspace.fit_curve(CASE, FitSettings("CBL", ["TT", "GR"])),
        "backup": lambda: workspace.backup(job.folder / "python-copy.duckdb"),
    }


def command_steps(job):
    def command(*arguments):
        line = [sys.executable, "-m", "cemcore", "--db", job.folder / "command.duckdb", *arguments]
        return lambda: subprocess.run(line, check=True, capture_output=True)

    return {
        "--help": command("--help"),
        "import": command("import", *job.logs),
        "import-labels": lambda: [command("import-labels", path)() for path in job.labels],
        **{name: command(name) for name in ("cases", "train", "errors")},
        "causes": command("causes", CASE),
        "reliability": command("reliability"),
        "diagnose": command("diagnose", CASE),
        "report": command("report", CASE, "--out", job.folder / "report.pdf"),
        "export": command("export", CASE, "--out", job.folder / "grades.csv"),
        **{name: command(name, CASE) for name in ("outliers", "anomalies")},
        "fit": command("fit", CASE, "--target", "CBL", "--inputs", "TT,GR"),
        "backup": command("backup", job.folder / "command-copy.duckdb"),
    }


def settled(page, title):
    page.wait_for_function(
        f"""title => document.querySelector('h1')?.textContent === title
            && document.querySelector('[data-test-script-state=notRunning]')
            && (!document.querySelector('.cc-viewer') || {VIEWER}?.log.drawn)""",
        arg=title,
        polling=10,
    )


def page_times(job, page):
    """From the click or the drop to the answer on screen."""

    def click(name, role="button"):
        page.get_by_role(role, name=name).first.click()

    def visit(title):
        page_link(page, title).click()
        settled(page, title)

    def change_to(title):
        """Finding the link is the test driver's time, not the dashboard's."""
        page_link(page, title).hover()
        page.wait_for_timeout(1000)  # so that the server has closed the workspace, as it has when a person has read on
        return seconds(lambda: (page.mouse.down(), page.mouse.up(), settled(page, title)))

    def then(action, text):
        return seconds(lambda: (action(), page.get_by_text(text).first.wait_for()))

    def drop(paths, button):
        page.set_input_files("input[type=file]", paths)
        click(button)

    def download(name):
        with page.expect_download():
            click(name)

    def searched(name):
        click(name)
        page.get_by_role("button", name=name).wait_for(state="detached")
        viewer_ready(page)

    visit("Import")
    times = {"import": then(lambda: drop(job.logs, "Import 3 files"), "imported as Well 2")}
    click("Labels", "radio")
    page.get_by_text("Drop a table").wait_for()
    times["import-labels"] = then(lambda: drop(job.labels, "Import 3 tables"), "Imported")
    times["cases"] = seconds(lambda: visit("Overview"))
    visit("Cross-case errors")
    click("Train")
    times["train"] = then(lambda: click("Start training"), "On unseen wells")
    click("Reliability", "tab")
    times["reliability"] = then(lambda: click("Measure reliability"), "See the reliability of a well")
    times["errors"] = seconds(lambda: visit("Inspector"))
    times["causes"] = seconds(lambda: visit("Causes"))
    times["diagnose"] = seconds(lambda: visit("Diagnosis"))
    click("Downloads", "radio")
    times |= {"report": seconds(lambda: download("PDF")), "export": seconds(lambda: download("CSV"))}
    visit("Log quality")
    click("Outliers", "radio")
    times["outliers"] = seconds(lambda: searched("Find outliers"))
    click("Anomalies", "radio")
    times["anomalies"] = seconds(lambda: searched("typical fifth"))
    visit("Curve fit")
    times["fit"] = seconds(lambda: (click("Fit"), page.wait_for_selector(".js-plotly-plot")))
    changes = [change_to(title) for title in PAGES * 3][len(PAGES) :]
    return times | {"page change, median": median(changes), "page change, slowest": max(changes)}


def start_times(folder, browser):
    """From the command to the overview. A later start is timed in the same browser, and in one with an empty cache."""
    times, server, usual = {}, Server(folder), visitor(browser)
    for title in ("First start", *["A later start", "A later start, new browser"] * 5):
        page, start = visitor(browser) if "new" in title else usual, time.perf_counter()
        with server:
            page.goto(server.url(), wait_until="commit")
            page.wait_for_function("document.body?.innerText.includes('Labels by class')", polling=20)
            times.setdefault(title, []).append(time.perf_counter() - start)
            if "First" in title:  # the demo's `paper` study would go on, and slow what follows
                page_link(page, "Cross-case errors").click()
                page.get_by_role("button", name="Cancel").click()
                page.get_by_role("button", name="Cancel").wait_for(state="detached")
            page.goto("about:blank")
    return {title: median(taken) for title, taken in times.items()}


def main():
    compileall.compile_dir(ROOT / "cemcore", quiet=1)  # as an install does
    columns = {}
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        folder = Path(scratch)
        for title, taken in start_times(folder / "start", browser).items():
            print(f"{title}: {taken:.1f} s")
        with Server(folder) as server:
            for rows in (1500, *SIZES):
                job, page = write_job(folder / str(rows), rows), visitor(browser)
                (folder / "workspace.duckdb").unlink(missing_ok=True)
                page.goto(server.url(workspace="own"))
                times = {"page": page_times(job, page)}
                page.context.close()
                times["Python"] = {name: seconds(step) for name, step in python_steps(job).items()}
                if rows in SIZES:
                    times["command"] = {name: seconds(step) for name, step in command_steps(job).items()}
                    columns |= {(name, rows): column for name, column in times.items()}

    order = [(name, rows) for name in ("Python", "command", "page") for rows in SIZES]
    print(f"{'Seconds':22}" + "".join(f"{f'{name} {rows:,}':>16}" for name, rows in order))
    for step in dict.fromkeys(step for key in order for step in columns[key]):
        print(
            f"{step:22}" + "".join(f"{columns[key][step]:16.2f}" if step in columns[key] else " " * 16 for key in order)
        )

    if "--peers" in sys.argv:
        for name in ("study", "reading", "viewer", *(["fractal"] if find_spec("FreeAeonFractal") else [])):
            print(f"\nbenchmarks/{name}.py", flush=True)
            subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)


if __name__ == "__main__":
    main()

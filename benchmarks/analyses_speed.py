"""How long each analysis takes on a simulated case, from the call to the stored result: `... analyses_speed.py`.

The libraries are loaded first, as they are in a running dashboard. A command spends that time on top.
"""

import resource
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.signal import lfilter

from cemcore import Workspace
from cemcore.analysis.anomalies import AnomalySettings
from cemcore.analysis.fitting import FitSettings
from cemcore.domain.cases import Case, Channel
from cemcore.domain.intervals import Interval

CURVES = {"GR": (60, 15), "RHOB": (2.3, 0.1), "NPHI": (0.25, 0.05), "DTC": (90, 6), "DTS": (180, 9), "RT": (20, 3)}


def add_case(workspace, rows):
    noise = lfilter([0.44], [1, -0.9], np.random.default_rng(rows).normal(size=(len(CURVES) + 1, rows)))
    depth_m = np.arange(rows) * 0.15
    channels = tuple(
        Channel(name, "", depth_m, (mean + spread * (own + noise[-1]) / 1.4).astype(np.float32))
        for (name, (mean, spread)), own in zip(CURVES.items(), noise, strict=False)
    )
    name = workspace.add_case(Case(f"{rows} rows", f"{rows} rows", channels, simulated=True)).case
    workspace.add_tag(name, 0.10 * rows, 0.11 * rows, "unknown")
    return name


def analyses(workspace, case, rows):
    fit = FitSettings("DTS", [name for name in CURVES if name != "DTS"])
    return {
        "checks": lambda: workspace.check_log(case),
        "outliers": lambda: workspace.find_outliers(case),
        "anomalies, with 1,000 draws": lambda: workspace.find_anomalies(
            case, AnomalySettings([Interval(0, 0.05 * rows)])
        ),
        "curve fit, with reliability": lambda: workspace.fit_curve(case, fit),
        "synthesis": lambda: workspace.synthesise(case, workspace.curve_fit(case)),
    }


def report(title, run):
    started, worked = time.perf_counter(), time.process_time()
    run()
    print(f"{title:44}{time.perf_counter() - started:6.2f} s, {time.process_time() - worked:6.2f} s of processor time")


with tempfile.TemporaryDirectory() as folder:
    workspace = Workspace(Path(folder) / "speed.duckdb")
    for run in analyses(workspace, add_case(workspace, 1000), 1000).values():
        run()
    for rows in (10_000, 100_000):
        for title, run in analyses(workspace, add_case(workspace, rows), rows).items():
            report(f"{rows:,} rows: {title}", run)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB")
    demo = Workspace(Path(folder) / "demo.duckdb")
    demo.build_demo()
    report("Demo: reliability of both sources", demo.reliability)
    report("Demo: the track of 10,613 rows", lambda: demo.reliability_of("Simulated B"))

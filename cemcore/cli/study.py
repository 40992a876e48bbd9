"""Commands that train, and that list errors and their likely causes."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from cemcore.cli.options import json_option, run_option, scale_option
from cemcore.cli.shell import ProgressLines, main, open_workspace, print_json, print_rows, say, say_notes
from cemcore.domain.units import format_range
from cemcore.interrupts import stop_on_terminate


@main.command()
@click.option(
    "--method",
    metavar="NAME",
    default="default",
    show_default=True,
    help="default, paper, or a scikit-learn classifier as module:name.",
)
@click.option(
    "--curve", "curves", metavar="NAME", multiple=True, help="An imported curve to learn from too. It repeats."
)
@scale_option
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True)
@click.option("--blind-only", is_flag=True, help="Use only the labels that were made blind.")
@click.option("--scheduler", metavar="ADDRESS", help="Fit on a Dask cluster, such as tcp://HOST:8786. Default: here.")
@json_option
def train(method: str, as_json: bool, **options: Any) -> None:
    """Run the cross-case study, and predict every case."""
    import polars as pl

    from cemcore.learning.method import BASELINES
    from cemcore.learning.methods.estimator import names_code
    from cemcore.learning.study.metrics import overall

    stop_on_terminate()
    if names_code(method):
        sys.path.append(str(Path.cwd()))  # so that the module may be a file in this folder
    workspace = open_workspace()
    run = workspace.train(method, progress=ProgressLines(), **options)
    scores = workspace.scores(run.id).filter(pl.col("n") > 0)
    say_notes(run.notes)
    if as_json:
        baseline, listed = pl.col("kind").is_in(BASELINES), scores.drop("confusion")
        print_json(
            {
                "run": run.id,
                "method": run.method,
                "scale": run.scale.name,
                "scores": listed.filter(~baseline).to_dicts(),
                "baselines": listed.filter(baseline).to_dicts(),
                "notes": run.notes,
            }
        )
        return
    simulated = any(case.simulated for case in workspace.cases() if case.name in run.cases)
    click.echo(run.title + (" (simulated data: these scores are not field accuracy)" if simulated else ""))
    pooled = overall(scores, run.scale).drop("confusion").sort("source", pl.col("kind").is_in(BASELINES), "kind")
    print_rows(pooled.to_dicts(), "With no labels, there are no scores.")


@main.command()
@click.argument("case", required=False)
@run_option
@json_option
def errors(case: str | None, run: int | None, as_json: bool) -> None:
    """List a run's errors with their tags, bad cement called good first."""
    workspace = open_workspace()
    found = workspace.errors(case, run).to_dicts()
    tags, units = workspace.tags(case), {each.name: each.depth_unit for each in workspace.cases()}
    for error in found:
        error["tags"] = [
            {"cause": tag.cause, "note": tag.note, "author": tag.author}
            for tag in tags
            if tag.case == error["case"] and tag.top_m < error["bottom_m"] and tag.bottom_m > error["top_m"]
        ]
    if as_json:
        print_json(found)
        return
    rows = [
        {
            **{key: error[key] for key in ("rank", "case", "source")},
            "depths": format_range(error["top_m"], error["bottom_m"], units.get(error["case"], "m")),
            **{key: error[key] for key in ("label", "predicted")},
            "warning": "bad called good" if error["false_good"] else "",
            "tags": ", ".join(tag["cause"] for tag in error["tags"]),
        }
        for error in found
    ]
    print_rows(rows, "No prediction differs from a label.")


@main.command()
@click.argument("case")
@json_option
def causes(case: str, as_json: bool) -> None:
    """List the channels, galaxies, fast formation and other scenarios found in a case, learned ones too."""
    workspace = open_workspace()
    found, unit = workspace.suggestions(case), workspace.summary(case).depth_unit
    if as_json:
        print_json([asdict(each) for each in found])
        return
    listed = [each for each in found if each.cause != "collar"]
    rows = [
        {
            "depths": format_range(each.top_m, each.bottom_m, unit),
            "cause": each.cause,
            "confidence": f"{each.confidence:.0%}",
            "evidence": each.evidence,
        }
        for each in listed
    ]
    print_rows(rows)
    say(f"Collars: {len(found) - len(listed)}. They are listed with --json.")


@main.command()
@click.argument("case")
@click.option("--top-m", type=float, required=True, help="The top of the example.")
@click.option("--bottom-m", type=float, required=True, help="The bottom of the example.")
@click.option(
    "--source",
    type=click.Choice(["sonic", "ultrasonic", "combined"]),
    default="combined",
    help="Compare only one tool's logs. Default: combined, which compares all logs and curves.",
)
@click.option("--curve", metavar="NAME", help="Compare only this curve.")
@click.option("--most", type=click.IntRange(1), default=20, show_default=True, help="How many to list.")
@json_option
def similar(as_json: bool, **options: Any) -> None:
    """List the intervals of all cases that look most like an example."""
    workspace = open_workspace()
    matches = workspace.similar(**options)
    if as_json:
        print_json([{"case": each.case, **asdict(each)} for each in matches])
        return
    units = {each.name: each.depth_unit for each in workspace.cases()}
    rows = [
        {"case": x.case, "depths": format_range(x.top_m, x.bottom_m, units[x.case]), "score": x.score} for x in matches
    ]
    print_rows(rows)

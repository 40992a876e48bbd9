"""Commands that train, and that list errors and their likely causes."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cemcore.cli.shell import (
    ProgressLines,
    db_option,
    json_option,
    open_workspace,
    print_json,
    print_rows,
    run_option,
    say,
    say_notes,
    scale_option,
)
from cemcore.domain.units import format_range
from cemcore.interrupts import stop_on_terminate

if TYPE_CHECKING:
    from cemcore.domain.cases import Source


@click.command()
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
@db_option
def train(
    method: str,
    curves: tuple[str, ...],
    scale: str | None,
    seed: int,
    blind_only: bool,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Run the cross-case study, and predict every case."""
    import polars as pl

    from cemcore.learning.method import BASELINES
    from cemcore.learning.methods.estimator import names_code
    from cemcore.learning.study.metrics import overall

    stop_on_terminate()
    if names_code(method):
        sys.path.append(str(Path.cwd()))  # so that the module may be a file in this folder
    workspace = open_workspace()
    run = workspace.train(method, scale, seed, blind_only, ProgressLines(), scheduler, curves)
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


@click.command()
@click.argument("case", required=False)
@run_option
@json_option
@db_option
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


@click.command()
@click.argument("case")
@json_option
@db_option
def causes(case: str, as_json: bool) -> None:
    """List the channels, galaxies, fast formation and other scenarios found in a case, learned ones too."""
    workspace = open_workspace()
    found, unit = workspace.suggestions(case), workspace.summary(case).depth_unit
    if as_json:
        print_json([asdict(each) for each in found])
        return
    listed = [each for each in found if each.cause != "collar"]
    print_rows(
        [
            {
                "depths": format_range(each.top_m, each.bottom_m, unit),
                "cause": each.cause,
                "confidence": f"{each.confidence:.0%}",
                "evidence": each.evidence,
            }
            for each in listed
        ]
    )
    say(f"Collars: {len(found) - len(listed)}. They are listed with --json.")


@click.command()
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
@db_option
def similar(
    case: str, top_m: float, bottom_m: float, source: "Source", curve: str | None, most: int, as_json: bool
) -> None:
    """List the intervals of all cases that look most like an example."""
    workspace = open_workspace()
    matches = workspace.similar(case, top_m, bottom_m, source, most, curve)
    if as_json:
        print_json([{"case": each.case, **asdict(each)} for each in matches])
        return
    units = {each.name: each.depth_unit for each in workspace.cases()}
    print_rows(
        [
            {
                "case": each.case,
                "depths": format_range(each.top_m, each.bottom_m, units[each.case]),
                "score": each.score,
            }
            for each in matches
        ]
    )


COMMANDS = (train, errors, causes, similar)

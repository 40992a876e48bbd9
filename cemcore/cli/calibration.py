"""The commands that show and correct what a case's grades rest on."""

import math
from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from cemcore.cli.options import author_option, json_option, settings_option
from cemcore.cli.shell import main, open_workspace, print_json, print_rows
from cemcore.domain.units import DepthUnit

if TYPE_CHECKING:
    from cemcore.domain.settings import Reference, Section, Setting


def assumptions_json(references: Iterable["Reference"], sections: Iterable["Section"]) -> dict[str, object]:
    """Give the references and the suggested sections. A depth is null where a reference has no top or bottom."""
    return {
        "references": [
            {name: None if value in (-math.inf, math.inf) else value for name, value in asdict(each).items()}
            for each in references
        ],
        "suggested_sections": [asdict(each) for each in sections],
    }


def section_lines(sections: Iterable["Section"], unit: DepthUnit) -> list[str]:
    """Word the suggested sections, and say how to accept them."""
    lines = [f"Suggested: {each.line(unit)}" for each in sections]
    return [*lines, "To accept them, run `cemcore calibrate` with --accept-sections."] if lines else []


@main.command()
@click.argument("case")
@settings_option
@click.option("--confirm/--unconfirm", default=None, help="Vouch that the amplitude is in true mV, or take that back.")
@click.option("--accept-sections", is_flag=True, help="Give the suggested liners and slurries their own references.")
@click.option("--reason", default="", help="Why a value lies outside its expected range, or what you checked.")
@author_option
@json_option
def calibrate(
    case: str,
    settings: tuple["Setting", ...],
    confirm: bool | None,
    accept_sections: bool,
    reason: str,
    author: str | None,
    as_json: bool,
) -> None:
    """Show the references that a case's grades rest on, after making any changes."""
    workspace = open_workspace()
    if accept_sections:
        workspace.accept_sections(case, author=author)
    if settings:
        workspace.change_settings(case, settings)
    if confirm is not None:
        workspace.confirm_calibration(case, confirm, reason, author)
    if reason and (settings or confirm is None):
        workspace.explain_references(case, reason, author)
    assessment = workspace.assessment(case)
    if as_json:
        print_json(assumptions_json(assessment.references, assessment.sections))
        return
    lines = [
        f"{each.title}: {each.value:.4g} {each.unit} ({each.origin}). {each.explained}"
        for each in assessment.references
    ]
    if assessment.features:
        diagnosis = workspace.diagnose(case)
        lines += diagnosis.answers_and_reasons
        lines += ["To give the reason, run this again with --reason."] if diagnosis.unexplained else []
    click.echo("\n".join([*lines, *section_lines(assessment.sections, workspace.summary(case).depth_unit)]))


@main.command("use-scale")
@click.argument("name", required=False)
@click.option("--case", help="Give this case the scale as its own. With no NAME, take its own away.")
@click.option("--dry-run", is_flag=True, help="Only list the verdicts that would change.")
def use_scale(name: str | None, case: str | None, dry_run: bool) -> None:
    """Make a scale the team's or one case's, and list the verdicts that change."""
    if not name and (dry_run or not case):
        raise click.UsageError("Give the name of a scale.")
    workspace = open_workspace()
    if name:
        changes = workspace.verdict_changes(workspace.scale(name), case, for_team=not case)
        print_rows(changes.to_dicts(), "No verdict changes.")
    if dry_run:
        return
    if case:
        workspace.set_case_scale(case, name)
    elif name:
        workspace.use_scale(name)
    click.echo("Saved.")

"""Commands that judge a case or a field, and write its report."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cemcore.cli.calibration import assumptions_json, section_lines
from cemcore.cli.field import check_choice, finish, print_field
from cemcore.cli.options import ANY_PATH, FILE, json_option, run_option, scale_option, scope_options, together
from cemcore.cli.shell import ProgressLines, main, open_workspace, print_json, print_rows, say, say_findings
from cemcore.cli.signing import opinion_json, opinion_lines, top_line, verdict_json
from cemcore.domain.units import format_length, format_range

if TYPE_CHECKING:
    from cemcore import Workspace
    from cemcore.diagnosis.diagnosis import Diagnosis
    from cemcore.diagnosis.field import FieldCase
    from cemcore.diagnosis.isolation import ZoneVerdict
    from cemcore.domain.zones import Rule


_diagnosis_options = together(
    click.argument("case", required=False),
    click.option("--all", "every", is_flag=True, help="Every case that is not archived, in place of CASE."),
    click.option("--zones", type=ANY_PATH, help="A table of zones to use in place of the stored ones."),
    click.option("--continuous-m", type=float, help="The good cement that a zone needs in one piece."),
    click.option("--cumulative-m", type=float, help="With --continuous-m, a rule in place of the workspace's."),
    click.option("--all-round", is_flag=True, help="With a length: only cement seen by a map or sectors counts."),
    click.option("--to-rock", is_flag=True, help="With a length: only cement whose VDL shows the rock counts."),
    run_option,
    scale_option,
)


def _rule(continuous_m: float | None, cumulative_m: float | None, all_round: bool, to_rock: bool) -> "Rule | None":
    from cemcore.domain.zones import Rule

    if continuous_m is None and cumulative_m is None and not (all_round or to_rock):
        return None
    return Rule(continuous_m or 0, cumulative_m or 0, all_round, to_rock)


def _field(
    workspace: "Workspace", zones: Path | None, run: int | None, scale: str | None, **rule: Any
) -> list["FieldCase"]:
    table = workspace.read_zones(zones) if zones else None
    say_findings(table.findings if table else ())
    given = table.zones if table else None
    return workspace.diagnose_all(given, _rule(**rule), run, scale, ProgressLines())


def _diagnosis(
    workspace: "Workspace", case: str, zones: Path | None, run: int | None, scale: str | None, **rule: Any
) -> "Diagnosis":
    given = None
    if zones:
        table = workspace.read_zones(zones, case)
        say_findings(table.findings)
        (given,) = table.zones.values()
    return workspace.diagnose(case, given, _rule(**rule), run, scale)


def _zone_row(diagnosis: "Diagnosis", each: "ZoneVerdict") -> dict[str, object]:
    unit = diagnosis.case.depth_unit
    return {
        "zone": each.zone.name,
        "depths": format_range(each.zone.top_m, each.zone.bottom_m, unit),
        "verdict": diagnosis.opinion.words(each),
        **dict(zip(("longest", "cumulative"), diagnosis.opinion.standing(each).lengths(unit), strict=True)),
        "by labels": format_length(each.labelled_m, unit),
        "rule": each.rule.title(unit),
        "places for a plug": "; ".join(diagnosis.qualifying_titles(each)),
    }


def _checklist_json(verdict: "ZoneVerdict") -> list[dict[str, str]]:
    return [{"question": x.question, "answer": x.answer, "sentence": x.sentence} for x in verdict.checklist]


def _as_json(diagnosis: "Diagnosis") -> dict[str, object]:
    from cemcore.diagnosis.field import next_step

    zones = [
        {
            "name": each.zone.name,
            **asdict(each.zone),
            "rule": asdict(each.rule),
            "verdict": each.verdict,
            "qualifying": [asdict(interval) for interval in diagnosis.qualifying(each)],
            "cumulative_m": each.good.cumulative_m,
            "longest_m": each.good.longest_m,
            "reason": each.reason,
            "evidence": each.evidence,
            "checklist": _checklist_json(each),
            "action": next_step(diagnosis, each).action,
            "next_step": next_step(diagnosis, each).text,
            "sure_cumulative_m": each.sure.cumulative_m,
            "sure_longest_m": each.sure.longest_m,
            "labelled_m": each.labelled_m,
            "agrees": each.agrees,
            "isolating_mv": each.isolating_mv,
            "unchecked": each.unchecked,
            **verdict_json(diagnosis, each),
        }
        for each in diagnosis.verdicts
    ]
    top = diagnosis.top_of_cement
    return {
        "top_of_cement_m": top.depth_m,
        "top_of_good_cement_m": top.good_m,
        "transition": top.transition and asdict(top.transition),
        "patches": [asdict(each) for each in top.patches],
        "gaps": [asdict(each) for each in top.gaps],
        "zones": zones,
        "zoned": diagnosis.is_zoned,
        "case": diagnosis.case.name,
        "simulated": diagnosis.case.simulated,
        "method": diagnosis.method,
        "run": diagnosis.run and diagnosis.run.id,
        "scale": diagnosis.scale.name,
        "rule": asdict(diagnosis.rule),
        "collars_m": diagnosis.collars_m,
        **assumptions_json(diagnosis.references, diagnosis.sections),
        **opinion_json(diagnosis),
    }


@main.command()
@_diagnosis_options
@click.option("--out", type=FILE, help="With --all, a table of every case and zone: .xlsx, .csv or .parquet.")
@json_option
def diagnose(case: str | None, every: bool, out: Path | None, as_json: bool, **options: Any) -> None:
    """Give the top of cement, and judge each zone by its rule. With no zones, list the intervals that qualify."""
    from cemcore.exports.tables import check_table_kind
    from cemcore.workspace import ending

    check_choice(case, every)
    if case is not None:
        if out:
            raise click.UsageError("--out goes with --all. For one case, use `cemcore export`.")
        diagnosis = _diagnosis(open_workspace(), case, **options)
        if as_json:
            print_json(_as_json(diagnosis))
        else:
            _print_diagnosis(diagnosis)
        return
    if out:
        check_table_kind(ending(out))
    workspace = open_workspace()
    field = _field(workspace, **options)
    if out:
        workspace.export_field(out, field)
        say(f"Wrote {out}.")
    if as_json:
        print_json([_as_json(each.diagnosis) if each.diagnosis else _failure_json(each) for each in field])
    else:
        print_field(workspace, field)
    finish(field, {each.case.name: each.problem for each in field if not each.diagnosis})


def _failure_json(failed: "FieldCase") -> dict[str, object]:
    return {"case": failed.case.name, "top_of_cement_m": None, "zones": [], "error": failed.problem}


def _verdict_lines(diagnosis: "Diagnosis", each: "ZoneVerdict") -> list[str]:
    """Give a verdict's line, its checklist and its action."""
    from cemcore.diagnosis.field import next_step

    shown, step = diagnosis.opinion.standing(each), next_step(diagnosis, each)
    commands = {
        "confirmation": "`cemcore calibrate` with --confirm",
        "reason": "`cemcore calibrate` with --reason",
        "context": "`cemcore calibrate` with --set, or `cemcore import-context`",
    }
    how = f" Run {commands[step.gives]}." if step.gives in commands else ""
    checks = (f"  {check.line}" for check in shown.checklist)
    return [f"{each.zone.name}: {shown.reason} {each.against_report}".strip(), *checks, f"  Next: {step.text}{how}"]


def _print_diagnosis(diagnosis: "Diagnosis") -> None:
    case, unit = diagnosis.case, diagnosis.case.depth_unit
    click.echo(f"{case.name}{' (simulated data)' if case.simulated else ''}, graded by {diagnosis.graded_by}.")
    click.echo(top_line(diagnosis))
    click.echo(diagnosis.good_cement)
    click.echo(
        f"Rule: {diagnosis.rule.title(unit)} of good, channel-free cement. {diagnosis.requirement}".strip() + "\n"
    )
    if diagnosis.is_zoned:
        print_rows([_zone_row(diagnosis, each) for each in diagnosis.verdicts])
    else:
        click.echo(f"This case has no zones, so it has no verdict. {diagnosis.places}")
    for each in diagnosis.verdicts:
        click.echo("\n".join(["", *_verdict_lines(diagnosis, each)]))
    if lines := [*section_lines(diagnosis.sections, unit), *filter(None, [diagnosis.agreement])]:
        click.echo("\n".join(["", *lines]))
    if lines := opinion_lines(diagnosis):
        click.echo("\n".join(["", *lines]))


@main.command()
@_diagnosis_options
@click.option("--out", required=True, type=ANY_PATH, help="Ends in .pdf, .html or .docx. With --all, a folder.")
@click.option("--html", "kind", flag_value="html", help="With --all, write HTML in place of PDF.")
@click.option("--docx", "kind", flag_value="docx", help="With --all, write the text and the tables for Word.")
@click.option("--log-sheet", is_flag=True, help="Write the log alone, as one continuous sheet.")
@scope_options
def report(case: str | None, every: bool, out: Path, kind: str | None, **options: Any) -> None:
    """Write a draft of the report. `issue-report` freezes it."""
    check_choice(case, every)
    looks = {name: options.pop(name) for name in ("depth_scale", "full")}
    of_one_case = {name: options.pop(name) for name in ("top_m", "bottom_m", "log_sheet")}
    if (every and tuple(of_one_case.values()) != (None, None, False)) or (kind and not every):
        raise click.UsageError("--top-m, --bottom-m and --log-sheet go with one case; --html and --docx with --all.")
    workspace = open_workspace()
    if case is None:
        field = _field(workspace, **options)
        written, problems = workspace.report_all(out, kind or "pdf", field=field, progress=ProgressLines(), **looks)
        click.echo(f"Reports written to {out}: {len(written)}.")
        finish(field, problems)
    else:
        diagnosis = _diagnosis(workspace, case, **options)
        workspace.report(diagnosis, out, **looks, **of_one_case)
        click.echo(f"Wrote {out}, graded by {diagnosis.graded_by}.")

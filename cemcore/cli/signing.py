"""Commands for the interpreter who signs: conclusions, overrulings, and the revisions of a report."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cemcore.cli.options import FILE, author_option, json_option, scale_option, scope_options, together
from cemcore.cli.shell import main, open_workspace, print_json, print_rows
from cemcore.diagnosis.findings import QUESTIONS, Answer, Question
from cemcore.domain.units import format_length

if TYPE_CHECKING:
    from cemcore import Workspace
    from cemcore.diagnosis.diagnosis import Diagnosis
    from cemcore.diagnosis.isolation import Verdict, ZoneVerdict
    from cemcore.diagnosis.opinion import Statement

overruling_options = together(
    click.option("--reason", default="", help="Why, for the reader of the report."),
    click.option("--withdraw", is_flag=True, help="Let the computed answer stand again."),
    author_option,
)


def _signed_json(statement: "Statement", text_key: str) -> dict[str, object]:
    return {text_key: statement.text, "author": statement.author, "time": statement.time.isoformat()}


def verdict_json(diagnosis: "Diagnosis", each: "ZoneVerdict") -> dict[str, object]:
    """Return the keys that the interpreter's word adds to a zone."""
    own, standing = diagnosis.opinion.stored(each), diagnosis.opinion.standing(each)
    overruled = own and {
        "verdict": own.verdict,
        **_signed_json(own, "reason"),
        "follows_top": own.follows_top,
        "changed_since": own.changed or None,
        "lapsed": not own.stands,
    }
    return {
        "standing_verdict": diagnosis.opinion.verdict(each),
        "standing_reason": standing.reason,
        "standing_longest_m": standing.good.longest_m,
        "standing_cumulative_m": standing.good.cumulative_m,
        "overruled": overruled,
    }


def opinion_json(diagnosis: "Diagnosis") -> dict[str, object]:
    """Return the keys that the interpreter's word adds to a case."""
    opinion, top = diagnosis.opinion, diagnosis.opinion.top
    overruled = top and {
        "depth_m": top.depth_m,
        **_signed_json(top, "reason"),
        "changed_since": opinion.top_changed or None,
    }
    return {
        "standing_top_of_cement_m": diagnosis.standing_top_m,
        "overruled_top_of_cement": overruled,
        "answers": [
            {
                "question": x.question,
                "answer": x.answer,
                **asdict(x.span),
                "lapsed": x.lapsed,
                **_signed_json(x, "reason"),
            }
            for x in opinion.answers
        ],
        "reasons": [{"key": x.key, "value": x.value, **_signed_json(x, "reason")} for x in opinion.reasons],
        "conclusions": opinion.conclusions and _signed_json(opinion.conclusions, "text"),
        "recommendations": opinion.recommendations and _signed_json(opinion.recommendations, "text"),
    }


def top_line(diagnosis: "Diagnosis") -> str:
    """Give the top of cement that stands, and the computed one if it was overruled."""
    top, own, unit = diagnosis.top_of_cement, diagnosis.opinion.top, diagnosis.case.depth_unit
    overruled = f"{format_length(own.depth_m, unit)}, overruled by {own.author}. Computed: " if own else ""
    return f"Top of cement: {overruled}{top.title(unit)}. {top.details(unit)}"


def opinion_lines(diagnosis: "Diagnosis") -> list[str]:
    """Give the reasons for the overrulings, what has changed under them, the conclusions and the recommendations."""
    opinion, unit = diagnosis.opinion, diagnosis.case.depth_unit
    statements = [
        ("Top of cement, overruled", opinion.top),
        *((f"{each.zone.name}, overruled", each) for each in opinion.overrulings),
        ("Conclusions", opinion.conclusions),
        ("Recommendations", opinion.recommendations),
    ]
    return [
        *(f"{title} ({each.signed}): {each.text}" for title, each in statements if each),
        *diagnosis.answers_and_reasons,
        *(f"Look again. {each}" for each in opinion.unsettled(unit)),
    ]


@main.command()
@click.argument("case")
@click.option("--conclusions", help="Plain text. An empty one removes them.")
@click.option("--recommendations", help="Likewise.")
@author_option
def conclude(case: str, conclusions: str | None, recommendations: str | None, author: str | None) -> None:
    """Store the conclusions or the recommendations that a case's report carries."""
    if conclusions is None and recommendations is None:
        raise click.UsageError("Give --conclusions, --recommendations or both.")
    open_workspace().conclude(case, conclusions, recommendations, author)
    click.echo("Saved.")


@main.command("overrule-verdict")
@click.argument("case")
@click.argument("zone")
@click.argument("verdict", required=False, type=click.Choice(["meets_rule", "fails_rule", "cannot_tell"]))
@overruling_options
def overrule_verdict(
    case: str, zone: str, verdict: "Verdict | None", reason: str, withdraw: bool, author: str | None
) -> None:
    """Put your own verdict beside the computed one. ZONE is a zone's name, or its mark, such as Z2."""
    if withdraw == (verdict is not None):
        raise click.UsageError("Give either a verdict or --withdraw.")
    workspace = open_workspace()
    if verdict:
        workspace.overrule_verdict(case, zone, verdict, reason, author)
    else:
        workspace.withdraw_overruling(case, zone, author)
    _print_standing(workspace, case)


@main.command("overrule-top")
@click.argument("case")
@click.argument("depth_m", required=False, type=float)
@overruling_options
def overrule_top(case: str, depth_m: float | None, reason: str, withdraw: bool, author: str | None) -> None:
    """Put your own top of cement, in metres, beside the computed one. No cement above it then counts."""
    if withdraw == (depth_m is not None):
        raise click.UsageError("Give either a depth or --withdraw.")
    workspace = open_workspace()
    if depth_m is None:
        workspace.withdraw_overruling(case, None, author)
    else:
        workspace.overrule_top_of_cement(case, depth_m, reason, author)
    _print_standing(workspace, case)


@main.command()
@click.argument("case")
@click.argument("question", type=click.Choice(list(QUESTIONS)))
@click.argument("answer", required=False, type=click.Choice(["yes", "no"]))
@click.option("--zone", help="A zone's name, or its mark, such as Z2. Default: the whole log.")
@overruling_options
def answer(case: str, question: Question, answer: Answer | None, reason: str, withdraw: bool, **options: Any) -> None:
    """Answer one of a verdict's five questions, under your name. A yes settles only what the log leaves open."""
    if withdraw == (answer is not None):
        raise click.UsageError("Give either yes or no, or --withdraw.")
    workspace = open_workspace()
    if answer:
        workspace.answer_question(case, question, answer, reason, **options)
    else:
        workspace.withdraw_answer(case, question, **options)
    _print_standing(workspace, case)


def _print_standing(workspace: "Workspace", case: str) -> None:
    diagnosis = workspace.diagnose(case)
    click.echo(top_line(diagnosis))
    for mark, each in diagnosis.marked.items():
        click.echo(f"{mark} {each.zone.name}: {diagnosis.opinion.words(each)}.")


@main.command("issue-report")
@click.argument("case")
@click.option("--out", type=FILE, help="Also write it to this file, which ends in .pdf or .html.")
@click.option("--note", default="", help="What this revision is for, or what it changes.")
@scope_options
@author_option
@scale_option
def issue_report(case: str, out: Path | None, **options: Any) -> None:
    """Freeze a case's report in the workspace, as its next revision."""
    from cemcore.workspace import check_kind, ending

    if out:
        check_kind(ending(out))
        if not out.expanduser().parent.is_dir():
            raise click.ClickException(f"There is no folder {out.parent}.")
    workspace = open_workspace()
    revision = workspace.issue_report(case, **options)
    click.echo(f"Issued revision {revision.number}. The SHA-256 of its PDF is {revision.sha256}.")
    if out:
        workspace.fetch_report(case, out, revision.number)
        click.echo(f"Wrote {out}.")


@main.command("set-logo")
@click.argument("picture", type=FILE, required=False)
def set_logo(picture: Path | None) -> None:
    """Put a PNG or JPEG at the head of every report from now on. With no picture, take the logo away."""
    open_workspace().set_logo(picture)
    click.echo(f"Reports will carry {picture or 'no logo'}.")


@main.command("fetch-report")
@click.argument("case")
@click.option("--out", required=True, type=FILE, help="Ends in .pdf or .html.")
@click.option("--revision", type=int, help="Its number. Default: the latest.")
def fetch_report(case: str, out: Path, revision: int | None) -> None:
    """Write an issued report again, byte for byte."""
    workspace = open_workspace()
    workspace.fetch_report(case, out, revision)
    number = revision or len(workspace.report_revisions(case))
    click.echo(f"Wrote revision {number} to {out}.")
    click.echo(_since(number, workspace.changes_since_issue(case, number)))


@main.command()
@click.argument("case")
@json_option
def revisions(case: str, as_json: bool) -> None:
    """List a case's issued reports, and say what has changed since the latest."""
    workspace = open_workspace()
    issued, unit = workspace.report_revisions(case), workspace.summary(case).depth_unit
    if as_json:
        print_json(
            [
                {name: value for name, value in asdict(each).items() if name != "basis"}
                | {"time": each.time.isoformat(), "changes_since": workspace.changes_since_issue(case, each.number)}
                for each in issued
            ]
        )
        return
    rows = [
        {"revision": r.number, "issued": r.issued, "by": r.author, "covers": r.covers(unit), "note": r.note}
        for r in issued
    ]
    print_rows(rows, "No report has been issued.")
    if issued:
        click.echo(_since(len(issued), workspace.changes_since_issue(case)))


def _since(number: int, changes: list[str]) -> str:
    return f"Since revision {number} was issued, {'; '.join(changes) or 'nothing has changed'}."

"""Commands that import logs, list the cases and back the workspace up."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cemcore.cli.options import ANY_PATH, FILE, encoding_option, json_option, pairs, repeated, settings_option
from cemcore.cli.shell import main, open_workspace, print_json, print_rows, say, say_findings
from cemcore.domain.errors import InputError
from cemcore.domain.units import DepthUnit, format_range

if TYPE_CHECKING:
    from cemcore.domain.cases import Channel
    from cemcore.domain.prints import Anchor, PrintTrack

_NUMBER = r"\s*([-+]?\d*\.?\d+)\s*"


def _anchors(given: tuple[str, ...]) -> tuple["Anchor", ...]:
    from cemcore.domain.prints import Anchor

    def anchor(text: str) -> Anchor:
        if not (match := re.fullmatch(f"{_NUMBER}={_NUMBER}", text)):
            raise ValueError(text)
        return Anchor(float(match[1]), float(match[2]))

    return tuple(map(anchor, given))


def _tracks(given: tuple[str, ...]) -> tuple["PrintTrack", ...]:
    from cemcore.domain.prints import PrintTrack

    def track(text: str) -> PrintTrack:
        if text.strip().lower() == "none":
            return PrintTrack("none", 0, 0, 0, 0)
        if not (match := re.fullmatch(rf"\s*(\w+)\s*={_NUMBER}:{_NUMBER},{_NUMBER}:{_NUMBER}(?:,(.+))?", text)):
            raise ValueError(text)
        left, right, low, high = map(float, match.groups()[1:5])
        return PrintTrack(match[1].lower(), left, right, low, high, match[6] and match[6].strip())

    return tuple(map(track, given))


def _channel_row(channel: "Channel", unit: DepthUnit) -> dict[str, object]:
    return {
        "channel": channel.name,
        "role": channel.role,
        "unit": channel.unit,
        "rows": len(channel.depth_m),
        "width": channel.width,
        "depths": format_range(*channel.ends_m, unit),
    }


@main.command("import")
@click.argument("files", nargs=-1, required=True, type=ANY_PATH)
@click.option("--case", help="The case's name. Default: the well in the header, else the file's name.")
@click.option("--into", metavar="CASE", help="Put the files in this very case, whatever their headers say.")
@click.option(
    "--pass", "passes", type=int, multiple=True, help="Which pass of the file, counted from 1. It may repeat."
)
@repeated(
    "--map", "roles", form="ROLE=CHANNEL", parse=pairs, help="Give a channel a role, or name the depth: depth=COLUMN."
)
@click.option("--depth-unit", help="m, ft or .1in where the file does not say; rows for a table with no depths.")
@settings_option
@repeated("--unit", "units", form="CHANNEL=UNIT", parse=pairs, help="The unit that a channel is really in.")
@click.option(
    "--display-unit", type=click.Choice(["m", "ft"]), help="What to show depths in. Default: as the file does."
)
@click.option(
    "--keep", multiple=True, metavar="NAME", help="Import a large array that has no role. '*' keeps them all."
)
@encoding_option
@repeated("--depth-at", form="ROW=DEPTH", parse=_anchors, help="A pixel row and its depth, as 2463=200. Give two.")
@repeated(
    "--track",
    "tracks",
    form="ROLE=LEFT:RIGHT,LOW:HIGH[,COLOUR]",
    parse=_tracks,
    help="The pixel columns of a track on a print, the values there, and the curve's ink. 'none' traces nothing.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Read prints on a Dask cluster, such as tcp://HOST:8786.")
@click.option("--dry-run", is_flag=True, help="Show the plan, and store nothing.")
def import_logs(
    files: tuple[Path, ...],
    into: str | None,
    roles: Any,
    passes: tuple[int, ...],
    scheduler: str | None,
    dry_run: bool,
    **reading: Any,
) -> None:
    """Import logs (DLIS, LIS, LAS, CSV, XLSX, Parquet), prints (TIFF, PNG, JPEG, PDF), or a folder of them.

    They are planned together, and a bad one stops no other.
    """
    from cemcore.readers import Incoming, LogOptions

    depth_column = roles.pop("depth", None)
    options = LogOptions(
        depth_column=depth_column, roles={role: name or None for role, name in roles.items()}, **reading
    )
    workspace, logs = open_workspace(importing=True), []
    readings = (replace(options, pass_number=number) for number in passes or [None])
    read = [log for chosen in readings for log in workspace.read_logs(files, chosen, scheduler)]
    for each in read:
        if isinstance(each, InputError):
            say(f"Error: {each}")
        else:
            logs.append(Incoming(each, bool((options.case or "").strip()), into))
    steps = workspace.plan_import(logs) if dry_run or not logs else workspace.import_logs(logs)
    for log, step in zip(logs, steps, strict=True):
        if step.outcome == "refused":
            say(f"Error: {step.file}: {step.reason}")
            continue
        click.echo(f"{step.file}: {step.sentence}\n  {step.reason}")
        if dry_run:
            print_rows([_channel_row(each, log.case.depth_unit) for each in log.case.channels])
        say_findings(step.findings)
    if dry_run:
        say("This was a dry run. Nothing was stored.")
    if sum(step.outcome != "refused" for step in steps) < len(read):
        raise SystemExit(1)


@main.command("remove-file")
@click.argument("case")
@click.argument("file")
@click.option(
    "--channel", "channels", multiple=True, help="A channel of the file, for a case that has no record of them."
)
def remove_file(case: str, file: str, channels: tuple[str, ...]) -> None:
    """Take an imported file back out of a case. The case keeps its labels, tags and zones."""
    workspace = open_workspace()
    left = workspace.summary(workspace.remove_file(case, Path(file).name, channels))
    click.echo(f"Took {file} out of {left.name}, which now has: {', '.join(each.name for each in left.channels)}.")


@main.command()
@json_option
def cases(as_json: bool) -> None:
    """List the cases."""
    summaries = open_workspace().cases()
    if as_json:
        shown = ("name", "role", "unit", "rows", "width", "nulls")
        print_json(
            [
                {key: value for key, value in vars(case).items() if key != "stamp"}
                | {"sources": case.sources, "channels": [{key: vars(c)[key] for key in shown} for c in case.channels]}
                for case in summaries
            ]
        )
        return
    rows = [
        {
            "case": case.name,
            "well": case.well + (" (simulated)" if case.simulated else ""),
            "depths": format_range(case.top_m, case.bottom_m, case.depth_unit),
            "sources": ", ".join(case.sources) or "curves only",
            "channels": len(case.channels),
        }
        for case in summaries
    ]
    print_rows(rows, "There are no cases. Add one with `cemcore import`.")


@main.command()
@click.argument("file", type=FILE)
def backup(file: Path) -> None:
    """Write a consistent copy of the workspace, even while it is in use."""
    open_workspace().backup(file)
    click.echo(f"Wrote {file}. To restore it, open it with --db.")

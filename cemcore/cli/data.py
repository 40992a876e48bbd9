"""Commands that import logs, list the cases and back the workspace up."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from cemcore.cli.calibration import parse_settings, settings_option
from cemcore.cli.file_options import ANY_PATH, encoding_option, pairs, parse_anchor, parse_track
from cemcore.cli.shell import (
    FILE,
    db_option,
    json_option,
    open_workspace,
    print_json,
    print_rows,
    say,
    say_findings,
)
from cemcore.domain.errors import InputError
from cemcore.domain.units import format_range

if TYPE_CHECKING:
    from cemcore.domain.cases import Case
    from cemcore.domain.units import DepthUnit


def _print_channels(case: "Case") -> None:
    print_rows(
        [
            {
                "channel": each.name,
                "role": each.role,
                "unit": each.unit,
                "rows": len(each.depth_m),
                "width": each.width,
                "depths": format_range(each.depth_m[0], each.depth_m[-1], case.depth_unit),
            }
            for each in case.channels
        ]
    )


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=ANY_PATH)
@click.option("--case", help="The case's name. Default: the well in the header, else the file's name.")
@click.option("--into", metavar="CASE", help="Put the files in this very case, whatever their headers say.")
@click.option("--pass", "pass_number", type=int, help="Which pass of the file, counted from 1.")
@click.option(
    "--map",
    "roles",
    multiple=True,
    metavar="ROLE=CHANNEL",
    help="Give a channel a role, or name the depth: depth=COLUMN.",
)
@click.option("--depth-unit", help="m, ft or .1in where the file does not say; rows for a table with no depths.")
@settings_option
@click.option("--unit", "units", multiple=True, metavar="CHANNEL=UNIT", help="The unit that a channel is really in.")
@click.option(
    "--display-unit", type=click.Choice(["m", "ft"]), help="What to show depths in. Default: as the file does."
)
@click.option(
    "--keep", multiple=True, metavar="NAME", help="Import a large array that has no role. '*' keeps them all."
)
@encoding_option
@click.option("--depth-at", multiple=True, metavar="ROW=DEPTH", help="A pixel row of a print and its depth. Give two.")
@click.option(
    "--track",
    "tracks",
    multiple=True,
    metavar="ROLE=LEFT:RIGHT,LOW:HIGH[,COLOUR]",
    help="The pixel columns of a track on a print, the values there, and the curve's ink. 'none' traces nothing.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Read prints on a Dask cluster, such as tcp://HOST:8786.")
@click.option("--dry-run", is_flag=True, help="Show the plan, and store nothing.")
@db_option
def import_logs(
    files: tuple[Path, ...],
    case: str | None,
    into: str | None,
    pass_number: int | None,
    roles: tuple[str, ...],
    depth_unit: str | None,
    settings: tuple[str, ...],
    units: tuple[str, ...],
    display_unit: "DepthUnit | None",
    keep: tuple[str, ...],
    encoding: str | None,
    depth_at: tuple[str, ...],
    tracks: tuple[str, ...],
    scheduler: str | None,
    dry_run: bool,
) -> None:
    """Import logs (DLIS, LIS, LAS, CSV, XLSX, Parquet), prints (TIFF, PNG, JPEG, PDF), or a folder of them.

    They are planned together, and a bad one stops no other.
    """
    from cemcore.readers import Incoming, LogOptions

    mapped = pairs(roles, "--map", "ROLE=CHANNEL")
    options = LogOptions(
        depth_column=mapped.pop("depth", None),
        case=case,
        pass_number=pass_number,
        roles={role: name or None for role, name in mapped.items()},
        depth_unit=depth_unit,
        settings=parse_settings(settings),
        units=pairs(units, "--unit", "CHANNEL=UNIT"),
        encoding=encoding,
        keep=keep,
        display_unit=display_unit,
        depth_at=tuple(map(parse_anchor, depth_at)),
        tracks=tuple(map(parse_track, tracks)),
    )
    workspace, logs = open_workspace(importing=True), []
    for each in (read := workspace.read_logs(files, options, scheduler)):
        if isinstance(each, InputError):
            say(f"Error: {each}")
        else:
            logs.append(Incoming(each, bool((case or "").strip()), into))
    steps = workspace.plan_import(logs) if dry_run or not logs else workspace.import_logs(logs)
    for log, step in zip(logs, steps, strict=True):
        if step.outcome == "refused":
            say(f"Error: {step.file}: {step.reason}")
            continue
        click.echo(f"{step.file}: {step.sentence}\n  {step.reason}")
        if dry_run:
            _print_channels(log.case)
        say_findings(step.findings)
    if dry_run:
        say("This was a dry run. Nothing was stored.")
    if sum(step.outcome != "refused" for step in steps) < len(read):
        raise SystemExit(1)


@click.command("remove-file")
@click.argument("case")
@click.argument("file")
@click.option(
    "--channel", "channels", multiple=True, help="A channel of the file, for a case that has no record of them."
)
@db_option
def remove_file(case: str, file: str, channels: tuple[str, ...]) -> None:
    """Take an imported file back out of a case. The case keeps its labels, tags and zones."""
    workspace = open_workspace()
    left = workspace.summary(workspace.remove_file(case, Path(file).name, channels))
    click.echo(f"Took {file} out of {left.name}, which now has: {', '.join(each.name for each in left.channels)}.")


@click.command()
@json_option
@db_option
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


@click.command()
@click.argument("file", type=FILE)
@db_option
def backup(file: Path) -> None:
    """Write a consistent copy of the workspace, even while it is in use."""
    open_workspace().backup(file)
    click.echo(f"Wrote {file}. To restore it, open it with --db.")


COMMANDS = (import_logs, remove_file, cases, backup)

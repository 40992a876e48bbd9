"""Commands that import tables of labels, zones and tags, and export a case's tables."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cemcore.cli.options import (
    ANY_PATH,
    FILE,
    columns_option,
    encoding_option,
    pairs,
    repeated,
    run_option,
    scale_option,
    together,
)
from cemcore.cli.shell import main, open_workspace, say, say_findings
from cemcore.domain.units import DepthUnit, format_length, format_range

if TYPE_CHECKING:
    from cemcore.domain.zones import ZoneChange
    from cemcore.workspace import Table

table_options = together(
    click.argument("file", type=ANY_PATH),
    click.option("--case", help="The case, where the table names none."),
    repeated("--well", "wells", form="NAME=CASE", parse=pairs, help="Pair a well of the file with a case."),
    columns_option,
    encoding_option,
)


@main.command()
@click.argument("case")
@click.option("--out", required=True, type=FILE, help="Ends in .csv, .xlsx, .parquet or, for grades, .las.")
@click.option(
    "--table",
    type=click.Choice(
        ["segments", "intervals", "interpretation", "verdicts", "labels", "zones", "tags", "features", "log"]
    ),
    default="segments",
    help="Default: segments, which has a row for each metre. log is a LAS of the curves and grades, at the log's step.",
)
@click.option("--unit", type=click.Choice(["m", "ft"]), help="Default: the case's own and, for grades, metres too.")
@run_option
@scale_option
def export(case: str, out: Path, table: "Table", unit: DepthUnit | None, run: int | None, scale: str | None) -> None:
    """Write a case's grades by the metre or the interval, or its interpretation, verdicts, labels and the like."""
    from cemcore.workspace import GRADED

    workspace = open_workspace()
    workspace.export(case, out, unit, run, table, scale)
    graded = f", graded by the {workspace.decisive_grades(case, run, scale).method} method" if table in GRADED else ""
    click.echo(f"Wrote {out}{graded}.")


@main.command("import-zones")
@table_options
@click.option("--dry-run", is_flag=True, help="Show what would change, and store nothing.")
def import_zones(file: Path, dry_run: bool, **options: Any) -> None:
    """Import a table with the columns name, top_m and bottom_m, and any of purpose, criticality, reported, rule."""
    workspace = open_workspace(importing=True)
    read = workspace.read_zones if dry_run else workspace.import_zones
    table = read(file, **options)
    for name, change in table.changes.items():
        click.echo(f"{name}: {change.title or 'nothing new'}{', if this were no dry run' if dry_run else ''}.")
        _print_change(change, workspace.summary(name).depth_unit)
    say_findings(table.findings)


@main.command("undo-zones")
@click.argument("case")
def undo_zones(case: str) -> None:
    """Take back the last import or edit of a case's zones."""
    workspace = open_workspace()
    change = workspace.undo_zones(case)
    click.echo(f"Undone: {change.title}.")
    _print_change(change, workspace.summary(case).depth_unit)


def _print_change(change: "ZoneChange", unit: DepthUnit) -> None:
    for verb, zones in (("added", change.added), ("removed", change.removed)):
        for zone in zones:
            click.echo(f"  {zone.name}, {format_range(zone.top_m, zone.bottom_m, unit)}: {verb}")


@main.command("import-tags")
@table_options
@click.option("--author", help="Who made the tags that name nobody. Default: your account's name.")
def import_tags(file: Path, **options: Any) -> None:
    """Import a table with the columns top_m, bottom_m and cause, and any of note, author and time."""
    table = open_workspace(importing=True).import_tags(file, **options)
    click.echo(f"New tags: {len(table.tags):,}.")
    say_findings(table.findings)


@main.command("import-labels")
@table_options
@click.option("--source", help="sonic, ultrasonic or combined, where the table names none.")
@scale_option
@click.option("--author", help="Who made the labels. Default: your account's name.")
@repeated("--class", "classes", form="WORD=CLASS", parse=pairs, help="Say which class one of the file's words means.")
@click.option("--exact-bottoms", is_flag=True, help="Keep bottoms as typed, even in 150-177, 178-187.")
def import_labels(file: Path, **options: Any) -> None:
    """Import a table with the columns case, source, top_m, bottom_m and label."""
    from cemcore.readers.tables.interval_depths import INCLUSIVE

    workspace = open_workspace(importing=True)
    table = workspace.import_labels(file, **options)
    for name, labels in table.labels.items():
        length = format_length(sum(label.length_m for label in labels), workspace.summary(name).depth_unit)
        click.echo(f"{name}: {len(labels):,} labels, {length}.")
    say_findings(table.findings)
    if INCLUSIVE in table.findings:
        say("  To keep the bottoms as typed, import with --exact-bottoms.")

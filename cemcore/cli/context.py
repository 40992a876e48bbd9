"""Commands that show, type and import the context of wells, and name zones by formation."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cemcore.cli.options import json_option
from cemcore.cli.shell import main, open_workspace, print_json, print_rows, say_findings
from cemcore.cli.tables import table_options
from cemcore.domain.errors import InputError

if TYPE_CHECKING:
    from cemcore.domain.context import Item, Kind
    from cemcore.domain.units import DepthUnit


def _kind(name: str) -> "Kind":
    """Check the name of a kind of context. The kinds are loaded only now, so that `--help` answers at once."""
    from cemcore.domain.context import SHAPES

    return click.Choice(list(SHAPES)).convert(name, None, click.get_current_context())


def _typed(given: Iterable[str], unit: "DepthUnit") -> list["Item"]:
    from cemcore.domain.context import SHAPES
    from cemcore.readers.tables.typed_context import typed_items

    items = []
    for text in given:
        kind, _, values = text.partition("=")
        kind = kind.strip().lower()
        cells = [each.strip() for each in values.split(";" if ";" in values else ",")]
        if kind not in SHAPES or len(cells) > len(SHAPES[kind].fields) or not any(cells):
            forms = (f"{name}={','.join(x.split('_')[0] for x in each.fields)}" for name, each in SHAPES.items())
            raise InputError(f"{text[:60]!r} has none of these forms: {'; '.join(forms)}.")
        items += typed_items(kind, [(*cells, *[""] * (len(SHAPES[kind].fields) - len(cells)))], [], unit)
    return items


@main.command()
@click.argument("case")
@click.option(
    "--set",
    "given",
    multiple=True,
    metavar="KIND=VALUES",
    help="In the case's units, as formation=Shale,2400. A wrong form lists them all.",
)
@click.option("--clear", multiple=True, metavar="KIND", help="First remove every item of this kind.")
@json_option
def context(case: str, given: tuple[str, ...], clear: tuple[str, ...], as_json: bool) -> None:
    """Show the formations, casing, slurries and other context of a case's well, after making any changes."""
    from cemcore.domain.context import SHAPES, import_change

    workspace, kinds = open_workspace(), [_kind(each) for each in clear]
    unit = workspace.summary(case).depth_unit
    if given or clear:
        stored, new = workspace.context(case), _typed(given, unit)
        cleared = [each for each in stored.items if each.kind in kinds]
        workspace.change_context(case, new, [*cleared, *import_change(stored, new).removed])
    items = workspace.context(case).items
    if as_json:
        print_json([{name: getattr(each, name) for name in ("kind", *SHAPES[each.kind].fields)} for each in items])
    else:
        print_rows([each.cells(unit) for each in items], "No context yet. Add some with --set or import-context.")


@main.command("import-context")
@table_options
@click.option("--kind", help="What the rows are, such as formation or casing, where the table does not show it.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and store nothing.")
def import_context(file: Path, dry_run: bool, **options: Any) -> None:
    """Import formation tops, casing, slurries, perforations and logging conditions, for any number of wells."""
    workspace = open_workspace(importing=True)
    read = workspace.read_context if dry_run else workspace.import_context
    table = read(file, **options)
    print_rows(workspace.change_rows(table.changes), "Nothing new.")
    if dry_run:
        click.echo("This was a dry run, so nothing was stored.")
    say_findings(table.findings)


@main.command("undo-context")
@click.argument("case", required=False)
def undo_context(case: str | None) -> None:
    """Take back the last import or edit of context: in every well that it touched, or that of CASE's well alone."""
    workspace = open_workspace()
    print_rows(workspace.change_rows(workspace.undo_context(case), undone=True))


@main.command("formation-zones")
@click.option("--add", multiple=True, metavar="FORMATION", help="Make it a zone in every well that has its top.")
@click.option("--purpose", default="", help="Of the zones that are added.")
@click.option("--criticality", default="", help="Of the zones that are added.")
@click.option("--rule", default="", help="Of the zones that are added, such as '15 m'. Default: the workspace's.")
@click.option("--remove", multiple=True, metavar="FORMATION", help="Make it a zone no longer.")
@json_option
def formation_zones(
    add: tuple[str, ...], purpose: str, criticality: str, rule: str, remove: tuple[str, ...], as_json: bool
) -> None:
    """List the zones that are named by formation for the whole field, after making any changes."""
    from cemcore.domain.formation_zones import FormationZone
    from cemcore.readers.names import listing
    from cemcore.readers.tables.rules import rule_from

    workspace = open_workspace()
    if add or remove:
        own_rule = rule_from(rule, workspace.rule_presets())
        workspace.change_formation_zones([FormationZone(each, purpose, criticality, own_rule) for each in add], remove)
    zones = workspace.formation_zones()
    lacking = workspace.wells_without(zones)
    if as_json:
        print_json([{**asdict(each), "wells_without_top": lacking[each.formation]} for each in zones])
        return
    rows = [
        {**asdict(each), "rule": each.rule.title("m") if each.rule else "default"}
        | {"wells with no top for it": listing(lacking[each.formation])}
        for each in zones
    ]
    print_rows(rows, "No zone is named by formation. Add one with --add.")

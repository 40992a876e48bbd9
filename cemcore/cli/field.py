"""What `diagnose --all` and `report --all` do: every case at once, where one that fails does not stop the rest."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from cemcore.cli.shell import print_rows, say
from cemcore.domain.units import METRES_PER, format_length, with_lengths_in

if TYPE_CHECKING:
    from cemcore import Workspace
    from cemcore.diagnosis.field import FieldCase


def check_choice(case: str | None, every: bool) -> None:
    if every == (case is not None):
        raise click.UsageError("Name one case, or give --all.")


def print_field(workspace: "Workspace", field: Sequence["FieldCase"]) -> None:
    """Print a line for each case and zone, in the unit that most cases have."""
    from cemcore.diagnosis.field import usual_unit
    from cemcore.exports.field import OUTCOME_TITLES, PROSPECT_TITLES, candidate_title

    unit = usual_unit(field)

    def top(depth_m: float | None) -> str:
        return "" if depth_m is None else f"{depth_m / METRES_PER[unit]:,.0f} {unit}"

    def beside(standing: str, computed: str) -> str:
        return standing if standing == computed else f"{standing} (computed: {computed or 'none'})"

    def outcome(row: Mapping[str, Any]) -> str:
        if row["prospect"]:
            return f"no zones: {PROSPECT_TITLES[row['prospect']].lower()}"
        return beside(*(OUTCOME_TITLES[row[name]].lower() for name in ("verdict", "computed_verdict")))

    lines = [
        {
            "case": row["case"] + (" (simulated)" if row["simulated"] else ""),
            "zone": row["zone"],
            "verdict": outcome(row),
            "top of cement": beside(top(row["top_of_cement_m"]), top(row["computed_top_of_cement_m"])),
            "best candidate": candidate_title(row, unit),
            "margin": None if row["margin_m"] is None else format_length(row["margin_m"], unit),
            "what to do next": with_lengths_in(row["next_step"], unit),
        }
        for row in workspace.field_table(field).iter_rows(named=True)
    ]
    print_rows(lines, "There is no case yet. Run `cemcore import`.")
    for each in field:
        if each.diagnosis and not each.diagnosis.is_zoned and each.diagnosis.first_barrier_m is not None:
            click.echo(f"{each.case.name}: {each.diagnosis.places}")


def finish(field: Sequence["FieldCase"], problems: Mapping[str, str]) -> None:
    """Name the cases that were left out, and fail if one of them has a cement log. Open-hole logs are no failure."""
    for name, problem in problems.items():
        say(f"{name}: {problem}")
    if failed := sum(each.case.name in problems for each in field if each.case.sources):
        raise click.ClickException(f"{failed} of {len(field)} cases failed. The others are done.")

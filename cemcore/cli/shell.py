"""What all commands share: the choice of workspace, plain errors, progress and tables."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cemcore.cli.options import FILE
from cemcore.domain.errors import CemcoreError
from cemcore.domain.units import DepthUnit, format_range
from cemcore.interrupts import ignore_interrupts, stop_if_interrupted

if TYPE_CHECKING:
    from cemcore import Workspace
    from cemcore.domain.cases import Finding
    from cemcore.domain.intervals import Interval

PROGRESS_STEP = 0.04


def _store_db_option(context: click.Context, _: click.Parameter, path: Path | None) -> None:
    if path:
        context.meta["db"] = path


db_option = click.option(
    "--db",
    type=FILE,
    callback=_store_db_option,
    expose_value=False,
    help="The workspace file. Default: CEMCORE_DB, else your workspace if it has cases, else the demo.",
)


class _PlainErrors(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CemcoreError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_PlainErrors, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="cemcore")
def main() -> None:
    """Grade the cement behind well casing, train classifiers on the grades, and learn from their errors."""


def named_db() -> Path | None:
    return click.get_current_context().meta.get("db")


def open_workspace(importing: bool = False) -> "Workspace":
    """Open the workspace to use. Only an import may create one, and it goes to the demo only if told to."""
    from cemcore.workspace import Workspace, preferred_workspace

    workspace = Workspace(named_db()) if importing or named_db() else preferred_workspace()
    if not importing and not workspace.path.exists():
        raise click.ClickException(
            f"There is no workspace at {workspace.path}. Run `cemcore import` or `cemcore demo`."
        )
    say(f"Workspace: {workspace.path}")
    workspace.before_commit(ignore_interrupts)
    if not importing:  # an open file keeps in memory what was written to it
        workspace.linger()
        click.get_current_context().call_on_close(lambda: workspace.linger(False))
    return workspace


def say(text: str) -> None:
    """Print to standard error, where everything but the result goes."""
    click.echo(text, err=True)


def say_notes(notes: Iterable[str]) -> None:
    for note in notes:
        say(f"Note: {note}")


def say_findings(findings: Sequence["Finding"]) -> None:
    for finding in findings:
        say(f"  {finding.where}: {finding.what}. {finding.action}. {finding.advice}".rstrip(". ") + ".")


class ProgressLines:
    """Prints a line for every few per cent. The dashboard reads these lines to draw its progress bar."""

    def __init__(self) -> None:
        self._shown = -1.0

    def __call__(self, done: float, doing: str) -> None:
        stop_if_interrupted()
        if not self._shown <= done < self._shown + PROGRESS_STEP:
            self._shown = done
            say(f"[{done:4.0%}] {doing}")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, default=str))


def print_spans(spans: Iterable["Interval"], unit: DepthUnit, *fields: str) -> None:
    """Print a row for each span, with its depths and these of its fields."""
    print_rows(
        [{"depths": format_range(x.top_m, x.bottom_m, unit)} | {name: vars(x)[name] for name in fields} for x in spans]
    )


def print_rows(rows: Sequence[Mapping[str, object]], empty: str = "Nothing found.") -> None:
    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{round(value, 3):.10g}"
        return "" if value is None else str(value)

    if not rows:
        click.echo(empty)
        return
    lines = [list(rows[0]), *([cell(value) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("  ".join(text.ljust(width) for text, width in zip(line, widths, strict=True)).rstrip())

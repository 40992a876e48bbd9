"""Results as tables and files."""

from typing import TYPE_CHECKING, Literal, get_args

import polars as pl

from cemcore.diagnosis.field import FieldCase
from cemcore.domain.arrays import Floats
from cemcore.domain.cases import CaseSummary
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import EVERYTHING
from cemcore.domain.roles import measurement
from cemcore.domain.units import DepthUnit
from cemcore.exports import records
from cemcore.exports.field import field_bytes
from cemcore.exports.grades import interval_table, segment_table
from cemcore.exports.las import intervals_las, log_las, segments_las
from cemcore.exports.overrulings import overrulings, with_overruled
from cemcore.exports.tables import WRITERS, in_unit, table_bytes
from cemcore.workspace.base import AnyPath, ending, save
from cemcore.workspace.checking import with_curves
from cemcore.workspace.viewing import one_state

if TYPE_CHECKING:
    from cemcore.workspace import Workspace

Table = Literal["segments", "intervals", "interpretation", "verdicts", "labels", "zones", "tags", "features", "log"]
TABLES: tuple[Table, ...] = get_args(Table)
GRADED = ("segments", "intervals")


def kinds_of(table: Table) -> tuple[str, ...]:
    """Return the file endings that a table can be saved with. LAS holds no text, so it serves only for grades."""
    return ("las",) if table == "log" else (*WRITERS, "las") if table in GRADED else tuple(WRITERS)


def segments(self: "Workspace", case: str, run: int | None = None, scale: str | None = None) -> pl.DataFrame:
    """Return a row for each metre, with each source's label and grade.

    "Cannot tell" is a null grade with a `reason`. The interpreter's word on those depths is in `overruled`.

    Args:
        case: The name of the case.
        run: The number of a run. The default is the latest `default` run if it is valid for the case, else `rules`.
        scale: The name of a scale. The default is the case's.

    Example:
        >>> workspace.segments("Simulated A").columns[:4]
        ['top_m', 'bottom_m', 'bond_index', 'sonic_label']
    """
    with one_state(self, case):
        overruled = overrulings(self.diagnose(case, run=run, scale=scale))
        return with_overruled(_segments(self, case, run, scale), overruled)


def intervals(self: "Workspace", case: str, run: int | None = None, scale: str | None = None) -> pl.DataFrame:
    """Return a row for each interval of one grade: what it counts as towards isolation, why, and on whose word.

    Args:
        case: The name of the case.
        run: The number of a run. The default is the latest `default` run if it is valid for the case, else `rules`.
        scale: The name of a scale. The default is the case's.
    """
    return interval_table(self.diagnose(case, run=run, scale=scale))


def export(
    self: "Workspace",
    case: str,
    out: AnyPath,
    unit: DepthUnit | None = None,
    run: int | None = None,
    table: Table = "segments",
    scale: str | None = None,
) -> None:
    """Write a table of a case to a file.

    Args:
        case: The name of the case.
        out: The file to write. Its ending chooses CSV, XLSX, Parquet or LAS.
        unit: `m` or `ft`. The default is the case's own unit, and a table of grades then has metres as well.
        run: The number of a run. The default is the latest `default` run if it is valid for the case, else `rules`.
        table: `segments`, `intervals`, `interpretation`, `verdicts`, `labels`, `zones`, `tags` or `features`. Or `log`,
            which is a LAS file of the curves and the grades, with the log's own step and header.
        scale: The name of a scale. The default is the case's.

    Example:
        >>> workspace.export("Simulated A", "grades.csv", unit="ft")
    """
    save(out, self.export_bytes(case, ending(out), unit, run, table, scale))


def export_bytes(
    self: "Workspace",
    case: str,
    kind: str,
    unit: DepthUnit | None = None,
    run: int | None = None,
    table: Table = "segments",
    scale: str | None = None,
) -> bytes:
    """Return the content of the file that `export` would write.

    Args:
        case: The name of the case.
        kind: `csv`, `xlsx`, `parquet` or, for grades, `las`.
        unit: As for `export`.
        run: As for `export`.
        table: As for `export`.
        scale: As for `export`.
    """
    if table not in TABLES:
        raise InputError(f"There is no table {table!r}. The tables are {', '.join(TABLES)}.")
    if kind not in kinds_of(table):
        raise InputError(f"To export {table}, end the name in {', '.join(f'.{each}' for each in kinds_of(table))}.")
    summary = self.summary(case)
    shown = unit or summary.depth_unit
    if kind == "las":
        with one_state(self, case):
            diagnosis, header = self.diagnose(case, run=run, scale=scale), self.header(case)
            if table == "log":
                return log_las(diagnosis, with_curves(self, summary), _own_depths_m(self, summary), shown)
            if table == "intervals":
                return intervals_las(diagnosis, header, shown)
            return segments_las(_segments(self, case, run, scale), diagnosis, header, shown)
    if table == "verdicts":
        verdicts = self.field_table([FieldCase(summary, self.diagnose(case, run=run, scale=scale))])
        return field_bytes(verdicts, shown, kind)
    used = self.inputs(case, scale=scale).scale
    if table == "features":  # only the depths are converted, or the features would not be those of the learners
        rows = self.features(case, run, scale)
        depths = ("top_m", "bottom_m")
        return table_bytes(_with_depths(rows.select(depths), unit, shown).hstack(rows.drop(depths)), kind)
    rows = {
        "segments": lambda: self.segments(case, run, scale),
        "intervals": lambda: self.intervals(case, run, scale),
        "interpretation": lambda: self.interpretation(case, run, scale),
        "labels": lambda: records.label_table(summary.name, self.layers(case, used.name), used),
        "zones": lambda: records.zone_table(summary.name, self.zones(case)),
        "tags": lambda: records.tag_table(summary.name, self.tags(case)),
    }[table]()
    keeps_metres = table in (*GRADED, "interpretation")
    return table_bytes(_with_depths(rows, unit, shown) if keeps_metres else in_unit(rows, shown), kind)


def _own_depths_m(workspace: "Workspace", case: CaseSummary) -> Floats:
    """Return the depths at which a case's cement log was recorded: those of a curve, if it has one."""
    main = min((each for each in case.channels if measurement(each.role).graded), key=lambda each: each.width)
    return workspace.read_excerpt(case.name, EVERYTHING, channels=[main.name]).case.channels[0].depth_m


def _with_depths(rows: pl.DataFrame, unit: DepthUnit | None, shown: DepthUnit) -> pl.DataFrame:
    """Convert a table by the metre. If no unit was asked for, it keeps its depths in metres as well."""
    converted = in_unit(rows, shown)
    return rows.select("top_m", "bottom_m").hstack(converted) if unit is None and shown != "m" else converted


def _segments(workspace: "Workspace", case: str, run: int | None, scale: str | None) -> pl.DataFrame:
    case_grades = workspace.decisive_grades(case, run, scale)
    layers = workspace.layers(case, case_grades.scale.name)
    return segment_table(workspace.summary(case), case_grades, layers, workspace.assessment(case).features)

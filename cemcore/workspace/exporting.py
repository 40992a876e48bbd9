"""Results as tables and files, and tags back from them."""

from pathlib import Path
from typing import Literal, get_args

import polars as pl

from cemcore.domain.cases import SOURCES, CaseSummary
from cemcore.domain.causes import Tag
from cemcore.domain.errors import InputError
from cemcore.domain.labels import UNLABELLED, segment_labels, settled
from cemcore.domain.units import DepthUnit
from cemcore.exports import records
from cemcore.exports.las import intervals_las, segments_las
from cemcore.exports.tables import WRITERS, in_unit, table_bytes
from cemcore.readers.tags import TagTable, read_tags
from cemcore.workspace.base import AnyPath, signed
from cemcore.workspace.diagnosing import Diagnosing
from cemcore.workspace.training import Reading

Table = Literal["segments", "intervals", "labels", "zones", "tags"]
TABLES: tuple[Table, ...] = get_args(Table)
GRADED = ("segments", "intervals")


def kinds_of(table: Table) -> tuple[str, ...]:
    """The file endings that a table can be saved with. LAS holds no text, so it serves only for grades."""
    return (*WRITERS, "las") if table in GRADED else tuple(WRITERS)


def ending(path: AnyPath) -> str:
    return Path(path).suffix.lower().removeprefix(".")


def save(path: AnyPath, content: bytes) -> None:
    try:
        Path(path).expanduser().write_bytes(content)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error


def _method(method: str, case: CaseSummary) -> pl.Expr:
    return pl.lit(method + (" (simulated data)" if case.simulated else ""))


class Exporting(Diagnosing):
    def segments(self, case: str, run: int | None = None, scale: str | None = None) -> pl.DataFrame:
        """One row for each metre, with each source's label and grade. "Cannot tell" is a null grade with a `reason`."""
        return self._segments(case, self.decisive_reading(case, run, scale))

    def intervals(self, case: str, run: int | None = None, scale: str | None = None) -> pl.DataFrame:
        """One row for each stretch with one grade: what it counts as towards isolation, why, and on whose word."""
        diagnosis = self.diagnose(case, run=run, scale=scale)
        names = pl.col("grade").replace_strict(diagnosis.scale.numbers, diagnosis.scale.classes, default=None)
        return diagnosis.intervals.select(
            "top_m",
            "bottom_m",
            "grade",
            names.alias("class_name"),
            "state",
            pl.col("reason").replace("", None),
            "basis",
            pl.col("author").replace("", None),
            method=_method(diagnosis.method, diagnosis.case),
        )

    def export(
        self,
        case: str,
        out: AnyPath,
        unit: DepthUnit | None = None,
        run: int | None = None,
        table: Table = "segments",
        scale: str | None = None,
    ) -> None:
        """Write a table as CSV, XLSX, Parquet or LAS, by the file's ending."""
        save(out, self.export_bytes(case, ending(out), unit, run, table, scale))

    def export_bytes(
        self,
        case: str,
        kind: str,
        unit: DepthUnit | None = None,
        run: int | None = None,
        table: Table = "segments",
        scale: str | None = None,
    ) -> bytes:
        """With no `unit`, depths are in the case's own. A table of grades then has them in metres as well."""
        if table not in TABLES:
            raise InputError(f"There is no table {table!r}. The tables are {', '.join(TABLES)}.")
        if kind not in kinds_of(table):
            raise InputError(f"To export {table}, end the name in {', '.join(f'.{each}' for each in kinds_of(table))}.")
        summary = self.summary(case)
        shown = unit or summary.depth_unit
        if kind == "las" and table == "intervals":
            return intervals_las(self.diagnose(case, run=run, scale=scale), self.header(case), shown)
        if kind == "las":
            reading = self.decisive_reading(case, run, scale)
            return segments_las(self._segments(case, reading), self.header(case), reading.method, reading.scale, shown)
        used = self.scale(self._scale_of(case, scale))
        rows = {
            "segments": lambda: self.segments(case, run, scale),
            "intervals": lambda: self.intervals(case, run, scale),
            "labels": lambda: records.label_table(summary.name, self.layers(case, used.name), used),
            "zones": lambda: records.zone_table(summary.name, self.zones(case)),
            "tags": lambda: records.tag_table(summary.name, self.tags(case)),
        }[table]()
        converted = in_unit(rows, shown)
        if table in GRADED and unit is None and shown != "m":
            converted = rows.select("top_m", "bottom_m").hstack(converted)
        return table_bytes(converted, kind)

    def import_tags(self, path: AnyPath, case: str | None = None, author: str | None = None) -> TagTable:
        """Store a table of tags: all of it or, on any fault, none. Those that are there already are not added again.

        `author` signs the rows that name nobody. The answer holds only the tags that were new.
        """
        with self.held():
            causes, known, case = self.causes(), self.cases(), case and self.summary(case).name
        table = read_tags(Path(path), causes, known, case)

        def identity(tag: Tag) -> tuple[object, ...]:
            depths = (round(tag.top_m, 5), round(tag.bottom_m, 5))
            return (tag.case, *depths, tag.cause, tag.note, signed(tag.author or author))

        with self._lease.write():
            stored = set(map(identity, self.tags()))
            new = [tag for tag in table.tags if identity(tag) not in stored]
            for tag in new:
                self.add_tag(
                    tag.case, tag.top_m, tag.bottom_m, tag.cause, tag.note, tag.author or author, time=tag.time
                )
        return TagTable(new, table.findings)

    def _segments(self, case: str, reading: Reading) -> pl.DataFrame:
        summary, layers = self.summary(case), self.layers(case, reading.scale.name)
        tops_m = summary.tops_m
        table = pl.DataFrame({"top_m": tops_m, "bottom_m": tops_m + 1}).cast(pl.Int32)

        def aligned(rows: pl.DataFrame) -> pl.DataFrame:
            return table.select("top_m").join(rows, on="top_m", how="left", maintain_order="left")

        sonic = self.assessment(case).features.get("sonic")
        columns = {"bond_index": aligned(sonic)["bond_index"] if sonic is not None else pl.lit(None, pl.Float32)}
        reasons = []
        for source in (source for source in SOURCES if source in reading.grades):
            grades = aligned(reading.grades[source])
            labels = pl.Series(segment_labels(settled(layers, source), tops_m), dtype=pl.Int8)
            columns[f"{source}_label"] = labels.replace(UNLABELLED, None)
            columns[f"{source}_predicted"] = grades["predicted"]
            columns[f"{source}_confidence"] = grades["confidence"]
            if source != "combined":
                reason = f"{source}: " + grades["reason"].fill_null("not logged")
                reasons.append(pl.when(grades["predicted"].is_null()).then(reason))
        return table.with_columns(
            **columns,
            reason=pl.concat_str(reasons, separator="; ", ignore_nulls=True).replace("", None),
            method=_method(reading.method, summary),
        ).with_columns(pl.col(pl.Float32).cast(pl.Float64).round(4))

"""Results as tables and files."""

from pathlib import Path

import numpy as np
import polars as pl

from cemcore.domain.cases import SOURCES
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import segments
from cemcore.domain.labels import UNLABELLED, segment_labels, settled
from cemcore.domain.units import DepthUnit
from cemcore.exports.las import las_bytes
from cemcore.exports.tables import WRITERS, in_unit, table_bytes
from cemcore.workspace.base import AnyPath
from cemcore.workspace.training import Reading, Training

KINDS = (*WRITERS, "las")


def save(path: AnyPath, content: bytes) -> None:
    try:
        Path(path).expanduser().write_bytes(content)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error


class Exporting(Training):
    def segments(self, case: str, run: int | None = None) -> pl.DataFrame:
        """One row for each metre, with each source's label and grade. "Cannot tell" is a null grade with a `reason`."""
        return self._segments(case, self.reading(case, run))

    def export(self, case: str, out: AnyPath, unit: DepthUnit | None = None, run: int | None = None) -> str:
        """Write `segments` as CSV, XLSX, Parquet or LAS, by the file's ending. Returns the name of the method."""
        reading = self.reading(case, run)
        save(out, self.export_bytes(case, Path(out).suffix.lower().removeprefix("."), reading, unit))
        return reading.method

    def export_bytes(self, case: str, kind: str, reading: Reading, unit: DepthUnit | None = None) -> bytes:
        """With no `unit`, a table has depths in metres and, for a log in feet, in feet as well."""
        if kind not in KINDS:
            raise InputError(f"The name of an export must end in {', '.join(f'.{each}' for each in KINDS)}.")
        summary, table = self.summary(case), self._segments(case, reading)
        if kind == "las":
            return las_bytes(table, summary, reading.method, reading.scale, unit or summary.depth_unit)
        converted = in_unit(table, unit or summary.depth_unit)
        if unit is None and summary.depth_unit != "m":
            converted = table.select("top_m", "bottom_m").hstack(converted)
        return table_bytes(converted, kind)

    def _segments(self, case: str, reading: Reading) -> pl.DataFrame:
        summary, layers = self.summary(case), self.layers(case, reading.scale.name)
        if not summary.sources:
            raise InputError(f"{summary.name} has no cement log, so there are no grades to export.")
        tops_m = segments(np.array([summary.top_m, summary.bottom_m]))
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
            method=pl.lit(reading.method + (" (simulated data)" if summary.simulated else "")),
        ).with_columns(pl.col(pl.Float32).cast(pl.Float64).round(4))

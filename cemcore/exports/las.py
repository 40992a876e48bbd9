"""Per-metre results as LAS 2.0."""

import io

import polars as pl
import polars.selectors as cs

from cemcore.domain.cases import CaseSummary
from cemcore.domain.scales import Scale
from cemcore.domain.units import METRES_PER, DepthUnit


def las_bytes(table: pl.DataFrame, case: CaseSummary, method: str, scale: Scale, unit: DepthUnit) -> bytes:
    """Each row's depth is the top of its metre. LAS holds no text, so "cannot tell" is just a null."""
    import lasio

    las = lasio.LASFile()
    del las.version["DLM"]  # lasio adds this LAS 3.0 item
    las.well["WELL"].value = case.well
    las.well["NULL"].value = -999.25
    las.append_curve("DEPT", table["top_m"].to_numpy() / METRES_PER[unit], unit.upper(), "Top of the metre")
    for column in table.select(cs.numeric() - cs.starts_with("top_", "bottom_")):
        las.append_curve(column.name.upper(), column.cast(pl.Float64).to_numpy(), descr=column.name.replace("_", " "))
    classes = [f"{number} {name}" for number, name in enumerate(scale.classes, 1)]
    las.other = f"Graded by cemcore, method {method}. Classes {', '.join(classes)}."
    las.other += " SIMULATED DATA." if case.simulated else ""
    text = io.StringIO()
    las.write(text, version=2.0, wrap=False, STEP=round(1 / METRES_PER[unit], 5))
    return text.getvalue().encode()

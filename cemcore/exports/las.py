"""Results as LAS 2.0, which holds only numbers at a regular step."""

import io
import math
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import count
from typing import get_args

import numpy as np
import polars as pl

from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.ledger import Basis, State
from cemcore.domain.cases import IDENTITY_TITLES, Case
from cemcore.domain.units import METRES_PER, DepthUnit
from cemcore.exports.grades import interval_table
from cemcore.exports.overrulings import overrulings

INTERVAL_STEPS: dict[DepthUnit, float] = {"m": 0.25, "ft": 0.5}
_DECIMALS = 5
_NULL = -999.25


def segments_las(table: pl.DataFrame, diagnosis: Diagnosis, case: Case, unit: DepthUnit) -> bytes:
    """Write a LAS row for the top of each metre. LAS holds no text, so "cannot tell" is just a null."""
    step = round(1 / METRES_PER[unit], _DECIMALS)
    first, last = (_whole_steps(table["top_m"][end], way, step) for end, way in ((0, -1), (-1, 1)))
    rows = pl.DataFrame({"top_m": np.arange(first, last + 1, dtype=np.int32)})
    rows = rows.join(table.select(pl.selectors.numeric()), on="top_m", how="left", maintain_order="left")
    curves = rows.select(pl.exclude("top_m", "bottom_m"))
    notes = ["Each row is the metre below its depth. A null grade is 'cannot tell'."]
    return _las(first, step, unit, curves, case, diagnosis, notes)


def intervals_las(diagnosis: Diagnosis, case: Case, unit: DepthUnit) -> bytes:
    """Write the intervals as LAS at a regular step. Each row also holds its interval's exact top and bottom."""
    table, step, metres = interval_table(diagnosis), INTERVAL_STEPS[unit], METRES_PER[unit]
    first, stop = (math.ceil(depth_m / metres / step - 1e-6) for depth_m in (table["top_m"][0], table["bottom_m"][-1]))
    depth_m = np.arange(first, max(stop, first + 1)) * step * metres
    codes = {"state": get_args(State), "basis": get_args(Basis)}
    curves = table[(table["top_m"].to_numpy() - 1e-6).searchsorted(depth_m) - 1].select(
        "grade",
        *(_coded(name, values) for name, values in codes.items()),
        interval_top=pl.col("top_m") / metres,
        interval_bottom=pl.col("bottom_m") / metres,
        computed_state=_coded("computed_state", codes["state"]),
    )
    notes = [f"{name.upper()}: {_numbered(values)}." for name, values in codes.items()]
    notes.append("COMPUTED_STATE is STATE without the interpreter's top of cement.")
    return _las(first, step, unit, curves, case, diagnosis, notes)


def _coded(column: str, values: Sequence[str]) -> pl.Expr:
    return pl.col(column).replace_strict(values, range(1, len(values) + 1))


def _whole_steps(steps: int, way: int, step: float) -> int:
    """Make STRT and STOP whole steps for a checker that divides in binary. In feet that can add a null row."""
    shift = 10**_DECIMALS
    return next(each for each in count(steps, way) if round(each * step, _DECIMALS) * shift % (step * shift) == 0)


def _las(
    first: int,
    step: float,
    unit: DepthUnit,
    curves: pl.DataFrame,
    case: Case,
    diagnosis: Diagnosis,
    notes: list[str],
) -> bytes:
    import lasio

    las = lasio.LASFile()
    del las.version["DLM"]  # lasio adds this LAS 3.0 item
    for key, value in {"WELL": case.well, **case.identity}.items():
        if key not in las.well:
            las.well.append(lasio.HeaderItem(key, descr=IDENTITY_TITLES[key]))
        las.well[key].value = unicodedata.normalize("NFC", value).replace(":", " ")  # a colon ends the value
    las.well["NULL"].value = _NULL
    las.append_curve("DEPT", (first + np.arange(curves.height)) * step, unit.upper(), "Measured depth")
    for column in curves:
        name, values = column.name, column.cast(pl.Float64).to_numpy()
        curve_unit = unit.upper() if name.startswith("interval_") else ""
        las.append_curve(name.upper(), values, curve_unit, name.replace("_", " "))
    tops_m = {
        "TOC": (diagnosis.standing_top_m, "Top of cement, the interpreter's if it was overruled"),
        "COMPUTED_TOC": (diagnosis.top_of_cement.depth_m, "Top of cement as computed"),
    }
    for name, (depth_m, meaning) in tops_m.items():
        depth = _NULL if depth_m is None else round(depth_m / METRES_PER[unit], _DECIMALS)
        las.params.append(lasio.HeaderItem(name, unit.upper(), depth, meaning))
    heading = f"Graded by cemcore, method {diagnosis.method}. Classes: {_numbered(diagnosis.scale.classes)}."
    overruled = (" ".join(each.text.replace("–", "-").split()) for each in overrulings(diagnosis))
    origins = ["SIMULATED DATA."] * case.simulated + ["Read from a print."] * diagnosis.case.is_printed
    las.other = "\n".join([*origins, heading, *notes, *overruled])
    text = io.StringIO()
    las.write(text, version=2.0, wrap=False, STEP=step, fmt=f"%.{_DECIMALS}f")
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")


def _numbered(names: Iterable[str]) -> str:
    return ", ".join(f"{number} {' '.join(name.split())}" for number, name in enumerate(names, 1))

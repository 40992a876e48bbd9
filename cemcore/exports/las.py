"""Results as LAS 2.0, which holds only numbers."""

import io
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple, get_args

import numpy as np
import polars as pl

from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.ledger import Basis, State
from cemcore.domain.arrays import Floats
from cemcore.domain.cases import ELEVATIONS, IDENTITY_TITLES, Case
from cemcore.domain.roles import measurement
from cemcore.domain.settings import QUANTITIES
from cemcore.domain.units import METRES_PER, DepthUnit
from cemcore.exports.overrulings import overrulings
from cemcore.readers.logs.header import SETTINGS
from cemcore.signals.reduce import gap_m

INTERVAL_STEPS: dict[DepthUnit, float] = {"m": 0.25, "ft": 0.5}
_DECIMALS = 5
_NULL = -999.25
_STEP_ROUNDING = 2e-3  # by which the steps of a regular log differ if its depths have three decimals
_MNEMONICS = {key: name for name, (key, _) in reversed(SETTINGS.items())}
_CODES = {"state": get_args(State), "basis": get_args(Basis)}


def _numbered(names: Iterable[str]) -> str:
    return ", ".join(f"{number} {' '.join(name.split())}" for number, name in enumerate(names, 1))


_CODES_NOTES = (
    *(f"{name.upper()}: {_numbered(values)}." for name, values in _CODES.items()),
    "COMPUTED_STATE is STATE without the interpreter's top of cement.",
)


class _Curve(NamedTuple):
    name: str
    values: Floats
    unit: str = ""
    meaning: str = ""


def segments_las(table: pl.DataFrame, diagnosis: Diagnosis, case: Case, unit: DepthUnit) -> bytes:
    """Write a LAS row for the top of each metre. LAS holds no text, so "cannot tell" is just a null."""
    step = round(1 / METRES_PER[unit], _DECIMALS)
    first, last = (_whole_steps(table["top_m"][end], way, step) for end, way in ((0, -1), (-1, 1)))
    rows = pl.DataFrame({"top_m": np.arange(first, last + 1, dtype=np.int32)})
    rows = rows.join(table.select(pl.selectors.numeric()), on="top_m", how="left", maintain_order="left")
    curves = _curves(rows.select(pl.exclude("top_m", "bottom_m")), unit)
    notes = ["Each row is the metre below its depth. A null grade is 'cannot tell'."]
    return _las(rows["top_m"].to_numpy() * step, unit, curves, case, diagnosis, notes)


def intervals_las(diagnosis: Diagnosis, case: Case, unit: DepthUnit) -> bytes:
    """Write the intervals as LAS at a regular step. Each row also holds its interval's exact top and bottom."""
    step, metres, table = INTERVAL_STEPS[unit], METRES_PER[unit], diagnosis.standing_intervals
    first, stop = (math.ceil(depth_m / metres / step - 1e-6) for depth_m in (table["top_m"][0], table["bottom_m"][-1]))
    depths = np.arange(first, max(stop, first + 1)) * step
    return _las(depths, unit, _graded(diagnosis, depths * metres, unit), case, diagnosis, _CODES_NOTES)


def log_las(diagnosis: Diagnosis, case: Case, depth_m: Floats, unit: DepthUnit) -> bytes:
    """Write a case's curves with the grades beside them, at the depths of its cement log.

    A curve on other depths gives its nearest reading, so that no value is made up.
    """
    curves = []
    for each in case.channels:
        nearest = np.searchsorted((each.depth_m[:-1] + each.depth_m[1:]) / 2, depth_m)
        is_near = np.abs(each.depth_m[nearest] - depth_m) <= gap_m(each.depth_m) / 2
        name, stated = re.sub(r"[\s.:~#]+", "_", each.name), re.sub(r"[\s:]", "", each.unit.replace("µ", "u"))
        meaning = measurement(each.role).title if each.role else ""
        curves.append(_Curve(name, np.where(is_near, each.values[nearest], np.nan), stated, meaning))
    curves += _graded(diagnosis, depth_m, unit)
    return _las(depth_m / METRES_PER[unit], unit, curves, case, diagnosis, _CODES_NOTES)


def _graded(diagnosis: Diagnosis, depth_m: Floats, unit: DepthUnit) -> list[_Curve]:
    table = diagnosis.standing_intervals
    rows = table[((table["top_m"].to_numpy() - 1e-6).searchsorted(depth_m) - 1).clip(0)].select(
        "grade",
        *(_coded(name, values) for name, values in _CODES.items()),
        interval_top=pl.col("top_m") / METRES_PER[unit],
        interval_bottom=pl.col("bottom_m") / METRES_PER[unit],
        computed_state=_coded("computed_state", _CODES["state"]),
    )
    return _curves(rows, unit)


def _curves(rows: pl.DataFrame, unit: DepthUnit) -> list[_Curve]:
    return [
        _Curve(x.name.upper(), x.to_numpy(), unit.upper() * x.name.startswith("interval_"), x.name.replace("_", " "))
        for x in rows.cast(pl.Float64)
    ]


def _coded(column: str, values: Sequence[str]) -> pl.Expr:
    return pl.col(column).replace_strict(values, range(1, len(values) + 1))


def _whole_steps(steps: int, way: int, step: float) -> int:
    """Make STRT and STOP whole steps for a checker that divides in binary. In feet that can add a null row."""
    shift = 10**_DECIMALS
    return next(each for each in count(steps, way) if round(each * step, _DECIMALS) * shift % (step * shift) == 0)


def _las(
    depths: Floats, unit: DepthUnit, curves: Sequence[_Curve], case: Case, diagnosis: Diagnosis, notes: Sequence[str]
) -> bytes:
    import lasio

    las = lasio.LASFile()
    del las.version["DLM"]  # lasio adds this LAS 3.0 item
    for key, value in {"WELL": case.well, **case.identity}.items():
        stated, _, stated_unit = value.partition(" ") if key in ELEVATIONS else (value, "", "")
        if key not in las.well:
            las.well.append(lasio.HeaderItem(key, stated_unit.upper(), descr=IDENTITY_TITLES[key]))
        las.well[key].value = unicodedata.normalize("NFC", stated).replace(":", " ")  # a colon ends the value
    las.well["NULL"].value = _NULL
    for curve in (_Curve("DEPT", depths, unit.upper(), "Measured depth"), *curves):
        las.append_curve(*curve)
    for each in (each for each in case.settings if each.origin == "header" and each.is_for_whole_case):
        if name := _MNEMONICS.get(each.key):
            quantity = QUANTITIES[each.key]
            las.params.append(lasio.HeaderItem(name, quantity.unit.replace("µ", "u"), each.value, quantity.title))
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
    remarks = (f"Remark: {' '.join(each.split())}" for each in case.remarks)
    las.other = "\n".join([*origins, heading, *notes, *overruled, *remarks])
    text, steps = io.StringIO(), np.diff(depths)
    is_regular = len(steps) and np.ptp(steps) < _STEP_ROUNDING  # LAS states an irregular step as 0
    step = round(float(steps.mean()), _DECIMALS) if is_regular else 0
    las.write(text, version=2.0, wrap=False, STEP=step, fmt=f"%.{_DECIMALS}f")
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")

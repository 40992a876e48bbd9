"""Depth: which channel holds it, in what unit, and in which order the rows should stand."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from cemcore.domain import units
from cemcore.domain.arrays import Floats, Ints
from cemcore.domain.cases import Finding
from cemcore.domain.errors import InputError
from cemcore.domain.units import DepthUnit, format_length, format_range
from cemcore.readers import limits, names
from cemcore.readers.logs.display_unit import is_counted_in_inches, well_unit
from cemcore.readers.logs.nulls import blank_nulls
from cemcore.readers.logs.options import LogOptions
from cemcore.readers.logs.raw import RawChannel, RawFrame, RawLog

# Rows that run one way over depths already logged are another pass if they are this many and cover this many steps
# of at least half a metre. Less than that is the tool sticking, or a slip of the hand.
PASS_ROWS = 10
PASS_STEPS = 4
# A gap is longer than the metre that grades go by, and than this many of the log's usual steps.
GAP_M, GAP_STEPS = 1.0, 3


class DepthUnitNeeded(InputError):
    """The file does not say what its depths are in, or has none. The same import with `depth_unit` can succeed.

    Where no depth was found, `columns` lists those that `depth_column` could name.
    """

    columns: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Axis:
    """Strictly increasing depths, and the row of the frame that belongs to each."""

    depth_m: Floats
    rows: Ints
    unit: DepthUnit
    findings: list[Finding]


def depth_channel(frame: RawFrame, column: str | None = None) -> RawChannel | None:
    """Find the depth: the column that the user named, else a channel named as a depth, else an index that is a length.

    Among channels named as depths, the index comes first.
    """
    curves = [c for c in frame.channels if c.width == 1 and not units.factor(c.unit, units.MICROSECONDS)]
    index = [channel for channel in curves[:1] if frame.indexed and channel is frame.channels[0]]
    named = [channel for name in names.DEPTH_NAMES for channel in curves if names.key(channel.name) == name]
    measured = [c for c in index if any(units.factor(word, units.METRES) for word in (c.unit, *c.unit.split()))]
    chosen = [c for c in curves if column and names.key(c.name) in (names.key(column), names.header_key(column))]
    return next(iter(chosen + [channel for channel in index if channel in named] + named + measured), None)


def row_axis(rows: int) -> Axis:
    """Number the rows of a table that has no depths."""
    limits.check(rows, limits.ROWS_WITHOUT_DEPTH, "rows with no depths")
    finding = Finding("Depth", "The rows have no depths", "Numbered from 0, and shown as one metre each")
    return Axis(np.arange(rows, dtype=float), np.arange(rows), "m", [finding])


class Axes:
    """Gives the frames of a file their axes. It refuses a file with no depths, and options that do not fit it."""

    def __init__(self, logs: Sequence[RawLog], options: LogOptions) -> None:
        if options.depth_unit and not options.counts_rows and not units.factor(options.depth_unit, units.METRES):
            known = "m, ft, cm, mm, in, .1in, or rows"
            raise InputError(f"The depth unit {options.depth_unit!r} is not known. Use {known}.")
        frames = [frame for log in logs for frame in log.frames if frame.rows]
        depths = [depth for frame in frames if (depth := depth_channel(frame, options.depth_column))]
        if frames and not options.counts_rows:
            _check_depth_column(frames, depths, options.depth_column)
        self._logs, self._options = logs, options
        # A unit given to fill a blank must not overrule the frames that state theirs.
        self._overrules = all(units.factor(depth.unit, units.METRES) for depth in depths)

    def of(self, frame: RawFrame, depth: RawChannel, findings: list[Finding]) -> list[Axis]:
        options, stated = self._options, units.factor(depth.unit, units.METRES)
        unit = (options.depth_unit if self._overrules or not stated else None) or depth.unit
        if stated and stated != units.factor(unit, units.METRES):
            findings.append(Finding(depth.name, f"The file gives the depth unit as {depth.unit}", f"Read in {unit}"))
        shown_in = options.display_unit or units.display_unit(unit)
        if is_counted_in_inches(unit) and not options.display_unit:
            shown_in = well_unit(self._logs, findings)
        if frame.indexed and depth is not frame.channels[0]:
            findings.append(Finding(depth.name, f"The index is {frame.channels[0].name}", "Used as the depth instead"))
        elif names.key(depth.name) not in options.depth_names:
            findings.append(Finding(depth.name, "The index is a length", "Taken as measured depth"))
        return _axes(depth, unit, frame.null, shown_in)


def _check_depth_column(frames: list[RawFrame], depths: list[RawChannel], column: str | None) -> None:
    columns = tuple(dict.fromkeys(each.name for frame in frames for each in frame.channels if each.width == 1))
    found = names.listing(list(columns))
    if column and not {names.key(column), names.header_key(column)} & {names.key(each.name) for each in depths}:
        error = DepthUnitNeeded(f"It has no column {column!r} that can be a depth. Its numeric columns are {found}.")
    elif not depths:
        error = DepthUnitNeeded(
            f"It has no depth among its numeric columns ({found}). Say which it is (--map depth=COLUMN), or import "
            "the rows without depths (--depth-unit rows)."
        )
    else:
        return
    error.columns = columns
    raise error


def _axes(channel: RawChannel, unit: str, null: float | None, shown_in: DepthUnit) -> list[Axis]:
    """Make one axis for each pass that the tool made."""
    scale = units.factor(unit, units.METRES)
    if scale is None:
        stated = f"an unclear unit ({unit})" if unit else "no unit"
        raise DepthUnitNeeded(f"The depth {channel.name} has {stated}. Give the depth unit (--depth-unit m or ft).")
    depth = _as_written(channel.parts[0].ravel())
    blank_nulls(depth, null if null is not None and null < 0 else None, is_depth=True)
    rows = np.flatnonzero(np.isfinite(depth))
    if not len(rows):
        return []
    depth_m = (depth[rows] * scale).round(6)  # so that 5000 ft is 1524 m exactly
    wild = (depth_m < limits.SHALLOWEST_M) | (depth_m > limits.DEEPEST_M)
    if wild.any():
        row = rows[wild.argmax()]
        raise InputError(
            f"{channel.name} is {depth[row]:g} {unit} in data row {row + 1}, outside the limits of "
            f"{limits.SHALLOWEST_M:,} to {limits.DEEPEST_M:,} m. Correct that depth, or the depth unit."
        )
    dropped = []
    if len(rows) < len(depth):
        dropped = [Finding(channel.name, f"Rows with no depth: {len(depth) - len(rows):,}", "Left out")]
    return [
        _sorted(channel.name, depth_m[start:stop], rows[start:stop], shown_in, dropped)
        for start, stop in pairwise([0, *_pass_starts(depth_m), len(rows)])
    ]


def _as_written(depth: Floats) -> Floats:
    """Convert to double precision, so that single-precision 2889.4 becomes 2889.4 and not 2889.39990234."""
    if depth.dtype == np.float32:
        return pl.Series(np.ascontiguousarray(depth)).cast(pl.String).cast(pl.Float64).to_numpy(writable=True)
    return depth.astype(float)


def _pass_starts(depth_m: Floats) -> list[int]:
    moves = np.flatnonzero(np.diff(depth_m))
    steps = np.diff(depth_m)[moves]
    turns = np.flatnonzero(np.diff(np.sign(steps))) + 1
    if not len(turns):
        return []
    cell_m = max(0.5, float(np.median(np.abs(steps))))
    edges = np.array([0, *turns, len(moves)])
    is_long = np.diff(edges) >= PASS_ROWS - 1
    starts: list[int] = []
    logged: set[float] = set()
    end = 0
    for first, stop in zip(edges[:-1][is_long], edges[1:][is_long], strict=True):
        start, end = max(int(moves[first]), end), int(moves[stop - 1]) + 2
        cells = set(np.floor(depth_m[start:end] / cell_m).tolist())
        if len(cells & logged) >= PASS_STEPS:
            starts.append(start)
            logged = set()
        logged |= cells
    return starts


def _sorted(name: str, logged_m: Floats, rows: Ints, unit: DepthUnit, earlier: list[Finding]) -> Axis:
    depth_m, first = np.unique(logged_m, return_index=True)
    steps = np.diff(logged_m)
    down, up = int((steps > 0).sum()), int((steps < 0).sum())
    findings = list(earlier)
    if up > down:
        findings.append(Finding(name, "Logged upward", "Turned to run downward"))
    if down and up:
        findings.append(Finding(name, f"Depths out of order: {min(down, up):,}", "Sorted"))
    if repeats := len(logged_m) - len(depth_m):
        findings.append(Finding(name, f"Rows that repeat a depth: {repeats:,}", "Kept the first row at each depth"))
    return Axis(depth_m, rows[first], unit, findings + _gaps(name, depth_m, unit))


def longest_step_m(depth_m: Floats) -> float:
    """Give the longest step between two rows that is not a gap."""
    return max(GAP_M, GAP_STEPS * float(np.median(np.diff(depth_m)))) if len(depth_m) > 1 else GAP_M


def _gaps(name: str, depth_m: Floats, unit: DepthUnit) -> list[Finding]:
    steps = np.diff(depth_m)
    gaps = steps[steps > longest_step_m(depth_m)]
    if not len(gaps):
        return []
    longest = format_range(depth_m[steps.argmax()], depth_m[steps.argmax() + 1], unit)
    what = f"Gaps: {len(gaps):,}, {format_length(gaps.sum(), unit)} in all; the longest is {longest}"
    return [Finding(name, what, "Left as gaps")]

"""From a file, a frame or arrays to a case. Whatever the source, it takes the same path from here."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from cemcore.domain.arrays import Floats, Ints
from cemcore.domain.cases import NO_LOG, Case, Channel, Finding, SourceFile
from cemcore.domain.errors import InputError
from cemcore.domain.kinds import factor, kind_of
from cemcore.domain.units import DepthUnit
from cemcore.readers import names
from cemcore.readers.files import AnyPath, hashing, naming_errors
from cemcore.readers.logs.formats import read_raw
from cemcore.readers.logs.formats.parquet import from_frame
from cemcore.readers.logs.header import header_settings, waveform_settings
from cemcore.readers.logs.identity import header_identity
from cemcore.readers.logs.nulls import blank_nulls
from cemcore.readers.logs.options import DEFAULTS, LogOptions
from cemcore.readers.logs.passes import Pass, default_pass, find_passes
from cemcore.readers.logs.raw import RawChannel, RawFrame, RawLog
from cemcore.readers.logs.remarks import header_remarks
from cemcore.readers.logs.roles import CEMENT_ROLES, find_name, guess_roles

COPY_CELLS = 2**18
# Taken as a name, one of these would join the logs of different wells into one case.
UNNAMED = (*names.PLACEHOLDERS, "well", "wellname")


@dataclass(frozen=True)
class PassSummary:
    """One pass of a file, to choose by. `depth_unit` is the unit to show its depths in."""

    number: int
    description: str
    top_m: float
    bottom_m: float
    depth_unit: DepthUnit
    channels: tuple[str, ...]
    has_cement: bool
    is_default: bool
    left_out: tuple[str, ...] = ()  # the large arrays with no role, which `LogOptions.keep` can ask for


def read_log(path: AnyPath, options: LogOptions = DEFAULTS) -> Case:
    """Read one pass of a log file as a case, named by the options, or else by the header's well or the file."""
    with naming_errors(path) as path, hashing(path) as digest:
        logs = read_raw(path, options)
        chosen = _choose(logs, options)
        case = _case(chosen, path.stem, options)
        well = case.well if any(names.folded(log.well) == names.folded(case.well) for log in logs) else ""
        ends_m = [end_m for channel in case.channels for end_m in channel.ends_m]
        channels = tuple(channel.name for channel in case.channels)
        file = SourceFile(
            path.name, digest.result(), well, channels, min(ends_m), max(ends_m), picture=chosen.log.picture
        )
        return replace(case, files=(file,))


def list_passes(path: AnyPath, options: LogOptions = DEFAULTS) -> list[PassSummary]:
    """List the passes in a log file. Of the options, only those that say how to read it matter."""
    with naming_errors(path) as path:
        passes = find_passes(read_raw(path, options), options)
    default = default_pass(passes)
    return [
        PassSummary(
            number,
            each.description or f"Pass {number}",
            each.top_m,
            each.bottom_m,
            each.depth_unit,
            tuple(name for name, _, _ in each.named_channels()),
            bool(each.cement_names),
            each is default,
            tuple(name for sweep in each.sweeps for name in sweep.frame.left_out),
        )
        for number, each in enumerate(passes, 1)
    ]


def case_from_arrays(
    name: str, depth: ArrayLike, channels: Mapping[str, ArrayLike], *, depth_unit: str, options: LogOptions = DEFAULTS
) -> Case:
    """Build a case from curves `(rows,)` and arrays `(rows, width)`. A name may carry its unit, as in `TT (us)`."""
    columns = [_from_array("DEPTH", depth), *(_from_array(header, values) for header, values in channels.items())]
    if columns[0].width != 1:
        raise InputError("The depths must be a single column of numbers.")
    for column in columns:
        if column.rows != columns[0].rows:
            raise InputError(f"{column.name} has {column.rows} rows for {columns[0].rows} depths.")
    return _from_memory(name, RawLog([RawFrame(columns, indexed=True)]), depth_unit, options)


def case_from_frame(
    name: str, frame: pl.DataFrame, *, depth_unit: str | None = None, options: LogOptions = DEFAULTS
) -> Case:
    """Build a case from a frame with a depth column, such as `depth_m`. Lists and numbered columns are arrays."""
    return _from_memory(name, from_frame(frame), depth_unit, options)


def _from_memory(name: str, log: RawLog, depth_unit: str | None, options: LogOptions) -> Case:
    options = replace(options, case=name, depth_unit=depth_unit or options.depth_unit, keep=("*",))
    return _case(_choose([log], options), name, options)


def _from_array(header: str, values: ArrayLike) -> RawChannel:
    try:
        array = np.asanyarray(values)
        if array.dtype == object or np.ma.isMaskedArray(array):
            array = np.ma.filled(array.astype(float), np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"{header} must be numbers, with equally many in each row.") from error
    return RawChannel(*names.split_unit(header), (np.atleast_1d(array),))


def _case(chosen: Pass, fallback_name: str, options: LogOptions) -> Case:
    findings = [*chosen.log.findings, *(finding for sweep in chosen.sweeps for finding in sweep.axis.findings)]
    channels = _channels(chosen, options.units, findings)
    settings = header_settings(chosen.log.parameters, findings)
    well = "" if names.key(chosen.log.well) in UNNAMED else " ".join(chosen.log.well.split())
    name = (options.case or "").strip() or well or fallback_name
    roles = options.roles
    if options.counts_rows:
        roles = {**dict.fromkeys(CEMENT_ROLES), **roles}  # grades are by the metre, and rows are not metres
    case = guess_roles(Case(name, well or name, channels, chosen.depth_unit, findings=tuple(findings)), roles)

    findings = list(case.findings)
    if waveform := case.channel("waveform"):
        own = next(raw.timing for name, raw, _ in chosen.named_channels() if name == waveform.name)
        settings += waveform_settings(chosen.log.parameters, waveform.width, own, findings)
        if not any(setting.key == "sample_us" for setting in (*settings, *options.settings)):
            advice = "Enter it if you know it (--set sample_us=US)"
            findings.append(Finding(waveform.name, "Its sample interval is not stated", "Left unknown", advice))
    if not case.sources:
        what = "No cement channel (amplitude, waveform or impedance) was found"
        findings.append(Finding("Channels", what, "Imported as curves only", "Give a channel its role if it is one"))
    findings += [
        Finding(each.name, f"Has an unknown unit ({each.unit})", "Kept as logged, and not used where its unit matters")
        for each in case.channels
        if not each.role and (kind := kind_of(each)) and factor(kind, each.unit) is None
    ]
    return replace(
        case,
        settings=(*settings, *options.settings),
        findings=tuple(dict.fromkeys(findings)),
        identity=header_identity(chosen.log.parameters),
        remarks=header_remarks(chosen.log.parameters),
    )


def _choose(logs: Sequence[RawLog], options: LogOptions) -> Pass:
    """Return the pass to read. Where there are several, its findings say which that is, and what is left out."""
    passes, number = find_passes(logs, options), options.pass_number
    if number is not None and not 1 <= number <= len(passes):
        raise InputError(f"There is no pass {number}. Choose from 1 to {len(passes)}.")
    chosen = default_pass(passes) if number is None else passes[number - 1]
    if len(passes) == 1:
        return chosen
    why = "as asked" if number else "the longest with cement channels" if chosen.cement_names else "the longest"
    listed = names.listing([f"{place} ({each.depths})" for place, each in enumerate(passes, 1)])
    findings = [
        Finding("File", f"It holds {len(passes)} passes: {listed}", f"Read pass {passes.index(chosen) + 1}, {why}")
    ]
    for place, other in enumerate(passes, 1):
        if other is not chosen and other.cement_names:
            what = f"It has {names.listing(sorted(other.cement_names))} over {other.depths}"
            if lacking := sorted(role.replace("_", " ") for role in other.cement_roles - chosen.cement_roles):
                what += f", and the pass that was read has no {' or '.join(lacking)}"
            findings.append(Finding(f"Pass {place}", what, "Left out", "Import that pass too if you need it"))
    return replace(chosen, log=replace(chosen.log, findings=[*findings, *chosen.log.findings]))


def _channels(chosen: Pass, corrections: Mapping[str, str], findings: list[Finding]) -> tuple[Channel, ...]:
    named = list(chosen.named_channels())
    corrected = {find_name(name, [name for name, _, _ in named]): unit for name, unit in corrections.items()}
    axes: dict[bytes, Floats] = {}
    depths = {s: axes.setdefault(s.axis.depth_m.tobytes(), s.axis.depth_m) for s in chosen.sweeps}
    nulls: dict[str, Counter[str]] = defaultdict(Counter)
    channels = []
    for name, raw, sweep in named:
        values = _values(raw, sweep.axis.rows)
        for kind, count in blank_nulls(values, sweep.frame.null).items():
            nulls[kind][name] = count
        if name != raw.name:
            findings.append(Finding(raw.name, "Several channels have this name", f"Kept this one as {name}"))
        role = "amplitude" if name == NO_LOG and raw.traced else None  # so that a print can be labelled by eye
        channels.append(Channel(name, corrected.get(name, raw.unit), depths[sweep], values, role, raw.traced))
    for kind, counts in nulls.items():
        findings.append(
            Finding(names.listing(list(counts), 6), f"Values that are {kind}: {counts.total():,}", "Read as null")
        )
    return tuple(channels)


def _values(raw: RawChannel, rows: Ints) -> Floats:
    """Copy these rows in single precision, a block at a time, so that only the source and the result are held."""
    values = np.empty((len(rows), raw.width), dtype=np.float32)
    step = max(1, COPY_CELLS // raw.width)
    with np.errstate(over="ignore", invalid="ignore"):
        for start in range(0, len(rows), step):
            block = rows[start : start + step]
            parts = [part[block].reshape(len(block), -1) for part in raw.parts]
            np.concatenate(parts, axis=1, out=values[start : start + step], casting="unsafe")
    return values.ravel() if raw.width == 1 else values

"""LIS79. Each set of data records is a log, with a frame for each of its sample rates."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from dlisio import lis

from cemcore.domain.cases import Finding
from cemcore.readers.logs.formats.binary import code_page_findings, text, using_dlisio
from cemcore.readers.logs.options import LogOptions
from cemcore.readers.logs.raw import Parameter, RawChannel, RawFrame, RawLog
from cemcore.readers.logs.remarks import REMARK

# The representation codes that the standard defines for numbers and text.
STANDARD_CODES = (49, 50, 56, 65, 66, 68, 70, 73, 79)
BYTE_CODE = 66


def read(path: Path, options: LogOptions) -> list[RawLog]:
    """Read every logical file."""
    with using_dlisio("LIS", options.encoding), lis.load(str(path)) as files:
        logs = [log for file in files for log in _logs(file)]
    return [replace(log, findings=log.findings + code_page_findings(path, log.well, options.encoding)) for log in logs]


def _logs(file: Any) -> Iterator[RawLog]:
    parameters = list(_parameters(file))
    well = next((parameter.value for parameter in parameters if parameter.name == "WN"), "")
    header = file.header()
    for layout in file.data_format_specs():
        findings = [
            Finding(text(spec.mnemonic), f"Stored in representation code {spec.reprc}, which cannot be read", "Skipped")
            for spec in layout.specs
            if spec.reprc not in STANDARD_CODES
        ]
        if findings:
            layout = _suppressing_unknown_codes(layout)
        frames = [_frame(file, layout, rate) for rate in sorted(layout.sample_rates())]
        yield RawLog(frames, text(header and header.file_name), well, parameters, findings)


def _suppressing_unknown_codes(layout: Any) -> Any:
    """dlisio refuses every channel if one has a vendor's own code. A negative size is how LIS says to skip one."""
    specs = [
        spec
        if spec.reprc in STANDARD_CODES
        else SimpleNamespace(mnemonic="", units="", samples=1, reprc=BYTE_CODE, reserved_size=-abs(spec.reserved_size))
        for spec in layout.specs
    ]
    return lis.DataFormatSpec(SimpleNamespace(info=layout.info, entries=layout.entries, specs=specs))


def _frame(file: Any, layout: Any, rate: int) -> RawFrame:
    # A fast channel's depths are interpolated from the row before, so its first few samples have none.
    curves = lis.curves(file, layout, sample_rate=rate, strict=False)[rate - 1 :]
    specs = lis.curves_metadata(layout, sample_rate=rate, strict=False).values()
    headers = [
        (spec.mnemonic, spec.units) if spec else (layout.index_mnem, layout.index_units)
        for spec in specs
        if not spec or spec.reserved_size > 0
    ]
    channels = [
        RawChannel(text(name), text(unit), (np.ascontiguousarray(curves[field]),))
        for (name, unit), field in zip(headers, curves.dtype.names, strict=True)
    ]
    return RawFrame(channels, indexed=True, null=layout.absent_value)


def _parameters(file: Any) -> Iterator[Parameter]:
    yield from (Parameter(REMARK, text(comment.message)) for comment in file.flic_comment())
    for record in file.wellsite_data():
        if not record.isstructured():
            continue
        table = record.table(simple=False)
        if {"MNEM", "VALU"} <= set(table.dtype.names or ()):
            for name, value in zip(table["MNEM"], table["VALU"], strict=True):
                if name and value:
                    yield Parameter(text(name.component), text(value.component), text(value.units))

"""LIS79. Each set of data records is a log, with a frame for each of its sample rates."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dlisio import lis

from cemcore.domain.errors import InputError
from cemcore.readers.formats.binary import text, using_dlisio
from cemcore.readers.raw import Parameter, RawChannel, RawFrame, RawLog

# The representation codes that the standard defines for numbers and text.
STANDARD_CODES = (49, 50, 56, 65, 66, 68, 70, 73, 79)


def read(path: Path) -> list[RawLog]:
    with using_dlisio("LIS"), lis.load(str(path)) as files:
        return [log for file in files for log in _logs(file)]


def _logs(file: Any) -> Iterator[RawLog]:
    parameters = list(_parameters(file))
    well = next((parameter.value for parameter in parameters if parameter.name == "WN"), "")
    header = file.header()
    for layout in file.data_format_specs():
        for spec in layout.specs:
            if spec.reprc not in STANDARD_CODES:
                raise InputError(
                    f"Channel {text(spec.mnemonic)} is stored in representation code {spec.reprc}, which cannot be "
                    "read. Ask for the log as DLIS or LAS."
                )
        frames = [_frame(file, layout, rate) for rate in sorted(layout.sample_rates())]
        yield RawLog(frames, text(header and header.file_name), well, parameters)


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
        RawChannel(text(name), text(unit), (curves[field],))
        for (name, unit), field in zip(headers, curves.dtype.names, strict=True)
    ]
    return RawFrame(channels, indexed=True, null=layout.absent_value)


def _parameters(file: Any) -> Iterator[Parameter]:
    for record in file.wellsite_data():
        if not record.isstructured():
            continue
        table = record.table(simple=False)
        if {"MNEM", "VALU"} <= set(table.dtype.names or ()):
            for name, value in zip(table["MNEM"], table["VALU"], strict=True):
                if name and value:
                    yield Parameter(text(name.component), text(value.component), text(value.units))

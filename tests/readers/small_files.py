"""Small made-up logs in each format, and a way to compare what is read from them."""

import struct

import numpy as np
from dliswriter import DLISFile

CURVES = ("DEPT.M", "CBL.MV", "TT.US", "GR.GAPI")
ROWS = [(1500.0, 61.25, 287.5, 45.125), (1500.5, 12.5, 1368.0, 47.5), (1501.0, 3.25, 355.25, 101.0)]


def las_text(rows=ROWS, curves=CURVES, version="VERS. 2.0 :\nWRAP. NO :", well="WELL. F-9 :", parameters=""):
    """`rows` are tuples, or the data section as text. With the defaults, the data start on line 14."""
    data = rows if isinstance(rows, str) else "".join(" ".join(map(str, row)) + "\n" for row in rows)
    definitions = "".join(f"{curve} :\n" for curve in curves)
    return (
        f"~Version\n{version}\n~Well\nNULL. -999.25 :\n{well}\n~Curve\n{definitions}~Parameter\n{parameters}~A\n{data}"
    )


def contents(case):
    """Everything that a case measured, in a form that compares with `==`."""
    return {
        channel.name: (channel.role, channel.depth_m.tolist(), np.nan_to_num(channel.values, nan=-1.5e9).tolist())
        for channel in case.channels
    }


def said(result):
    """The findings of a case or a label table as one text."""
    return "\n".join(
        f"{each.where}: {each.what}. {each.action}. {each.advice}".removesuffix(". ") for each in result.findings
    )


def write_dlis(path, *logical_files, parameters=(), well="F-9"):
    """Each logical file is a list of frames, and each frame a list of `(name, unit, values)`, the index first."""
    file = DLISFile()
    for number, frames in enumerate(logical_files, 1):
        own = {"set_name": f"SET{number}"}
        logical = file.add_logical_file(fh_id=f"FILE{number}", fh_sequence_number=number)
        logical.add_origin("ORIGIN", well_name=well, file_set_number=1, **own)
        for name, value, unit in parameters:
            logical.add_parameter(name, values={"value": [value], "units": unit} if unit else [value], **own)
        for place, frame in enumerate(frames):
            channels = [
                logical.add_channel(
                    name,
                    data=np.asarray(values),
                    units=unit or None,
                    dataset_name=f"{number}-{place}-{column}",
                    axis=[logical.add_axis("AXIS", **each, **own) for each in axes] or None,
                    **own,
                )
                for column, (name, unit, values, *axes) in enumerate(frame)
            ]
            index_type = "NON-STANDARD" if frame[0][0] == "TIME" else "BOREHOLE-DEPTH"
            logical.add_frame(f"FRAME{place}", channels=channels, index_type=index_type, **own)
    file.write(path, output_chunk_size=2**20)
    return path


def lis_bytes(channels, rows):
    """`channels` are `(name, unit, representation code)`; every value is written as a 32-bit integer."""

    def record(kind, body):
        return struct.pack(">HHBB", len(body) + 6, 0, kind, 0) + body

    specs = b"".join(
        f"{name:4}{'':14}{unit:4}".encode() + struct.pack(">4xhh3xBB5x", 1, 4, 1, code) for name, unit, code in channels
    )
    values = b"".join(struct.pack(f">{len(row)}i", *row) for row in rows)
    return record(128, b"MAIN  .001".ljust(56)) + record(64, bytes([0, 1, 66, 0]) + specs) + record(0, values)

"""Simulated wells as the files that a logging company and an interpreter would hand over."""

import numpy as np
import polars as pl
from dliswriter import DLISFile

ULTRASONIC_ROLES = {"impedance", "eccentering", "flags"}
PARAMETERS = {
    "casing_od_in": ("CSIZ", "in"),
    "free_pipe_mv": ("CBRA", "mV"),
    "sample_us": ("DSIN", "us"),
    "delay_us": ("DDEL", "us"),
}


def write_dlis(case, path):
    """One logical file, with the sonic and the ultrasonic channels in a frame each."""
    file = DLISFile()
    logical = file.add_logical_file()
    logical.add_origin("ORIGIN", well_name=case.well, company="Simulated", file_set_number=1)
    for key, (name, unit) in PARAMETERS.items():
        if setting := case.holding(key, 0):
            logical.add_parameter(name, values={"value": [float(setting.value)], "units": unit})
    if (waveform := case.channel("waveform")) and case.holding("sample_us", 0):
        logical.add_parameter("DWCO", values=[waveform.width])
    for frame, ultrasonic in (("SONIC", False), ("ULTRASONIC", True)):
        channels = [each for each in case.channels if (each.role in ULTRASONIC_ROLES) == ultrasonic]
        if channels:
            depth = logical.add_channel("TDEP", data=channels[0].depth_m, units="m", dataset_name=f"{frame}_TDEP")
            logs = [
                logical.add_channel(each.name, data=np.nan_to_num(each.values, nan=-999.25), units=each.unit or None)
                for each in channels
            ]
            logical.add_frame(frame, channels=[depth, *logs], index_type="BOREHOLE-DEPTH")
    # The default buffer is 4 GB.
    file.write(path, output_chunk_size=2**22)
    return path


def write_labels_csv(well, path):
    rows = [(well.case.name, each.source, each.top_m, each.bottom_m, each.label) for each in well.labels]
    pl.DataFrame(rows, schema=["case", "source", "top_m", "bottom_m", "label"], orient="row").write_csv(path)
    return path

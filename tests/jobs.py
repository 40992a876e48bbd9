"""Small files of logging jobs, with what their headers say of the well and the job."""

import numpy as np

from tests.readers.small_files import las_text

FEBRUARY, JUNE = "12-FEB-2024", "2024-06-03"


def job_file(folder, name, tool="CBL", top=100, bottom=200, level=50, well="F-9", **header):
    """Write a LAS file of a CBL or of an impedance map, each with its own gamma ray. `level` sets its readings."""
    depths = np.arange(top, bottom + 0.25, 0.5)
    if tool == "CBL":
        curves, rows = ("CBL.MV", "GR.GAPI"), [(d, level + d % 3, level + d % 7) for d in depths]
    else:
        curves = (*(f"AIBK[{n}].MRAYL" for n in range(4)), "GR.GAPI")
        rows = [(d, *[level / 10 + d % 1] * 4, 100 + level + d % 5) for d in depths]
    stated = "".join(f"{key}. {value} :\n" for key, value in header.items())
    (folder / name).write_text(las_text(rows, ("DEPT.M", *curves), well=f"WELL. {well} :", parameters=stated))
    return folder / name


def files_by_case(workspace):
    return {case.name: sorted(file.name for file in workspace.header(case.name).files) for case in workspace.cases()}

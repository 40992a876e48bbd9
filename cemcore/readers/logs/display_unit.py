"""Whether a well is measured in metres or in feet, where its depths are counted in inches.

Some logging units count tenths of an inch in every country, so such an index says nothing about the well.
"""

from collections import Counter
from collections.abc import Sequence

from cemcore.domain import units
from cemcore.domain.cases import Finding
from cemcore.domain.units import DepthUnit
from cemcore.readers import names
from cemcore.readers.logs.raw import RawLog

# The range logged, total depths, the casing's shoe and top, and elevations: what people type in the well's own unit.
DEPTH_PARAMETERS = (
    "STRT",
    "STOP",
    "TD",
    "TDD",
    "TDL",
    "BLI",
    "TLI",
    "CBD",
    "CBLO",
    "CTOP",
    "EKB",
    "EDF",
    "EGL",
    "EPD",
    "APD",
)
_DEPTH_CURVES = (*names.DEPTH_NAMES, "tvd", "tvdss")
_CASING_PARAMETERS = ("CSIZ", "CDIA", "CSID", "THNO", "CWEI", "BS")


def is_counted_in_inches(unit: str) -> bool:
    """Tell an index in inches or tenths of them from one in feet or in a metric unit."""
    return units.display_unit(unit) == "ft" and units.factor(unit, units.METRES) != units.METRES_PER["ft"]


def well_unit(logs: Sequence[RawLog], findings: list[Finding]) -> DepthUnit:
    """Choose the unit of most of the file's other depths, or else metres for a casing in mm or kg/m, or else feet."""
    what = "Counted in inches"
    if not (evidence := _units_elsewhere(logs)):
        advice = "If the well is metric, choose metres (--display-unit m), or change that under Cases"
        what += ", and nothing says whether the well is in metres or in feet"
        findings.append(Finding("Depth", what, "Shown in feet", advice))
        return "ft"
    unit = Counter(unit for _, unit in evidence).most_common(1)[0][0]
    name = next(name for name, its_unit in evidence if its_unit == unit)
    findings.append(Finding("Depth", what, f"Shown in {unit}, going by the unit of {name}"))
    return unit


def _units_elsewhere(logs: Sequence[RawLog]) -> list[tuple[str, DepthUnit]]:
    """Name the file's other depths with their units, or else its metric casing sizes and weights."""
    parameters = [each for log in logs for each in log.parameters]
    curves = (channel for log in logs for frame in log.frames for channel in frame.channels)
    depths = [(each.name, each.unit) for each in parameters if each.name.upper() in DEPTH_PARAMETERS]
    depths += [(each.name, each.unit) for each in curves if names.key(each.name) in _DEPTH_CURVES]
    evidence = [
        (name, units.display_unit(unit))
        for name, unit in depths
        if units.factor(unit, units.METRES) and not is_counted_in_inches(unit)
    ]
    casing = (each for each in parameters if each.name.upper() in _CASING_PARAMETERS)
    # A casing in inches says nothing, as metric wells have those too.
    return evidence or [(each.name, "m") for each in casing if names.key(each.unit) in ("mm", "cm", "kgm")]

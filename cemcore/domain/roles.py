"""The one table of roles: what a channel can measure, how files name it, and how it is used and drawn."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from cemcore.domain import units

Tool = Literal["sonic", "ultrasonic"]


@dataclass(frozen=True)
class Measurement:
    """All that is known of one role."""

    title: str
    tool: Tool | None = None  # that logs it. It is hidden while the other tool's log is labelled blind
    curve_names: str = ""  # in order of preference, in lower case and without punctuation
    array_names: str = ""
    in_units: Mapping[str, units.Factors] = field(default_factory=dict)  # without any, it stays as it was logged
    believable: tuple[float, float] | None = None  # the range of the median in which a channel with no unit has ours
    graded: bool = False  # cement can be graded from it alone
    of_cement: bool = False  # a second one over the same depths is another pass
    brief: str = ""  # its name in a list of a case's main signals
    track: Literal["own", "standard", "on request"] = "own"  # the standard display has code for each of its roles
    scale: tuple[float, float] | None = None  # of its own track. Without one, that is the channel's usual range
    offered: bool = False  # a map that the team may add to what the model learns from

    def names(self, width: int) -> str:
        """Return the names of a channel this wide. There are none if the role cannot have that shape."""
        return self.curve_names if width == 1 else self.array_names


_DB_PER_METRE = {"dB/m": units.DECIBELS_PER_METRE}

ROLES = {
    "amplitude": Measurement(
        "CBL amplitude",
        "sonic",
        curve_names="cbl cblf cbl3 dcbl amp3ft am3f amp3 cbla cblamp cblamplitude amp amplitude",
        in_units={"mV": units.MILLIVOLTS, "%": units.PER_CENT},
        graded=True,
        of_cement=True,
        brief="CBL",
        track="standard",
    ),
    "transit_time": Measurement(
        "Transit time",
        "sonic",
        curve_names="tt tt3ft tt3f tt3 tm3 tt2 transittime traveltime",
        in_units={"µs": units.MICROSECONDS},
        believable=(100, 3000),
        brief="TT",
        track="standard",
    ),
    "waveform": Measurement(
        "VDL waveform",
        "sonic",
        array_names="vdl wf1 msg wmsg wvf5ft waveform wf",
        graded=True,
        of_cement=True,
        brief="VDL",
        track="standard",
    ),
    "impedance": Measurement(
        "Impedance map",
        "ultrasonic",
        array_names="aibk zc zp impedance",
        in_units={"MRayl": units.MRAYL},
        believable=(-1, 20),
        graded=True,
        of_cement=True,
        brief="Map",
        track="standard",
    ),
    "attenuation": Measurement(
        "Attenuation",
        "sonic",
        curve_names="atav attenuation",
        in_units=_DB_PER_METRE,
        graded=True,
        of_cement=True,
        brief="Attenuation",
        track="standard",
    ),
    "attenuation_sectors": Measurement(
        "Attenuation pads",
        "sonic",
        array_names="atc attenuation attenuationsectors",
        in_units=_DB_PER_METRE,
        graded=True,
        of_cement=True,
        brief="Pads",
        track="standard",
    ),
    "sectors": Measurement(
        "Sectors", "sonic", array_names="amps atc sectors sector amp", of_cement=True, brief="Sectors", track="standard"
    ),
    "flexural": Measurement(
        "Flexural attenuation",
        "ultrasonic",
        array_names="ufak uusitufak flexural flexuralattenuation",
        in_units=_DB_PER_METRE,
        brief="Flexural",
        scale=(0, 200),
        offered=True,
    ),
    "thickness": Measurement(
        "Casing thickness",
        "ultrasonic",
        array_names="thbk t2bk thickness casingthickness",
        in_units={"in": units.INCHES},
        brief="Thickness",
        offered=True,
    ),
    "gamma": Measurement(
        "Gamma ray", curve_names="gr gk1 ecgrstgc ecgr gredtc gamma gammaray", brief="GR", track="standard"
    ),
    "collars": Measurement("Collar locator", curve_names="ccl cclc cclu wccl collars", track="standard"),
    "eccentering": Measurement(
        "Eccentering",
        "ultrasonic",
        curve_names="ecce eccn ecc ecty eccentering",
        in_units={"in": units.INCHES},
        track="on request",
    ),
    "flags": Measurement(
        "Map flags", "ultrasonic", curve_names="uflg flags", array_names="uflg flags", track="on request"
    ),
    "tension": Measurement("Cable tension", curve_names="tens ten lten tension", track="on request"),
}
"""In the order in which roles are guessed: a name that suits two goes to the first whose unit it has."""

_NO_ROLE = Measurement("", track="on request")


def measurement(role: str | None) -> Measurement:
    """Look up a channel's role. A channel without one belongs to no tool and is used for nothing."""
    return ROLES.get(role or "", _NO_ROLE)

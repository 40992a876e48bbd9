"""The features, under the names and in the units that interpreters use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from cemcore.domain.cases import MEASURED_BY
from cemcore.domain.scales import Scale
from cemcore.learning.extra_features import CURVE, FUNCTION, TAGGED
from cemcore.learning.method import Dataset
from cemcore.learning.methods.amplitude_scale import index_shift

INDEX = "context"
"""The feature that the physics grades: the index, corrected and averaged over the metres around that read alike."""
_VERSIONS_OF_THE_INDEX = (
    *("index", "index_low", "index_high", "corrected"),
    *("floor_index", "bond_index", "solid", "likely_cover"),
)
_OF_BOTH_SOURCES = ("doubt", "collar", "channel", "expected_mrayl")


@dataclass(frozen=True)
class Measure:
    """A feature times `factor` is in `unit`. `digits` is how many decimals a rule gives it."""

    title: str
    unit: str = ""
    factor: float = 1.0
    digits: int = 2

    def format(self, value: float) -> str:
        """Write a value that is in `unit`."""
        return f"{value:.{self.digits}f} {self.unit}".replace(" %", "%").replace(" °", "°").strip()


def _share(title: str) -> Measure:
    return Measure(title, "%", 100, 0)


def _impedance(title: str) -> Measure:
    return Measure(title, "MRayl", digits=1)


_INDICES = {
    "sonic": Measure("Bond index"),
    "ultrasonic": _share("Solid coverage"),
    "combined": _share("Coverage by both logs"),
}
_MEASURES = {
    "amplitude": Measure("Amplitude", "mV", digits=1),
    "free_pipe_share": Measure("Amplitude against free pipe", "%", 100, 1),
    "free_pipe_mv": Measure("Free-pipe amplitude", "mV", digits=1),
    "full_bond_mv": Measure("Full-bond amplitude", "mV", digits=1),
    "floor_share": Measure("Quietest beds against free pipe", "%", 100, 1),
    "slurry_mrayl": _impedance("Impedance of the slurry"),
    "expected_mrayl": _impedance("Impedance expected of the slurry"),
    "own_cover": _share("Coverage by solids of any strength"),
    "formation": _share("Formation arrival against its strongest"),
    "rock": _share("Share with formation arrivals"),
    "ringing": Measure("Casing ringing"),
    "sector_spread": Measure("Bond index lost in the loudest sector"),
    "lead_us": Measure("Lead of the first arrival", "µs", digits=0),
    "fast_formation": _share("Share in fast formation"),
    "eccentering": _share("Share logged off centre"),
    "unchecked": _share("Share with no check on the amplitude"),
    "scale_check": Measure("What checks the amplitude", digits=0),
    "unaided": _share("Coverage without the job's slurry"),
    "in_fluid": _share("Share seen to be logged in fluid"),
    "doubt": Measure("Doubt of the calibration"),
    "collar": _share("Share in a collar"),
    "channel": Measure("Channel width", "°", 360, 0),
    "widest_gap": Measure("Widest fluid gap", "°", 360, 0),
    "liquid": _share("Liquid share"),
    "gas": _share("Gas share"),
    "patchy_gas": _share("Share with patchy gas"),
    "light_cement": _share("Share of light cement"),
    "galaxy": _share("Share in a galaxy pattern"),
    "azimuth_step_deg": Measure("Step between azimuths", "°", digits=0),
    "ring_step_m": Measure("Step between rings", "m"),
    "unseen": _share("Share with no reading"),
    "impedance": _impedance("Mean impedance"),
    "median_mrayl": _impedance("Median impedance"),
    "weakest_arc_mrayl": _impedance("Weakest 60° arc"),
    "strongest_arc_mrayl": _impedance("Strongest 60° arc"),
    "solid_impedance": _impedance("Impedance of the solid"),
    "over_2_6": _share("Share over 2.6 MRayl"),
    "over_3_5": _share("Share over 3.5 MRayl"),
}


def measure(feature: str, source: str) -> Measure:
    """Name a feature of a source. One that a user added keeps the name that she gave it."""
    prefix, name = _split(feature)
    if name == INDEX:
        return _INDICES[prefix or source]
    if name.startswith(TAGGED):
        return _share(f"Likeness to the {name.removeprefix(TAGGED).replace('_', ' ')} tags")
    found = _MEASURES.get(name, Measure(name.removeprefix(CURVE).removeprefix(FUNCTION)))
    return replace(found, title=f"{found.title} ({prefix})") if prefix and name in _OF_BOTH_SOURCES else found


def family(feature: str) -> str:
    """Return the feature that stands for this one: `amplitude` for its running medians, `INDEX` for any index."""
    prefix, name = _split(feature.partition("@")[0])
    name = INDEX if name in _VERSIONS_OF_THE_INDEX else name
    return f"{prefix}.{name}" if prefix else name


def pooled(datasets: Sequence[Dataset]) -> pl.DataFrame:
    """Stack the features of all the metres that train."""
    return pl.concat(each.features.filter(each.targets > 0) for each in datasets)


def graded_by(features: pl.DataFrame, source: str, scale: Scale) -> tuple[str, tuple[float, ...]]:
    """Return the feature in which the scale states its cut-offs, and those cut-offs in its measure's unit."""
    amplitude = "amplitude" if scale.amplitude_unit == "mV" else "free_pipe_share"
    if source == "sonic" and scale.amplitude_cutoffs and features[amplitude].count():
        return amplitude, scale.amplitude_cutoffs
    return INDEX, tuple(cutoff * _INDICES[source].factor for cutoff in scale.cutoffs(source))


def as_measured(features: pl.DataFrame, source: str, scale: Scale) -> pl.DataFrame:
    """Undo `on_scale`, so that the sonic `INDEX` is a bond index on a scale with amplitude cut-offs too."""
    if source == "ultrasonic":
        return features
    prefix = "sonic." if source == "combined" else ""
    sonic = features.select(pl.selectors.starts_with(prefix)).rename(lambda name: name.removeprefix(prefix))
    return features.with_columns(pl.col(prefix + INDEX) - pl.Series(index_shift(sonic, "sonic", scale)))


def _split(feature: str) -> tuple[str, str]:
    """Part a feature of the combined grade into its source and its name. Any other has no source."""
    prefix, _, name = feature.partition(".")
    return (prefix, name) if prefix in MEASURED_BY and name else ("", feature)

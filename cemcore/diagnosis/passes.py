"""Two passes of one well, metre by metre."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from cemcore.diagnosis.pieces import OtherPass
from cemcore.domain.cases import MEASURED_BY, CaseSummary, Source
from cemcore.domain.scales import Scale
from cemcore.domain.settings import CALIBRATIONS, QUANTITIES, Setting
from cemcore.domain.units import format_length
from cemcore.learning.method import Assessment
from cemcore.learning.methods.rules import draft

MEASURES: dict[Source, str] = {"sonic": "bond index", "ultrasonic": "solid coverage"}
REPEATS_WITHIN = 0.1  # a smaller difference is taken for the scatter between passes
FREE_PIPE_INDEX = 0.1  # below this bond index a metre is taken for free pipe
SAME_REFERENCE_WITHIN = 0.1  # a share of the value, and our rule of thumb for the scatter between tools
OFF_DEPTH_M = 0.5  # half a segment: a larger shift compares different metres
OTHER_PRESSURE_BAR = 7.0  # 100 psi, our rule of thumb for the least that could move the casing


@dataclass(frozen=True, eq=False)
class PassDifference:
    """For each source that both have: `top_m`, the `first` and `second` readings, and their `difference`.

    The difference is the second less the first, and null where either is invalid. `warnings` say what else than the
    cement may have made it.
    """

    metres: Mapping[Source, pl.DataFrame]
    warnings: tuple[str, ...]

    def lengths_m(self, source: Source) -> dict[str, int]:
        """How much reads better in the second pass, the same, and worse."""
        change = self.metres[source]["difference"].drop_nulls()
        better, worse = int((change > REPEATS_WITHIN).sum()), int((change < -REPEATS_WITHIN).sum())
        return {"better": better, "the same": len(change) - better - worse, "worse": worse}


def at_other_pressures(
    case: CaseSummary, field: Iterable[CaseSummary], pressures_bar: Mapping[int, float]
) -> list[tuple[CaseSummary, bool]]:
    """List the sonic logs of a case's well that were run at another pressure, each with whether that was higher.

    A pass that states no pressure is taken to have had none applied.
    """
    passes = (each for each in field if each.well == case.well and "sonic" in each.sources)
    above_bar = ((each, pressures_bar.get(each.id, 0) - pressures_bar.get(case.id, 0)) for each in passes)
    return [(each, bar > 0) for each, bar in above_bar if abs(bar) >= OTHER_PRESSURE_BAR]


def other_pass(name: str, is_higher: bool, assessment: Assessment, scale: Scale) -> OtherPass:
    """Grade another pass by the rules. It is evidence only where its own scale is checked, outside fast formation."""
    sonic = assessment.features["sonic"]
    is_sound = (sonic["unchecked"] <= 0.5) & (sonic["fast_formation"] == 0)
    return OtherPass(name, is_higher, draft({"sonic": sonic}, scale)["sonic"].filter(is_sound))


def differences(
    first: Mapping[Source, pl.DataFrame], second: Mapping[Source, pl.DataFrame]
) -> dict[Source, pl.DataFrame]:
    """Tabulate the index of two passes side by side, from their features, for each source that both have."""
    return {
        source: first[source]
        .select("top_m", first="index")
        .join(second[source].select("top_m", second="index"), on="top_m", how="full", coalesce=True)
        .with_columns(difference=pl.col("second") - pl.col("first"))
        .sort("top_m")
        for source in MEASURED_BY
        if source in first and source in second
    }


def common_references(before: Assessment, after: Assessment) -> tuple[list[Setting], list[Setting]]:
    """Return the settings that put each of two passes on the references of the first.

    A reference that the passes have in different units is left to each.
    """
    units = {each.key: each.unit for each in after.references if each.key in CALIBRATIONS and each.key in QUANTITIES}
    shared = [r for r in before.references if units.get(r.key) == r.unit]

    def settings(gain: float) -> list[Setting]:
        values = (each.value * (gain if each.key.endswith("_mv") else 1) for each in shared)
        return [
            Setting(each.key, value, "user", each.top_m, each.bottom_m)
            for each, value in zip(shared, values, strict=True)
            if QUANTITIES[each.key].lowest <= value <= QUANTITIES[each.key].highest
        ]

    return settings(1), settings(_gain(before, after))


def _gain(before: Assessment, after: Assessment) -> float:
    """Find how much louder the second tool reads, if both passes show free pipe at the same depths. Else it is 1."""
    old, new = ([each.value for each in side.references if each.key == "free_pipe_mv"] for side in (before, after))
    if not (old and new):
        return 1
    metres = differences(before.features, after.features)["sonic"].drop_nulls()
    still_free = metres.filter(pl.col("first") < FREE_PIPE_INDEX)["second"].to_numpy() < FREE_PIPE_INDEX
    return float(np.median(new) / np.median(old)) if still_free.sum() > len(still_free) / 2 else 1


def caveats(before: Assessment, after: Assessment, first: CaseSummary, second: CaseSummary) -> tuple[str, ...]:
    """Warn where the calibrations or the depths of two passes disagree."""
    return (*_recalibrated(before, after, first, second), *_off_depth(before, after, second))


def _recalibrated(before: Assessment, after: Assessment, one: CaseSummary, other: CaseSummary) -> list[str]:
    old, new = ({each.key: each for each in side.references} for side in (before, after))
    return [
        f"{old[key].title}: {old[key].value:.3g} {old[key].unit} in {one.name} and {new[key].value:.3g} "
        f"{new[key].unit} in {other.name}, so a change of verdict may be calibration."
        for key in CALIBRATIONS
        if key in old and key in new and abs(old[key].value / new[key].value - 1) >= SAME_REFERENCE_WITHIN
    ]


def _off_depth(before: Assessment, after: Assessment, other: CaseSummary) -> list[str]:
    from cemcore.signals.alignment import best_shift

    fixed_m, moving_m = (
        np.sort([(each.top_m + each.bottom_m) / 2 for each in side.detections if each.cause == "collar"])
        for side in (before, after)
    )
    shift_m = best_shift(moving_m, fixed_m)
    if shift_m is None or abs(shift_m) < OFF_DEPTH_M:
        return []
    way = f"{format_length(abs(shift_m), other.depth_unit)} {'shallower' if shift_m > 0 else 'deeper'}"
    return [f"The collars of {other.name} lie {way}. Give it a depth shift before trusting a thin difference."]

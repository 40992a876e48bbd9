"""Micro-annulus: a hairline gap at the casing. Wet, it fools the sonic tool; dry, the ultrasonic one."""

import numpy as np
import polars as pl

from cemcore.detectors.detector import LEAST_CONFIDENCE, SHORTEST_M, USUAL_CONFIDENCE, Found, Logs, detection
from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.cases import MEASURED_BY
from cemcore.signals.depth import quantile, stretches, sustained
from cemcore.signals.rings import FULL_COVER, LIGHT_MRAYL

DRY_GAS_PER_LIQUID = 0.25  # the least that a dry gap shows
_BOND_BY_MRAYL = {2.5: 0.7, 5.0: 1.0}  # a rule of thumb: what a full ring of foam gives, and one of neat cement

# Set on our simulator.
_MOSTLY = 0.65  # the least cover of the map at a wet gap, and the least bond index at a dry one
_SHORTFALL = 0.22  # how far the other source reads under that
_SURELY_CEMENT_MRAYL = 4.0
_DAMPED_BOND = 0.12  # pipe with a higher bond index is damped by more than mud


def expected_bond(impedance: Floats) -> Floats:
    """Estimate the bond index that a full ring of this impedance gives, on the references for neat cement."""
    return np.interp(impedance, [*_BOND_BY_MRAYL], [*_BOND_BY_MRAYL.values()])


def microannulus(tops_m: Floats, sonic: pl.DataFrame, ultrasonic: pl.DataFrame) -> tuple[Mask, Mask]:
    """Mark the metres that fit a wet micro-annulus, and those that fit a dry one.

    The two tables are features, with a row for each of `tops_m`.
    """
    bond, fast, off_centre = (sonic[name].to_numpy() for name in ("index", "fast_formation", "eccentering"))
    cover, gas, liquid, impedance = (ultrasonic[name].to_numpy() for name in ("context", "gas", "liquid", "impedance"))
    # Light cement with a full-bond reference of its own reads higher than the rule of thumb expects.
    usual = quantile(bond[(cover >= FULL_COVER) & (impedance < LIGHT_MRAYL) & (fast == 0)])
    shortfall = cover * np.fmax(expected_bond(impedance), usual) - bond
    wet = (cover >= _MOSTLY) & (shortfall > _SHORTFALL) & (fast < 0.5)
    # Pipe that rings freely against a weak solid may stand in heavy mud or settled barite.
    wet &= (impedance > _SURELY_CEMENT_MRAYL) | (bond > _DAMPED_BOND)
    dry = (bond >= _MOSTLY) & (bond - (1 - gas - liquid) > _SHORTFALL) & (off_centre < 0.5)
    dry &= gas > DRY_GAS_PER_LIQUID * liquid
    return sustained(tops_m, wet, SHORTEST_M, gap_m=1), sustained(tops_m, dry, SHORTEST_M, gap_m=1)


def _confidence(disagreement: float) -> float:
    return LEAST_CONFIDENCE + (USUAL_CONFIDENCE - LEAST_CONFIDENCE) * disagreement


def detect(logs: Logs) -> Found:
    """Find where the two sources disagree as they do at a wet or a dry gap."""
    if len(logs.features) < len(MEASURED_BY):
        return Found()
    sonic = logs.features["sonic"]
    ultrasonic = sonic.select("top_m").join(logs.features["ultrasonic"], "top_m", "left", maintain_order="left")
    tops_m = sonic["top_m"].to_numpy().astype(float)
    wet, dry = microannulus(tops_m, sonic, ultrasonic)
    bond, cover, gas = sonic["index"].to_numpy(), ultrasonic["corrected"].to_numpy(), ultrasonic["gas"].to_numpy()
    centres, found = tops_m + 0.5, []
    for rows in stretches(centres, wet):
        index, solid = quantile(bond[rows]), quantile(cover[rows])
        evidence = f"The bond index is {index:.2f} where the map is {solid:.0%} solid, as with a liquid-filled gap."
        found.append(detection(centres, rows, "microannulus", _confidence(solid - index), evidence))
    for rows in stretches(centres, dry):
        index, share = quantile(bond[rows]), quantile(gas[rows])
        evidence = f"The map reads {share:.0%} gas where the bond index is {index:.2f}, as with a dry gap."
        found.append(detection(centres, rows, "microannulus", _confidence(share), evidence))
    return Found(found)

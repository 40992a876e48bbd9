"""When the casing and formation waves reach a sonic receiver, and how strong they are."""

from dataclasses import dataclass

import numpy as np

from cemcore.domain.arrays import Floats, Mask
from cemcore.domain.units import METRES_PER
from cemcore.simulate.annulus import Annulus
from cemcore.simulate.fields import smooth
from cemcore.simulate.plan import WellPlan

NEAR_FT, FAR_FT = 3.0, 5.0
STEEL_US_FT = 57.0
BORE_OVER_OD = 0.89
SHEATH_US = 6.0
# Our own choices. Liquid in a hairline gap frees the casing to ring, yet still passes sound to the rock.
BOND_LOST_WET, BOND_LOST_DRY, COUPLING_LOST = 0.82, 0.08, 0.3  # shares, at a fully open micro-annulus
FADING_OFFSET_IN = 0.36  # this far off centre, the arrival has fallen to 1/e


@dataclass(frozen=True, eq=False)
class Arrivals:
    """Curves on the sonic depths. Strengths are first peaks, with that of free pipe as 1."""

    casing: Floats
    casing_us: Floats
    formation: Floats
    formation_us: Floats
    slowness_us_ft: Floats
    past_collar_m: Floats  # from the end of the tool's span to the nearest collar; negative while it is spanned
    valid: Mask


def arrivals_at(
    plan: WellPlan, annulus: Annulus, coverage: Floats, spacing_ft: float, grip: Floats, contrast: Floats
) -> Arrivals:
    """`coverage` is on the annulus's depths. `grip` scales the bond and `contrast` the formation wave."""
    rows = annulus.rows_at(plan.depths_m())
    span_m = spacing_ft * METRES_PER["ft"]

    def averaged(values: Floats) -> Floats:
        """Average a curve over the pipe between the transmitter and the receiver."""
        return smooth(values, annulus.depth_m, span_m / np.sqrt(12))[rows]

    valid, eccentering_in = annulus.valid[rows], annulus.eccentering_in[rows]
    bond = averaged(coverage * (1 - BOND_LOST_WET * annulus.wet_gap - BOND_LOST_DRY * annulus.dry_gap)) * grip
    coupling = averaged(coverage * (1 - COUPLING_LOST * annulus.wet_gap - COUPLING_LOST * annulus.dry_gap))
    past_collar_m = annulus.collar_distance_m[rows] - span_m / 2
    on_collar = np.clip(0.5 - past_collar_m / 0.25, 0, 1)
    # Off centre, the paths round the pipe differ in length, so they arrive early and partly cancel.
    received = valid * np.exp(-((eccentering_in / FADING_OFFSET_IN) ** 2))
    decay = plan.far_decay if spacing_ft == FAR_FT else 1.0
    cement_mrayl = averaged(plan.cement_mrayl_at(annulus.depth_m))
    damped = plan.full_bond_share(cement_mrayl) ** (bond * decay)
    casing = damped * (1 - 0.5 * on_collar * (1 - bond))

    fluid_us = (BORE_OVER_OD * plan.casing_od_in - 2 * eccentering_in) * plan.fluid_us_ft / 12 + plan.lag_us
    slowness_us_ft = averaged(annulus.slowness_us_ft)
    stiffness = np.interp(slowness_us_ft, (48, 65, 130), (0.42, 0.3, 0.14))
    return Arrivals(
        casing=casing * received,
        casing_us=fluid_us + spacing_ft * STEEL_US_FT + 5 * on_collar,
        formation=coupling**1.5 * stiffness * contrast * received,
        formation_us=fluid_us + spacing_ft * slowness_us_ft + SHEATH_US,
        slowness_us_ft=slowness_us_ft,
        past_collar_m=past_collar_m,
        valid=valid,
    )

"""Simulated wells: an annulus is modelled first, and the logs, the labels and the truth all follow from it.

The numbers in its formulas are our own choices, which make the logs look real, unless a comment names their source.
"""

from cemcore.simulate.demo import demo_wells
from cemcore.simulate.labelling import Standard
from cemcore.simulate.layout import Scenario
from cemcore.simulate.plan import WellPlan, random_plan
from cemcore.simulate.traits import with_field_traits
from cemcore.simulate.truth import Truth
from cemcore.simulate.well import SimulatedWell, simulate_well

__all__ = [
    "Scenario",
    "SimulatedWell",
    "Standard",
    "Truth",
    "WellPlan",
    "demo_wells",
    "random_plan",
    "simulate_well",
    "with_field_traits",
]

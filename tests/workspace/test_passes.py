"""Two passes of one well. Beds are 40 m thick, from 1,000 m down."""

from dataclasses import replace

import numpy as np
import pytest

from cemcore import InputError
from cemcore.domain.context import Item
from cemcore.domain.zones import Zone
from tests.synthetic import CURVES, Well, user

SONIC = Well(beds=(0, 0.5, 1, 1), roles=CURVES, settings=user(free_pipe_mv=62, full_bond_mv=3.1))
BOTH = replace(SONIC, roles=(*CURVES, "impedance"))


def test_identical_readings_are_the_same_in_two_passes_whatever_their_own_references(workspace):
    before = Well(beds=(0, 0.3, 0.5, 0.6, 0.6, 0.6), roles=CURVES).case()
    workspace.add_case(before)
    workspace.set_settings("Test", user(full_bond_mv=10))
    cbl = before.channel("amplitude")
    for name, gain in (("Squeezed", 1), ("Quieter tool", 0.7)):
        values = gain * np.where((cbl.depth_m >= 1040) & (cbl.depth_m < 1080), 0.2, 1) * cbl.values
        channels = [replace(cbl, values=values) if each.role == "amplitude" else each for each in before.channels]
        workspace.add_case(replace(before, name=name, channels=tuple(channels)))
        workspace.set_settings(name, user(full_bond_mv=2 * gain))
        assert workspace.compare_passes("Test", name, own_references=True).lengths_m("sonic")["worse"] > 100
        lengths_m = workspace.compare_passes("Test", name).lengths_m("sonic")
        assert lengths_m == pytest.approx({"better": 40, "the same": 200, "worse": 0}, abs=2)


def test_two_passes_differ_only_where_the_squeeze_went(workspace):
    workspace.add_case(BOTH.case())
    squeezed = workspace.add_case(replace(BOTH, beds=(0, 1, 1, 1), seed=1).case()).case
    difference = workspace.compare_passes("Test", squeezed)
    assert difference.warnings == ()
    for source in ("sonic", "ultrasonic"):
        assert difference.lengths_m(source) == pytest.approx({"better": 40, "the same": 120, "worse": 0}, abs=2)
    workspace.set_settings(squeezed, user(free_pipe_mv=80, sonic_shift_m=2, ultrasonic_shift_m=2))
    warnings = " ".join(workspace.compare_passes("Test", squeezed).warnings)
    assert "may be calibration" in warnings
    assert "2 m deeper" in warnings
    workspace.update_case(squeezed, well="Elsewhere")
    with pytest.raises(InputError, match="not another pass"):
        workspace.compare_passes("Test", squeezed)


def test_the_field_follows_a_pass_under_pressure(workspace):
    def reasons():
        return workspace.field_table()["reason"].to_list()

    workspace.add_case(replace(SONIC, wet_gap=(85, 145)).case())
    workspace.change_zones("Test", [Zone(1090, 1140, "Seal")])
    second = workspace.add_case(SONIC.case()).case
    workspace.change_context(second, [Item("pressure", pressure_bar=70)])
    assert "micro-annulus" in workspace.diagnose("Test").verdicts[0].reason
    assert "micro-annulus" in reasons()[0]
    workspace.update_case(second, well="Elsewhere")
    assert "micro-annulus" not in reasons()[0]

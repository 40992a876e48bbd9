"""Verdicts on small logs with known answers. Beds are 40 m thick, from 1,000 m down."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cemcore import InputError
from cemcore.diagnosis.isolation import judge
from cemcore.domain.cases import Case, Channel
from cemcore.domain.labels import SETTLED, Label
from cemcore.domain.scales import BUILT_IN_SCALES
from cemcore.domain.settings import Setting
from cemcore.domain.zones import Rule, Zone
from cemcore.simulate import WellPlan, simulate_well
from tests.synthetic import CURVES, Well, impedance, user

FT = 0.3048
SONIC = Well(beds=(0, 0.5, 1, 1), roles=CURVES, settings=user(free_pipe_mv=62, full_bond_mv=3.1))
BOTH = replace(SONIC, roles=(*CURVES, "impedance"))
GOOD, POOR, FREE = (1090, 1140), (1042, 1078), (1002, 1036)


@pytest.fixture
def verdict(workspace):
    def of(depths, **options):
        return workspace.diagnose("Test", [Zone(*depths)], **options).verdicts[0]

    return of


def striped(well, span):
    image = impedance(well)
    image[well.within(span), :7] = 1.5  # 90% of each ring stays solid
    return well.case(impedance=image)


def test_the_public_log_with_no_labels_and_no_options(workspace, logs):
    case = workspace.import_log(logs / "cement" / "29757-CBL.las").case
    zones = [Zone(top * FT, bottom * FT) for top, bottom in ((100, 350), (800, 1500), (500, 2000), (6920, 7280))]
    diagnosis = workspace.diagnose(case, zones)
    dry, free, collared, skipping = diagnosis.verdicts
    assert diagnosis.top_of_cement.depth_m / FT == pytest.approx(2055, abs=30)
    assert (dry.verdict, free.verdict, skipping.verdict) == ("cannot_tell", "fails_rule", "meets_rule")
    assert "above the fluid level" in dry.reason
    assert sum(500 < depth_m / FT < 2000 for depth_m in diagnosis.collars_m) == 32
    assert collared.good.cumulative_m == 0
    assert diagnosis.intervals.filter(pl.col("bottom_m") > 500 * FT, pl.col("top_m") < 2000 * FT)["grade"].max() == 1


@pytest.mark.parametrize("scale", BUILT_IN_SCALES, ids=lambda scale: scale.name)
def test_good_cement_meets_the_rule_and_poor_cement_fails_it_on_any_scale(workspace, verdict, scale):
    workspace.add_case(BOTH.case())
    good, poor = verdict(GOOD, scale=scale.name), verdict(POOR, scale=scale.name)
    assert (good.verdict, good.good.longest_m, good.good.cumulative_m) == ("meets_rule", 50, 50)
    assert (poor.verdict, poor.good.cumulative_m) == ("fails_rule", 0)
    assert "sonic alone" not in good.reason
    assert workspace.diagnose("Test", scale=scale.name).top_of_cement.depth_m == pytest.approx(1040, abs=1)


def test_a_verdict_from_sonic_alone_says_what_it_cannot_see(workspace, verdict):
    workspace.add_case(SONIC.case())
    assert verdict(GOOD).verdict == "meets_rule"
    assert all("narrow channels cannot be seen" in verdict(depths).reason for depths in (GOOD, POOR))


@pytest.mark.parametrize(
    ("beds", "top_m"), [((1, 1), None), ((0, 0), None), ((1, 1, 0, 1), None), ((0, 0, 0.25, 0, 1), 1160)]
)
def test_the_top_of_cement_needs_free_pipe_above_and_cement_below(workspace, beds, top_m):
    workspace.add_case(replace(SONIC, beds=beds).case())
    assert workspace.diagnose("Test").top_of_cement.depth_m == pytest.approx(top_m, abs=1)


def test_a_thin_patch_in_free_pipe_is_not_the_top_of_cement(workspace):
    well = replace(SONIC, beds=(0, 0, 1))
    amplitude = np.where(well.within((20, 24)), 10, well.case().channel("amplitude").values)
    workspace.add_case(well.case(amplitude=amplitude))
    assert workspace.diagnose("Test").top_of_cement.depth_m == pytest.approx(1080, abs=1)


def test_a_channel_breaks_the_length_even_where_an_expert_grades_it_good(workspace, verdict):
    workspace.add_case(striped(BOTH, (105, 125)))
    workspace.add_labels("Test", [Label(1080, 1160, "combined", 5, "Ada")])
    broken = verdict(GOOD)
    assert (broken.verdict, broken.good.longest_m) == ("fails_rule", pytest.approx(15, abs=1))
    assert "A channel connects 1,10" in broken.reason
    assert verdict(GOOD, rule=Rule(cumulative_m=25)).verdict == "meets_rule"
    workspace.add_tag("Test", 1100, 1130, "galaxy")
    assert verdict(GOOD).verdict == "meets_rule"


def test_one_metre_short_of_cover_breaks_the_length_though_the_model_smooths_it_over(workspace, verdict):
    well = replace(BOTH, beds=(0, 0.5, 0.88, 0.88))
    turn = (np.arange(well.azimuths) + 25 * (well.depth[:, None] // 1)) % well.azimuths
    fluid = (turn < 9 + 3 * well.within((115, 116))[:, None]) | well.within((0, 80))[:, None]
    workspace.add_case(well.case(impedance=impedance(well, fluid)))
    workspace.train()
    assert (verdict(GOOD).verdict, verdict((1117, 1155)).verdict) == ("fails_rule", "meets_rule")
    broken = workspace.diagnose("Test").intervals.filter(reason="the map reads under the cut-off")
    assert broken.select("top_m", "bottom_m", "grade").rows() == [(1115, 1116, 5)]
    workspace.add_labels("Test", [Label(1110, 1120, "sonic", 5, "Ada")])
    assert verdict(GOOD).verdict == "fails_rule"
    workspace.add_labels("Test", [Label(1110, 1120, "combined", 5, "Ada")])
    assert verdict(GOOD).verdict == "meets_rule"
    assert "rests on labels" in verdict(GOOD).reason


def test_missing_unlogged_and_tagged_depth_never_counts_whatever_the_labels(workspace, verdict):
    amplitude = np.where(SONIC.within((110, 115)), np.nan, SONIC.case().channel("amplitude").values)
    workspace.add_case(SONIC.case(amplitude=amplitude))
    workspace.add_labels("Test", [Label(1080, 1300, source, 5, "Ada") for source in ("sonic", "combined")])
    gap, past = verdict(GOOD), verdict((1140, 1200))
    assert (gap.verdict, gap.good.cumulative_m) == ("cannot_tell", pytest.approx(45, abs=0.3))
    assert (past.verdict, past.good.cumulative_m) == ("cannot_tell", pytest.approx(20, abs=0.2))
    assert "not logged" in past.reason
    assert verdict((1120, 1155)).verdict == "meets_rule"
    workspace.add_tag("Test", 1130.2, 1130.4, "bad_data")
    assert verdict((1120, 1155)).verdict == "cannot_tell"


def test_a_pass_within_the_doubt_of_an_assumed_calibration_cannot_be_told(workspace, verdict):
    workspace.add_case(replace(SONIC, beds=(0.86,) * 4, settings=user(casing_od_in=7)).case())
    doubted = verdict(GOOD)
    assert (doubted.verdict, doubted.good.longest_m) == ("cannot_tell", 50)
    assert "assumed calibration" in doubted.reason
    workspace.set_settings("Test", SONIC.settings)
    assert verdict(GOOD).verdict == "meets_rule"


def test_a_pass_on_uncertain_grades_cannot_be_told(workspace, verdict):
    workspace.add_case(
        SONIC.case(
            amplitude=np.random.default_rng(0).normal(62 * 0.05**0.805, 0.05, len(SONIC.depth)),
            transit_time=np.full(len(SONIC.depth), 275.0),
        )
    )
    assert verdict(GOOD).verdict == "cannot_tell"
    assert "uncertain" in verdict(GOOD).reason


@pytest.mark.parametrize("trained", [False, True])
def test_fast_formation_needs_the_map_or_an_expert_and_a_draft_is_neither(workspace, verdict, trained):
    workspace.add_case(replace(SONIC, fast=(108, 122)).case())
    workspace.add_case(replace(replace(BOTH, fast=(108, 122)).case(), name="Mapped"))
    workspace.add_labels("Test", [Label(1080, 1160, "sonic", 5, "Ada", assisted=True)])
    if trained:
        workspace.train()
    assert verdict(GOOD).verdict == "cannot_tell"
    assert "fast formation" in verdict(GOOD).reason
    assert workspace.diagnose("Mapped", [Zone(*GOOD)]).verdicts[0].verdict == "meets_rule"
    workspace.add_labels("Test", [Label(1100, 1130, "sonic", 5, "Bo")])
    assert (verdict(GOOD).verdict, verdict(GOOD).labelled_m) == ("meets_rule", 30)


def test_a_label_overrides_the_model_both_ways_however_thin(workspace, verdict):
    workspace.add_case(BOTH.case())
    workspace.add_labels("Test", [Label(*FREE, "combined", 5, "Ada"), Label(1115.1, 1115.4, "sonic", 2, "Bo")])
    assert (verdict(FREE).verdict, verdict(GOOD).verdict) == ("meets_rule", "fails_rule")
    whose = workspace.intervals("Test").filter(basis="label").select("top_m", "bottom_m", "author")
    assert whose.rows() == [(*FREE, "Ada"), (1115.1, 1115.4, "Bo")]


def test_a_good_label_on_one_source_does_not_silence_the_other(workspace, verdict):
    workspace.add_case(BOTH.case())
    workspace.add_labels("Test", [Label(*FREE, "sonic", 5, "Ada")])
    assert verdict(FREE).verdict == "fails_rule"


def test_interpreters_who_disagree_leave_it_open_until_it_is_settled(workspace, verdict):
    workspace.add_case(BOTH.case())
    workspace.add_labels("Test", [Label(1110, 1120, "combined", 3, "Ada"), Label(*GOOD, "combined", 5, "Bo")])
    assert verdict(GOOD).verdict == "cannot_tell"
    workspace.add_labels("Test", [Label(1110, 1120, "combined", 5, SETTLED)], author="Cy")
    assert verdict(GOOD).verdict == "meets_rule"


def test_labels_on_another_scale_are_not_passed_over(workspace, verdict):
    workspace.add_case(BOTH.case())
    workspace.add_case(replace(BOTH.case(), name="Other"))
    workspace.add_labels("Other", [Label(1000, 1160, "combined", 1, "Ada")], "five")
    workspace.add_labels("Test", [Label(1110, 1120, "combined", 1, "Ada")], "good_bad")
    assert (verdict(GOOD).verdict, verdict(GOOD, scale="five").verdict) == ("fails_rule", "cannot_tell")


def test_the_stored_rule_and_the_earlier_report(workspace):
    workspace.add_case(BOTH.case())
    zones = [Zone(*POOR, "A", reported="good"), Zone(*GOOD, "B", reported="good"), Zone(1200, 1300, reported="bad")]
    workspace.change_zones("Test", zones)
    diagnosis = workspace.diagnose("Test")
    assert [each.agrees for each in diagnosis.verdicts] == [False, True, None]
    assert diagnosis.agreement.startswith("Agrees with the earlier report in 1 of 3 zones")
    workspace.set_rule(Rule(continuous_m=60))
    assert "only 50 m long" in workspace.diagnose("Test").verdicts[1].reason
    with pytest.raises(InputError, match="continuous or a cumulative"):
        Rule(0, 0)


def test_no_planted_channel_counts_as_good(workspace):
    well = simulate_well(WellPlan(seed=3, class_shares=(0, 0, 0, 0, 1), narrow_channel_share=0.4))
    channels = [Zone(each.top_m + 1, each.bottom_m - 1) for each in well.truth.scenarios if each.cause == "channel"]
    verdicts = workspace.diagnose(workspace.add_case(well.case).case, channels, Rule(continuous_m=5)).verdicts
    assert len(channels) > 3
    assert "meets_rule" not in {each.verdict for each in verdicts}


def test_identical_readings_are_the_same_in_two_passes_whatever_their_own_references(workspace):
    before = Well(beds=(0, 0.3, 0.5, 0.6, 0.6, 0.6)).case()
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


@given(st.text("ggggdcpu", min_size=1, max_size=30), st.integers(-3, 10), st.integers(1, 30), st.integers(1, 6))
def test_a_zone_meets_on_sure_metres_alone_and_fails_only_if_nothing_could_save_it(letters, top, length, needed):
    states = {"g": "good", "d": "doubtful", "c": "channel", "p": "poor", "u": "unknown"}
    ledger = pl.DataFrame({"top_m": np.arange(float(len(letters))), "state": [states[x] for x in letters]})
    ledger = ledger.with_columns(
        bottom_m=pl.col("top_m") + 1,
        reason=pl.lit("why"),
        basis=pl.lit("model"),
        mapped=True,
        sonic_alone=False,
        lifted=False,
        unread=pl.lit(""),
    )
    inside = "".join(letters[k] if 0 <= k < len(letters) else "u" for k in range(top, top + length))
    hoped = inside.replace("d", "g").replace("u", "g")
    found = judge(Zone(top, top + length), ledger, Rule(continuous_m=needed), "m")
    assert (found.verdict == "meets_rule") == ("g" * needed in inside)
    assert (found.verdict == "fails_rule") == ("g" * needed not in hoped and set(inside) != {"u"})
    assert found.good.cumulative_m == inside.count("g") + inside.count("d")


def test_a_pass_that_rests_on_a_label_against_the_log_says_so(workspace, verdict):
    workspace.add_case(SONIC.case())
    workspace.add_labels("Test", [Label(*POOR, "combined", 5), Label(*GOOD, "combined", 5)])
    assert verdict(POOR).verdict == "meets_rule"
    assert "rests on labels: the model reads 36 m of it as less than good" in verdict(POOR).reason
    assert "rests on labels" not in verdict(GOOD).reason


@pytest.mark.parametrize(("loudest", "expected"), [(1.2, "meets_rule"), (6, "cannot_tell")])
def test_a_loud_maximum_of_the_sectors_casts_doubt(workspace, verdict, loudest, expected):
    case = SONIC.case()
    mean = replace(case.channel("amplitude"), name="AMPAVG", role=None)
    highest = replace(mean, name="AMPMAX", values=loudest * mean.values)
    workspace.add_case(replace(case, channels=(*case.channels, mean, highest)))
    assert verdict(GOOD).verdict == expected


@pytest.mark.parametrize("cement", [2.9, 6])
def test_a_second_heavier_mud_never_passes_on_the_map_alone(workspace, verdict, cement):
    depth_m = 1000 + np.arange(3000) / 10
    level, noise = (np.repeat(each, (1000, 500, 1500))[:, None] for each in ((1.5, 2.4, cement), (0.25, 0.5, 0.65)))
    image = np.random.default_rng(0).normal(level, noise, (3000, 72)).astype(np.float32)
    header = (Setting("solid_mrayl", 2.6, "header"),)
    workspace.add_case(Case("Test", "Test", (Channel("AIBK", "MRayl", depth_m, image, "impedance"),), settings=header))
    assert verdict((1102, 1148)).verdict == ("fails_rule" if cement > 3 else "cannot_tell")
    assert verdict((1200, 1280)).verdict == ("meets_rule" if cement > 3 else "cannot_tell")


def with_a_loud_sector(well):
    sectors = np.repeat(well.case().channel("amplitude").values[:, None], 8, axis=1)
    sectors[well.within((85, 145)), 3] *= 2
    return sectors


@pytest.mark.parametrize(("rows", "dead"), [(slice(None), np.nan), (slice(None), 0), (slice(None, None, 40), np.nan)])
def test_a_dead_pad_hides_no_channel_at_another(workspace, verdict, rows, dead):
    sectors = with_a_loud_sector(SONIC)
    sectors[rows, 7] = dead
    workspace.add_case(SONIC.case(sectors=sectors))
    assert "A channel connects" in verdict(GOOD).reason


def test_the_sectors_show_a_channel_below_the_end_of_the_map(workspace, verdict):
    image = impedance(BOTH)
    image[BOTH.within((80, 200))] = np.nan
    workspace.add_case(BOTH.case(sectors=with_a_loud_sector(BOTH), impedance=image))
    assert "A channel connects" in verdict(GOOD).reason

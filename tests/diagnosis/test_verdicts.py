"""Verdicts on small logs with known answers. Beds are 40 m thick, from 1,000 m down."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cemcore import InputError
from cemcore.diagnosis import questions
from cemcore.diagnosis.findings import Finding
from cemcore.diagnosis.isolation import MOST_WORDS, judge
from cemcore.diagnosis.ledger import TOOLS, Ledger
from cemcore.diagnosis.other_scales import poor_labels
from cemcore.domain.cases import Case, Channel
from cemcore.domain.labels import SETTLED, Label
from cemcore.domain.scales import BUILT_IN_SCALES, GOOD_BAD
from cemcore.domain.settings import Setting
from cemcore.domain.zones import Rule, Zone
from cemcore.simulate import WellPlan, simulate_well
from tests.diagnosing import answers, diagnosed, judged, tag
from tests.synthetic import CURVES, Well, casing_share, impedance, user

SONIC = Well(beds=(0, 0.5, 1, 1), roles=CURVES, settings=user(free_pipe_mv=62, full_bond_mv=3.1))
BOTH = replace(SONIC, roles=(*CURVES, "impedance"))
SONIC_LOG, BOTH_LOGS = SONIC.case(), BOTH.case()
GOOD, POOR, FREE = (1090, 1140), (1042, 1078), (1002, 1036)


def ada(depths, label, source="combined", **flags):
    return Label(*depths, source, label, "Ada", **flags)


@pytest.mark.parametrize("scale", BUILT_IN_SCALES, ids=lambda scale: scale.name)
def test_good_cement_meets_the_rule_and_poor_cement_fails_it_on_any_scale(scale):
    diagnosis = diagnosed(BOTH_LOGS, [GOOD, POOR], scale=scale)
    good, poor = diagnosis.verdicts
    assert (good.verdict, good.good.longest_m, good.good.cumulative_m, answers(good)) == ("meets_rule", 50, 50, {})
    assert (poor.verdict, poor.good.cumulative_m, answers(poor)["good"]) == ("fails_rule", 0, "no")
    assert diagnosis.top_of_cement.depth_m == pytest.approx(1040, abs=1)


def test_a_verdict_names_its_evidence_and_what_that_cannot_see():
    alone, mapped = judged(SONIC_LOG, GOOD), judged(BOTH_LOGS, GOOD)
    assert alone.reason == "Sure cement runs for 50 m at 1,090–1,140 m (30 m needed). Evidence: amplitude only."
    assert "narrow channels cannot be seen" in alone.check("measured").sentence
    assert (mapped.evidence, "narrow" in mapped.check("measured").sentence) == ("amplitude and map", False)


@pytest.mark.parametrize(
    ("beds", "top_m"), [((1, 1), None), ((0, 0), None), ((1, 1, 0, 1), None), ((0, 0, 0.25, 0, 1), 1160)]
)
def test_the_top_of_cement_needs_free_pipe_above_and_cement_below(beds, top_m):
    assert diagnosed(replace(SONIC, beds=beds).case()).top_of_cement.depth_m == pytest.approx(top_m, abs=1)


def test_a_channel_breaks_the_length_even_where_an_expert_grades_it_good():
    image = impedance(BOTH)
    image[BOTH.within((105, 125)), :7] = 1.5  # 90% of each ring stays solid
    case, labels = BOTH.case(impedance=image), [ada((1080, 1160), 5)]
    broken = judged(case, GOOD, labels=labels)
    assert (broken.verdict, broken.good.longest_m) == ("fails_rule", pytest.approx(15, abs=1))
    assert ("A channel connects 1,10" in broken.reason, answers(broken)) == (True, {"agreed": "no"})
    assert judged(case, GOOD, labels=labels, rule=Rule(cumulative_m=25)).verdict == "meets_rule"
    assert judged(case, GOOD, labels=labels, tags=[tag(1100, 1130, "galaxy")]).verdict == "meets_rule"


def with_one_short_metre(step_m):
    well = replace(BOTH, beds=(0, 0.5, 0.88, 0.88), step_m=step_m)
    turn = (np.arange(well.azimuths) + 25 * (well.depth[:, None] // 1)) % well.azimuths
    fluid = (turn < 9 + 3 * well.within((115, 116))[:, None]) | well.within((0, 80))[:, None]
    return well.case(impedance=impedance(well, fluid))


def test_one_metre_short_of_cover_breaks_the_length_though_the_model_smooths_it_over():
    case = with_one_short_metre(BOTH.step_m)
    diagnosis = diagnosed(case, [GOOD, (1117, 1155)], by_model=True)
    assert [each.verdict for each in diagnosis.verdicts] == ["fails_rule", "meets_rule"]
    broken = diagnosis.intervals.filter(reason="the map reads under the cut-off")
    assert broken.select("top_m", "bottom_m", "grade").rows() == [(1115, 1116, 5)]
    assert judged(case, GOOD, by_model=True, labels=[ada((1110, 1120), 5, "sonic")]).verdict == "fails_rule"
    assert "rests on labels" in judged(case, GOOD, by_model=True, labels=[ada((1110, 1120), 5)]).reason


@pytest.mark.parametrize(("step_m", "verdict"), [(0.25, "fails_rule"), (1, "cannot_tell")])
def test_a_ring_or_two_of_a_coarse_map_fail_no_zone(step_m, verdict):
    well = Well((0, 0.5, 1, 1), ("impedance",), step_m=step_m)
    image = impedance(well)
    image[well.within((115, 117)), :14] = 1.5
    good, poor = diagnosed(well.case(impedance=image), [GOOD, POOR]).verdicts
    assert (good.verdict, poor.verdict) == (verdict, "fails_rule")
    assert (good.step.action == "Import a finer map") == (verdict == "cannot_tell")


def test_missing_unlogged_and_tagged_depth_never_counts_whatever_the_labels():
    case = SONIC.case(amplitude=np.where(SONIC.within((110, 115)), np.nan, SONIC_LOG.channel("amplitude").values))
    labels = [ada((1080, 1300), 5, source) for source in ("sonic", "combined")]
    gap, past, whole = diagnosed(case, [GOOD, (1140, 1200), (1120, 1155)], labels=labels).verdicts
    assert (gap.verdict, gap.good.cumulative_m) == ("cannot_tell", pytest.approx(45, abs=0.3))
    assert (past.verdict, past.good.cumulative_m) == ("cannot_tell", pytest.approx(20, abs=0.2))
    assert ("not logged" in past.reason, answers(past)["measured"], whole.verdict) == (True, "no", "meets_rule")
    assert judged(case, (1120, 1155), labels=labels, tags=[tag(1130.2, 1130.4, "bad_data")]).verdict == "cannot_tell"


def test_a_pass_on_uncertain_grades_cannot_be_told():
    well = replace(SONIC, beds=(0, 0.5, 0.806, 0.806))
    quiet = 62 * casing_share(well) * np.random.default_rng(0).normal(1, 0.01, len(well.depth))
    close = judged(well.case(amplitude=quiet), GOOD)
    assert (close.verdict, "too near the cut-off" in close.reason) == ("cannot_tell", True)


@pytest.mark.parametrize("by_model", [False, True])
def test_fast_formation_needs_the_map_or_an_expert_and_a_draft_is_neither(by_model):
    case, draft = replace(SONIC, fast=(108, 122)).case(), ada((1080, 1160), 5, "sonic", assisted=True)
    hidden = judged(case, GOOD, by_model=by_model, labels=[draft])
    assert (hidden.verdict, "fast formation" in hidden.reason) == ("cannot_tell", True)
    assert judged(replace(BOTH, fast=(108, 122)).case(), GOOD, by_model=by_model).verdict == "meets_rule"
    labelled = judged(case, GOOD, by_model=by_model, labels=[draft, ada((1100, 1130), 5, "sonic")])
    assert (labelled.verdict, labelled.labelled_m, "rests on labels" in labelled.reason) == ("meets_rule", 30, True)


def test_a_label_overrides_the_model_both_ways_however_thin():
    labels = [ada(FREE, 5), Label(1115.1, 1115.4, "sonic", 2, "Bo")]
    diagnosis = diagnosed(BOTH_LOGS, [FREE, GOOD], labels=labels)
    assert [each.verdict for each in diagnosis.verdicts] == ["meets_rule", "fails_rule"]
    whose = diagnosis.intervals.filter(basis="label").select("top_m", "bottom_m", "author")
    assert whose.rows() == [(*FREE, "Ada"), (1115.1, 1115.4, "Bo")]


def test_a_good_label_on_one_source_does_not_silence_the_other():
    assert judged(BOTH_LOGS, FREE, labels=[ada(FREE, 5, "sonic")]).verdict == "fails_rule"


def test_interpreters_who_disagree_leave_it_open_until_it_is_settled():
    labels = [ada((1110, 1120), 3), Label(*GOOD, "combined", 5, "Bo")]
    assert "the interpreters disagree" in judged(BOTH_LOGS, GOOD, labels=labels).reason
    assert judged(BOTH_LOGS, GOOD, labels=[*labels, Label(1110, 1120, "combined", 5, SETTLED)]).verdict == "meets_rule"


def test_labels_on_another_scale_are_not_passed_over():
    poor = poor_labels({"good_bad": [ada((1110, 1120), 1), ada((1130, 1135), 2)]}, {"good_bad": GOOD_BAD})
    doubted = judged(BOTH_LOGS, GOOD, poor_on_other_scales=poor)
    assert (doubted.verdict, doubted.sure.cumulative_m) == ("cannot_tell", 40)


def test_the_earlier_report_is_compared_and_a_short_zone_fails():
    zones = [Zone(*POOR, "A", reported="good"), Zone(*GOOD, "B", reported="good"), Zone(1200, 1300, reported="bad")]
    diagnosis = diagnosed(BOTH_LOGS, zones)
    assert [each.agrees for each in diagnosis.verdicts] == [False, True, None]
    assert diagnosis.agreement.startswith("Agrees with the earlier report in 1 of 3 zones")
    assert "only 50 m long" in judged(BOTH_LOGS, GOOD, rule=Rule(60)).reason
    with pytest.raises(InputError, match="continuous or a cumulative"):
        Rule(0, 0)


def test_no_planted_channel_counts_as_good():
    plan = WellPlan(seed=3, class_shares=(0, 0, 0, 0, 1), narrow_channel_share=0.4, has_waveform=False)
    well = simulate_well(plan)
    channels = [(each.top_m + 1, each.bottom_m - 1) for each in well.truth.scenarios if each.cause == "channel"]
    assert len(channels) > 3
    assert "meets_rule" not in {each.verdict for each in diagnosed(well.case, channels, Rule(5)).verdicts}


LETTERS = {
    "d": Finding("good", "not_known", " ".join(["word"] * 12)),
    "c": questions.CHANNEL,
    "p": questions.UNDER_STANDARD,
    "u": Finding("measured", "no", "the amplitude references do not fit the log"),
    "l": Finding("good", "yes", "why", rests_on="labels"),
    "m": Finding("agreed", "yes", "why", rests_on="pressure closing a micro-annulus"),
    "t": Finding("good", "yes", "why", rests_on="a typed reference"),
    "a": Finding("scale", "yes", "why", rests_on="a signed answer"),
}


@given(st.text("lmtadcpu", min_size=1, max_size=30), st.integers(-3, 10), st.integers(1, 30), st.integers(1, 6))
def test_a_zone_meets_on_sure_metres_alone_and_fails_only_if_nothing_could_save_it(letters, top, length, needed):
    rows = pl.DataFrame({"reads_good": [each not in "pu" for each in letters]}).with_columns(
        basis=pl.lit("model"),
        **dict.fromkeys(("reading", "index", "grade", "tags", "isolating_mv"), 1.0),
        **dict.fromkeys(TOOLS, True),
    )
    found = [(np.array(list(letters)) == letter, finding) for letter, finding in LETTERS.items()]
    ledger = Ledger(np.arange(len(letters) + 1.0), rows, []).plus(found)
    verdict = judge(Zone(top, top + length), ledger, Rule(needed), "m", is_printed=True)

    inside = "".join(letters[k] if 0 <= k < len(letters) else "u" for k in range(top, top + length))
    sure, hoped = (inside.translate(str.maketrans(each, "g" * len(each))) for each in ("lmta", "lmtadu"))
    assert (verdict.verdict == "meets_rule") == ("g" * needed in sure)
    assert (verdict.verdict == "fails_rule") == ("g" * needed not in hoped and set(inside) != {"u"})
    assert verdict.good.cumulative_m == sure.count("g") + inside.count("d")
    assert (verdict.waits is not None) == (verdict.verdict == "cannot_tell")
    assert len(verdict.reason.split()) <= MOST_WORDS


def test_a_pass_that_rests_on_a_label_against_the_log_says_so():
    poor, good = diagnosed(SONIC_LOG, [POOR, GOOD], labels=[ada(POOR, 5), ada(GOOD, 5)]).verdicts
    assert (poor.verdict, "rests on labels" in poor.reason, "labels" in good.reason) == ("meets_rule", True, False)


@pytest.mark.parametrize(("loudest", "expected"), [(1.2, {}), (6, {"agreed": "not_known"})])
@pytest.mark.parametrize("names", ["AMPAVG AMPMAX", "AMIN AMAX", "MinAmp MaxAmp", "SECT_AV SECT_MX", "SP CBL3MAX"])
def test_a_loud_maximum_of_the_sectors_casts_doubt_however_it_is_named(names, loudest, expected):
    mean = replace(SONIC_LOG.channel("amplitude"), name=names.split()[0], role=None)
    highest = replace(mean, name=names.split()[1], values=loudest * mean.values)
    assert answers(judged(replace(SONIC_LOG, channels=(*SONIC_LOG.channels, mean, highest)), GOOD)) == expected


@pytest.mark.parametrize("cement", [2.9, 6])
def test_a_second_heavier_mud_never_passes_on_the_map_alone(cement):
    depth_m = 1000 + np.arange(3000) / 10
    level, noise = (np.repeat(each, (1000, 500, 1500))[:, None] for each in ((1.5, 2.4, cement), (0.25, 0.5, 0.65)))
    image = np.random.default_rng(0).normal(level, noise, (3000, 72)).astype(np.float32)
    header = (Setting("solid_mrayl", 2.6, "header"),)
    case = Case("Test", "Test", (Channel("AIBK", "MRayl", depth_m, image, "impedance"),), settings=header)
    found = [each.verdict for each in diagnosed(case, [(1102, 1148), (1200, 1280)]).verdicts]
    assert found == (["fails_rule", "meets_rule"] if cement > 3 else ["cannot_tell"] * 2)


def with_a_loud_sector():
    sectors = np.repeat(SONIC_LOG.channel("amplitude").values[:, None], 8, axis=1)
    sectors[SONIC.within((85, 145)), 3] *= 2
    return sectors


@pytest.mark.parametrize(("rows", "dead"), [(slice(None), np.nan), (slice(None), 0), (slice(None, None, 40), np.nan)])
def test_a_dead_pad_hides_no_channel_at_another(rows, dead):
    sectors = with_a_loud_sector()
    sectors[rows, 7] = dead
    assert "A channel connects" in judged(SONIC.case(sectors=sectors), GOOD).reason


def test_the_sectors_show_a_channel_below_the_end_of_the_map():
    image = impedance(BOTH)
    image[BOTH.within((80, 200))] = np.nan
    assert "A channel connects" in judged(BOTH.case(sectors=with_a_loud_sector(), impedance=image), GOOD).reason

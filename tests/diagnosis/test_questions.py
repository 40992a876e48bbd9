"""The five questions, and what people and other passes add to them. Beds are 40 m thick, from 1,000 m down."""

from dataclasses import replace

import numpy as np
import pytest

from cemcore.diagnosis.field import next_step
from cemcore.diagnosis.opinion import Answered, OverruledTop, OverruledVerdict, Statements
from cemcore.diagnosis.passes import at_other_pressures, other_pass
from cemcore.domain.cases import NO_LOG, Channel
from cemcore.domain.context import Item, WellContext
from cemcore.domain.intervals import Interval
from cemcore.domain.labels import Label
from cemcore.domain.prints import Traced
from cemcore.domain.scales import FIVE
from cemcore.domain.strings import Cased
from cemcore.domain.zones import Rule, Zone
from tests.diagnosing import NOW, answers, assessed, diagnosed, judged, tag
from tests.synthetic import CURVES, Well, casing_share, header, impedance, user

SONIC = Well(beds=(0, 0.5, 1, 1), roles=CURVES, settings=user(free_pipe_mv=62, full_bond_mv=3.1))
BOTH = replace(SONIC, roles=(*CURVES, "impedance"))
SONIC_LOG, BOTH_LOGS, UNCHECKED = SONIC.case(), BOTH.case(), Well((0.5, 0.5, 1, 1), CURVES).case()
GOOD, POOR = (1090, 1140), (1042, 1078)


def perforated(top_m, bottom_m):
    return WellContext.of([Item("perforation", "", top_m, bottom_m)])


def answer(case, zone, question, said="yes", **known):
    digest = judged(case, zone, **known).check(question).digest
    return Statements(answers=(Answered("I checked", "Ada", NOW, question, said, *zone, digest),))


def overruling(case, zone, verdict):
    seen = judged(case, zone)
    then = (seen.verdict, seen.good.longest_m, seen.good.cumulative_m, seen.channel_m, 30, 0, seen.digest)
    return Statements(verdicts=(OverruledVerdict("Why", "Ada", NOW, "Zone", *zone, verdict, *then),))


def test_quiet_pipe_above_the_top_of_cement_is_not_in_the_right_place():
    case = replace(SONIC, beds=(0, 0, 0, 1, 0, 0, 0, 1)).case()
    patch = judged(case, (1122, 1158))
    assert (patch.verdict, answers(patch)) == ("cannot_tell", {"place": "not_known"})
    assert patch.step.action == "Check the top of cement"
    raised = diagnosed(case, [(1122, 1158)], statements=Statements(top=OverruledTop("Why", "Ada", NOW, 1120, 1280)))
    assert raised.opinion.words(raised.verdicts[0]) == "meets the rule (overruled; computed: cannot tell)"


def test_lengths_and_the_checklist_follow_a_deeper_top():
    diagnosis = diagnosed(SONIC_LOG, [GOOD], statements=Statements(top=OverruledTop("Why", "Ada", NOW, 1120.5, 1040)))
    (computed,) = diagnosis.verdicts
    standing = diagnosis.opinion.standing(computed)
    assert (computed.good.longest_m, standing.good.longest_m, standing.verdict) == (50, 19.5, "fails_rule")
    assert (answers(computed), answers(standing)) == ({}, {"place": "no"})
    above = diagnosis.standing_intervals.filter(state="poor", computed_state="good")
    assert above["bottom_m"].max() == 1120.5


@pytest.mark.parametrize(
    ("known", "action"),
    [
        ({"well": perforated(1110, 1112.5)}, "Check the perforations"),
        ({"cased": [Cased(900, 1115, None, (Item("casing", bottom_m=1115, od_in=13.375),))]}, "Find the outer log"),
    ],
)
def test_no_label_puts_cement_in_the_right_place(known, action):
    found = judged(SONIC_LOG, GOOD, labels=[Label(*GOOD, "combined", 5, "Ada")], **known)
    assert (found.verdict, answers(found), found.step.action) == ("cannot_tell", {"place": "not_known"}, action)


def test_a_map_with_a_blind_arc_passes_only_with_the_sonic_log():
    image = impedance(BOTH)
    image[BOTH.within((80, 160)), :8] = np.nan
    blind = judged(replace(BOTH, roles=()).case(impedance=image), GOOD)
    assert (blind.verdict, answers(blind)) == ("cannot_tell", {"measured": "not_known"})
    assert judged(BOTH.case(impedance=image), GOOD).verdict == "meets_rule"
    assert judged(BOTH.case(impedance=image), GOOD, rule=Rule(30, all_round=True)).verdict == "cannot_tell"


def test_a_rule_can_ask_for_coverage_all_round():
    rule, sectors = Rule(30, all_round=True), np.repeat(SONIC_LOG.channel("amplitude").values[:, None], 8, axis=1)
    alone = diagnosed(SONIC_LOG, [GOOD], rule)
    assert (answers(alone.verdicts[0]), alone.first_barrier_m) == ({"measured": "not_known"}, None)
    assert {judged(x, GOOD, rule=rule).verdict for x in (BOTH_LOGS, SONIC.case(sectors=sectors))} == {"meets_rule"}


def test_a_rule_that_asks_for_bond_to_the_rock_needs_a_vdl():
    found = judged(BOTH_LOGS, GOOD, rule=Rule(30, to_rock=True))
    assert (found.verdict, answers(found), found.step.action) == (
        "cannot_tell",
        {"agreed": "not_known"},
        "Import a VDL",
    )


def pass_of(case, is_higher):
    return [other_pass("Other", is_higher, assessed(case), FIVE)]


def test_sources_that_disagree_are_settled_by_a_pass_under_pressure():
    gapped = replace(BOTH, wet_gap=(85, 145)).case()
    open_ = judged(gapped, GOOD)
    assert (answers(open_), open_.step.action) == ({"agreed": "not_known"}, "Log under pressure")
    closed = judged(gapped, GOOD, other_passes=pass_of(SONIC_LOG, is_higher=True))
    assert (closed.verdict, "micro-annulus" in closed.reason) == ("meets_rule", True)
    assert judged(gapped, GOOD, other_passes=pass_of(gapped, is_higher=True)).verdict == "fails_rule"
    assert judged(gapped, GOOD, other_passes=pass_of(SONIC_LOG, is_higher=False)).verdict == "cannot_tell"


def test_both_passes_name_a_micro_annulus_that_closes_under_pressure():
    gapped = replace(SONIC, wet_gap=(85, 145)).case()
    first = judged(gapped, GOOD, other_passes=pass_of(SONIC_LOG, is_higher=True))
    second = judged(SONIC_LOG, GOOD, other_passes=pass_of(gapped, is_higher=False))
    assert (judged(gapped, GOOD).verdict, first.verdict, second.verdict) == ("fails_rule", "cannot_tell", "meets_rule")
    assert all("micro-annulus" in each.reason for each in (first, second))
    assert judged(gapped, GOOD, other_passes=pass_of(UNCHECKED, is_higher=True)).verdict == "fails_rule"


def test_only_sonic_logs_of_the_well_at_another_pressure_count():
    this = SONIC_LOG.summary()
    field = [replace(this, id=1), replace(this, id=2), replace(this, id=3, well="Elsewhere"), replace(this, id=4)]
    pressures_bar = {2: 70, 3: 70, 4: 2}
    assert at_other_pressures(field[0], field, pressures_bar) == [(field[1], True)]
    assert at_other_pressures(field[1], field, pressures_bar) == [(field[0], False), (field[3], False)]


def test_a_persons_yes_settles_one_question_under_their_name():
    assert judged(UNCHECKED, GOOD, labels=[Label(*GOOD, "sonic", 5, "Ada")]).unchecked
    found = judged(UNCHECKED, GOOD, statements=answer(UNCHECKED, GOOD, "scale"))
    assert (found.verdict, "rests on a signed answer" in found.reason) == ("meets_rule", True)
    assert found.check("scale").sentence == "Answered by Ada, 02 Jan 2027: I checked."
    assert judged(UNCHECKED, GOOD, statements=answer(UNCHECKED, GOOD, "good")).verdict == "cannot_tell"
    assert judged(UNCHECKED, GOOD, statements=answer(UNCHECKED, (1090, 1115), "scale")).sure.cumulative_m == 25


def test_no_yes_turns_a_no_or_stands_in_for_the_evidence_that_a_rule_demands():
    said = answer(SONIC_LOG, GOOD, "measured")
    assert judged(SONIC_LOG, GOOD, rule=Rule(30, all_round=True), statements=said).verdict == "cannot_tell"
    assert "rests on" not in judged(SONIC_LOG, GOOD, statements=said).reason
    assert judged(SONIC_LOG, POOR, statements=answer(SONIC_LOG, POOR, "good")).verdict == "fails_rule"
    past = (1140, 1200)
    every = tuple(answer(SONIC_LOG, past, question).answers[0] for question in ("measured", "good"))
    assert judged(SONIC_LOG, past, statements=Statements(answers=every)).verdict == "cannot_tell"


@pytest.mark.parametrize(("question", "verdict"), [("scale", "cannot_tell"), ("agreed", "fails_rule")])
def test_a_persons_no_takes_a_pass_away(question, verdict):
    found = judged(SONIC_LOG, GOOD, statements=answer(SONIC_LOG, GOOD, question, "no"))
    assert (found.verdict, answers(found)) == (verdict, {question: "no"})


def test_a_yes_lapses_with_the_logs_own_answer_and_not_with_other_changes():
    said = answer(SONIC_LOG, GOOD, "place", well=perforated(1110, 1120))
    known = {"statements": said, "tags": [tag(1100.5, 1101.5, "collar")]}
    assert judged(SONIC_LOG, GOOD, well=perforated(1110, 1120), **known).verdict == "meets_rule"
    more = diagnosed(SONIC_LOG, [GOOD], well=perforated(1105, 1120), **known)
    assert (more.verdicts[0].verdict, "has lapsed" in more.answers_and_reasons[0]) == ("cannot_tell", True)


@pytest.mark.parametrize(
    "change",
    [
        {"well": perforated(1050, 1060)},
        {"tags": [tag(1050, 1060, "collar")]},
        {"rule": Rule(30, to_rock=True)},
        {"labels": [Label(1050, 1060, "sonic", 3, "Bo")]},
    ],
)
def test_an_overruling_to_a_pass_lapses_when_anything_in_its_zone_changes(change):
    said = overruling(SONIC_LOG, POOR, "meets_rule")
    changed = diagnosed(SONIC_LOG, [POOR], statements=said, **change)
    assert (changed.count("meets_rule"), "has lapsed" in changed.opinion.unsettled("m")[0]) == (0, True)
    assert next_step(changed, changed.verdicts[0]).action == "Review the overruling"


def test_an_overruling_outlasts_changes_elsewhere_and_one_that_withholds_a_pass_stands():
    elsewhere = {"well": perforated(1100, 1110), "tags": [tag(1010.5, 1012, "collar")]}
    same = diagnosed(SONIC_LOG, [POOR], statements=overruling(SONIC_LOG, POOR, "meets_rule"), **elsewhere)
    assert (same.count("meets_rule"), same.opinion.unsettled("m")) == (1, [])
    said = overruling(SONIC_LOG, GOOD, "fails_rule")
    changed = diagnosed(SONIC_LOG, [GOOD], statements=said, tags=[tag(1100, 1101, "collar")])
    assert (changed.count("fails_rule"), len(changed.opinion.unsettled("m"))) == (1, 1)


def test_the_action_is_for_the_stretch_that_has_the_least_doubt():
    case = replace(SONIC, beds=(0, 1, 1, 1)).case()
    tags = [tag(1060, 1100, "bad_data"), tag(1150, 1160, "bad_data")]
    found = judged(case, Zone(1042, 1160), tags=tags, well=perforated(1124, 1125))
    assert (found.step.action, found.look_at) == ("Check the perforations", Interval(1100, 1150))


@pytest.mark.parametrize(("pixel_mv", "verdict"), [(0.2, "meets_rule"), (2, "cannot_tell")])
def test_one_pixel_of_a_print_is_among_the_doubts(pixel_mv, verdict):
    case = replace(SONIC, beds=(0, 0.5, 0.88, 0.88)).case()
    found = judged(replace(case, channels=tuple(replace(x, traced=Traced(pixel_mv)) for x in case.channels)), GOOD)
    assert (found.verdict, found.evidence) == (verdict, "amplitude only, read from a print")


def test_a_print_that_is_graded_by_eye_passes_only_on_a_persons_answers():
    blank = Channel(NO_LOG, "mV", SONIC.depth, np.full(len(SONIC.depth), np.nan, "f4"), "amplitude", Traced(0))
    case, labels = (
        replace(SONIC_LOG, channels=(blank,)),
        [Label(*GOOD, "sonic", 5, "Ada"), Label(*POOR, "sonic", 2, "Ada")],
    )
    good, poor, bare = diagnosed(case, [GOOD, POOR, (1000, 1040)], labels=labels).verdicts
    assert (answers(good), good.good.longest_m) == ({"measured": "not_known", "scale": "not_known"}, 50)
    assert (poor.verdict, answers(bare)["measured"]) == ("fails_rule", "no")
    said = tuple(answer(case, GOOD, question, labels=labels).answers[0] for question in answers(good))
    passed = judged(case, GOOD, labels=labels, statements=Statements(answers=said))
    assert passed.reason.endswith("The pass rests on labels and a signed answer. Evidence: a print.")


def test_a_length_that_is_short_by_a_millimetre_names_what_is_missing():
    found = judged(SONIC_LOG, GOOD, tags=[tag(1119.999, 1125, "bad_data")])
    assert (found.verdict, found.waits) == ("cannot_tell", "measured")


def test_a_vdl_with_no_formation_arrivals_disagrees_with_a_good_amplitude():
    well = replace(SONIC, roles=(*CURVES, "waveform"))
    assert judged(well.case(), GOOD, rule=Rule(30, to_rock=True)).check("agreed").sentence == "The VDL shows the rock."
    free = replace(well, beds=(0,) * 4)
    casing_alone = free.case().channel("waveform").values * (casing_share(well) / casing_share(free))[:, None]
    assert "the VDL does not show the rock" in judged(well.case(waveform=casing_alone), GOOD).reason


@pytest.mark.parametrize(("size_in", "expected"), [(7, {}), (9.625, {"agreed": "not_known"})])
def test_a_transit_time_that_is_far_too_early_for_the_casing_disagrees(size_in, expected):
    assert answers(judged(replace(SONIC_LOG, settings=header(casing_od_in=size_in)), GOOD)) == expected


@pytest.mark.parametrize(
    ("settings", "scale"),
    [(header(full_bond_mv=4), FIVE), ((), replace(FIVE, amplitude_cutoffs=(46, 19, 10, 5.6), amplitude_unit="mV"))],
)
def test_a_low_gain_passes_nothing_against_values_in_true_millivolts(settings, scale):
    found = judged(Well((0, 0, 0.62, 1), CURVES, free_mv=28, settings=settings).case(), (1082, 1118), scale=scale)
    assert (found.good.longest_m, answers(found)) == (36, {"agreed": "not_known"})


def test_a_confirmed_scale_lapses_with_the_gain_and_outlasts_the_slurry():
    said = answer(UNCHECKED, GOOD, "scale")
    assert judged(replace(UNCHECKED, settings=user(slurry_density_sg=1.9)), GOOD, statements=said).waits != "scale"
    assert judged(Well((0.5, 0.5, 1, 1), CURVES, free_mv=50).case(), GOOD, statements=said).waits == "scale"


def test_a_length_within_the_blur_of_its_ends_passes_only_on_a_persons_word():
    zone, rule = (1040, 1160), Rule(39)
    case = replace(SONIC, beds=(0, 0.5, 1, 0.5)).case()
    found = judged(case, zone, rule=rule)
    assert (found.verdict, found.waits, found.good.longest_m) == ("cannot_tell", "good", 40)
    assert diagnosed(case, rule=rule).first_barrier_m is None
    assert judged(case, zone, rule=Rule(38)).verdict == judged(case, (1080, 1119), rule=rule).verdict == "meets_rule"
    signed = judged(case, zone, rule=rule, statements=answer(case, zone, "good", rule=rule))
    assert (signed.verdict, "rests on a signed answer" in signed.reason) == ("meets_rule", True)


@pytest.mark.parametrize(
    ("beds", "roles", "verdict"),
    [
        ((0, 0.5, 1, 0.5), CURVES, "cannot_tell"),
        ((0, 0.5, 1, 0.5), (*CURVES, "waveform"), "meets_rule"),
        ((0, 0.5, 1, 1, 1, 1, 1), CURVES, "meets_rule"),
        ((0, 0.5, 1, 1, 1, 1, 1), ("amplitude",), "cannot_tell"),
    ],
    ids=["an island", "seen on the waveform", "a tail slurry", "with no time at all"],
)
def test_pipe_that_is_quieter_than_the_best_cement_needs_something_to_bear_it_out(beds, roles, verdict):
    well = Well(beds, roles)
    quieter = np.where(well.coverage == 1, 0.33, 1) * well.case().channel("amplitude").values
    found = judged(well.case(amplitude=quieter), (1082, 1118))
    assert (found.verdict, found.waits) == (verdict, "scale" if verdict == "cannot_tell" else None)


@pytest.mark.parametrize(
    ("late_us", "jitter_us", "verdict"),
    [(6, 0.5, "meets_rule"), (50, 0.5, "meets_rule"), (32, 0.5, "cannot_tell"), (100, 12, "cannot_tell")],
    ids=["stretched", "skipped", "off centre while skipping", "in gas"],
)
def test_quiet_pipe_needs_the_casings_time_or_the_rocks(late_us, jitter_us, verdict):
    well = Well((0, 0.5, 1, 0.5), CURVES)
    time_us = np.random.default_rng(0).normal(
        *np.where(well.coverage == 1, [[275 + late_us], [jitter_us]], [[275], [0.5]])
    )
    assert judged(well.case(transit_time=time_us), (1082, 1118)).verdict == verdict


def test_a_splice_is_seen_in_a_blocked_log_that_goes_on_to_read_under_any_cement():
    well = Well((0, 0.4, 0.4, 1), CURVES, step_m=0.25)
    spliced = np.where(well.depth > 1060, 0.1, 1) * well.case().channel("amplitude").values
    assert judged(well.case(amplitude=spliced), (1070, 1115)).waits == "scale"

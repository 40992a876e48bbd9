from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
import pytest

from cemcore import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.labels import Label
from cemcore.domain.scales import FIVE
from cemcore.learning.method import Dataset
from cemcore.learning.review.learned.measures import family, measure
from cemcore.learning.review.learned.standard import describe_standard
from cemcore.simulate import WellPlan, simulate_well
from cemcore.simulate.labelling import Standard
from cemcore.workspace.drafting import live_draft

STRICT = Standard((0.2, 0.55, 0.75, 0.93))
LENIENT = Standard((0.05, 0.25, 0.45, 0.7))
CUTOFFS = {STRICT: STRICT.cutoffs, LENIENT: LENIENT.cutoffs, None: FIVE.coverage_cutoffs}


@cache
def well(name, standard=STRICT):
    plan = WellPlan(name, seed=ord(name), rows=4000, bed_m=12, azimuths=36, has_waveform=False)
    return simulate_well(plan, standard)


def add(workspace, name, standard=None):
    workspace.add_case(well(name).case)
    if standard:
        workspace.add_labels(name, well(name, standard).labels)


def label_as(workspace, stretches, standard, source="ultrasonic"):
    """Label stretches of well A as Ada, who holds to a standard."""
    labels = [
        Label(max(each.top_m, within.top_m), min(each.bottom_m, within.bottom_m), source, each.label, "Ada")
        for each in well("A", standard).labels
        for within in stretches
        if each.source == source and each.overlap_m(within) > 0.01
    ]
    workspace.add_labels("A", labels)


def label_the_suggestions(workspace, standard):
    for _ in range(4):
        drafts = workspace.drafts("A", "ultrasonic", "Ada").filter("suggested").head(6)
        if drafts.height:
            label_as(workspace, [Interval(*row) for row in drafts.select("top_m", "bottom_m").rows()], standard)


def agreement(workspace, standard, source="ultrasonic", author="Ada"):
    """The share of well A that the draft grades as a standard would grade the planted truth."""
    both = live_draft(workspace, "A", source, author).grades.join(well("A").truth.segments, on="top_m")
    return (both["predicted"] == pl.Series(np.digitize(both["coverage"], CUTOFFS[standard]) + 1)).mean()


def test_the_rest_of_the_well_follows_the_suggested_stretches_without_a_study(workspace):
    add(workspace, "A")
    before = agreement(workspace, STRICT)
    label_the_suggestions(workspace, STRICT)
    assert before < 0.7 < 0.8 < agreement(workspace, STRICT)
    assert live_draft(workspace, "A", "ultrasonic", "Ada").regraded_m > 50
    assert not workspace.runs()


@pytest.mark.slow
def test_the_draft_starts_from_the_other_wells_and_they_do_not_drown_the_corrections(workspace):
    add(workspace, "A")
    for name in "BCD":
        add(workspace, name, STRICT)
    assert agreement(workspace, STRICT) > 0.85
    assert agreement(workspace, STRICT, "combined") > 0.8
    label_the_suggestions(workspace, LENIENT)
    assert agreement(workspace, LENIENT) > 0.7
    assert agreement(workspace, STRICT, author="Somebody else") > 0.8


def test_one_odd_label_regrades_nothing(workspace):
    add(workspace, "A")
    good = workspace.drafts("A", "sonic", "Ada").filter(predicted=5).sort(pl.col("top_m") - pl.col("bottom_m"))
    workspace.add_labels("A", [Label(good["top_m"][0], good["top_m"][0] + 25, "sonic", 2, "Ada")])
    draft = live_draft(workspace, "A", "sonic", "Ada")
    assert (draft.regraded_m, draft.differing > 0) == (0, True)


@pytest.mark.parametrize("source", ["sonic", "combined"])
def test_drafts_cover_what_is_left_with_the_suggestions_first(workspace, source):
    add(workspace, "A")
    workspace.add_labels("A", [Label(1500, 1530, source, 1, "Ada", unsure=True)])
    drafts, graded = workspace.drafts("A", source, "ada"), workspace.draft("A")[source].drop_nulls("predicted")
    metres = drafts.select(pl.int_ranges("top_m", "bottom_m").explode())["top_m"]
    assert metres.sort().to_list() == graded.filter(pl.col("top_m") >= 1530)["top_m"].to_list()
    assert drafts["suggested"].is_sorted(descending=True)
    assert drafts.filter(suggested=False)["confidence"].is_sorted()
    asked = drafts.filter("suggested").select((pl.col("bottom_m") - pl.col("top_m")).sum()).item()
    assert asked + 30 == pytest.approx(0.15 * graded.height, abs=5)

    workspace.add_labels("A", [Label(0, 9000, source, 1, "Ada")])
    assert workspace.drafts("A", source, "Ada").is_empty()


@pytest.mark.slow
def test_a_run_says_what_it_learned_of_a_strict_team(workspace):
    for name in "ABC":
        add(workspace, name, STRICT)
    workspace.train()
    learned = workspace.learned("ultrasonic")
    main, untrained = (workspace.series("A", "ultrasonic", model=model)["predicted"] for model in ("main", "untrained"))
    changes = learned.regraded.filter(case="A").row(0, named=True)
    assert (changes["lowered"], changes["raised"]) == ((main < untrained).sum(), (main > untrained).sum())
    assert changes["fixed"] > 3 * changes["broken"]

    scores = workspace.scores().filter(source="ultrasonic")
    pooled = dict(scores.group_by("kind").agg(pl.col("err_normalized").dot("n") / pl.col("n").sum()).rows())
    first, *_, last = learned.curve["err_normalized"]
    assert (first, last) == pytest.approx((pooled["untrained"], pooled["held_out"]))

    main_effect = learned.effects[0]
    assert (main_effect.measure.title, main_effect.measure.unit) == ("Solid coverage", "%")
    assert main_effect.classes["value"].max() > 90
    found = [rule.conditions[0].value / 100 for rule in learned.standard.rules]
    assert found == pytest.approx(STRICT.cutoffs, abs=0.05)
    assert learned.standard.fit > learned.standard.scale_fit + 0.2
    minutes = workspace.minutes()
    assert all(words in minutes for words in ("Solid coverage ≥", "<svg", "Error on unseen wells"))


@pytest.mark.slow
def test_one_labelled_well_has_no_score_on_unseen_wells(workspace):
    add(workspace, "A", STRICT)
    add(workspace, "B")
    workspace.train()
    minutes = workspace.minutes()
    assert "Error on other depths of the well" in minutes
    assert not any(words in minutes for words in ("unseen wells", "All other wells"))
    assert "No other well has tested it" in workspace.report_bytes("A", "html").decode()


def test_with_no_labels_or_too_few_it_says_so(workspace):
    add(workspace, "A")
    workspace.train()
    assert workspace.learned("sonic").standard is None
    assert "its grades rest on physics" in workspace.minutes()
    workspace.add_labels("A", [Label(1600, 1601, "sonic", 1)])
    workspace.train()
    assert "about five separate stretches" in workspace.minutes()
    with pytest.raises(InputError, match="no source 'map'"):
        workspace.learned("map")


@pytest.mark.parametrize(
    ("wanted", "rule"),
    [
        (pl.col("context") >= 0.7, "Bond index ≥ 0.70"),
        (pl.col("amplitude") <= 10, "Amplitude ≤ 10.0 mV"),
        ((pl.col("context") >= 0.5) & (pl.col("channel") <= 0.25), "Bond index ≥ 0.50 and Channel width ≤ 90°"),
    ],
)
def test_a_standard_is_found_in_its_own_terms(wanted, rule):
    values = np.random.default_rng(0).random((3, 3000)) * [[1], [50], [0.5]]
    features = pl.DataFrame(dict(zip(("context", "amplitude", "channel"), values, strict=True)))
    labels = 2 + 3 * features.select(wanted).to_series().to_numpy()
    dataset = Dataset("A", "A", "sonic", features, labels, labels, pl.DataFrame())
    (found,) = describe_standard([dataset], FIVE).rules
    assert (found.label, " and ".join(map(str, found.conditions))) == (5, rule)
    assert found.fit > 0.99
    assert not describe_standard([replace(dataset, targets=np.full(3000, 2))], FIVE).rules


def test_a_scale_in_amplitudes_is_quoted_in_them_and_leaves_the_bond_index_as_measured(workspace):
    add(workspace, "A", STRICT)
    workspace.save_scale(replace(FIVE, amplitude_cutoffs=(90, 70, 50, 30)))
    workspace.train()
    rules = workspace.learned("sonic").standard.rules
    assert str(rules[-1].by_scale) == "Amplitude against free pipe ≤ 30.0%"
    assert min(rule.fit for rule in rules) > 0.9 > min(rule.scale_fit for rule in rules)
    assert workspace.learned("combined").effects


def test_every_physical_feature_has_an_interpreters_name(workspace):
    add(workspace, "A")
    for source, table in workspace.assessment("A").features.items():
        for feature in map(family, table.drop("top_m", "reason").columns):
            assert measure(feature, source).title != feature

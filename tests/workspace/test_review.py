from dataclasses import replace
from datetime import datetime

import polars as pl
import pytest

from cemcore import InputError
from cemcore.domain.causes import Detection, Tag
from cemcore.domain.intervals import Interval
from cemcore.domain.scales import FIVE
from cemcore.domain.settings import Setting
from cemcore.learning.method import PREDICTIONS
from cemcore.learning.review import errors
from tests.cases import sonic, sonic_case

#          0  1  2  3  4  5  6  7  8     9
LABELS = [5, 5, 5, 5, 3, 3, 2, 5, None, 4]
PREDICTED = [2, 2, 2, 5, 4, 2, 4, None, 1, 4]
SERIES = pl.DataFrame(
    [
        {"case": "A", "source": "sonic", "top_m": top, "label": label, "predicted": predicted}
        for top, (label, predicted) in enumerate(zip(LABELS, PREDICTED, strict=True))
    ],
    PREDICTIONS,
)


def tag(top_m, bottom_m, cause):
    return Tag(top_m, bottom_m, 1, "A", cause, "", "Tester", datetime.now())


def test_errors_merge_by_direction_and_bad_called_good_comes_first():
    found = errors.error_intervals(SERIES, FIVE, [tag(0, 2, "fast_formation")])
    assert found.select("top_m", "bottom_m", "weight", "false_good", "cause").rows() == [
        (6, 7, 2, True, None),
        (0, 3, 9, False, "fast_formation"),
        (4, 5, 1, False, None),
        (5, 6, 1, False, None),
    ]


def graded(labels, predicted):
    rows = {"top_m": range(len(labels)), "label": labels, "predicted": predicted, "confidence": 1.0}
    return pl.DataFrame(rows).with_columns(case=pl.lit("A"), source=pl.lit("sonic"))


def test_only_the_metres_that_call_bad_cement_good_are_listed_as_such():
    found = errors.error_intervals(graded([1] * 10, [2] * 6 + [5] * 2 + [2] * 2), FIVE, [])
    assert found.filter("false_good").select("top_m", "bottom_m").rows() == [(6, 8)]


@pytest.mark.parametrize(("fixed", "beyond_chance"), [(range(30), False), (range(0, 200, 10), True), ((), False)])
def test_a_gain_in_one_place_is_within_chance_and_one_all_over_the_well_is_not(fixed, beyond_chance):
    before, after = graded([3] * 200, [2] * 200), graded([3] * 200, [3 if top in fixed else 2 for top in range(200)])
    assert errors.changes(before, after, FIVE)["beyond_chance"].to_list() == [beyond_chance]


def test_the_latest_tag_explains_each_wrong_metre():
    shares = errors.explained(SERIES, [tag(0, 3, "galaxy"), tag(2, 4.4, "channel")])
    assert shares.select("cause", "metres", "steps").rows() == [
        ("channel", 1, 3),
        ("galaxy", 2, 6),
        ("unexplained", 3, 4),
    ]
    assert shares["share"].to_list() == pytest.approx([3 / 13, 6 / 13, 4 / 13])


def test_a_galaxy_is_not_offered_for_a_sonic_error():
    found = [
        Detection(0, 10, "galaxy", 0.9, ""),
        Detection(0, 5, "channel", 0.9, ""),
        Detection(9, 10, "collar", 1, ""),
    ]
    causes = [errors.likely_cause(Interval(0, 10), source, found).cause for source in ("ultrasonic", "sonic")]
    assert causes == ["galaxy", "channel"]
    assert errors.likely_cause(Interval(0, 10), "sonic", found[2:]) is None


def test_detectors_are_counted_against_tags():
    tags = [tag(0, 10, "channel"), tag(20, 30, "channel")]
    found = {
        "A": [Detection(0, 8, "channel", 1, ""), Detection(20, 30, "galaxy", 1, ""), Detection(50, 60, "galaxy", 1, "")]
    }
    assert errors.detector_agreement(tags, found).rows() == [("channel", 2, 1, 0), ("galaxy", 0, 0, 1)]


def test_leaving_tags_out_removes_just_their_metres(demo):
    worst = demo.errors().filter(source="sonic").row(0, named=True)
    demo.add_tag(worst["case"], worst["top_m"], worst["bottom_m"], "channel")
    cell = {"source": "sonic", "kind": "held_out", "test": worst["case"]}
    before, after = (table.filter(**cell).row(0, named=True) for table in (demo.scores(), demo.scores_without_tags()))
    assert before["n"] - after["n"] == worst["bottom_m"] - worst["top_m"]
    assert after["err"] < before["err"]


def test_a_run_is_out_of_date_after_labels_or_bad_data_but_not_after_other_tags(demo):
    run = demo.run()
    demo.add_tag("Simulated A", 2500, 2510, "channel")
    assert demo.changes_since(run) == []
    demo.add_tag("Simulated A", 2500, 2510, "bad_data")
    demo.set_settings("Simulated B", [Setting("solid_mrayl", 3)])
    assert demo.changes_since(run) == ["the labels have changed", "Simulated B has changed"]
    assert [demo.reading(case).method for case in ("Simulated A", "Simulated B")] == ["default", "rules"]
    with pytest.raises(InputError, match="Train again"):
        demo.reading("Simulated B", run.id)


@pytest.mark.slow
def test_retraining_leaves_the_old_run_alone_and_the_minutes_say_what_changed(demo):
    old = demo.predictions(1)
    demo.add_labels("Simulated D", [sonic(680, 720, 5, "simulated", assisted=True)])
    demo.add_tag("Simulated D", 680, 720, "label_error", "<script>alert(1)</script>")
    run = demo.train()
    assert demo.predictions(1).equals(old)
    assert "Simulated D: 40 m of its labels are accepted drafts, which flatter a model." in run.notes
    changed = demo.run_changes(1, 2).filter(pl.col("relabelled") > 0)
    assert changed.select("case", "source", "relabelled").rows() == [("Simulated D", "sonic", 40)]
    minutes = demo.minutes()
    for expected in ("What changed since the run before", "not field accuracy", "&lt;script&gt;alert(1)", "680–720 m"):
        assert expected in minutes


@pytest.mark.slow
def test_blind_only_ignores_the_other_labels(demo):
    demo.add_labels("Simulated D", [sonic(680, 720, 5)])  # a colleague's, which would otherwise hold as the latest
    assert demo.train(blind_only=True).blind_only
    assert demo.predictions(2)["label"].equals(demo.predictions(1)["label"])


def test_simulated_cases_never_train_a_model_beside_real_ones(demo):
    demo.add_case(sonic_case("Real"))
    run = demo.train()
    assert list(run.cases) == ["Real"]
    assert "Simulated A is left out: it is simulated." in run.notes
    with pytest.raises(InputError, match="holds real wells"):
        demo.build_demo()


@pytest.mark.parametrize("method", ["default", "paper"])
def test_good_and_bad_on_a_few_ranges(demo, method):
    for case in ("Simulated A", "Simulated C", "Simulated E"):
        demo.update_case(case, archived=True)
    for case in demo.cases():
        labels = sorted(demo.labels(case.name, "sonic"), key=lambda each: each.label)
        ranges = [replace(each, bottom_m=min(each.bottom_m, each.top_m + 15)) for each in (labels[0], labels[-1])]
        demo.add_labels(case.name, [replace(each, label=n) for n, each in enumerate(ranges, 1)], "good_bad")
    scores = demo.scores(demo.train(method, "good_bad").id).filter(source="sonic", kind="cross")
    assert scores["n"].min() > 10
    assert scores["err"].equals(scores["err_normalized"], check_names=False)

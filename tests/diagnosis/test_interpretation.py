"""The well in a few intervals. Beds are 40 m thick, from 1,000 m down."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from cemcore.diagnosis.interpretation import MOST_INTERVALS, interpretation
from cemcore.diagnosis.opinion import OwnInterval, Statements
from cemcore.domain.intervals import paint
from tests.diagnosing import diagnosed, tag
from tests.synthetic import CURVES, Well

LOG = Well((0, 0.5, 1, 1), CURVES).case()


def rows(diagnosis):
    return [(round(x.top_m), round(x.bottom_m), x.grade, x.state, x.comment) for x in interpretation(diagnosis)]


def test_each_bed_is_one_interval():
    assert rows(diagnosed(LOG)) == [
        (1000, 1040, 1, "poor", "No cement."),
        (1040, 1080, 3, "poor", "Reads evenly."),
        (1080, 1160, 5, "good", "Sure cement, long enough for the rule."),
    ]


def test_a_merge_across_a_thin_streak_is_no_barrier_and_says_why():
    tags = [tag(1115, 1115.5, "channel")]
    assert [row[3] for row in rows(diagnosed(LOG, tags=tags))][2:] == ["good", "channel", "good"]
    *_, merged = rows(diagnosed(LOG, tags=tags, statements=Statements(intervals=(OwnInterval(1080, 1160),))))
    assert merged[:4] == (1080, 1160, 4, "channel")
    assert merged[4].endswith("Good cement runs for 44.4 m at most. A channel runs through 0.5 m.")


@settings(max_examples=12)
@given(st.integers(0, 99), st.lists(st.tuples(st.integers(0, 3000), st.integers(1, 200)), max_size=12))
def test_any_well_has_few_intervals_and_only_sure_cement_counts_as_good(seed, edits):
    rng, kinds = np.random.default_rng(seed), {"good": 5, "doubtful": 5, "poor": 3, "channel": 5, "unknown": None}
    states = ["poor", "good", "poor", *rng.choice(list(kinds), 300)]
    edges_m = np.r_[0, 10, 210, 210 + rng.exponential(12, 301).round(1).cumsum() + np.arange(1, 302) / 10]
    intervals = pl.DataFrame({"top_m": edges_m[:-1], "bottom_m": edges_m[1:], "state": list(map(str, states))})
    intervals = intervals.with_columns(reason=pl.lit("why"), grade=pl.col("state").replace_strict(kinds))
    own = tuple(paint(OwnInterval(300 + top_m, 300 + top_m + length_m) for top_m, length_m in edits))
    base = diagnosed(LOG, statements=Statements(intervals=own))
    base = replace(base, top_of_cement=replace(base.top_of_cement, depth_m=None))
    found = interpretation(replace(base, standing_intervals=intervals))

    assert len(found) <= MOST_INTERVALS
    assert (found[0].top_m, found[-1].bottom_m) == (0, edges_m[-1])
    assert all(above.bottom_m == below.top_m for above, below in pairwise(found))
    assert (10, 210, "good") in [(each.top_m, each.bottom_m, each.state) for each in found]
    for each in found:
        inside = set(intervals.filter(pl.col("top_m") < each.bottom_m, pl.col("bottom_m") > each.top_m)["state"])
        assert (each.state == "good") == (inside == {"good"})
        assert not (inside & {"poor", "channel"} and (each.grade == 5 or each.state == "doubtful"))

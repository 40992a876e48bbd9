from dataclasses import replace

import polars as pl
import pytest

from cemcore import InputError
from cemcore.workspace.trust import stored_reliability


def test_metres_flagged_as_unreliable_are_wrong_more_often(demo):
    assert stored_reliability(demo) == {}
    studies = demo.reliability()
    assert stored_reliability(demo) == studies
    for study in studies.values():
        assert (len(study.wells), len(study.reliability.candidates), len(study.reliability.features)) == (5, 6, 3)
        assert study.reliability.best.errors[2] > 2 * study.reliability.best.errors[0]

    flagged = demo.reliability_of("Simulated B")
    assert (flagged.track.title, flagged.warning) == ("Reliability", "")
    assert sum(band.length_m for band in flagged.track.bands) == flagged.metres.height
    grades = demo.series("Simulated B", "sonic").join(flagged.metres, on="top_m")
    wrong = dict(grades.group_by("level").agg((pl.col("label") != pl.col("predicted")).mean()).iter_rows())
    assert wrong[2] > wrong[0]


def test_a_new_well_gets_a_track_and_a_strange_one_a_warning(demo):
    old = demo.case("Simulated C")
    curves = tuple(each for each in old.channels if each.role in ("amplitude", "transit_time"))
    demo.add_case(replace(old, name="Alike", well="Alike"))
    demo.add_case(replace(old, name="Strange", well="Strange", channels=curves))
    alike, strange = demo.reliability_of("Alike"), demo.reliability_of("Strange")
    assert alike.track.bands
    assert alike.warning == ""
    assert "unlike every training well over 100% of its sonic log" in strange.warning


def test_it_needs_a_run_and_two_labelled_wells(demo, workspace):
    workspace.add_case(demo.case("Simulated A"))
    workspace.add_labels("Simulated A", demo.layers("Simulated A"))
    assert workspace.reliability_of("Simulated A") is None
    workspace.train()
    assert workspace.reliability_of("Simulated A") is None
    with pytest.raises(InputError, match="two wells or more"):
        workspace.reliability()

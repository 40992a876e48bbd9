"""What a page shows is what training, the diagnosis and the files rest on."""

import re

import pytest
from polars.testing import assert_frame_equal

from cemcore.domain.zones import Zone
from tests.screens import metrics
from tests.synthetic import CURVES, Well


def test_a_covered_tag_counts_nowhere_until_the_cover_is_undone(workspace):
    workspace.add_case(Well(roles=CURVES).case())
    seal = [Zone(1161, 1199, "Seal")]
    workspace.add_tag("Test", 1150, 1199, "bad_data")
    run = workspace.train()
    assert workspace.diagnose("Test", seal).verdicts[0].verdict == "cannot_tell"

    cover = workspace.add_tag("Test", 1160, 1199, "galaxy")
    assert [(tag.cause, tag.top_m, tag.bottom_m) for tag in workspace.tags()] == [
        ("bad_data", 1150, 1160),
        ("galaxy", 1160, 1199),
    ]
    assert workspace.diagnose("Test", seal).verdicts[0].verdict == "meets_rule"
    assert workspace.changes_since(run) == ["the labels have changed"]
    assert "1,150–1,199 m" not in workspace.minutes()

    workspace.undo(cover)
    assert [(tag.cause, tag.length_m) for tag in workspace.tags()] == [("bad_data", 49)]


def test_the_minutes_give_each_source_the_share_that_the_page_shows(demo, open_page):
    for error in demo.errors().filter(source="sonic").head(10).iter_rows(named=True):
        demo.add_tag(error["case"], error["top_m"], error["bottom_m"], "collar")
    shares = {source: share for share, source in re.findall(r"explain (\d+%) of the (\w+) error", demo.minutes())}
    assert len(set(shares.values())) > 1
    for source, share in shares.items():
        assert metrics(open_page("causes", source=source))["Error explained"] == share


@pytest.mark.parametrize("change", [{"name": "Renamed"}, {"depth_unit": "ft"}, {"archived": False}])
def test_filing_a_case_differently_keeps_its_features_to_the_last_digit(demo, change):
    before = demo.series("Simulated A", "sonic", model="on Simulated B")
    demo.update_case("Simulated A", **change)
    name = change.get("name", "Simulated A")
    assert_frame_equal(demo.series(name, "sonic", model="on Simulated B").drop("case"), before.drop("case"))
    unit = change.get("depth_unit", "m")
    assert all(f" {unit}," in each.evidence for each in demo.detections(name) if "connects over" in each.evidence)
    assert any("connects over" in each.evidence for each in demo.detections(name))

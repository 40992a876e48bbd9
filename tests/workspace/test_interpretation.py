"""Editing a case's interpretation, and giving it a scale of its own. Beds are 40 m thick, from 1,000 m down."""

from dataclasses import replace

import polars as pl
import pytest

from cemcore import InputError
from cemcore.domain.labels import Label
from cemcore.domain.scales import FIVE
from cemcore.domain.zones import Zone
from tests.synthetic import CURVES, Well

LOG = Well((0, 0.5, 1, 1), CURVES).case()
LENIENT = replace(FIVE, name="Lenient", bond_cutoffs=(0.1, 0.2, 0.3, 0.35))


@pytest.fixture
def well(workspace):
    workspace.add_case(LOG)
    workspace.change_zones("Test", [Zone(1042, 1078, "Medium")])
    return workspace


def test_intervals_are_split_reworded_merged_exported_and_undone(well, cemcore, tmp_path):
    def tops_m():
        return well.interpretation("Test")["top_m"].round().to_list()

    seen, page = well.diagnose("Test"), well.for_page("diagnosis", "Ada")
    page.split_interval("Test", 1100)
    page.reword_interval("Test", 1100, " Across the\ncap rock ", "Ada")
    assert tops_m() == [1000, 1040, 1080, 1100]
    with pytest.raises(InputError, match="just changed"):
        well.reword_interval(seen, 1090, "Bo's word")
    with pytest.raises(InputError, match="already"):
        well.split_interval("Test", 1100)

    page.merge_intervals("Test", 1050, 1110)
    cemcore("export", "Test", "--table", "interpretation", "--out", tmp_path / "out.csv")
    merged = pl.read_csv(tmp_path / "out.csv").select("top_m", "state", "comment", "author").row(-1)
    assert merged == (1040, "poor", "Across the cap rock", "Ada")
    assert b"Across the cap rock" in well.report_bytes("Test", "html")

    well.undo_step(well.steps("diagnosis", "Ada")[-1].id, "Ada")
    assert tops_m() == [1000, 1040, 1080, 1100]
    well.reset_interpretation("Test")
    assert tops_m() == [1000, 1040, 1080]


def test_the_verdicts_that_a_scale_would_change_are_listed_before_it_is_adopted(well, cemcore):
    changed = [("Test", "Medium", "fails_rule", "meets_rule")]
    assert well.verdict_changes(replace(LENIENT, name="five")).rows() == changed
    well.save_scale(LENIENT)
    assert (well.verdict_changes(LENIENT).rows(), well.verdict_changes(LENIENT, for_team=True).rows()) == ([], changed)
    assert "meets_rule" in cemcore("use-scale", "lenient", "--case", "Test", "--dry-run").stdout
    assert well.diagnose("Test").scale == FIVE


def test_a_case_is_judged_on_its_own_scale_and_its_other_labels_only_cast_doubt(well, cemcore):
    well.save_scale(LENIENT)
    well.add_case(replace(LOG, name="Other", well="Other"))
    assert well.field_table()["verdict"].to_list() == ["no_zones", "fails_rule"]
    cemcore("use-scale", "Lenient", "--case", "Test")
    assert [each.diagnosis.scale.name for each in well.diagnose_all()] == ["five", "Lenient"]
    assert well.diagnose("Test").count("meets_rule") == 1
    well.add_labels("Test", [Label(1050, 1060, "sonic", 2, "Ada")], "five")
    assert "labelled lower on another scale" in well.diagnose("Test").verdicts[0].reason
    with pytest.raises(InputError, match="own scale"):
        well.remove_scale("Lenient")
    cemcore("use-scale", "--case", "Test")
    assert well.diagnose("Test").scale == FIVE

"""What the screen shows is what is stored, counted and downloaded."""

import re
from dataclasses import replace

import polars as pl
from playwright.sync_api import expect

from cemcore.analysis.fitting import FitSettings
from cemcore.domain.causes import Cause
from cemcore.domain.labels import Label
from cemcore.domain.zones import Zone
from tests.dashboard import drag, viewer_ready
from tests.openhole import case_of, rock
from tests.synthetic import CURVES, Well


def download(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    return started.value


def test_a_report_counts_a_colleagues_tag_and_their_words_stay_as_typed(workspace, server, tab):
    title, note = "![x](/x.png) *Wet*", "a -> b -- c <- d >= e"
    workspace.add_case(Well(beds=(0, 0.5, 1, 1), roles=CURVES).case())
    workspace.change_zones("Test", [Zone(1100, 1140, "Seal")])
    workspace.add_labels("Test", [Label(1000, 1030, "sonic", 4)])
    workspace.save_causes([Cause("wet", title, "#123456", "")])
    workspace.add_tag("Test", 1000, 1030, "wet", note)
    workspace.train()
    author, colleague = tab("Author"), tab("Colleague")
    author.goto(server.url("diagnosis", view="report"))
    expect(author.get_by_role("button", name="HTML")).to_be_visible()
    assert workspace.diagnose("Test").verdicts[0].verdict == "meets_rule"

    colleague.goto(server.url("inspector", top_m=1080, bottom_m=1160))
    viewer_ready(colleague)
    for key in "72":  # first as bad data, and then as a channel
        drag(colleague, 1100, 1140)
        colleague.keyboard.press(key)
        viewer_ready(colleague)
    assert [tag.cause for tag in workspace.tags()] == ["wet", "channel"]
    author.get_by_role("button", name="HTML").click()
    expect(author.get_by_test_id("stAlert")).to_contain_text("and is now “fails the rule”")
    author.get_by_role("button", name="I have seen this").click()
    expect(author.get_by_test_id("stAlert")).to_have_count(0)
    author.get_by_label("From (m)").fill("1090")  # and the button is pressed with no Enter
    file = download(author, "HTML")
    report = file.path().read_text(encoding="utf-8")
    assert (file.suggested_filename, "1,090–" in report) == ("Test_report.html", True)
    assert re.search(r"Seal.*?(\w+) the rule", report, re.DOTALL)[1] == "Fails"
    assert "Colleague" in report

    colleague.goto(server.url("causes", source="sonic", view="Tagged examples"))
    expect(colleague.get_by_test_id("stMetricValue").nth(1)).to_contain_text("(/x.png) *Wet*")
    shown = colleague.get_by_test_id("stCaptionContainer").filter(has_text="“a ").inner_text()
    assert note in shown.replace("\u2060", "")


def test_a_verdict_on_an_outlier_is_undone_alone_and_outdates_a_fit(workspace, server, tab):
    values = rock()
    values["GR"][50:53], values["RHOB"][300:304] = 400, 1.7
    workspace.add_case(case_of(values, depth_unit="ft"))
    workspace.find_outliers("Well")
    workspace.fit_curve("Well", FitSettings("DTS", ["DTC"], model="linear"))
    page = tab()
    page.goto(server.url("log_quality", analysis="outliers"))

    def verdicts_after(*keys):
        for key in keys:
            viewer_ready(page)
            page.keyboard.press(key)
        viewer_ready(page)
        return [each.verdict for each in workspace.outlier_candidates("Well")[:2]]

    assert verdicts_after("c", "r", "Control+z") == ["confirmed", "open"]
    assert verdicts_after("ArrowLeft", "c") == ["confirmed", "open"]
    assert len(workspace.history("Well")) == 3
    assert verdicts_after("ArrowLeft", "r") == ["rejected", "open"]
    assert verdicts_after("Control+z") == ["confirmed", "open"]

    page.goto(server.url("curve_fit"))
    expect(page.get_by_text("bad data have changed since the last fit")).to_be_visible()
    for button in ("Fit", "Synthesise", "Add the curve"):
        page.get_by_role("button", name=button).filter(visible=True).last.click()
    file = download(page, "Download")
    table = pl.read_csv(file.path())
    assert file.suggested_filename == "Well_DTS_synthesised.csv"
    assert table.columns == ["depth_ft", "DTS (synthesised)", "reliability", "unit"]
    assert "Reliable" in table["reliability"]


def test_a_poor_reference_is_flagged_and_a_change_of_verdict_is_read_whole(workspace, server, tab):
    values = rock()
    values["GR"][300:] += 60
    workspace.add_case(case_of(values))
    workspace.add_case(case_of(rock(seed=1) | {"GR": values["GR"][::-1]}, "Offset"))
    page = tab()
    page.goto(server.url("log_quality", case="Well", analysis="anomalies"))
    viewer_ready(page)
    drag(page, 1002, 1070)
    page.keyboard.press("1")
    expect(page.get_by_text("The false rate of 5% cannot hold")).to_be_in_viewport()
    assert abs(workspace.anomalies("Well").settings.trusted[0].top_m - 1002) <= 1
    viewer_ready(page)
    page.get_by_role("button", name="Settings").click()
    page.get_by_role("combobox", name="Trust these wells").fill("Offset")
    page.get_by_role("option", name="Offset").click()
    page.get_by_text("Trust these wells").click()
    page.get_by_role("button", name="Search with these").click()
    expect(page.get_by_text("Chance alone would give 5%")).to_be_visible()

    sound = Well(beds=(0, 1, 1, 1), roles=CURVES)
    workspace.add_case(sound.case())
    workspace.add_case(replace(replace(sound, beds=(0, 1, 0.2, 1)).case(), name="Later"))
    workspace.change_zones("Test", [Zone(1085, 1115, "Cap rock")])
    page.goto(server.url("diagnosis", case="Test", view="passes"))
    zone = page.locator(".cc-items button")
    expect(zone).to_contain_text("meets the rule → fails the rule")
    assert zone.evaluate("button => button.scrollWidth <= button.clientWidth")

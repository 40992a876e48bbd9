from playwright.sync_api import expect

from tests.dashboard import drag, viewer_ready
from tests.openhole import case_of, rock


def test_outliers_are_judged_by_key_and_a_dragged_range_is_trusted(workspace, server, tab):
    values = rock()
    values["GR"][50:53], values["RHOB"][300:304] = 400, 1.7
    workspace.add_case(case_of(values))
    workspace.find_outliers("Well")
    page = tab()
    page.goto(server.url("log_quality", analysis="outliers"))
    for key in "cr":
        viewer_ready(page)
        page.keyboard.press(key)
    viewer_ready(page)
    assert [each.verdict for each in workspace.outlier_candidates("Well")[:3]] == ["confirmed", "rejected", "open"]

    page.goto(server.url("log_quality", analysis="anomalies"))
    viewer_ready(page)
    drag(page, 1100, 1180)
    page.keyboard.press("1")
    expect(page.get_by_text("Chance alone would give 5%")).to_be_visible()
    assert abs(workspace.anomalies("Well").settings.trusted[0].top_m - 1100) <= 1

from playwright.sync_api import expect

from tests.dashboard import drag, viewer_ready
from tests.synthetic import CURVES, Well


def test_zones_are_dragged_and_imported_and_the_report_downloads(workspace, server, tab, tmp_path):
    workspace.add_case(Well(beds=(0, 0.5, 1, 1), roles=CURVES).case())
    page = tab()
    page.goto(server.url("diagnosis", view="log"))
    viewer_ready(page)
    drag(page, 1100, 1150)
    page.get_by_placeholder("Name for the new zone").fill("Seal")
    page.get_by_role("button", name="Add as a zone").click()
    expect(page.locator(".cc-items")).to_contain_text("1,100–1,150 m · Z1 Seal, meets the rule")

    (tmp_path / "zones.csv").write_text("Zone,Top,Base\nOpen,1000,1040")
    page.goto(server.url("diagnosis", view="zones"))
    page.locator("input[type=file]").set_input_files(tmp_path / "zones.csv")
    page.get_by_role("button", name="Import 1 zone").click()
    expect(page.get_by_text("Imported 1 zone from zones.csv")).to_be_visible()

    page.goto(server.url("diagnosis", view="files"))
    with page.expect_download() as download:
        page.get_by_role("button", name="HTML").click()
    report = download.value.path().read_text(encoding="utf-8")
    assert (download.value.suggested_filename, "Seal" in report, "Open" in report) == ("Test_report.html", True, True)

from playwright.sync_api import expect

from cemcore.domain.zones import Zone
from tests.dashboard import VIEWER, paste, settled, viewer_ready
from tests.synthetic import CURVES, Well


def test_pasted_zones_are_read_as_meant_and_outlast_an_import_and_another_view(workspace, server, tab, tmp_path):
    workspace.add_case(Well(roles=CURVES).case())
    workspace.change_zones("Test", [Zone(1000, 1010, "Old")])
    page = tab()
    page.goto(server.url("diagnosis", view="zones"))
    paste(page, "Seal\t1080,5\t1,100\t\t\tyes\nCap\t1120\t2,100\t\t\t")
    expect(page.get_by_text("Not saved yet")).to_be_visible()

    (tmp_path / "zones.csv").write_text("Zone,Top,Base\nOpen,1020,1040")
    page.locator("input[type=file]").set_input_files(tmp_path / "zones.csv")
    page.get_by_role("button", name="Import 1 zone").click()
    expect(page.get_by_text("Imported 1 zone")).to_be_visible()
    page.get_by_text("Verdicts", exact=True).click()
    expect(page.get_by_role("button", name="Save zones")).to_be_hidden()
    settled(page)
    page.get_by_role("radiogroup").get_by_text("Zones", exact=True).click()
    page.get_by_role("button", name="Save zones").click()
    expect(page.get_by_text("Saved: 2 zones added, 1 zone removed")).to_be_visible()
    assert workspace.zones("Test") == [
        Zone(1020, 1040, "Open"),
        Zone(1080.5, 1100, "Seal", reported="good"),
        Zone(1120, 2100, "Cap"),
    ]
    settled(page)
    for key, toast, zones in (("z", "Undo", 2), ("y", "Redo", 3)):
        page.keyboard.press(f"Control+{key}")
        expect(page.get_by_text(f"{toast}: Changed the zones of Test", exact=True)).to_be_visible()
        settled(page)
        assert len(workspace.zones("Test")) == zones

    page.get_by_role("radiogroup").get_by_text("Log", exact=True).click()
    viewer_ready(page)
    page.keyboard.press("Control+z")  # the viewer takes it, and the page goes back to the table
    expect(page.get_by_role("button", name="Save zones")).to_be_visible()
    page.wait_for_function(f"!{VIEWER}.link.outbox.length")
    assert len(workspace.zones("Test")) == 2

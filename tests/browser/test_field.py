import re

import polars as pl
from playwright.sync_api import expect

from cemcore.domain.zones import Zone
from tests.dashboard import settled
from tests.synthetic import CURVES, Well


def test_on_a_phone_the_table_downloads_and_a_strip_opens_the_log_there(workspace, server, tab, tmp_path):
    workspace.add_case(Well(beds=(0, 0.5, 1, 1), roles=CURVES).case())
    workspace.change_zones("Test", [Zone(1100, 1150, "Seal")])
    page = tab()
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(server.url("field"))
    with page.expect_download() as download:
        page.get_by_role("button", name="XLSX").click()
    download.value.save_as(tmp_path / "field.xlsx")
    assert pl.read_excel(tmp_path / "field.xlsx").select("zone", "verdict").rows() == [("Seal", "meets_rule")]
    expect(page.get_by_text("Meets the rule: 1 zone")).to_be_in_viewport(ratio=1)

    page.get_by_role("radio", name="Strips").click()
    zone = page.locator(".barlayer .point path").nth(-2)  # the last is the top of cement
    zone.wait_for()
    settled(page)
    zone.hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text("Seal: Meets the rule")
    zone.click(force=True)
    page.wait_for_url(re.compile(r"/diagnosis\?case=Test&view=log&top_m=1080"))

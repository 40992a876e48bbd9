"""The main job on a real impedance map with its interpreters' labels."""

from playwright.sync_api import expect

from tests.dashboard import choose, click_cell, viewer_ready


def test_the_volve_map_goes_from_import_to_a_tag(logs, workspace, server, tab):
    page = tab()
    page.goto(server.url("import_data"))
    page.locator("input[type=file]").set_input_files(logs / "cement" / "volve-f11b-map.csv")
    page.get_by_role("textbox", name="Case").fill("F-11")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Import 1 file").click()
    expect(page.get_by_text("imported as F-11")).to_be_visible()

    page.goto(server.url("import_data", kind="labels"))
    choose(page, "Scale", "six", exact=True)
    choose(page, "Case", "F-11", exact=True)
    page.locator("input[type=file]").set_input_files(logs / "cement" / "volve-bond-quality.csv")
    page.get_by_role("button", name="Import 1 table").click()
    page.get_by_role("link", name="Train on them").click()
    page.get_by_role("button", name="Train").first.click()
    page.get_by_role("button", name="Start training").click()

    click_cell(page, 0)
    expect(page.get_by_text("F-11 → F-11")).to_be_visible()
    page.get_by_role("link", name="Inspect these errors").click()
    viewer_ready(page)
    expect(page.locator(".cc-place")).to_contain_text("Errors: 1 of")
    depths = page.locator(".cc-lines b").inner_text()
    page.keyboard.press("2")
    expect(page.locator(".cc-status")).to_have_text("✓ Saved")

    (tag,) = workspace.tags()
    assert (tag.case, tag.cause, workspace.run().scale.name) == ("F-11", "channel", "six")
    assert f"{tag.top_m:,.0f}–{tag.bottom_m:,.0f} m" in depths

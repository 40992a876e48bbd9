from playwright.sync_api import expect

from cemcore.domain.settings import Setting
from tests.dashboard import drag, viewer_ready
from tests.synthetic import CURVES, Well


def test_a_dragged_zone_is_judged_and_a_dragged_reference_or_a_grade_turns_its_verdict(workspace, server, tab):
    workspace.add_case(Well(beds=(0, 0.5, 0.5, 1), roles=CURVES).case())
    page = tab()
    page.goto(server.url("diagnosis", view="log"))
    viewer_ready(page)
    drag(page, 1050, 1110)
    page.get_by_placeholder("Name for the new zone").fill("Seal")
    page.get_by_role("button", name="Add as a zone").click()
    zones = page.locator(".cc-items")
    expect(zones).to_contain_text("Seal, fails the rule")
    assert page.locator(".cc-log").bounding_box()["width"] > 0.68 * page.viewport_size["width"]
    page.get_by_text("References", exact=True).click()
    page.locator("[data-key=full_bond_mv]").wait_for()
    viewer_ready(page)

    line = page.locator("[data-key=full_bond_mv]").bounding_box()
    x, y = line["x"] + line["width"] / 2, line["y"] + line["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    ten, thirty = (page.locator(".ticks").get_by_text(mv, exact=True).bounding_box() for mv in ("10", "30"))
    page.mouse.move(ten["x"] + ten["width"] / 2 + (thirty["x"] - ten["x"]) / 5, y, steps=4)  # to 12.5 mV
    expect(zones).to_contain_text("Seal, cannot tell (stored: fails the rule)")  # before the line is let go
    page.mouse.up()
    assert not workspace.header("Test").settings

    page.get_by_role("button", name="Store", exact=True).click()
    expect(zones).to_have_text("1,050–1,110 m · Z1 Seal, cannot tell")  # until a reason is given
    (stored,) = workspace.header("Test").settings
    viewer_ready(page)
    expect(page.get_by_label("Full bond")).to_have_value(f"{stored.value:g}")
    page.get_by_role("button", name="Undo", exact=True).click()
    expect(zones).to_have_text("1,050–1,110 m · Z1 Seal, fails the rule")
    assert not workspace.header("Test").settings

    viewer_ready(page)
    drag(page, 1055, 1100)
    page.keyboard.press("5")
    expect(zones).to_contain_text("Seal, meets the rule")
    page.keyboard.press("Control+z")
    expect(zones).to_contain_text("Seal, fails the rule")

    viewer_ready(page)
    drag(page, 1045, 1115)
    page.keyboard.press("s")
    expect(page.get_by_test_id("stSelectbox").get_by_label("Section")).to_have_value("1,045–1,115 m")
    viewer_ready(page)
    page.get_by_label("Full bond").fill("12.5")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Store", exact=True).click()
    expect(zones).to_have_text("1,050–1,110 m · Z1 Seal, cannot tell")  # until a reason is given
    assert workspace.header("Test").settings == (Setting("full_bond_mv", 12.5, top_m=1045, bottom_m=1115),)

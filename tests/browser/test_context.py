from playwright.sync_api import expect

from cemcore.domain.context import Item
from cemcore.domain.formation_zones import FormationZone
from cemcore.domain.settings import Setting
from cemcore.domain.zones import Rule
from tests.dashboard import paste
from tests.synthetic import CURVES, Well


def test_context_is_pasted_beside_a_colleague_and_imported(workspace, server, tab, tmp_path):
    workspace.add_case(Well(roles=CURVES).case())
    workspace.change_context("Test", [Item("formation", "Old", 1000)])
    page = tab()
    page.goto(server.url("diagnosis", view="well"))
    expect(page.get_by_role("button", name="Save context")).to_have_count(2)
    paste(page, "Shale\t1080,5\t\nSand\t1,120\t")
    expect(page.get_by_text("Not saved yet").first).to_be_visible()
    workspace.change_context("Test", [Item("fluid", "Brine")])
    page.get_by_role("button", name="Save context").first.click()
    expect(page.get_by_text("Saved: 2 added, 1 removed")).to_be_visible()
    typed = (Item("formation", "Shale", 1080.5), Item("formation", "Sand", 1120))
    assert workspace.context("Test").items == (*typed, Item("fluid", "Brine"))

    page.get_by_role("tab", name="Zones by formation").click()
    expect(page.locator(".dvn-scroller")).to_have_count(1)
    paste(page, "Shale\tCap rock\t\t15 m")
    page.get_by_role("button", name="Save zones").click()
    expect(page.get_by_text("Saved, for every well")).to_be_visible()
    assert workspace.formation_zones() == [FormationZone("Shale", "Cap rock", rule=Rule(15))]

    page.get_by_role("tab", name="The field's job").click()
    expect(page.get_by_text("Enter a slurry's density")).to_be_visible()
    expect(page.locator(".dvn-scroller")).to_have_count(1)
    paste(page, "Tail\t9 5/8\t47\t15.8 ppg")
    page.get_by_role("button", name="Save for every well").click()
    expect(page.get_by_text("Impedance of the slurry: 6.16 MRayl")).to_be_visible()

    (tmp_path / "table.csv").write_text("OD,Shoe (m)\n9 5/8,1400")
    page.get_by_role("tab", name="Import for many wells").click()
    page.locator("input[type=file]").set_input_files(tmp_path / "table.csv")
    page.get_by_role("button", name="Import 1 item").click()
    expect(page.get_by_text("Imported 1 item")).to_be_visible()
    assert workspace.context("Test").all("casing") == [Item("casing", bottom_m=1400, od_in=9.625)]


def test_a_section_is_pasted_with_decimal_commas(workspace, server, tab):
    workspace.add_case(Well(roles=CURVES).case())
    workspace.set_settings("Test", [Setting("full_bond_mv", 3, "user", 1000, 1010)])
    page = tab()
    page.goto(server.url("cases", part="settings"))
    paste(page, "Full-bond amplitude (mV)\t4,125\t1080,5\t1,100")
    page.get_by_role("button", name="Save values").click()
    expect(page.get_by_text("The draft is graded anew")).to_be_visible()
    own = [each for each in workspace.header("Test").settings if each.origin == "user"]
    assert own == [Setting("full_bond_mv", 4.125, "user", 1080.5, 1100)]

"""The pages as a team uses them, often two people at once. The tests share a server, and its workspaces."""

import re
import shutil

import polars as pl
import pytest
from playwright.sync_api import expect

from cemcore import Workspace
from cemcore.domain.intervals import Interval
from cemcore.ui.shared.links import window_link
from tests.cases import sonic_case, spans
from tests.dashboard import VIEWER, Server, choose, click_cell, drag, page_link, settled, viewer_ready

INK_OVER_A_THIN_SELECTION = f"""() => {{
    const {{ log, tool }} = {VIEWER};
    tool.select({{ top_m: 1050, bottom_m: 1050.25 }});
    const y = Math.round((1050 - log.view.top_m) / log.pixel_m);
    return Math.max(...log.marks.getContext("2d").getImageData(log.columns[0].left + 20, y - 1, 1, 4).data);
}}"""


@pytest.fixture(scope="module")
def server(tmp_path_factory, built_demo):
    folder = tmp_path_factory.mktemp("team")
    with Server(folder) as running:
        running.demo = Workspace(shutil.copy(built_demo, folder))
        running.own = Workspace(folder / Workspace().path.name)
        running.own.add_case(sonic_case("A first case"))
        yield running


@pytest.fixture
def case(server, request):
    """The name of a case that is this test's own."""
    return server.own.add_case(sonic_case(request.node.name[5:30])).case


@pytest.fixture
def visit(server, tab):
    def open_page(address, name="Anna", size=(1280, 720), **parameters):
        page = tab(name, viewport=dict(zip(("width", "height"), size, strict=True)))
        page.goto(server.url(address, **parameters))
        if address in ("label", "inspector"):
            viewer_ready(page)
        return page

    return open_page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    viewer_ready(page)


def label(page, top_m, bottom_m, key):
    drag(page, top_m, bottom_m)
    press(page, key)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def selected(page):
    return page.evaluate(f"(({{ item }}) => item && [item.top_m, item.bottom_m])({VIEWER}.tool)")


def test_work_follows_a_case_that_a_colleague_renames_and_is_refused_once_it_is_deleted(server, case, visit):
    anna, bjorn = visit("label", size=(1024, 700), case=case), visit("cases", "Bjørn", case=case, part="details")
    bjorn.get_by_label("Name", exact=True).fill("Renamed")
    click(bjorn, "Save")
    expect(bjorn.get_by_role("combobox", name="Case")).to_have_value("Renamed")
    label(anna, 1010, 1020, "1")
    expect(anna.get_by_role("combobox", name="Case")).to_have_value("Renamed")
    expect(anna.locator(".cc-status")).to_have_text("✓ Saved")
    for part in (".cc-status", ".cc-keys", ".cc-actions"):  # on this narrow window
        expect(anna.locator(part)).to_be_in_viewport(ratio=1)
    assert spans(server.own.labels("Renamed", "sonic")) == [(1010, 1020, 1)]
    assert anna.evaluate(INK_OVER_A_THIN_SELECTION) == 0

    server.own.update_case("Renamed", name="Renamed again")
    expect(anna.get_by_role("combobox", name="Case")).to_have_value("Renamed again")  # Bjørn's page does not know yet
    viewer_ready(anna)
    click(bjorn, "Archive")
    expect(bjorn.get_by_role("button", name="Restore")).to_be_visible()
    assert [each.name for each in server.own.cases(archived=True)] == ["Renamed again"]
    expect(anna.locator(".cc-alert")).to_contain_text("archived this case")

    server.own.delete_case("Renamed again")
    label(anna, 1030, 1040, "2")
    expect(anna.locator(".cc-status")).to_have_text("Not saved")
    expect(anna.locator(".cc-alert")).to_contain_text("Not saved at 1,030–1,040 m: Somebody has deleted this case.")


def test_undo_and_the_drafts_to_do_come_from_what_is_stored(server, case, visit):
    anna = visit("label", case=case, mode="assisted")
    to_do = anna.locator(".cc-place").inner_text().split(", ")[1]
    press(anna, "Enter")
    press(anna, "Enter")
    both = spans(server.own.labels(case, "sonic"))
    anna.get_by_role("button", name="history icon").click()
    choose(anna, "Go back to just after", re.compile(f"{server.own.layers(case)[0].top_m:,.0f}–"))
    server.own.add_tag(case, 1000, 1001, "unknown", author="Bjørn")  # the list grows while the dialog is open
    click(anna, "Restore")
    expect(anna.locator(".cc-items li")).to_have_count(int(to_do.split()[0]) - 1)
    expect(anna.locator(".cc-done")).to_have_count(0)

    anna.reload()
    viewer_ready(anna)
    press(anna, "Control+z")
    assert spans(server.own.labels(case, "sonic")) == both
    server.own.restore(case, server.own.revision(), author="Bjørn")
    press(anna, "Control+z")
    expect(anna.locator(".cc-status")).to_have_text("Not saved")
    expect(anna.locator(".cc-alert")).to_contain_text("Bjørn has changed those labels since")
    assert [edit.summary[:8] for edit in server.own.history(case) if edit.undone] == ["Restored"]


def test_a_tag_goes_to_the_error_on_screen_with_its_own_note(server, visit):
    demo, name = server.demo, "Simulated D"
    errors = [Interval(*ends) for ends in demo.errors(name).filter(source="sonic")["top_m", "bottom_m"].iter_rows()]
    # The view of this error holds a graver one, which its address used to select.
    shadowed = next(b for at, b in enumerate(errors) if any(abs(a.top_m - b.top_m) < 15 for a in errors[:at]))
    anna = visit("inspector", workspace="demo", case=name, **window_link(shadowed))
    assert selected(anna) == [shadowed.top_m, shadowed.bottom_m]
    press(anna, "End")
    anna.wait_for_url(re.compile("item="))
    bjorn = visit("inspector", "Bjørn", workspace="demo", case=name, item=re.search("item=([^&]+)", anna.url)[1])
    assert selected(bjorn) == selected(anna)

    labels = demo.layers(name)
    anna.keyboard.type("tfor this one\n")
    press(anna, "ArrowRight", "8", "2")
    assert ([tag.note for tag in demo.tags(name)], demo.layers(name)[-1].author) == ([""], "Anna")
    press(anna, "Control+z")
    assert (demo.tags(name), demo.layers(name)) == ([], labels)
    press(anna, "ArrowLeft", "9")
    (tag,) = demo.tags(name)
    assert (tag.top_m, tag.bottom_m, tag.note) == (shadowed.top_m, shadowed.bottom_m, "for this one")

    expect(bjorn.locator(".cc-done")).to_have_count(1)
    expect(bjorn.locator(".cc-lines")).to_contain_text("Unknown, tagged by Anna: for this one")
    press(bjorn, "9", "ArrowLeft")
    bjorn.keyboard.type("tand mine\n")
    viewer_ready(bjorn)
    (tag,) = demo.tags(name)
    assert [(each.author, each.note) for each in (*tag.earlier, tag)] == [
        ("Anna", "for this one"),
        ("Bjørn", "and mine"),
    ]
    press(anna, "Control+z")
    assert [(each.author, each.earlier) for each in demo.tags(name)] == [("Bjørn", ())]
    press(bjorn, "Control+z", "Control+z")
    expect(anna.locator(".cc-done")).to_have_count(0)


def test_a_presenter_keeps_the_cell_the_depth_and_the_keys(server, visit):
    server.demo.train()
    page = visit("cross_case", None, workspace="demo", present=1)
    heatmap = page.locator(".js-plotly-plot").first
    expect(heatmap.locator(".xtick text").last).to_have_text("Simulated E")
    expect(heatmap.locator(".xtick text").last).to_be_visible()
    click_cell(page, 1 * 5 + 2)
    expect(page.get_by_text("Simulated B → Simulated C")).to_be_visible()
    page.get_by_role("link", name="Inspect these errors").click()
    viewer_ready(page)
    page.go_back()
    expect(page.get_by_text("Simulated B → Simulated C")).to_be_visible()
    page.go_forward()
    viewer_ready(page)

    press(page, "1")
    expect(page.get_by_text("Type your name")).to_be_in_viewport(ratio=1)
    expect(page.locator(".cc-history")).to_be_in_viewport(ratio=1)
    press(page, "PageDown")
    place = page.evaluate(f"{VIEWER}.log.view")
    choose(page, "Run", "Run 1")
    expect(page.get_by_role("combobox", name="Model")).to_have_value("The run's answer")
    viewer_ready(page)
    assert page.evaluate(f"{VIEWER}.log.view") == place

    choose(page, "Case", "Simulated A")
    page.wait_for_function(f"{VIEWER}.tool.context.case_id === 1")
    press(page, "ArrowRight")
    expect(page.locator(".cc-place")).to_contain_text("Errors: 2 of")
    expect(page.get_by_role("combobox", name="Case")).to_have_value("Simulated A")


def test_the_tabs_of_causes_take_other_choices_and_lead_to_the_log(server, visit):
    worst = server.demo.errors().filter(source="sonic").iter_rows(named=True)
    for cause, error in zip(server.demo.causes(), worst, strict=False):
        server.demo.add_tag(error["case"], error["top_m"], error["bottom_m"], cause)
    page = visit("", workspace="demo")
    page_link(page, "Causes").click()
    page.get_by_text("The same as a table").click()
    expect(page.get_by_role("columnheader", name="Not tagged", include_hidden=True)).to_be_attached()
    assert page.locator(".dvn-scroller").first.evaluate("table => table.scrollWidth <= table.clientWidth")
    page.get_by_role("tab", name="Tagged examples").click()
    choose(page, "Cause", "Channel")
    page.get_by_role("radio", name="Ultrasonic").click()
    expect(page.get_by_role("link", name="Open the log").first).to_have_attribute(
        "href", re.compile("source=ultrasonic")
    )
    page.get_by_role("tab", name="Still unexplained").click()
    table = page.get_by_test_id("stDataFrame").last
    expect(table.get_by_role("columnheader", name="Log", include_hidden=True)).to_be_attached()

    # The first row's button is pressed after a colleague has tagged that error, which takes it off the list.
    first = server.demo.errors().filter(pl.col("cause").is_null(), source="ultrasonic").row(0, named=True)
    server.demo.add_tag(first["case"], first["top_m"], first["bottom_m"], "unknown")
    settled(page)
    table.click(position={"x": table.bounding_box()["width"] - 80, "y": 50}, delay=100)
    viewer_ready(page)
    assert selected(page) == [first["top_m"], first["bottom_m"]]

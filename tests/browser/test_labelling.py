import pytest
from playwright.sync_api import expect

from cemcore.domain.settings import Setting
from tests.cases import CALIBRATED, sonic_case, spans
from tests.dashboard import VIEWER, drag, page_link, point_at, viewer_ready

# Selects a metre and presses its class, many times over, with no pause.
BURST = f"""([tops, shift]) => tops.forEach((top_m, index) => {{
    {VIEWER}.tool.select({{ top_m, bottom_m: top_m + 1 }});
    document.body.dispatchEvent(new KeyboardEvent("keydown", {{ key: `${{(index + shift) % 5 + 1}}`, bubbles: true }}));
}})"""
WATCH_RUNS = """new MutationObserver(() => ran()).observe(
    document.body, { subtree: true, attributeFilter: ["data-test-script-state"] })"""


@pytest.fixture
def desk(workspace, server, tab):
    """Opens the Label page on a 200 m case."""
    workspace.add_case(sonic_case())

    def open_for(name="Tester", **parameters):
        page = tab(name)
        page.goto(server.url("label", case="A", **parameters))
        viewer_ready(page)
        return page

    return open_for


def test_labelling_by_mouse_and_keys(workspace, desk):
    page = desk()

    def stored():
        viewer_ready(page)
        return spans(workspace.labels("A", "sonic"))

    page.mouse.click(*point_at(page, 1030))
    page.keyboard.press("1")
    drag(page, 1030, 1050)
    page.keyboard.press("3")
    page.keyboard.press("Shift+PageDown")
    page.keyboard.press("Shift+ArrowDown")
    page.keyboard.press("4")
    assert stored() == [(1000, 1030, 1), (1030, 1050, 3), (1050, 1061, 4)]
    assert all(label.blind and label.author == "Tester" for label in workspace.layers("A"))

    drag(page, 1030, 1040, "Your label")  # the boundary
    assert stored() == [(1000, 1030, 1), (1030, 1040, 1), (1040, 1050, 3), (1050, 1061, 4)]
    page.mouse.click(*point_at(page, 1045, "Your label"))
    page.keyboard.press("Delete")
    assert len(stored()) == 3
    page.keyboard.press("Control+z")
    assert len(stored()) == 4
    page.keyboard.press("Control+y")
    page.keyboard.press("n")
    expect(page.get_by_label("Top")).to_have_value("1040")
    page.keyboard.press("u")
    page.keyboard.press("2")
    assert len(stored()) == 3
    assert spans(each for each in workspace.layers("A") if each.unsure) == [(1040, 1050, 2)]

    page.keyboard.press("u")
    page.get_by_label("Top").fill("1150")
    page.keyboard.type("\n1175.5\n5")
    assert stored()[-1] == (1150, 1175.5, 5)

    page.keyboard.press("Home")
    viewer_ready(page)
    drag(page, 1005, 1025)
    page.keyboard.press("p")
    expect(page.locator(".cc-heads")).to_contain_text("Free pipe")
    page.keyboard.press("Control+z")
    assert stored()[-1] == (1050, 1061, 4)


def test_a_hundred_rapid_edits_arrive_in_order_and_wait_out_a_dead_server(workspace, server, desk):
    page, runs = desk(), []
    page.expose_function("ran", lambda: runs.append(1))
    page.evaluate(WATCH_RUNS)
    tops = [1000 + index % 37 for index in range(100)]
    page.evaluate(BURST, [tops, 0])
    expect(page.locator(".cc-status")).to_have_text("✓ Saved", timeout=60_000)
    made = [edit.summary for edit in reversed(workspace.history("A"))]
    assert [each.split(" as ")[1][0] for each in made] == [str(index % 5 + 1) for index in range(100)]
    assert [each.split()[2] for each in made] == [f"{top:,}–{top + 1:,}" for top in tops]
    page.keyboard.press("End")
    viewer_ready(page)
    assert not runs  # neither saving nor reading has run the page

    server.kill()
    page.evaluate(BURST, [[1100, 1101], 0])
    expect(page.locator(".cc-status")).to_have_text("Not saved")
    expect(page.locator(".cc-alert")).to_contain_text("2 changes are not saved")
    server.start()
    expect(page.locator(".cc-status")).to_have_text("✓ Saved", timeout=90_000)
    assert spans(workspace.labels("A", "sonic"))[-2:] == [(1100, 1101, 1), (1101, 1102, 2)]
    page.wait_for_function(f"{VIEWER}.tool.bandAt('Your label', 1101.5)")  # the log is read again with no reload
    assert len(workspace.history("A")) == 102


def test_drafts_are_clicked_and_accepted_one_at_a_time_and_in_feet(workspace, desk):
    workspace.update_case("A", depth_unit="ft")
    page = desk(mode="assisted")
    key = page.evaluate(f"{VIEWER}.tool.item.actions[0].text")
    for _ in range(3):  # a key that is held down
        page.keyboard.down(key)
    viewer_ready(page)
    assert [(label.label, label.assisted) for label in workspace.layers("A")] == [(int(key), False)]

    for _ in range(2):  # the draft in hand outlasts each new ranking
        shown_m = page.evaluate(f"{VIEWER}.tool.item.top_m")
        page.keyboard.press("Enter")
        viewer_ready(page)
        assert (workspace.layers("A")[-1].top_m, page.evaluate(f"{VIEWER}.tool.itemIndex")) == (shown_m, 0)

    for _ in range(3):
        page.keyboard.press("Control+z")
    viewer_ready(page)
    deepest = page.evaluate(f"{VIEWER}.tool.items.toSorted((a, b) => b.top_m - a.top_m)[0]")
    page.evaluate(f"{VIEWER}.log.show({deepest['top_m']}, {deepest['bottom_m'] - deepest['top_m']})")
    viewer_ready(page)
    for track in ("Draft", "Amplitude"):  # neither selects from the top of the well
        page.mouse.click(*point_at(page, (deepest["top_m"] + deepest["bottom_m"]) / 2, track))
        assert page.evaluate(f"{VIEWER}.tool.selection.top_m") == deepest["top_m"] > 1000

    page.get_by_label("Top").fill("3300")
    page.keyboard.type("\n3310\n1")
    viewer_ready(page)
    assert workspace.history("A")[0].summary == "Labelled sonic 3,300–3,310 ft as 1 Free pipe"


def test_waiting_edits_follow_a_shift_and_are_saved_before_the_page_is_left(workspace, desk):
    page = desk()
    with workspace.held():  # as a long import would
        page.evaluate(BURST, [[1010, 1020, 1030], 0])
        page_link(page, "Overview").click()
        workspace.set_settings("A", [*CALIBRATED, Setting("sonic_shift_m", 8)])
    expect(page.get_by_text("Labels by class")).to_be_visible()
    assert spans(workspace.labels("A", "sonic")) == [(1018, 1019, 1), (1028, 1029, 2), (1038, 1039, 3)]

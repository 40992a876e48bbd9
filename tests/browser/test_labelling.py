import subprocess
import sys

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


def test_a_log_in_feet_is_labelled_in_feet(workspace, desk):
    workspace.update_case("A", depth_unit="ft")
    page = desk()
    page.get_by_label("Top").fill("3300")
    page.keyboard.type("\n3310\n1")
    viewer_ready(page)
    assert workspace.history("A")[0].summary == "Labelled sonic 3,300–3,310 ft as 1 Free pipe"


def test_a_hundred_rapid_edits_arrive_in_order_and_wait_out_a_dead_server(workspace, server, desk):
    page = desk()
    tops = [1000 + index % 37 for index in range(100)]
    page.evaluate(BURST, [tops, 0])
    expect(page.locator(".cc-status")).to_have_text("✓ Saved", timeout=60_000)
    made = [edit.summary for edit in reversed(workspace.history("A"))]
    assert [each.split(" as ")[1][0] for each in made] == [str(index % 5 + 1) for index in range(100)]
    assert [each.split()[2] for each in made] == [f"{top:,}–{top + 1:,}" for top in tops]

    server.kill()
    page.evaluate(BURST, [[1100, 1101], 0])
    expect(page.locator(".cc-status")).to_have_text("Not saved")
    expect(page.locator(".cc-alert")).to_contain_text("2 changes are not saved")
    server.start()
    expect(page.locator(".cc-status")).to_have_text("✓ Saved", timeout=90_000)
    assert spans(workspace.labels("A", "sonic"))[-2:] == [(1100, 1101, 1), (1101, 1102, 2)]
    assert len(workspace.history("A")) == 102


def test_four_people_label_during_an_import_and_a_kill_loses_nothing_saved(workspace, server, desk, tmp_path):
    pages = {f"Person {number}": desk(f"Person {number}") for number in range(4)}
    (tmp_path / "B.csv").write_text("Depth (m),CBL (mV)\n" + "".join(f"{n / 10},50\n" for n in range(50_000)))
    importing = subprocess.Popen([sys.executable, "-m", "cemcore", "import", tmp_path / "B.csv"])
    sent = 0
    while importing.poll() is None or sent < 6:
        for number, page in enumerate(pages.values()):
            page.evaluate(BURST, [[1000 + sent % 200], number + sent])
        sent += 1
        page.wait_for_timeout(150)
    for page in pages.values():
        page.wait_for_function(f"{VIEWER}.link.outbox.length < {sent}")
        page.evaluate(BURST, [[1190, 1191, 1192], 0])
    server.kill()

    history = workspace.history("A")
    for name, page in pages.items():
        saved = sent + 3 - page.evaluate(f"{VIEWER}.link.outbox.length")
        assert 0 < saved <= sum(edit.author == name for edit in history) <= sent + 3
    assert (importing.returncode, [case.name for case in workspace.cases()]) == (0, ["A", "B"])


def test_a_held_key_labels_one_draft_as_the_persons_own_choice(workspace, desk):
    page = desk(mode="assisted")
    key = page.evaluate(f"{VIEWER}.tool.item.actions[0].text")
    for _ in range(3):
        page.keyboard.down(key)
    viewer_ready(page)
    assert [(label.label, label.assisted) for label in workspace.layers("A")] == [(int(key), False)]


def test_the_draft_in_hand_outlasts_a_new_ranking_so_that_enter_accepts_one_after_another(workspace, desk):
    page, shown = desk(mode="assisted"), []
    for _ in range(4):
        shown.append(page.evaluate(f"{VIEWER}.tool.item.top_m"))
        page.keyboard.press("Enter")
        viewer_ready(page)
        assert page.evaluate(f"{VIEWER}.tool.itemIndex") == 0
    assert [label.top_m for label in workspace.layers("A")] == shown


def test_waiting_edits_follow_a_shift_and_are_saved_before_the_page_is_left(workspace, desk):
    page = desk()
    with workspace.held():  # as a long import would
        page.evaluate(BURST, [[1010, 1020, 1030], 0])
        page_link(page, "Overview").click()
        workspace.set_settings("A", [*CALIBRATED, Setting("sonic_shift_m", 8)])
    expect(page.get_by_text("Labels by class")).to_be_visible()
    assert spans(workspace.labels("A", "sonic")) == [(1018, 1019, 1), (1028, 1029, 2), (1038, 1039, 3)]

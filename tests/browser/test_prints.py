"""Real prints on the pages."""

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.dashboard import VIEWER, drag, point_at, settled, viewer_ready

FOOT_M = 0.3048
READING_MS = 90_000


def drop(page, server, path):
    page.goto(server.url("import_data"))
    page.locator("input[type=file]").set_input_files(path)
    expect(page.locator(".strips img").first).to_be_attached(timeout=READING_MS)
    settled(page)


def import_it(page, workspace, what="1 file"):
    page.get_by_role("button", name=f"Import {what}").click(timeout=READING_MS)
    expect(page.get_by_role("link", name="See the log").first).to_be_visible()
    return workspace.cases()[-1].name


def amplitude_mv(workspace, case, top_ft, bottom_ft):
    channel = workspace.case(case).channel("amplitude")
    return np.nanmedian(channel.values[(channel.depth_m > top_ft * FOOT_M) & (channel.depth_m < bottom_ft * FOOT_M)])


def test_a_print_goes_from_the_drop_to_a_label_a_score_and_a_verdict(logs, workspace, server, tab):
    page = tab()
    drop(page, server, logs / "prints" / "radial-70dpi.tif")
    page.get_by_label("Well", exact=True).fill("Checked 1")
    page.get_by_label("Casing outer diameter").fill("7")
    page.get_by_role("button", name="Confirm the heading").click()
    expect(page.get_by_text("The heading is confirmed")).to_be_visible()
    settled(page)
    page.get_by_text("Also import 2: Repeat section").click()
    expect(page.get_by_text("Checked 1 (pass 2)")).to_be_visible()
    settled(page)
    import_it(page, workspace, "2 logs")
    case, repeat = workspace.cases()
    assert (repeat.well, round(repeat.top_m / FOOT_M, -1)) == (case.well, 9820)
    workspace.delete_case(repeat.name)
    case = case.name
    assert (case, workspace.header(case).holding("casing_od_in", 1000).value) == ("Checked 1", 7)

    page.goto(server.url("label", top_m=0, bottom_m=2300))
    viewer_ready(page)
    assert page.evaluate(f"{VIEWER}.log.tracks.map(track => track.title)").count("Print") == 1
    for top_m, bottom_m, key in ((60, 400, "1"), (800, 950, "4"), (1650, 2000, "2"), (2100, 2200, "5")):
        drag(page, top_m, bottom_m, "Print")
        page.keyboard.press(key)
    expect(page.locator(".cc-status")).to_have_text("✓ Saved")

    assert workspace.scores(workspace.train().id).filter(test=case)["n"].max() > 500

    page.goto(server.url("diagnosis", view="log", top_m=100, bottom_m=300))
    viewer_ready(page)
    drag(page, 150, 250)
    page.keyboard.press("Enter")
    expect(page.locator(".cc-items")).to_contain_text("fails the rule")


def on_print(page, column, row):
    """Scrolls to a pixel of the print, and returns its place on the screen."""
    return page.locator(".strips").evaluate(
        """async (strips, [column, row]) => {
            await Promise.all([...strips.children].map((strip) => Object.assign(strip, { loading: "eager" }).decode()));
            const scale = strips.clientWidth / strips.firstChild.naturalWidth;
            strips.parentElement.scrollIntoView();
            strips.parentElement.scrollTop = row * scale - 200;
            const { left, top } = strips.getBoundingClientRect();
            return [left + (column + 0.5) * scale, top + (row + 0.5) * scale];
        }""",
        [column, row],
    )


def test_a_print_with_no_header_is_fixed_by_hand_recognised_next_time_and_redrawn(
    logs, workspace, server, tab, tmp_path, monkeypatch
):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", None)
    # Row 1624 of this print is 10,500 ft, at 5 rows a foot. Its amplitude is blue, 0 to 100 mV over columns 240 to 384.
    with Image.open(logs / "prints" / "radial-liner-100dpi.tif") as whole:
        first, second = (whole.convert("RGB").crop((0, row, whole.width, row + 2500)) for row in (1874, 6874))
    first.save(tmp_path / "a.png")
    second.save(tmp_path / "b.png")
    page = tab()
    drop(page, server, tmp_path / "a.png")
    expect(page.get_by_text("Correct it on the print below")).to_be_visible()
    expect(page.get_by_role("button", name="Nothing to import")).to_be_disabled()

    for row, depth_ft in ((250, "10600"), (2250, "11000")):
        page.mouse.click(*on_print(page, 20, row))
        page.keyboard.type(depth_ft)
    page.get_by_label("Depth unit").select_option("ft")
    page.get_by_role("button", name="Add a track").click()
    for edge, column in (("left", 240), ("right", 384)):
        page.mouse.move(*on_print(page, page.evaluate(f"cemcorePrint.chosen.{edge}"), 500))
        page.mouse.down()
        page.mouse.move(*on_print(page, column, 500), steps=2)
        page.mouse.up()
    page.get_by_role("button", name="Ink").click()
    red, _, blue = np.asarray(first)[500, 240:384].astype(int).T
    page.mouse.click(*on_print(page, 240 + int(np.argmax(blue - red)), 500))
    page.get_by_label("Amplitude from").fill("0")
    page.get_by_label("Amplitude to").fill("100")
    page.get_by_role("button", name="Read it again").click()
    case = import_it(page, workspace)
    assert amplitude_mv(workspace, case, 10_600, 10_900) == pytest.approx(61, abs=1.5)

    drop(page, server, tmp_path / "b.png")
    expect(page.get_by_text("ruled like one that was corrected before")).to_be_visible()
    expect(page.get_by_label("Amplitude to")).to_have_value("")  # a scale is never taken from another print
    expect(page.get_by_role("button", name="Nothing to import")).to_be_disabled()

    page.goto(server.url("cases", part="traces", top_m=3250, bottom_m=3290))
    viewer_ready(page)
    for depth_m in (3260, 3270):
        page.mouse.click(*point_at(page, depth_m, "On the print"))
    page.keyboard.press("Enter")
    expect(page.locator(".cc-items")).to_contain_text("Redrawn by Tester")
    assert amplitude_mv(workspace, case, 3261 / FOOT_M, 3269 / FOOT_M) == pytest.approx(50, abs=1)
    viewer_ready(page)
    page.keyboard.press("Control+z")
    expect(page.locator(".cc-items")).not_to_contain_text("Redrawn")

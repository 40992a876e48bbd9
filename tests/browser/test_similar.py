from playwright.sync_api import expect

from tests.dashboard import VIEWER, drag, viewer_ready
from tests.workspace.test_patterns import add_wells, planted_at


def test_matches_in_other_wells_are_stepped_through_and_tagged_by_key(workspace, server, tab):
    add_wells(workspace)
    page = tab()
    page.goto(server.url("inspector", case="A", top_m=1000, bottom_m=1050))
    viewer_ready(page)
    drag(page, 1020, 1030)
    page.keyboard.press("0")
    viewer_ready(page)
    drag(page, 1020, 1030)
    page.keyboard.press("m")
    for number, key in enumerate(["Enter", "Enter", "ArrowRight", "0", "Enter"], start=1):
        expect(page.locator(".cc-place")).to_contain_text(f"Matches: {number} of", timeout=60_000)
        viewer_ready(page)
        page.keyboard.press(key)
    expect(page.locator(".cc-place")).to_contain_text("Matches: 6 of", timeout=60_000)
    viewer_ready(page)

    tags = workspace.tags()
    assert [(tag.cause, len(planted_at(tag.case, tag))) for tag in tags] == [("wear", 1)] * 5
    assert len({tag.case for tag in tags}) >= 3
    assert page.evaluate(f"{VIEWER}.setup.case") != tags[-1].case
    page.keyboard.press("Control+z")  # it takes back the last tag, and goes back to its well
    expect(page.locator(".cc-place")).to_contain_text("Matches: 5 of", timeout=60_000)
    assert (workspace.tags(), page.evaluate(f"{VIEWER}.setup.case")) == (tags[:-1], tags[-1].case)
    page.reload()
    expect(page.locator(".cc-place")).to_contain_text("Matches: 5 of", timeout=60_000)
    page.get_by_role("button", name="End the search").click()
    expect(page.locator(".cc-place")).to_contain_text("Detected", timeout=60_000)

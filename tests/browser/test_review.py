import re

from playwright.sync_api import expect

from tests.dashboard import VIEWER, click_cell, drag, point_at, viewer_ready


def test_from_the_overview_to_a_tag_that_a_colleague_sees(demo, server, tab):
    page = tab(name=None)
    page.goto(server.url())
    page.get_by_role("link", name="See how the model does on each well").click()
    click_cell(page, 1 * 5 + 2)  # B on C
    expect(page.get_by_text("Simulated B → Simulated C")).to_be_visible()
    page.get_by_role("link", name="Inspect these errors").click()

    viewer_ready(page)
    page.get_by_placeholder("Your name, to sign your work").first.fill("Tester")
    page.keyboard.press("Enter")
    page.wait_for_function(f"{VIEWER}?.tool.context?.author")
    viewer_ready(page)
    expect(page.locator(".cc-place")).to_contain_text("Errors: 1 of")
    depths = page.locator(".cc-lines b").inner_text()
    page.keyboard.press("t")
    page.keyboard.type("<i>seen</i> on the map\n2")
    expect(page.locator(".cc-status")).to_have_text("✓ Saved")
    expect(page.locator(".cc-place")).to_contain_text("Errors: 2 of")

    (tag,) = demo.tags()
    assert (tag.case, tag.cause, tag.note, tag.author) == ("Simulated C", "channel", "<i>seen</i> on the map", "Tester")
    assert f"{tag.top_m:,.0f}–{tag.bottom_m:,.0f} m" in depths
    page = tab()
    page.goto(server.url("inspector", case=tag.case, top_m=tag.top_m - 20, bottom_m=tag.bottom_m + 20))
    viewer_ready(page)
    page.mouse.move(*point_at(page, (tag.top_m + tag.bottom_m) / 2, "Tags"))
    expect(page.locator(".cc-tip")).to_contain_text("Channel, tagged by Tester: <i>seen</i> on the map")


def test_a_meeting_shares_tags_and_links(demo, server, tab):
    address = server.url("inspector", case="Simulated D", top_m=700, bottom_m=760)
    presenter, colleague = tab("Presenter", color_scheme="dark"), tab("Colleague")
    presenter.goto(address + "&present=1")
    colleague.goto(address)
    viewer_ready(presenter)
    viewer_ready(colleague)
    presenter.mouse.move(*point_at(presenter, 730))
    presenter.mouse.wheel(0, 60)
    presenter.wait_for_url(re.compile(r"top_m=70\d\.\d"))
    place = presenter.evaluate(f"{VIEWER}.log.view")

    drag(colleague, 720, 730)
    colleague.keyboard.press("8")
    colleague.keyboard.press("2")  # a label error offers the relabel
    presenter.wait_for_function(f"{VIEWER}.tool.bands.Tags.length")
    assert presenter.evaluate(f"{VIEWER}.log.view") == place
    viewer_ready(colleague)
    assert [(each.top_m, each.bottom_m, each.label) for each in demo.layers("Simulated D")[-1:]] == [(720, 730, 2)]

    colleague.keyboard.press("Control+z")
    colleague.keyboard.press("Control+z")
    viewer_ready(colleague)
    assert (demo.tags(), demo.layers("Simulated D")[-1].author) == ([], "simulated")

    colleague.goto(presenter.url)
    viewer_ready(colleague)
    assert abs(colleague.evaluate(f"{VIEWER}.log.view.top_m") - place["top_m"]) < 0.01
    colleague.mouse.click(*point_at(colleague, 740))
    expect(colleague.locator(".cc-probe .barlayer")).to_be_visible()
    expect(colleague.locator(".cc-probe p")).to_contain_text("CBL")
    colleague.keyboard.press("Escape")
    viewer_ready(colleague)
    expect(colleague.locator(".cc-probe")).to_be_hidden()
    expect(colleague.locator(".cc-heads")).to_be_visible()

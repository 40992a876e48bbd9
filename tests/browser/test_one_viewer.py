"""Moments that are rare and brief in use. These tests make them last, by holding back the server's messages."""

import re

from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.cases import sonic_case
from tests.dashboard import VIEWER, choose, drag, viewer_ready


class Stream:
    """The server's messages to a page, which can be held back from a chosen one on."""

    def __init__(self, page):
        self.page, self.stops_at, self.held = page, lambda message: False, []
        page.route_web_socket(re.compile("/_stcore/stream"), self._connect)

    def _connect(self, socket):
        self.socket = socket
        socket.connect_to_server().on_message(self._receive)

    def _receive(self, data):
        if self.held or self.stops_at(ForwardMsg.FromString(data)):
            self.held.append(data)
        else:
            self.socket.send(data)

    def release(self):
        self.stops_at = lambda message: False
        while self.held:
            self.socket.send(self.held[0])
            self.held.pop(0)
        viewer_ready(self.page)


def ends_a_run(message):
    return message.HasField("script_finished") and message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY


def test_a_page_never_holds_two_viewers_and_a_hidden_one_takes_no_key(workspace, server, tab):
    for name in "AB":
        workspace.add_case(sonic_case(name))
    page = tab()
    stream = Stream(page)
    page.goto(server.url("inspector", case="A"))
    viewer_ready(page)

    stream.stops_at = ends_a_run  # the viewer gets another key
    choose(page, "Case", "B")
    page.wait_for_function(f"{VIEWER}.tool.context.case_id === 2")
    assert page.locator(".cc-viewer").count() == 1
    stream.release()

    drag(page, 1020, 1040)  # the bar of a search takes the viewer's place before the next viewer comes
    stream.stops_at = lambda message: "Compare" in message.delta.new_element.selectbox.label
    page.keyboard.press("m")
    expect(page.get_by_text("More like")).to_be_visible()
    expect(page.locator(".cc-viewer")).to_be_hidden()
    page.keyboard.press("2")
    stream.release()
    assert workspace.tags() == []

    stream.stops_at = ends_a_run  # the viewer moves up
    page.get_by_role("button", name="End the search").click()
    page.wait_for_function(f"{VIEWER}.tool.spec?.items_title === 'Detected'")
    assert page.locator(".cc-viewer").count() == 1
    stream.release()

    page.goto(server.url("diagnosis", case="A", view="log", references=1))
    viewer_ready(page)
    histogram = page.locator(".histogram").element_handle()
    drag(page, 1020, 1040)
    stream.stops_at = ends_a_run  # a choice of sections appears above the histogram
    page.keyboard.press("s")
    page.wait_for_function(f"{VIEWER}.link.outbox.length === 0")
    expect(page.get_by_role("combobox", name="Section")).to_be_visible()
    assert [page.locator(part).count() for part in (".cc-viewer", ".histogram")] == [1, 1]
    stream.release()
    assert histogram.evaluate("node => node.isConnected")

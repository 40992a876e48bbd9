"""The viewer's routes behind the gate, with no server and no browser."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from cemcore.ui.server import rules, viewer_routes
from cemcore.ui.server.gate import Gate
from cemcore.ui.server.password import new_ticket
from cemcore.ui.viewer import Scene
from cemcore.ui.viewer.view import View
from tests.cases import sonic_case, spans

LOG = {"top_m": 1000, "bottom_m": 1050, "pixel_m": 0.1}


@pytest.fixture
def client(workspace, monkeypatch):
    monkeypatch.setattr(rules, "listens_on_loopback", lambda: True)
    workspace.add_case(sonic_case())
    app = Starlette(routes=viewer_routes.VIEWER_ROUTES, middleware=[Middleware(Gate)])
    yield TestClient(app, "http://localhost", client=("127.0.0.1", 1))
    workspace.linger(False)


@pytest.fixture
def url(workspace):
    return f"/{viewer_routes.viewer_url(workspace.path)}"


def label(top_m, author="Anna", **changes):
    place = {"case_id": 1, "top_m": top_m, "bottom_m": top_m + 1, "shifts_m": {}, "token": f"{author} {top_m}"}
    place |= {"on_page": "label", "place": {}}
    return {"op": "label", "source": "sonic", "scale": "five", "label": 2, "author": author} | place | changes


def test_edits_need_no_view_and_are_stored_once_however_often_they_arrive(workspace, client, url):
    def send(author):
        return client.post(
            url, json={"view": "of before a restart", "outbox": [label(1000, author), label(1005, author)]}
        )

    with ThreadPoolExecutor(4) as people:
        answers = [each.json() for each in people.map(send, ["Anna", "Anna", "Bjørn", "Bjørn"])]
    assert answers[0] == answers[1] == {"handled": {"Anna 1000": "", "Anna 1005": ""}, "trouble": "", "stale": True}
    assert sorted(edit.author for edit in workspace.history("A")) == ["Anna", "Anna", "Bjørn", "Bjørn"]


def test_an_edit_that_is_refused_holds_up_no_other(workspace, client, url):
    outbox = [label(1000, label=9), {"op": "label", "token": "old"}, label(1010, case_id=7), label(1020)]
    handled = client.post(url, json={"outbox": outbox}).json()["handled"]
    assert [bool(reason) for reason in handled.values()] == [True, True, True, False]
    assert spans(workspace.labels("A", "sonic")) == [(1020, 1021, 2)]
    assert client.post(url, json={"log": LOG | {"bottom_m": 0}}).status_code == 400


def test_only_what_has_changed_is_sent_and_a_changed_case_asks_for_the_page(workspace, client, url):
    view = View(workspace, workspace.summary("A"), "label", "Anna", Scene, lambda *_: [], None)
    first = client.post(url, json={"view": view.id, "log": LOG}).json()
    asked = {
        "view": view.id,
        "log": LOG,
        "have": {part: first[part]["signature"] for part in ("scene", "log", "probe")},
    }
    assert client.post(url, json=asked).json().keys() == {"handled", "trouble"}
    assert client.post(url, json=asked | {"outbox": [label(1000)]}).json().keys() == {"handled", "trouble", "scene"}
    workspace.update_case("A", name="B")
    assert client.post(url, json=asked).json()["stale"]


def test_the_viewer_hears_of_a_change_and_not_of_a_read(workspace, client, url):
    with client.websocket_connect(f"ws://localhost{url}") as news:
        assert news.receive_text() == "changed"
        workspace.add_tag("A", 1000, 1001, "channel")
        assert news.receive_text() == "changed"
    before = viewer_routes._stamp(workspace.path)
    workspace.tags()
    assert viewer_routes._stamp(workspace.path) == before


def test_the_routes_are_behind_the_sign_in_and_closed_to_other_sites(workspace, client, url, monkeypatch):
    def post(**headers):
        return client.post(url, json={"outbox": [label(1000)]}, headers=headers).status_code

    monkeypatch.setenv("CEMCORE_PASSWORD", "secret")
    cookie = f"{rules.TICKET_COOKIE}={new_ticket('secret')}"
    assert post(cookie=cookie, origin="http://other.test") == 403
    assert post(cookie=cookie, **{"content-type": "text/plain"}) == 415
    assert post() == 403
    for headers in ({}, {"cookie": cookie, "origin": "http://other.test"}):
        with pytest.raises(WebSocketDisconnect), client.websocket_connect(f"ws://localhost{url}", headers=headers):
            pass
    assert workspace.history("A") == []
    assert client.post(url, json={}, headers={"cookie": cookie, "origin": "http://localhost"}).status_code == 200


def test_the_route_itself_refuses_a_stranger(workspace, url):
    """With OpenID Connect, the gate passes unknown addresses on to Streamlit's sign-in page."""
    ungated = TestClient(Starlette(routes=viewer_routes.VIEWER_ROUTES), "http://cement.test")
    assert ungated.post(f"/elsewhere{url}", json={}).status_code == 403

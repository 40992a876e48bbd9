import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

from cemcore.ui.page import TITLES
from tests.browser.intranet import nginx, provider, recipe, watch_network
from tests.dashboard import ROOT, Server, drag, free_port, page_link, settled, viewer_ready, visitor
from tests.needs import require

PASSWORD = "four or more random words"
STREAMLIT = (sys.executable, "-m", "streamlit", "run")
KARI = {"name": "Kari Nordmann", "email": "kari@example.com", "email_verified": True}
DEEP_LINK = "inspector?case=Simulated+B"


@pytest.fixture
def serve(data_folder):
    """Makes a server that starts in another folder. The test fails if it tries to reach any other machine."""
    calls = watch_network(data_folder)

    def make(*command, **environment):
        command = command or (sys.executable, "-m", "cemcore", "app")
        path = os.pathsep.join((str(data_folder), str(ROOT)))
        environment |= {"PYTHONPATH": path, "HOME": str(data_folder), "no_proxy": "*"}
        return Server(data_folder, command, data_folder, **environment)

    yield make
    assert calls.read_text() == ""


def write_secrets(folder, text):
    (folder / ".streamlit").mkdir(exist_ok=True)
    (folder / ".streamlit" / "secrets.toml").write_text(text)


def oidc_secrets(site, issuer):
    addresses = {"https://cement.example.com": site, "https://login.example.com": issuer, "COOKIE_SECRET": "7" * 64}
    return recipe("[auth]", addresses)


@contextmanager
def front(server, folder):
    """The address at which people reach the server."""
    require(shutil.which("nginx"), "nginx is not on the PATH")
    with nginx(folder, port := free_port(), server.port):
        yield f"https://127.0.0.1:{port}"


def stranger(url, method="GET", **options):
    return httpx.request(method, url, verify=False, trust_env=False, timeout=60, **options)


def text_of(page):
    settled(page)
    return page.inner_text("body")


def check_media_and_uploads_need_a_sign_in(page, site):
    assert (page.request.get(f"{site}/media/none").status, stranger(f"{site}/media/none").status_code) == (404, 403)
    assert "Sign in" in stranger(f"{site}/_stcore/upload_file/a/b", "PUT").text


def check_sign_out_holds_in_every_tab(page, site, door):
    other = page.context.new_page()
    other.goto(f"{site}/{DEEP_LINK}")
    viewer_ready(other)
    page.locator(".st-key-menu button").first.click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    other.keyboard.press("1")  # a tag, which the viewer's route would store
    expect(other.get_by_text(door, exact=True)).to_be_visible()
    assert "Simulated" not in text_of(other)


def test_the_team_password(demo, serve, browser, data_folder):
    demo.add_tag("Simulated B", 2000, 2001, "channel")
    write_secrets(data_folder, recipe("CEMCORE_PASSWORD", {}))
    page = visitor(browser, ignore_https_errors=True)
    with serve() as server, front(server, data_folder) as site, page.context:
        page.goto(f"{site}/{DEEP_LINK}")
        page.get_by_label("Team password").fill(PASSWORD)
        page.keyboard.press("Enter")
        viewer_ready(page)
        assert "case=Simulated+B" in page.url
        (ticket,) = (cookie for cookie in page.context.cookies() if cookie["name"] == "cemcore_ticket")
        assert (ticket["httpOnly"], ticket["secure"]) == (True, True)

        check_media_and_uploads_need_a_sign_in(page, site)
        check_sign_out_holds_in_every_tab(page, site, "You are not signed in. Reload this page to sign in.")
        assert len(demo.tags()) == 1
        assert stranger(site, headers={"Cookie": f"cemcore_ticket={ticket['value']}"}).status_code == 403


def test_openid_connect_signs_the_work(demo, serve, browser, data_folder):
    server, page = serve(), visitor(browser, "Somebody else", ignore_https_errors=True)
    with provider(**KARI) as issuer, front(server, data_folder) as site:
        write_secrets(data_folder, oidc_secrets(site, issuer))
        with server, page.context:
            page.goto(f"{site}/{DEEP_LINK}")
            expect(page.get_by_role("button", name="Sign in")).to_be_visible()
            assert text_of(page).removeprefix("Skip to main content").split() == ["cemcore", "Sign", "in"]
            page.get_by_role("button", name="Sign in").click()
            viewer_ready(page)
            assert "case=Simulated+B" in page.url
            page.keyboard.press("1")
            viewer_ready(page)

            page.goto(f"{site}/label?case=Simulated+B&top_m=2000&bottom_m=2040")
            viewer_ready(page)
            drag(page, 2010, 2020)
            page.keyboard.press("2")
            viewer_ready(page)
            assert demo.layers("Simulated B")[-1].author == "kari@example.com"

            check_media_and_uploads_need_a_sign_in(page, site)
            copied = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}
            assert stranger(f"{site}/media/none", cookies=copied).status_code == 404
            check_sign_out_holds_in_every_tab(page, site, "Sign in")
            server.kill()
            server.start()
            assert stranger(f"{site}/media/none", cookies=copied).status_code == 403
    assert [tag.author for tag in demo.tags()] == ["kari@example.com"]


def test_an_account_that_is_taken_off_the_list_is_out_at_once_also_under_a_base_path(demo, serve, tab, data_folder):
    demo.add_tag("Simulated B", 2000, 2001, "channel")
    server, page = serve(STREAMLIT_SERVER_BASE_URL_PATH="wells/cement"), tab()
    site = server.url("wells/cement").removesuffix("?")
    with provider(**KARI) as issuer:
        write_secrets(data_folder, oidc_secrets(site, issuer))
        with server:
            page.goto(f"{site}/{DEEP_LINK}")
            page.get_by_role("button", name="Sign in").click()
            viewer_ready(page)
            assert page.request.get(f"{site}/media/none").status == 404

            write_secrets(data_folder, oidc_secrets(site, issuer).replace('["example.com"]', '["example.org"]'))
            expect(page.get_by_role("button", name="Sign in")).to_be_visible()
            assert "Simulated" not in text_of(page)
            assert page.request.get(f"{site}/media/none").status == 403
            assert "Sign in" in page.request.put(f"{site}/_stcore/upload_file/a/b").text()

            page.get_by_role("button", name="Sign in").click()
            expect(page.get_by_role("alert")).to_contain_text("kari@example.com is not allowed")
            page.get_by_role("link", name="Sign in with another account").click()
            expect(page.get_by_role("button", name="Sign in")).to_be_visible()


def test_on_a_wildcard_address_a_ticket_is_needed_everywhere_and_outlives_a_restart(serve):
    with serve(*STREAMLIT, ROOT / "app.py", "--server.address=0.0.0.0", CEMCORE_PASSWORD=PASSWORD) as server:
        assert all("Team password" in stranger(server.url(page)).text for page in ("", *TITLES))
        cookies = stranger(server.url(), "POST", data={"password": PASSWORD}).cookies
        signed_out = stranger(server.url(), "POST", data={"password": PASSWORD}).cookies
        stranger(server.url("auth/logout"), cookies=signed_out)
        server.kill()
        server.start()
        assert stranger(server.url(), cookies=cookies).status_code == 200
        assert stranger(server.url(), cookies=signed_out).status_code == 403
        assert stranger(server.url(), cookies=cookies, headers={"Origin": "http://other.test"}).status_code == 403
        assert stranger(server.url(), "POST", data=dict.fromkeys("abcdefghijkl", "x")).status_code == 400

        # Each of these is a new session. The waits soon outgrow the time that a request takes.
        answers = (stranger(server.url(), "POST", data={"password": "guess"}) for _ in range(8))
        assert any(re.search(r"Try again in \d+ s", answer.text) for answer in answers)


def test_with_no_sign_in_the_command_refuses_another_address(serve):
    server = serve()
    command = [*server.command, "--host=0.0.0.0", f"--port={server.port}", "--no-browser"]
    ended = subprocess.run(command, cwd=server.cwd, env=server.environment, capture_output=True, text=True, timeout=60)
    assert ended.returncode == 1
    assert "CEMCORE_PASSWORD" in ended.stderr


@pytest.mark.parametrize("script", ["app.py", "pages/overview.py"])
def test_with_no_sign_in_a_wildcard_address_shows_only_how_to_set_one_up(script, demo, serve, tab):
    quiet = ("--browser.gatherUsageStats=false", "--browser.serverAddress=localhost")  # a lone page has no config.toml
    with serve(*STREAMLIT, ROOT / script, "--server.address=0.0.0.0", *quiet) as server:
        page = tab()
        page.goto(server.url())
        expect(page.get_by_text("no sign-in set up")).to_be_visible()
        assert "Simulated" not in text_of(page)


def test_with_no_sign_in_only_a_local_visitor_is_served_and_nothing_leaves_the_machine(demo, serve, tab):
    with serve() as server:
        for header in ({"Host": "rebound.test"}, {"X-Forwarded-For": "127.0.0.1"}, {"Origin": "http://other.test"}):
            assert "no sign-in set up" in stranger(server.url(), headers=header).text
        # Shown this Origin, Streamlit alone would ask a website for the machine's public address.
        stream = f"ws://127.0.0.1:{server.port}/_stcore/stream"
        with connect(stream, origin="http://other.test", subprotocols=["streamlit"], proxy=None) as socket:
            socket.send(b"\x5a\x00")  # run the script
            while b"sign" not in (message := socket.recv(60)):
                assert b"Simulated" not in message

        page, refused = tab(), []
        page.on("console", lambda message: "Content Security" in message.text and refused.append(message.text))
        page.goto(server.url("settings", workspace="demo"))
        for title in TITLES.values():
            page_link(page, title).click()
            expect(page).to_have_title(f"{title} · cemcore")
            settled(page)
        assert not refused
        with page.expect_console_message(lambda message: "Content Security" in message.text):
            page.evaluate(f"fetch('http://localhost:{server.port}/_stcore/health').catch(() => null)")

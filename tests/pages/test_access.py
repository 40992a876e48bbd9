import os
import random
from functools import partial

import pytest
import streamlit as st
from itsdangerous import TimestampSigner
from streamlit.auth_util import set_cookie_with_chunks
from streamlit.testing.v1.util import patch_config_options
from streamlit.web.server.starlette.starlette_app_utils import create_signed_value

from cemcore.ui.page import TITLES
from cemcore.ui.server import password, sign_outs
from cemcore.ui.server.password import Guesses, new_ticket, ticket_id
from cemcore.ui.server.rules import SignIn, Visit
from tests.screens import words

OPEN = SignIn({}, "")
SECRET = "7" * 32
TWO_PROVIDERS = f"""
[auth]
cookie_secret = "{SECRET}"
entra = {{ client_id = "a", allowed_groups = ["cement"] }}
okta = {{ client_id = "b", allowed_domains = ["example.com"] }}
"""


def signed_in(**claims):
    """A visit with the cookies that Streamlit sets after an OpenID Connect sign-in."""
    cookies, sign = {}, partial(create_signed_value, SECRET)

    def keep(name, value):
        cookies[name] = sign(name, value).decode()

    set_cookie_with_chunks(keep, sign, "_streamlit_user", claims, cookie_attr_size=60, max_header_bytes=16_000)
    return Visit({}, cookies)


def pass_time(monkeypatch, seconds):
    later = TimestampSigner("").get_timestamp() + seconds
    monkeypatch.setattr(TimestampSigner, "get_timestamp", lambda _: later)


@pytest.fixture
def secrets_file(tmp_path, monkeypatch):
    # Streamlit keeps what it has read for the life of the process, and would watch the file.
    monkeypatch.setattr(st.secrets, "_secrets", None)
    monkeypatch.setattr(st.secrets, "_file_watchers_installed", True)
    with patch_config_options({"secrets.files": [str(tmp_path / "secrets.toml")]}):
        yield tmp_path / "secrets.toml"


@pytest.fixture
def listen_on(monkeypatch):
    usual = st.get_option
    return lambda host: monkeypatch.setattr(
        st, "get_option", lambda key: host if key == "server.address" else usual(key)
    )


@pytest.mark.parametrize("name", TITLES)
def test_no_page_shows_or_opens_anything_before_the_sign_in(name, open_page, data_folder, monkeypatch):
    monkeypatch.setenv("CEMCORE_PASSWORD", "secret")
    assert "You are not signed in" in words(open_page(name))
    assert not list(data_folder.glob("*.duckdb"))


@pytest.mark.parametrize("address", [None, "0.0.0.0", "::", "192.0.2.7"])
def test_with_no_sign_in_another_address_is_refused(address, listen_on, open_page):
    listen_on(address)
    assert "put a team password in the environment variable CEMCORE_PASSWORD" in words(open_page("overview"))


def test_a_secrets_file_with_a_typing_error_lets_nobody_in(secrets_file, open_page):
    secrets_file.write_text("CEMCORE_PASSWORD = without quotes")
    shown = words(open_page("overview"))
    assert "Nobody is let in until the secrets file can be read" in shown
    assert "without quotes" not in shown


def test_the_cookie_secret_of_an_example_lets_nobody_in(secrets_file, open_page):
    secrets_file.write_text("[auth]\ncookie_secret = 'COOKIE_SECRET'")
    assert "32 or more random characters" in words(open_page("overview"))


def test_a_provider_with_no_allowlist_lets_nobody_in(secrets_file, open_page):
    secrets_file.write_text(TWO_PROVIDERS + "google.client_id = 'c'")
    assert "says who may sign in" in words(open_page("overview"))


def test_an_allowlist_holds_only_for_its_own_provider(secrets_file):
    secrets_file.write_text(TWO_PROVIDERS)
    visits = [signed_in(provider=name, groups=["cement"]) for name in ("entra", "okta", "removed")]
    assert [SignIn.current().admits(visit) for visit in visits] == [True, False, False]


def test_an_address_signs_work_only_if_it_is_verified(secrets_file):
    secrets_file.write_text(TWO_PROVIDERS)
    claims = {"provider": "entra", "sub": "17", "email": "kari@example.com", "preferred_username": "kari@example.com"}
    changes = ({"email_verified": True}, {}, {"name": "Ola"})
    assert [SignIn.current().account(claims | each) for each in changes] == ["kari@example.com", "17", "Ola"]


def test_an_oidc_sign_in_ends_after_twelve_hours(secrets_file, monkeypatch):
    secrets_file.write_text(TWO_PROVIDERS)
    visit = signed_in(provider="entra", groups=["cement"])
    pass_time(monkeypatch, 12 * 3600 - 60)
    assert SignIn.current().admits(visit)
    pass_time(monkeypatch, 120)
    assert not SignIn.current().admits(visit)


def test_a_cookie_in_parts_is_read_and_cannot_be_revived_with_a_part_of_another(secrets_file):
    secrets_file.write_text(TWO_PROVIDERS)
    groups = ["cement", random.Random(0).randbytes(3000).hex()]
    mine, other = (signed_in(provider="entra", groups=groups, nonce=nonce) for nonce in "ab")
    sign_in = SignIn.current()
    assert len(mine.cookies) > 2
    assert sign_in.admits(mine)
    sign_in.sign_out(mine)
    assert sign_in.admits(other)
    assert not sign_in.admits(Visit({}, {**mine.cookies, "_streamlit_user": other.cookies["_streamlit_user"]}))
    assert not sign_in.admits(mine)


def test_a_sign_out_is_forgotten_only_once_its_cookie_has_expired(data_folder):
    sign_outs.record(b"old")
    os.utime(*(data_folder / "signed-out").iterdir(), (0, 0))
    sign_outs.record(b"recent")
    sign_outs.record(b"new")
    assert [sign_outs.is_recorded(each) for each in (b"old", b"recent", b"new")] == [False, True, True]


def test_a_sign_out_that_cannot_be_stored_still_holds_and_is_logged(data_folder, caplog):
    (data_folder / "signed-out").touch()
    sign_outs.record(b"mine")
    assert sign_outs.is_recorded(b"mine")
    assert "not stored" in caplog.text


def test_each_provider_gets_a_button(secrets_file, open_page):
    secrets_file.write_text(TWO_PROVIDERS)
    assert [button.label for button in open_page("overview").button] == ["Sign in with Entra", "Sign in with Okta"]


@pytest.mark.parametrize(
    ("headers", "admitted"),
    [
        ({"host": "localhost:8501", "origin": "http://localhost:8501"}, True),
        ({"host": "[::1]:8501"}, True),
        ({"host": "127.0.0.1"}, True),
        ({"host": "localhost:8501", "origin": "http://localhost:3000"}, False),
        ({"host": "localhost:8501", "origin": "null"}, False),
        ({"host": "127.0.0.1.rebound.test", "origin": "http://127.0.0.1.rebound.test"}, False),
        ({"host": "[broken"}, False),
        ({"host": "localhost", "x-forwarded-proto": "https"}, False),
        ({"host": "localhost", "forwarded": "for=192.0.2.7"}, False),
    ],
)
def test_who_counts_as_local(headers, admitted, listen_on):
    listen_on("127.0.0.1")
    assert OPEN.admits(Visit(headers, {})) is admitted


def test_a_ticket_holds_only_for_its_password_its_server_and_a_week(tmp_path, monkeypatch):
    ticket = new_ticket("blåbær")
    assert ticket_id(ticket, "blåbær")
    assert (tmp_path / "sign-in.key").stat().st_mode & 0o777 == 0o600
    assert not any(ticket_id(forged, "blåbær") for forged in ("", "ø.ø.ø", f"x{ticket}"))
    assert not ticket_id(ticket, "another")
    with monkeypatch.context() as patch:
        patch.setenv("CEMCORE_DATA", str(tmp_path / "elsewhere"))
        assert not ticket_id(ticket, "blåbær")
    pass_time(monkeypatch, password.TICKET_LIFE_S + 1)
    assert not ticket_id(ticket, "blåbær")


def test_each_wrong_guess_doubles_the_wait_of_its_address_alone():
    guesses, now_s, waits_s = Guesses(), 0.0, []
    for _ in range(10):
        assert not guesses.right("wrong", "right", "guesser", now_s)
        assert not guesses.right("right", "right", "guesser", now_s + 0.5)
        assert guesses.right("right", "right", "colleague", now_s)
        waits_s.append(guesses.wait_s("guesser", now_s))
        now_s += waits_s[-1]
    assert waits_s == [1, 2, 4, 8, 16, 32, 64, 128, 256, 300]
    assert guesses.right("right", "right", "guesser", now_s)


def test_guesses_from_many_addresses_slow_everybody_for_an_hour():
    guesses = Guesses()
    for address in range(30):
        guesses.right("wrong", "right", str(address), 0.0)
    assert guesses.wait_s("another", 0.0) == 5
    guesses.right("wrong", "right", "late", 3601.0)
    assert guesses.wait_s("another", 3601.0) == 0

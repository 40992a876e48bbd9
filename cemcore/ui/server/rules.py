"""Who is let in. With a sign-in set up, whoever has signed in. With none, only the user of this machine."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

import streamlit as st
from streamlit.errors import StreamlitSecretNotFoundError
from streamlit.web.server.server_util import AUTH_COOKIE_NAME, get_cookie_secret
from streamlit.web.server.starlette.starlette_app_utils import decode_signed_value

from cemcore.domain.errors import InputError
from cemcore.ui.server.password import ticket_id

PASSWORD_KEY = "CEMCORE_PASSWORD"
TICKET_COOKIE = "cemcore_ticket"
NO_SIGN_IN = (
    "This dashboard has no sign-in set up, so it serves only the machine that it runs on, at localhost and with no "
    f"proxy. To share it, put a team password in the environment variable {PASSWORD_KEY}, or set up OpenID Connect "
    "under [auth] in ~/.streamlit/secrets.toml, and start it again. docs/deployment.md has the details."
)
_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via")
_SIGNED_OUT: set[bytes] = set()


@dataclass(frozen=True)
class Visit:
    """A request. `headers` has its names in lower case."""

    headers: Mapping[str, str]
    cookies: Mapping[str, str]

    @property
    def from_another_site(self) -> bool:
        origin = self.headers.get("origin")
        return origin is not None and origin.partition("://")[2] != self.headers.get("host")

    @property
    def proxied(self) -> bool:
        """Under DNS rebinding the connection is local too, but the host's name is not."""
        forwarded = any(name.startswith(_PROXY_HEADERS) for name in self.headers)
        return forwarded or not is_loopback(self.headers.get("host", "localhost"))


@dataclass(frozen=True)
class SignIn:
    """What is set up. `providers` are the OpenID Connect ones, and with any of those the password is not used."""

    providers: tuple[str, ...]
    password: str

    @classmethod
    def current(cls) -> "SignIn":
        try:
            secrets = st.secrets.to_dict()
        except (StreamlitSecretNotFoundError, OSError, UnicodeError) as error:
            if getattr(error, "error_id", None) != "no-secrets-found":
                raise InputError(f"Nobody is let in until the secrets file can be read. {error}") from error
            secrets = {}
        if "auth" in secrets:
            if len(str(secrets["auth"].get("cookie_secret", ""))) < 32:  # whoever guesses it can sign in as anyone
                raise InputError("Nobody is let in until cookie_secret under [auth] has 32 or more random characters.")
            named = [name for name, keys in secrets["auth"].items() if isinstance(keys, dict) and "client_id" in keys]
            return cls(tuple(named or ["default"]), "")
        return cls((), str(secrets.get(PASSWORD_KEY) or os.environ.get(PASSWORD_KEY, "")))

    @property
    def required(self) -> bool:
        return bool(self.providers or self.password)

    def admits(self, visit: Visit) -> bool:
        if visit.from_another_site:
            return False
        if self.required:
            return (proof := self._proof(visit)) is not None and proof not in _SIGNED_OUT
        return listens_on_loopback() and not visit.proxied

    def sign_out(self, visit: Visit) -> None:
        """Ends the sign-in in the visitor's other tabs too, which still hold the cookie."""
        if self.required and (proof := self._proof(visit)):
            _SIGNED_OUT.add(proof)

    def _proof(self, visit: Visit) -> bytes | None:
        if not self.providers:
            return ticket_id(visit.cookies.get(TICKET_COOKIE, ""), self.password)
        cookie = visit.cookies.get(AUTH_COOKIE_NAME, "")
        signed = decode_signed_value(get_cookie_secret(), AUTH_COOKIE_NAME, cookie)
        return signed and cookie.rpartition(".")[0].encode()  # a signature can be spelled in several ways


def is_loopback(host: str) -> bool:
    """`host` is a name or an address, with or without a port."""
    try:
        name = host if host == "::1" else urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False


def listens_on_loopback() -> bool:
    return is_loopback(st.get_option("server.address") or "")

"""Who is let in: people who have signed in and are allowed or, with no sign-in set up, the user of this machine."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

import streamlit as st

from cemcore.domain.errors import InputError
from cemcore.ui.server import sign_outs
from cemcore.ui.server.allowlist import Allowlist
from cemcore.ui.server.password import ticket_id
from cemcore.ui.streamlit_internals import is_missing_secrets_file, oidc_claims

OIDC_LIFE_S = 12 * 3600  # a working day, which offshore is a shift of 12 hours
SHORTEST_COOKIE_SECRET = 32  # whoever guesses it can sign in as anyone
PASSWORD_KEY = "CEMCORE_PASSWORD"
TICKET_COOKIE = "cemcore_ticket"
NO_SIGN_IN = (
    "This dashboard has no sign-in set up, so it serves only the machine that it runs on, at localhost and with no "
    f"proxy. To share it, put a team password in the environment variable {PASSWORD_KEY}, or set up OpenID Connect "
    "under [auth] in ~/.streamlit/secrets.toml, and start it again. docs/deployment.md has the details."
)
_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via")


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
        """Whether the request came through a proxy, or names a host that is not local, as in DNS rebinding."""
        forwarded = any(name.startswith(_PROXY_HEADERS) for name in self.headers)
        return forwarded or not is_loopback(self.headers.get("host", "localhost"))


@dataclass(frozen=True)
class SignIn:
    """The sign-in settings. `providers` has each OpenID Connect provider's allowlist, and overrides the password."""

    providers: Mapping[str, Allowlist]
    password: str

    @classmethod
    def current(cls) -> "SignIn":
        try:
            secrets = st.secrets.to_dict()
        except (OSError, UnicodeError) as error:
            if not is_missing_secrets_file(error):
                raise InputError(f"Nobody is let in until the secrets file can be read. {error}") from error
            secrets = {}
        if "auth" in secrets:
            return cls(_providers(secrets["auth"]), "")
        return cls({}, str(secrets.get(PASSWORD_KEY) or os.environ.get(PASSWORD_KEY, "")))

    @property
    def required(self) -> bool:
        return bool(self.providers or self.password)

    def admits(self, visit: Visit) -> bool:
        if visit.from_another_site:
            return False
        if self.required:
            return self._is_signed_in(visit) and not self.refused_account(visit)
        return listens_on_loopback() and not visit.proxied

    def refused_account(self, visit: Visit) -> str:
        """Return the visitor's account if a provider has signed it in but it is not allowed, and otherwise ""."""
        if (claims := self.claims(visit)) is None:
            return ""
        allowlist = self.providers.get(claims.get("provider", ""))
        if allowlist is not None and allowlist.allows(claims):
            return ""
        return str(claims.get("email") or claims.get("preferred_username") or "Your account")

    def account(self, claims: Mapping[str, Any]) -> str:
        """Return the name that signs an account's work. The address is preferred, since names can repeat.

        Where the provider has not verified the address, nothing that looks like one is used: it may be anybody's.
        """
        names = [str(claims[each]) for each in ("email", "preferred_username", "name") if claims.get(each)]
        if claims.get("email") and not self.providers.get(claims.get("provider", ""), Allowlist()).verified(claims):
            names = [name for name in names if "@" not in name]
        return next(iter(names), str(claims.get("sub", "")))

    def sign_out(self, visit: Visit) -> None:
        """End the sign-in for good, also in the visitor's other tabs and for any copy of the cookie."""
        if self.required and (session_id := self._session_id(visit)):
            sign_outs.record(session_id)

    def _is_signed_in(self, visit: Visit) -> bool:
        session_id = self._session_id(visit)
        return session_id is not None and not sign_outs.is_recorded(session_id)

    def _session_id(self, visit: Visit) -> bytes | None:
        """Identify a valid sign-in by what its cookie holds, since one cookie can be spelled in several ways."""
        if not self.providers:
            return ticket_id(visit.cookies.get(TICKET_COOKIE, ""), self.password)
        claims = self.claims(visit)  # their nonce differs for every sign-in
        return None if claims is None else json.dumps(claims, sort_keys=True).encode()

    def claims(self, visit: Visit) -> dict[str, Any] | None:
        return oidc_claims(visit.cookies, OIDC_LIFE_S) if self.providers else None


def _providers(auth: Mapping[str, Any]) -> dict[str, Allowlist]:
    """Read the section `[auth]`. Each provider has its own allowlist, since a group's name means nothing at another."""
    if len(str(auth.get("cookie_secret", ""))) < SHORTEST_COOKIE_SECRET:
        raise InputError(
            f"Nobody is let in until cookie_secret under [auth] has {SHORTEST_COOKIE_SECRET} or more random characters."
        )
    named = {name: keys for name, keys in auth.items() if isinstance(keys, dict) and "client_id" in keys}
    if not named:
        return {"default": Allowlist.read(auth, "auth")}
    return {name: Allowlist.read(keys, f"auth.{name}") for name, keys in named.items()}


def is_loopback(host: str) -> bool:
    """Return whether a host name or address, with or without a port, means this machine."""
    try:
        name = host if host == "::1" else urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False


def listens_on_loopback() -> bool:
    return is_loopback(st.get_option("server.address") or "")

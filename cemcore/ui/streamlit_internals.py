"""Every use of Streamlit that its public API does not cover. Check this module before allowing a newer Streamlit.

Nothing is imported from Streamlit's submodules until it is needed, so a rename there can affect only the feature that
uses the name. `tests/pages/test_streamlit_internals.py` keeps such imports out of all other modules.
"""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import streamlit as st

from cemcore.domain.errors import InputError

if TYPE_CHECKING:
    from streamlit.components.v2.types import ComponentRenderer
    from streamlit.delta_generator import DeltaGenerator

Container: TypeAlias = "DeltaGenerator"
"""What `st.container` and `st.columns` return."""
Component: TypeAlias = "ComponentRenderer"
"""What `st.components.v2.component` returns."""


def is_missing_secrets_file(error: Exception) -> bool:
    """Streamlit raises one exception both when there is no secrets file and when it cannot parse one."""
    return getattr(error, "error_id", None) == "no-secrets-found"


def start_oidc_sign_in(provider: str) -> None:
    """Send the browser to the provider. Raises `InputError` if the provider's settings are incomplete."""
    from streamlit.errors import StreamlitAuthError

    try:
        st.login(provider)
    except StreamlitAuthError as error:
        raise InputError(" ".join(str(error).split())) from error


def oidc_claims(cookies: Mapping[str, str], max_age_s: float) -> dict[str, Any] | None:
    """Return the ID token's claims from Streamlit's sign-in cookie, or None if it is absent, forged or too old.

    Streamlit adds the claim `provider`, which is the provider's name in the secrets file. It splits a large cookie
    into parts, and the age of each part is checked.
    """
    from streamlit.auth_util import get_cookie_with_chunks
    from streamlit.web.server.server_util import AUTH_COOKIE_NAME, get_cookie_secret
    from streamlit.web.server.starlette.starlette_app_utils import decode_signed_value

    def part(name: str) -> bytes | None:
        return decode_signed_value(get_cookie_secret(), name, cookies.get(name, ""), max_age_days=max_age_s / 86400)

    try:
        return json.loads(get_cookie_with_chunks(part, AUTH_COOKIE_NAME) or "null")
    except ValueError:  # the parts come from different sign-ins
        return None

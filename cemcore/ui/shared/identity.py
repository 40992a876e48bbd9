"""Who is using the dashboard. Their name signs their labels and tags."""

import json
from urllib.parse import quote, unquote

import streamlit as st

from cemcore.domain.errors import InputError
from cemcore.ui.server.rules import SignIn
from cemcore.workspace import LONGEST_NAME

COOKIE = "cemcore_name"


def verified() -> str:
    """Return the signed-in OpenID Connect account, or ""."""
    return SignIn.current().account(st.user.to_dict())[:LONGEST_NAME] if st.user.get("is_logged_in") else ""


def author() -> str:
    """Return the name that signs the visitor's work, which is empty until they have given one."""
    if "author" not in st.session_state:
        st.session_state.author = unquote(str(st.context.cookies.get(COOKIE) or ""))[:LONGEST_NAME]
    return verified() or st.session_state.author


def signer() -> str:
    """Return the visitor's name. It is asked for only on saving, so that nothing typed has to be typed again."""
    if name := author():
        return name
    raise InputError("Type your name at the top of the page first. It signs what you write.")


def name_box(key: str) -> None:
    def typed() -> None:
        st.session_state.author = " ".join(st.session_state[key].split())

    st.session_state[key] = author()
    st.text_input(
        "Your name",
        key=key,
        on_change=typed,
        max_chars=LONGEST_NAME,
        placeholder="Your name, to sign your work",
        icon=":material/person:",
        disabled=bool(verified()),
        label_visibility="collapsed",
        width=235,
    )


def remember_name() -> None:
    """Keep the typed name in a cookie, so that it survives a reload."""
    if author() and not verified():
        cookie = f"{COOKIE}={quote(author(), safe='')}; path=/; max-age=31536000; samesite=strict"
        st.html(f"<script>document.cookie = {json.dumps(cookie)}</script>", unsafe_allow_javascript=True)

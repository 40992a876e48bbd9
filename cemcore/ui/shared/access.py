"""What a page shows to a visitor who is not let in, and the way out for one who is."""

import streamlit as st

from cemcore.domain.errors import InputError
from cemcore.ui.server.rules import NO_SIGN_IN, SignIn, Visit
from cemcore.ui.shared.text import plain
from cemcore.ui.streamlit_internals import start_oidc_sign_in


def require_access() -> None:
    """Stop the page unless the visitor is let in. This also protects a page that is run without the gate."""
    visit = Visit({name.lower(): value for name, value in st.context.headers.items()}, st.context.cookies)
    try:
        sign_in = SignIn.current()
    except InputError as error:
        st.error(plain(error))
        st.stop()
    if sign_in.admits(visit) and (not sign_in.providers or st.user.get("is_logged_in")):
        return
    st.html("<style>[data-testid=stHeader] { display: none }</style>")
    with st.container(horizontal_alignment="center"), st.container(width=420):
        st.space(100)
        st.title("cemcore", anchor=False)
        st.space("xsmall")
        if sign_in.providers:
            _offer(tuple(sign_in.providers))
        elif sign_in.password:
            st.info("You are not signed in. Reload this page to sign in.")
            st.caption("If that does not help, the server's log and docs/deployment.md say what is wrong.")
        else:
            st.error(plain(NO_SIGN_IN))
    st.stop()


def sign_out_button() -> None:
    if SignIn.current().required:
        st.button("Sign out", icon=":material/logout:", on_click=st.logout, width="stretch")


def _offer(providers: tuple[str, ...]) -> None:
    for provider in providers:
        label = "Sign in" if provider == "default" else f"Sign in with {plain(provider.title())}"
        if st.button(label, type="primary", width="stretch"):
            try:
                start_oidc_sign_in(provider)
            except InputError as error:
                st.error(plain(error))

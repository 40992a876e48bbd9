"""Who may see the dashboard."""

import streamlit as st


def require_access() -> None:
    """Stop the page unless the server listens on this machine only."""
    if st.get_option("server.address") not in ("127.0.0.1", "localhost", "::1"):
        st.error("This dashboard has no sign-in set up, so it serves only the machine that it runs on.")
        st.stop()

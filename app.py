"""The dashboard. Start it with `streamlit run app.py`.

Streamlit imports this file once, to build the server, and then runs it as a script for every view of a page.
"""

import streamlit as st

from cemcore.ui.server.assets import ASSET_ROUTES
from cemcore.ui.server.startup import announce, load_libraries, middleware
from cemcore.ui.server.viewer_routes import VIEWER_ROUTES

if __name__ == "__main__":
    load_libraries()
    from cemcore.ui.page import run_dashboard

    run_dashboard()
else:
    app = st.App(__file__, routes=[*ASSET_ROUTES, *VIEWER_ROUTES], middleware=middleware(), lifespan=announce)

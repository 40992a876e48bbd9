"""The dashboard. Start it with `streamlit run app.py`."""

from cemcore.ui.page import run_dashboard

run_dashboard()

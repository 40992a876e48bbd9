"""The dashboard: a folder for each page, and what the pages share. Only this package imports Streamlit."""

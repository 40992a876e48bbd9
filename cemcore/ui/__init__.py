"""What the pages share. Only this package imports Streamlit."""

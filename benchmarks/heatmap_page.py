"""The plain way to show a well, which `viewer.py` times: its VDL and map as heatmaps, with a button that moves down."""

import plotly.graph_objects as go
import streamlit as st
from plotly.subplots import make_subplots

from cemcore import Workspace


@st.cache_resource
def well():
    return Workspace().case("10000")


st.session_state.top_m = st.session_state.get("top_m", 500) + 60 * st.button("Down")
figure = make_subplots(cols=2, shared_yaxes=True)
for column, role in enumerate(("waveform", "impedance"), 1):
    channel = well().channel(role)
    figure.add_trace(go.Heatmap(y=channel.depth_m, z=channel.values, showscale=False), 1, column)
figure.update_yaxes(range=[st.session_state.top_m + 60, st.session_state.top_m])
st.plotly_chart(figure)

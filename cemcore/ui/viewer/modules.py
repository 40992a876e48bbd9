"""The files in `web/` as Streamlit components."""

from functools import cache

import streamlit as st

from cemcore.ui.server.assets import MODULES_URL, VIEWER_FOLDER
from cemcore.ui.streamlit_internals import Component


@cache
def web_component(name: str, stem: str, isolate_styles: bool = True) -> Component:
    """Register the HTML, the style sheet and the module that share the file name `stem`."""
    html, css = ((VIEWER_FOLDER / f"{stem}.{kind}").read_text(encoding="utf-8") for kind in ("html", "css"))
    # Streamlit runs this from a blob: address, against which a relative import would not resolve.
    js = f'const own = await import(new URL("{MODULES_URL}/{stem}.js", document.baseURI));\nexport default own.default;'
    return st.components.v2.component(name, html=html, css=css, js=js, isolate_styles=isolate_styles)

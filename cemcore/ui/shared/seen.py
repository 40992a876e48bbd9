"""A save or a download carries the state that its user saw. If that has changed, it stops and shows what changed."""

import json
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import streamlit as st

from cemcore import CemcoreError
from cemcore.domain.reports import Basis
from cemcore.ui.shared.forms import as_opened
from cemcore.ui.shared.text import plain, refusal, row

_MOST_LISTED = 6


@dataclass
class _Seen:
    basis: Basis | None = None


def has_changed(view: str, now: Basis | None) -> bool:
    """Tell whether a view has changed since it was opened, and if so list how, until the user says that it is seen.

    `view` names what is on the screen. `now` is None while that is still being worked out.
    """
    key = f"seen {view}"
    seen = as_opened(key, _Seen())
    seen.basis = seen.basis or now
    changes = seen.basis.changes(now) if seen.basis and now else []
    with row(key="changed" if changes else "unseen-changes"):
        if changes:
            more = [f"and {len(changes) - _MOST_LISTED:,} more"] if len(changes) > _MOST_LISTED else []
            listed = plain("; ".join([*changes[:_MOST_LISTED], *more]))
            stopped = "**This has changed since you opened it, so saving and downloading have stopped:**"
            st.warning(f"{stopped} {listed}.", icon=":material/group:")
        st.button("I have seen this", key, on_click=setattr, args=(seen, "basis", now))
    return bool(changes)


def download(label: str, name: str, make: Callable[[], bytes], key: str, stopped: bool, about: str = "") -> None:
    """Draw a button that makes a file, and has the browser save it under `name`.

    Streamlit's own button fetches its file without running the page. It would miss what was typed just before the
    click, and could neither stop for a colleague's change nor say why no file was made.
    """
    if not st.button(label, key, about or None, icon=":material/download:", disabled=stopped) or stopped:
        return
    try:
        with st.spinner(""):
            content = b64encode(make()).decode()
    except CemcoreError as error:
        st.dialog("No file was made")(st.markdown)(refusal(error))
        return
    script = Path(__file__).with_name("save_file.js").read_text(encoding="utf-8")
    arguments = json.dumps([name, content]).replace("<", r"\u003c")
    with st.container(key="unseen-download"):  # the comment makes a second download of the same file a new script
        st.html(f"<script>/* {uuid4()} */{{{script}saveFile(...{arguments});}}</script>", unsafe_allow_javascript=True)

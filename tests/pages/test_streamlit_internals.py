import ast
import subprocess
import sys

import pytest

from tests.dashboard import ROOT

INTERNALS = ROOT / "cemcore" / "ui" / "streamlit_internals.py"


def internals_in(path):
    """Yields each import from inside Streamlit, and each use of a private name or a submodule of `st`."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        match node:
            case ast.Import(names=names):
                yield from (each.name for each in names if each.name.startswith("streamlit."))
            case ast.ImportFrom(module=str(module)) if module.startswith("streamlit") and module != "streamlit.typing":
                yield module
            case ast.Attribute(attr=name) if (spelled := ast.unparse(node)).startswith("st."):
                private = name.startswith("_") and not name.endswith("__")
                if private or spelled in ("st.runtime", "st.web", "st.errors", "st.config", "st.delta_generator"):
                    yield spelled


def test_only_one_module_uses_streamlits_internals():
    sources = [ROOT / "app.py", *(ROOT / "pages").glob("*.py"), *(ROOT / "cemcore").rglob("*.py")]
    assert [path for path in sources if any(internals_in(path))] == [INTERNALS]


@pytest.mark.slow
def test_without_openid_connect_a_rename_of_its_internals_does_not_matter():
    script = """
import streamlit.auth_util, streamlit.errors, streamlit.web.server.server_util
from streamlit.web.server.starlette import starlette_app_utils

del streamlit.auth_util.get_cookie_with_chunks, streamlit.errors.StreamlitAuthError
del streamlit.web.server.server_util.get_cookie_secret, starlette_app_utils.decode_signed_value
import cemcore.ui.server.startup, cemcore.ui.shared.access
from cemcore.ui.server.password import new_ticket
from cemcore.ui.server.rules import TICKET_COOKIE, SignIn, Visit

assert SignIn({}, "secret").admits(Visit({}, {TICKET_COOKIE: new_ticket("secret")}))
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)

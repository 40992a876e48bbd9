"""What happens when the server starts."""

import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

import streamlit as st
from starlette.middleware import Middleware

from cemcore.domain.errors import InputError
from cemcore.ui.server import sign_outs
from cemcore.ui.server.gate import Gate
from cemcore.ui.server.password import new_ticket
from cemcore.ui.server.rules import NO_SIGN_IN, SignIn, listens_on_loopback

_LOADING = threading.Lock()


def load_libraries() -> None:
    """Import what the pages need while the browser loads. The lock keeps a page from using a half-imported module."""
    with _LOADING:
        for name in ("pandas.io.formats.style", "cemcore.ui.page"):
            import_module(name)


def middleware() -> list[Middleware]:
    """Return the gate. If nobody could get in, `cemcore app` exits, and `streamlit run` tells each visitor why."""
    if fault := _fault():
        if "--exit-if-closed" in sys.argv:
            sys.exit(f"Error: {fault}")
        print(f"Error: {fault}", file=sys.stderr)
    return [Middleware(Gate)]


@asynccontextmanager
async def announce(_: object) -> AsyncIterator[None]:
    url = _url()
    print(f"\n  cemcore is running. Stop it with Ctrl-C.\n  URL: {url}\n", flush=True)
    if not st.get_option("server.headless"):
        webbrowser.open(url)
    threading.Thread(target=load_libraries, daemon=True).start()
    yield


def _url() -> str:
    address = st.get_option("server.address")
    if not address or address in ("0.0.0.0", "::"):
        address = "localhost"
    host = f"[{address}]" if ":" in address else address
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    path = st.get_option("server.baseUrlPath").strip("/")
    return f"{scheme}://{host}:{st.get_option('browser.serverPort')}/{path}".removesuffix("/")


def _fault() -> str | None:
    try:
        sign_in = SignIn.current()
        if sign_in.required:
            sign_outs.prepare()
        if sign_in.password:
            new_ticket(sign_in.password)
    except InputError as error:
        return str(error)
    except OSError as error:
        return f"Sign-ins cannot be stored ({error}). Name a folder where you may write in CEMCORE_DATA."
    return None if sign_in.required or listens_on_loopback() else NO_SIGN_IN

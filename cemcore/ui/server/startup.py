"""What happens when the server starts."""

import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

import streamlit as st
from starlette.middleware import Middleware
from streamlit.web.server.server_util import get_display_address, get_url

from cemcore.domain.errors import InputError
from cemcore.ui.server.gate import Gate
from cemcore.ui.server.password import new_ticket
from cemcore.ui.server.rules import NO_SIGN_IN, SignIn, listens_on_loopback

_LOADING = threading.Lock()


def load_libraries() -> None:
    """It runs while the browser loads its own half. The lock keeps a page from meeting a half-loaded module."""
    with _LOADING:
        for name in ("pandas.io.formats.style", "cemcore.ui.page"):
            import_module(name)


def middleware() -> list[Middleware]:
    """Under `cemcore app`, a server that could let nobody in does not start. Otherwise it tells each visitor why."""
    if fault := _fault():
        if "--exit-if-closed" in sys.argv:
            sys.exit(f"Error: {fault}")
        print(f"Error: {fault}", file=sys.stderr)
    return [Middleware(Gate)]


@asynccontextmanager
async def announce(_: object) -> AsyncIterator[None]:
    address = get_display_address(st.get_option("server.address") or "localhost")
    url = get_url(f"[{address}]" if ":" in address else address)
    print(f"\n  cemcore is running. Stop it with Ctrl-C.\n  URL: {url}\n", flush=True)
    if not st.get_option("server.headless"):
        webbrowser.open(url)
    threading.Thread(target=load_libraries, daemon=True).start()
    yield


def _fault() -> str | None:
    try:
        sign_in = SignIn.current()
        if sign_in.password:
            new_ticket(sign_in.password)
    except InputError as error:
        return str(error)
    except OSError as error:
        return f"The sign-in key cannot be stored ({error}). Name a folder where you may write in CEMCORE_DATA."
    return None if sign_in.required or listens_on_loopback() else NO_SIGN_IN

"""Every request passes this gate, so downloads and uploads need the same sign-in as the pages."""

import logging
import math
import time
from pathlib import Path
from urllib.parse import quote, unquote

import streamlit as st
from jinja2 import Template
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cemcore.domain.errors import InputError
from cemcore.ui.server.password import TICKET_LIFE_S, Guesses, new_ticket
from cemcore.ui.server.rules import NO_SIGN_IN, TICKET_COOKIE, SignIn, Visit, is_loopback

SIGN_IN_PAGE = Template(Path(__file__).with_name("sign_in.html").read_text(encoding="utf-8"), autoescape=True)
LINK_COOKIE = "cemcore_link"
NOT_ALLOWED = (
    "{account} is not allowed to use this dashboard. Ask its administrator to add you. "
    "An e-mail address counts only if your sign-in provider has verified it."
)
PUBLIC = ("/_stcore/health", "/_stcore/host-config")
VIEWER_PATH = "viewer/"
PRIVATE = ("/_stcore/", "/media/", "/component/", "/app/", f"/{VIEWER_PATH}")
# The browser then refuses to call any other address, whatever a library or a user's text asks of it.
POLICY = "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'self'"


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._app, self._guesses = app, Guesses()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await self._session(HTTPConnection(scope), receive, send)
        elif scope["type"] == "http":
            request = Request(scope, receive)
            try:
                answer = await self._answer(request)
            except InputError as error:
                answer = _sign_in_page(503, str(error))
            except HTTPException as error:  # an oversized form
                answer = _sign_in_page(error.status_code, error.detail)
            await _with_header(answer, "content-security-policy", POLICY)(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    async def _session(self, connection: HTTPConnection, receive: Receive, send: Send) -> None:
        async def while_admitted() -> Message:
            # A fragment or a callback runs without the check at the top of its page.
            message = await receive()
            if message["type"] != "websocket.receive" or admitted(connection):
                return message
            await send({"type": "websocket.close"})
            return {"type": "websocket.disconnect", "code": 1000}

        if admitted(connection):
            await self._app(connection.scope, while_admitted, send)
            return
        if _visit(connection).from_another_site:
            logging.getLogger(__name__).warning("Origin and Host differ. A proxy must pass the Host header on.")
        # A refused visitor gets a new session, whose page says how to sign in. Its headers are dropped so it cannot
        # resume another session, and because a foreign Origin makes Streamlit look up this machine's address online.
        host = connection.headers.get("host", "").encode("latin-1")
        headers = [(b"host", host), (b"forwarded", b"for=unknown"), (b"sec-websocket-protocol", b"streamlit")]
        await self._app({**connection.scope, "headers": headers}, receive, send)

    async def _answer(self, request: Request) -> ASGIApp:
        base = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
        route, sign_in = request.scope["path"].removeprefix(base), SignIn.current()
        if route == "/auth/logout":
            sign_in.sign_out(_visit(request))
            if sign_in.password:
                return RedirectResponse(f"{base}/", 303, {"set-cookie": f"{TICKET_COOKIE}=; Path=/; Max-Age=0"})
        if route == "/oauth2callback" and LINK_COOKIE in request.cookies:
            link = _on_this_site(unquote(request.cookies[LINK_COOKIE]))
            return _with_header(self._app, "location", link)
        # A sign-in form may be sent from a tab that was open before another tab signed in.
        is_form = sign_in.password and request.method == "POST" and not route.startswith(PRIVATE)
        if route in PUBLIC or (admitted(request) and not is_form):
            return self._app
        if not sign_in.required:
            return _sign_in_page(403, NO_SIGN_IN)
        if route.startswith(PRIVATE) or _visit(request).from_another_site:
            return _sign_in_page(403, "Sign in to the dashboard first.")
        if sign_in.password:
            return await self._ask(request, sign_in.password)
        if "text/html" in request.headers.get("accept", "") and not route.startswith(("/auth/", "/oauth2callback")):
            if account := sign_in.refused_account(_visit(request)):
                return _sign_in_page(403, NOT_ALLOWED.format(account=account), sign_out=f"{base}/auth/logout")
            # Streamlit ends every sign-in on the first page, so the link that was asked for waits in a cookie.
            cookie = f"{LINK_COOKIE}={quote(_link(request), safe='')}; Path=/; Max-Age=600; HttpOnly; SameSite=Lax"
            return _with_header(self._app, "set-cookie", cookie)
        return self._app

    async def _ask(self, request: Request, password: str) -> Response:
        if request.method != "POST":
            return _sign_in_page(403, form=True)
        guess = str((await request.form(max_files=0, max_fields=10)).get("password", ""))
        address, now_s = request.client.host if request.client else "", time.monotonic()
        if wait_s := self._guesses.wait_s(address, now_s):
            return _sign_in_page(429, f"Too many wrong passwords. Try again in {math.ceil(wait_s)} s.", form=True)
        if not self._guesses.right(guess, password, address, now_s):
            return _sign_in_page(403, "That is not the team password.", form=True)
        response = RedirectResponse(_link(request), 303)
        secure = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(TICKET_COOKIE, new_ticket(password), TICKET_LIFE_S, secure=secure, httponly=True)
        return response


def _visit(connection: HTTPConnection) -> Visit:
    return Visit(connection.headers, connection.cookies)


def admitted(connection: HTTPConnection) -> bool:
    try:
        sign_in = SignIn.current()
    except InputError:
        return False
    # Started through another program, the server may listen elsewhere than Streamlit's options say.
    nearby = connection.client is not None and is_loopback(connection.client.host)
    return sign_in.admits(_visit(connection)) and (sign_in.required or nearby)


def signed_in_as(connection: HTTPConnection) -> str:
    """Return the name of an admitted visitor's OpenID Connect account, or "" where people type their own names."""
    sign_in = SignIn.current()
    return sign_in.account(sign_in.claims(_visit(connection)) or {})


def _link(request: Request) -> str:
    return _on_this_site(f"{quote(request.scope['path'])}?{request.url.query}".removesuffix("?"))


def _on_this_site(link: str) -> str:
    """Return the link as a path on this site. A browser would take two leading slashes for another host."""
    return "/" + quote(link.lstrip("/"), safe="/?&=%+,:")


def _sign_in_page(status: int, message: str = "", form: bool = False, sign_out: str = "") -> Response:
    page = SIGN_IN_PAGE.render(message=message, form=form, sign_out=sign_out)
    return HTMLResponse(page, status, {"Cache-Control": "no-store"})


def _with_header(app: ASGIApp, name: str, value: str) -> ASGIApp:
    async def amended(scope: Scope, receive: Receive, send: Send) -> None:
        async def amend(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)[name] = value
            await send(message)

        await app(scope, receive, amend)

    return amended

"""What surrounds a shared dashboard, all on loopback: a sign-in provider, a proxy, and a watch on the network."""

import json
import re
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

from tests.dashboard import ROOT

WATCH = """
import sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else None
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = arguments[0]
    else:
        return
    if host not in (None, "127.0.0.1", "::1", "localhost", b"127.0.0.1"):
        with open(__file__ + ".calls", "a") as calls:
            print(host, file=calls)
        raise OSError("blocked")

sys.addaudithook(watch)
open(__file__ + ".calls", "a").close()
"""


def watch_network(folder):
    """Python with this folder on its path can neither call nor look up another host. Returns the record of tries."""
    (folder / "sitecustomize.py").write_text(WATCH)
    return folder / "sitecustomize.py.calls"


def recipe(starting, replacements):
    """An example from the manual, with the test's addresses in it."""
    examples = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs" / "deployment.md").read_text(), re.DOTALL)
    (text,) = (example for example in examples if example.startswith(starting))
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, str(new))
    return text


@contextmanager
def provider(**claims):
    """An OpenID Connect provider at which one person is signed in already. Yields its address."""
    key = RSAKey.generate_key(auto_kid=True)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path, asked = urlsplit(self.path).path, dict(parse_qsl(urlsplit(self.path).query))
            if path == "/authorize":
                back = urlencode({"code": asked["nonce"], "state": asked["state"]})
                self.reply(302, {}, f"{asked['redirect_uri']}?{back}")
            elif path == "/keys":
                self.reply(200, {"keys": [key.as_dict(private=False)]})
            else:
                routes = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
                self.reply(200, {"issuer": issuer} | {name: f"{issuer}/{route}" for name, route in routes.items()})

        def do_POST(self):
            code = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))["code"]
            now = int(time.time())
            said = {"iss": issuer, "aud": "cemcore", "sub": "1", "nonce": code, "iat": now, "exp": now + 600, **claims}
            token = jwt.encode({"alg": "RS256", "kid": key.kid}, said, key)
            self.reply(200, {"access_token": "unused", "token_type": "Bearer", "id_token": token})

        def reply(self, status, body, location=""):
            self.send_response(status)
            self.send_header("Location", location)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        issuer = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield issuer
        finally:
            server.shutdown()


@contextmanager
def nginx(folder, port, app_port):
    """The manual's proxy, with a certificate of its own."""
    certificate = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout cemcore.key -out cemcore.crt"
    subprocess.run(certificate.split(), cwd=folder, check=True, capture_output=True)
    site = recipe("server {", {":8501": f":{app_port}", "listen 443": f"listen 127.0.0.1:{port}", "/etc/ssl": folder})
    scratch = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    alone = f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}}"
    (config := folder / "nginx.conf").write_text(f"{alone} http {{ access_log off; {scratch} {site} }}")
    with subprocess.Popen(["nginx", "-e", "stderr", "-c", config]) as process:
        try:
            while True:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                assert process.poll() is None, "nginx exited"
                time.sleep(0.05)
            yield
        finally:
            process.kill()

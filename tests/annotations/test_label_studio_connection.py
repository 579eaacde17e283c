"""Addresses, tokens and servers that are wrong. These need no Label Studio."""

import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from cellwarden import InputError
from cellwarden_annotations.label_studio.server import connect, own_token_for
from label_studio_server import free_port

TOKEN = "s3cret-token"


def refusal(address, token=TOKEN):
    with pytest.raises(InputError) as raised, connect(address, token) as server:
        server.sdk.projects.list()
    assert TOKEN not in str(raised.value)
    return str(raised.value)


@pytest.mark.parametrize(
    ("address", "token", "message"),
    [
        (TOKEN, TOKEN, "Give Label Studio's address"),
        ("127.0.0.1:{}", TOKEN, "Give Label Studio's address"),
        ("http://127.0.0.1:port", TOKEN, "Give Label Studio's address"),
        (f"http://me:{TOKEN}@127.0.0.1:{{}}", TOKEN, "Leave the user and password out"),
        ("http://127.0.0.1:{}", "", "token is missing"),
        ("http://127.0.0.1:{}", f"Token {TOKEN}", "has blanks or letters"),
        (f"http://127.0.0.1:{{}}/?token={TOKEN}", TOKEN, "no answer from Label Studio"),
    ],
)
def test_a_wrong_address_or_token_is_named(address, token, message):
    assert message in refusal(address.format(free_port()), token)


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (200, "<html>", "is not Label Studio"),
        (404, "<html>", "is not Label Studio"),
        (302, "", "redirects elsewhere"),
        (500, f'{{"detail": "no room for {TOKEN}"}}', "answered 500 (no room for …)"),
    ],
)
def test_another_server_is_asked_once_and_not_followed(status, body, message):
    asked = []

    class Other(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body.encode())

    with HTTPServer(("127.0.0.1", 0), Other) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            assert message in refusal(f"http://127.0.0.1:{server.server_port}")
        finally:
            server.shutdown()
    assert len(asked) == 1


def test_the_dashboard_s_own_token_is_for_its_own_server(monkeypatch):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", TOKEN)
    monkeypatch.delenv("LABEL_STUDIO_URL", raising=False)
    assert not own_token_for("http://127.0.0.1:1")
    monkeypatch.setenv("LABEL_STUDIO_URL", "http://127.0.0.1:1/")
    assert own_token_for("http://127.0.0.1:1/projects/3/data")
    assert not own_token_for("http://127.0.0.1:2")


def test_the_sdk_loads_only_to_connect():
    code = "import sys, cellwarden_app.widgets.exchange_label_studio; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "label_studio_sdk" not in loaded

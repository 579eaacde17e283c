"""A real Label Studio on loopback, started as a user starts it: `make label-studio`."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from label_studio_sdk import LabelStudio

ROOT = Path(__file__).parents[1]
_START_S = 600


class Person:
    """Signs up through the server's own form, and makes a personal access token."""

    def __init__(self, url, email):
        with httpx.Client(base_url=url, timeout=120, trust_env=False) as browser:
            browser.get("/user/signup/")
            form = {"email": email, "password": "only-for-this-test"}
            form["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
            browser.post("/user/signup/", data=form)
            made = browser.post(
                "/api/token/", headers={"X-CSRFToken": browser.cookies["csrftoken"]}
            )
        self.token = made.json()["token"]
        http = httpx.Client(timeout=120, trust_env=False)
        self.sdk = LabelStudio(base_url=url, api_key=self.token, httpx_client=http)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(folder):
    """Yields its address."""
    if not (ROOT / ".venv-label-studio/installed").exists():
        assert not os.environ.get("CI"), "CI must make the round trip"
        pytest.skip("no Label Studio: run `make .venv-label-studio/installed` once")
    port, log = free_port(), folder / "log.txt"
    command = ["make", "label-studio", f"LABEL_STUDIO_PORT={port}", f"LABEL_STUDIO_DATA={folder}"]
    with log.open("wb") as output:
        server = subprocess.Popen(
            command, cwd=ROOT, stdout=output, stderr=output, start_new_session=True
        )
    try:
        for _ in range(2 * _START_S):
            assert server.poll() is None, log.read_text()
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.5)
        yield f"http://127.0.0.1:{port}"
    finally:
        if server.poll() is None:
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()

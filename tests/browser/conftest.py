import shutil
import socket
import subprocess
import sys
import time
import urllib.request

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)


class Server:
    """`cellwarden serve` on a free loopback port."""

    def __init__(self, workspace):
        self.workspace = workspace
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.start()

    def start(self):
        command = [sys.executable, "-m", "cellwarden_app", "-w", str(self.workspace.folder)]
        self.process = subprocess.Popen([*command, "serve", "--port", str(self.port)])
        for _ in range(600):
            assert self.process.poll() is None, "the server ended"
            try:
                with urllib.request.urlopen(f"{self.url}/_stcore/health"):
                    return
            except OSError:
                time.sleep(0.1)
        pytest.fail("the server did not come up")

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def serve():
    servers = []

    def start(workspace):
        servers.append(Server(workspace))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """Fails the test if the page asked for anything beyond loopback, or ends on a traceback."""
    page = browser.new_page(viewport={"width": 1400, "height": 1200})
    page.set_default_timeout(60_000)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    yield page
    tracebacks = page.get_by_test_id("stException").all_inner_texts()
    page.close()
    assert not tracebacks
    assert not [url for url in asked if not url.startswith(("http://127.0.0.1", "data:", "blob:"))]

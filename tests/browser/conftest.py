import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from browsing import keep_socket
from visits import Server

expect.set_options(timeout=60_000)


@pytest.fixture
def serve():
    servers = []

    def start(workspace, **how):
        servers.append(Server(workspace, **how))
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
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def page(browser):
    """Fails the test if the page asked for anything beyond loopback, or ends on a traceback."""
    page = browser.new_page(viewport={"width": 1400, "height": 1200}, reduced_motion="reduce")
    page.set_default_timeout(60_000)
    keep_socket(page)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    yield page
    tracebacks = page.get_by_test_id("stException").all_inner_texts()
    page.close()
    assert not tracebacks
    assert not [url for url in asked if not url.startswith(("http://127.0.0.1", "data:", "blob:"))]

"""The dashboard's server and a browser, as a user starts them."""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import Browser, sync_playwright

import cellwarden
from cellwarden.monitor.plc.simulator import free_address


class Server:
    """After `kill`, `start` serves at the same address."""

    def __init__(self, workspace: cellwarden.Workspace) -> None:
        self.workspace, self.url = workspace, free_address("http")
        self._address = urlsplit(self.url)

    def start(self) -> None:
        command = [sys.executable, "-m", "cellwarden_app", "-w", self.workspace.folder, "serve"]
        port = "--port", str(self._address.port)
        self.process = subprocess.Popen([*command, *port], stdout=subprocess.DEVNULL)

    def wait(self) -> None:
        while self.process.poll() is None:
            with socket.socket() as client:
                if not client.connect_ex((self._address.hostname, self._address.port)):
                    return
            time.sleep(0.1)
        raise SystemExit("The server ended.")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


@contextmanager
def served(workspace: cellwarden.Workspace) -> Iterator[tuple[Server, Browser]]:
    server = Server(workspace)
    server.start()
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            server.wait()
            yield server, browser
    finally:
        server.kill()

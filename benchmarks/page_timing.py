"""The dashboard in Chromium: how long its pages take to open, and their views to change."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Page
from serving import served

import cellwarden

# From an action until the script that it starts has ended, and the browser has drawn that.
# The studio loads its frames afterwards, which counts too.
_TIMED = """async (path) => {
  const app = document.querySelector("[data-test-script-state]");
  const ended = new Promise((done) => {
    let ran = false;
    const watch = new MutationObserver((changes) => {
      ran ||= changes.some((change) => change.oldValue !== "notRunning");
      if (ran && app.dataset.testScriptState === "notRunning") done(watch.disconnect());
    });
    watch.observe(app, { attributeFilter: ["data-test-script-state"], attributeOldValue: true });
  });
  const started = performance.now();
  if (typeof path === "string") {
    history.pushState({}, "", path);
    dispatchEvent(new PopStateEvent("popstate"));
  } else path.click();
  await Promise.race([ended, new Promise((_, fail) => setTimeout(fail, 120_000))]);
  const inStudio = () => [...document.querySelectorAll(".st-key-studio, .st-key-studio *")];
  const loaded = (host) => host.shadowRoot?.querySelector(".studio main");
  do await new Promise(requestAnimationFrame);
  while (inStudio().length && !inStudio().some(loaded));
  return (performance.now() - started) / 1000;
}"""


@dataclass
class Dashboard:
    url: str
    page: Page
    pid: int

    def open(self, name: str) -> float:
        return self._timed(f"/{name}")

    def change_views(self) -> dict[str, float]:
        """The second change to each view of the open page."""
        views = self.page.get_by_role("radiogroup", name="View").first.locator("button")
        names = views.all_inner_texts()
        turns = [*range(1, len(names)), 0] * 2 if names else []
        return {names[at]: self._timed(views.nth(at).element_handle()) for at in turns}

    @property
    def peak_mb(self) -> float:
        return (
            int(Path(f"/proc/{self.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
        )

    def _timed(self, action: object) -> float:
        time.sleep(0.3)  # until the pictures of the last action are served
        seconds = self.page.evaluate(_TIMED, action)
        assert not self.page.get_by_test_id("stException").count(), self.page.url
        return seconds


@contextmanager
def dashboard(workspace: cellwarden.Workspace, first: str = "audit") -> Iterator[Dashboard]:
    with served(workspace) as (server, browser):
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(f"{server.url}/{first}")
        page.wait_for_selector("[data-test-script-state=notRunning] h1", timeout=120_000)
        yield Dashboard(server.url, page, server.process.pid)


def time_pages(
    shown: Dashboard, names: Sequence[str], write: Callable[[], object] | None = None
) -> None:
    """Each page twice, then its views, and once more after `write`."""
    first, warm = ({name: shown.open(name) for name in names} for _ in range(2))
    written = "after a write" if write else ""
    print(f"{'Page (s)':12}{'first':>7}{'warm':>7}{written:>15}  slowest change of view")
    for name in names:
        if write:
            write()
        again, views = shown.open(name), shown.change_views()
        slowest = max(views, key=views.__getitem__, default="")
        opened = f"{first[name]:7.2f}{warm[name]:7.2f}{f'{again:.2f}' if write else '':>15}"
        changed = slowest and f"{views[slowest]:.2f} {slowest}"
        print(f"{name or 'home':12}{opened}  {changed}", flush=True)
    print(f"The server's peak: {shown.peak_mb:.0f} MB")

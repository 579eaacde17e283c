"""Every tab of every page: empty, and filled with users' hostile text."""

import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

import cellwarden
import contrastive_runs
from browsing import go
from cellwarden.workspace.datasets import get_dataset, list_items
from cellwarden_app.navigation import PAGES
from registers import demo_hazards, write_sheet
from sensor_tables import session
from visits import HOSTILE

MARKUP = "img[src=x], a[href^=www], a[href*='//www.'], a[href^=mailto], .katex"


def test_every_page_opens_empty_and_filled_and_users_text_stays_text(
    page, serve, workspace, scene, tmp_path
):
    server = serve(workspace)
    with server.visit() as visit:
        for name, entry in PAGES.items():
            for _ in visit.tabs(name):
                assert visit.title == entry.title
                assert visit.answer, name

    user = cellwarden.Workspace(workspace.folder, user=HOSTILE)
    cellwarden.import_files(user, "cell", scene / "train", HOSTILE)
    cellwarden.import_files(
        user, "cell", scene / "test" / "box", HOSTILE, label=HOSTILE, split="test"
    )
    cellwarden.train(user, HOSTILE, HOSTILE)
    cellwarden.evaluate(user, HOSTILE)
    rows = [[f"{one.text} {HOSTILE}", HOSTILE, one.risk_index] for one in demo_hazards()[:4]]
    sheet = write_sheet(tmp_path / "risks.csv", [["description", "machine", "risk_index"], *rows])
    cellwarden.import_files(user, "hazards", sheet, "**a** hazards")
    cellwarden.import_files(user, "signals", session(tmp_path / "in"), "**a** signals")
    with server.visit() as visit:
        for dataset, names in {
            HOSTILE: PAGES,
            "**a** hazards": ("datasets", "register", "exchange", "train", "inspect"),
            "**a** signals": ("datasets", "label", "exchange", "train", "compare"),
        }.items():
            for name in names:
                for tab in visit.tabs(name, dataset=dataset, hazard="H-0001"):
                    assert not visit.markup(), (dataset, name, tab)

    # That is what the server sends. These show what the browser makes of each kind of escape.
    page.goto(server.url)
    assert page.locator("h3").first.inner_text().replace("\u2060", "") == f"{HOSTILE} cell"
    for name in ("overview", "datasets", "label", "review", "evaluate", "case?view=Criteria"):
        go(page, f"/{name}")
        shown = ".studio canvas" if name in ("label", "review") else "p[role=status]"
        expect(page.locator(shown).first).to_be_visible()
        expect(page.locator(MARKUP)).to_have_count(0)


def test_with_patch_memory_alone_the_pages_say_what_a_contrastive_run_adds(serve, trained):
    frame = contrastive_runs.frames_in_test(trained, "ko")[0].id
    with serve(trained).visit() as visit:
        assert "judged unsafe because of something" in visit.open("explain", frame=frame).answer
        assert any("would add two maps" in said.body for said in visit.all("markdown"))
        assert "No run has a latent space yet" in visit.open("latent").answer


def test_pictures_go_to_no_other_host_or_origin(serve, trained):
    server = serve(trained)
    [item] = list_items(trained, get_dataset(trained, "bench"), limit=1)
    url = f"{server.url}/api/pictures/{item.sha256}?width=100"
    with urllib.request.urlopen(url) as response:
        assert response.headers["Content-Type"] == "image/jpeg"
    for header in (
        {"Host": "other.test"},
        {"Origin": "http://other.test"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.urlopen(urllib.request.Request(url, headers=header))

"""An engineer's whole job, from an empty workspace, in the browser alone."""

import re
import shutil
import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

import cellwarden
import scenes
from cellwarden.masking import get_mask
from cellwarden.workspace.datasets import get_dataset, list_items

MARKUP = "img[src=x], a[href^=www], a[href*='//www.'], a[href^=mailto], .katex"


def answer(page):
    return page.locator("p[role=status]").first


def open_page(page, name):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", name=name, exact=True)).to_be_visible()


def upload(page, path):
    page.locator("input[type=file]").set_input_files(path)
    expect(page.get_by_role("button", name=re.compile("^(Remove|Delete) "))).to_be_visible()


def pictures_load(page):
    picture = page.locator("a img").first
    picture.scroll_into_view_if_needed()
    expect(picture).not_to_have_js_property("naturalWidth", 0)


def test_from_an_empty_workspace_to_verdicts(page, serve, workspace, scene, tmp_path):
    server = serve(workspace)
    page.goto(server.url)
    expect(answer(page)).to_contain_text("This workspace is empty")
    page.get_by_role("link", name="1. Import footage").click()
    expect(page.get_by_role("textbox", name="Dataset name")).to_be_visible()
    upload(page, shutil.make_archive(tmp_path / "cell", "zip", scene))
    page.get_by_role("button", name="Import").click()
    expect(answer(page)).to_have_text("144 frames in 4 recordings: 90 Ok, 54 unsafe.")
    pictures_load(page)

    page.get_by_role("radio", name="Mask").click()
    stage = page.locator(".stage")
    expect(stage.locator("img")).not_to_have_js_property("naturalWidth", 0)
    box = stage.bounding_box()
    for x, y in ((0, 0), (0.9, 0), (0.9, 1), (0, 1)):
        stage.click(position={"x": 3 + x * (box["width"] - 6), "y": 3 + y * (box["height"] - 6)})
    page.get_by_role("button", name="Save mask").click()
    expect(page.get_by_text("90% of the picture counts")).to_be_visible()
    mask = get_mask(workspace, get_dataset(workspace, "cell"))
    assert mask[:, :142].all()
    assert not mask[:, 146:].any()

    open_page(page, "Train")
    page.get_by_role("button", name=re.compile("Train$")).click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    # The training outlives the tab and the dashboard.
    page.goto("about:blank")
    server.kill()
    server.start()
    page.goto(f"{server.url}/train")
    expect(answer(page)).to_contain_text("1 run trained", timeout=180_000)

    open_page(page, "Evaluate")
    expect(answer(page)).to_have_text("Caught 2 of 2 intrusions; 0 false stops in 30 Ok frames.")
    expect(page).to_have_url(re.compile("run=cell-1"))
    page.get_by_role("radio", name="Curves").click()
    expect(page.get_by_text("The threshold's trade-off")).to_be_visible()
    page.get_by_role("radio", name="Mistakes").click()
    expect(page.get_by_text("Missed frames, worst first: 0")).to_be_visible()
    pictures_load(page)
    page.locator("a img").first.click()
    expect(answer(page)).to_contain_text("Unsafe: the score")
    expect(page.get_by_text("Nearest Ok frame")).to_be_visible()

    labels = ["ok"] * 6 + ["ko"] * 4
    video = scenes.write_video(
        tmp_path / "new.mp4", [scenes.frame(700 + n, k) for n, k in enumerate(labels)]
    )
    page.get_by_role("radio", name="New pictures or video").click()
    expect(answer(page)).to_contain_text("Bring a picture")
    upload(page, video)
    expect(answer(page)).to_contain_text("2 of 5 frames are unsafe")
    assert cellwarden.verify(workspace) == []


def test_a_point_opens_its_frame(page, serve, trained):
    cellwarden.evaluate(trained, "first")
    page.goto(f"{serve(trained).url}/evaluate")
    point = page.locator(".scatterlayer .trace").nth(1).locator(".point").first
    point.scroll_into_view_if_needed()
    point.click(force=True)
    expect(page.locator("a:has(img)")).to_contain_text("Ko (person)")


def test_a_broken_upload_is_named(page, serve, workspace, tmp_path):
    (tmp_path / "broken.jpg").write_text("no picture")
    page.goto(f"{serve(workspace).url}/datasets")
    upload(page, tmp_path / "broken.jpg")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("alert")).to_contain_text("failed. broken.jpg: not a picture")


def test_every_page_opens_empty_and_filled_and_users_text_stays_text(page, serve, workspace, scene):
    from cellwarden_app.navigation import PAGES

    def walk():
        for name, entry in PAGES.items():
            page.goto(f"{server.url}/{name.replace('home', '')}")
            expect(page.get_by_role("heading", name=entry.title, exact=True)).to_be_visible()
            page.wait_for_selector("[data-test-script-state=notRunning]")
            expect(page.get_by_test_id("stException")).to_have_count(0)
            expect(page.locator(MARKUP)).to_have_count(0)

    server = serve(workspace)
    walk()
    name = "<img src=x> **a** [b](www.example.test) $c$ :red[d] :smile: -> e@example.test"
    cellwarden.import_files(workspace, "cell", scene / "train", name)
    cellwarden.import_files(
        workspace, "cell", scene / "test" / "box", name, label=name, split="test"
    )
    cellwarden.train(workspace, name, name)
    cellwarden.evaluate(workspace, name)
    walk()
    page.goto(server.url)
    assert page.locator("h3").inner_text().replace("\u2060", "") == f"{name} cell"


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

"""An engineer's whole job, from an empty workspace, in the browser alone."""

import re
import shutil

from playwright.sync_api import expect

import cellwarden
import scenes
from browsing import answer
from cellwarden.masking import get_mask
from cellwarden.workspace.datasets import get_dataset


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
    (tmp_path / "broken.jpg").write_text("no picture")
    upload(page, tmp_path / "broken.jpg")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("alert")).to_contain_text("failed. broken.jpg: not a picture")
    page.get_by_role("button", name="Dismiss").click()
    expect(page.get_by_role("alert")).to_have_count(0)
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
    page.get_by_role("radio", name="New files").click()
    expect(answer(page)).to_contain_text("Bring a picture")
    upload(page, video)
    expect(answer(page)).to_contain_text("2 of 5 frames are unsafe")
    assert cellwarden.verify(workspace) == []

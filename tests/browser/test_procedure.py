"""From one long recording to a watched fault, in the browser."""

import numpy as np
from playwright.sync_api import expect

import cellwarden
import scenes
import work_cycles
from browsing import go


def click_along(element, share):
    box = element.bounding_box()
    element.click(position={"x": share * box["width"], "y": box["height"] / 2})


def test_cut_mark_and_watch(page, serve, workspace, tmp_path):
    shift = np.concatenate([work_cycles.pictures(seed) for seed in range(4)])
    scenes.write_video(tmp_path / "in/train/ok/shift.mp4", shift, work_cycles.FPS)
    work_cycles.write(tmp_path / "in/test/unlabelled/wrong.mp4", 21, order=(0, 1, 3))
    cellwarden.import_files(workspace, "procedure", tmp_path / "in", "line")
    server = serve(workspace)

    page.goto(f"{server.url}/label?recording=shift")
    page.get_by_role("button", name="Suggest cuts").click()
    expect(page.get_by_text("5 cuts suggested")).to_be_visible()
    page.get_by_role("button", name="Accept the suggested cuts").click()
    expect(page.get_by_text("is cut into 4 cycles")).to_be_visible()
    for share, name in ((0.003, "<b>first</b>"), (0.11, "second")):
        click_along(page.get_by_role("img", name="Timeline"), share)
        page.get_by_label("Name of the step").fill(name)
        page.keyboard.press("Enter")
    expect(page.locator(".place")).to_contain_text("second")

    go(page, "/label?recording=wrong")
    click_along(page.get_by_role("img", name="Timeline"), 22.5 / 31)
    page.keyboard.press("f")
    expect(page.locator(".place")).to_contain_text("missing from 4.4 s")

    cellwarden.train(workspace, "line", "run", settings=work_cycles.QUICK)
    cellwarden.evaluate(workspace, "run")
    go(page, "/evaluate")
    expect(page.get_by_text("Caught 1 of 1 faulty cycle")).to_be_visible()
    expect(page.get_by_text("0 of 1", exact=True)).to_be_visible()

    go(page, "/inspect")
    expect(page.get_by_text("Faulty: a step is missing")).to_contain_text("near the step 'second'")
    expect(page.locator(".step").first).to_have_text("<b>first</b>")
    reference = page.get_by_role("img", name="The reference cycle")
    before = reference.get_attribute("src")
    click_along(page.get_by_role("slider", name="Time"), 0.25)
    expect(page.locator("output")).to_contain_text("1.5 s")
    assert reference.get_attribute("src") != before
    expect(page.get_by_text("Difference", exact=True)).to_be_visible()

"""The Latent space and Explain pages, as a user meets them."""

import re

from playwright.sync_api import expect

import contrastive_runs
from browsing import answer, drag, go


def test_from_a_plane_to_its_frames_and_from_a_frame_to_its_reasons(
    page, serve, tmp_path_factory, scene
):
    workspace = contrastive_runs.copy(tmp_path_factory, scene)
    contrastive_runs.draw_boxes(workspace)
    url = serve(workspace).url
    page.goto(f"{url}/latent?run=plane")
    expect(answer(page)).to_contain_text("from normal work")
    drag(page, page.locator(".nsewdrag").first, (0.01, 0.01), (0.99, 0.99))
    expect(page.locator("a img").first).to_be_visible()
    page.get_by_role("radio", name="Distances").click()
    expect(page.get_by_text("Ko (person) (12)")).to_be_visible()

    frame = contrastive_runs.frames_in_test(workspace, "ko")[0].id
    go(page, f"/explain?run=plane&frame={frame}")
    expect(answer(page)).to_contain_text("both maps agree")
    page.get_by_role("radio", name="Mark a region").click()
    drag(page, page.locator(".nsewdrag").first, (0.5, 0.45), (0.9, 0.8))
    expect(answer(page)).to_have_text(re.compile("Without this region .* its latent moves by"))

    page.get_by_role("radio", name="How often it is right").click()
    page.get_by_role("spinbutton", name="Frames").fill("1")
    page.get_by_role("button", name="Measure").click()
    expect(answer(page)).to_contain_text("points at the intruder in 1 of 1 frame")
    expect(page.get_by_text("do not move the latent at all")).to_be_visible()

import re

from PIL import Image
from playwright.sync_api import expect

import cellwarden
import warm_scenes
from browsing import go


def test_an_engineer_marks_the_floor_and_reads_gaps_degrees_and_misses(
    page, serve, workspace, tmp_path
):
    folder = warm_scenes.write(
        tmp_path / "warm", (("train", 24), ("val", 3), ("test", 9)), raw=True
    )
    cellwarden.import_files(
        workspace, "thermal", folder, "warm", options={"kelvin_per_count": 0.01}
    )
    cellwarden.train(workspace, "warm", "first", settings={"size": "small", "steps": 70})
    report = cellwarden.evaluate(workspace, "first")
    Image.fromarray(warm_scenes.counts(warm_scenes.example(901).grey)).save(tmp_path / "new_1.png")
    cellwarden.import_files(workspace, "thermal", tmp_path / "new_1.png", "warm", split="train")
    cellwarden.survey(workspace, "warm", "first")
    url = serve(workspace).url

    page.goto(f"{url}/label?dataset=warm&frame=37")
    page.get_by_label("Suggestions").select_option("first")
    page.get_by_role("button", name=re.compile(r"Suggested: \d+ box")).click()
    expect(page.get_by_text("an accepted suggestion").first).to_be_visible()

    go(page, "/datasets?dataset=warm&view=Floor and zones")
    stage = page.locator(".stage")
    page.wait_for_function("image => image.naturalWidth", arg=stage.locator("img").element_handle())

    def click(x, y):
        size = stage.bounding_box()
        stage.click(position={"x": x * size["width"], "y": y * size["height"]})

    corners = [(0.1, 0.1), (0.9, 0.1), (0.9, 0.9), (0.1, 0.9)]
    for number, (x, y) in enumerate(corners, 1):
        click(x, y)
        page.get_by_label(f"Floor point {number} x").fill(f"{10 * x:g}")
        page.get_by_label(f"Floor point {number} y").fill(f"{8 * y:g}")
    page.get_by_role("radio", name="Stop zone").check()
    for corner in [(0.7, 0.2), (0.85, 0.2), (0.85, 0.4), (0.7, 0.2)]:
        click(*corner)
    page.get_by_label("Zone name").fill("<b>Press</b>")
    page.get_by_role("button", name="Save layout").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    layout = cellwarden.get_layout(workspace, "warm")
    assert [point.metres for point in layout.floor] == [(1, 0.8), (9, 0.8), (9, 7.2), (1, 7.2)]
    assert [(z.name, z.kind, len(z.corners)) for z in layout.zones] == [("<b>Press</b>", "stop", 3)]

    go(page, "/inspect?run=first&frame=3")
    expect(page.get_by_role("status").first).to_contain_text("m from a robot")
    expect(page.get_by_text("to 36.0 °C")).to_be_visible()

    go(page, "/evaluate?run=first")
    expect(page.get_by_text(report.summary)).to_be_visible()
    expect(page.get_by_text("ms of pre-processing")).to_be_visible()
    page.get_by_role("radio", name="Missed people").click()
    expect(page.get_by_text("with a person missed at the threshold")).to_be_visible()
    page.get_by_role("radio", name="Clever Hans").click()
    page.get_by_role("button", name="Evaluate without it").click()
    expect(page.get_by_text("With the region covered")).to_be_visible()

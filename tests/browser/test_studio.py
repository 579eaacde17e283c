"""The studio in Chromium."""

import io
import json
import urllib.error
import urllib.request

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import cellwarden
import scenes
from cellwarden.analysis.surveying import survey
from cellwarden.workspace.datasets import get_dataset, list_items
from cellwarden.workspace.labels import list_points
from cellwarden_annotations.history import history
from cellwarden_annotations.labelling import relabel
from cellwarden_app.studio.routes import MAX_BYTES
from teams import as_, boxes_now, labels_now

# Streamlit raises one about the connection, which the studio closes at once.
_WATCH_FOR_DIALOG = """new MutationObserver((changes) => {
  const added = changes.flatMap((change) => [...change.addedNodes]);
  window.interrupted ||= added.some((node) => node.textContent.includes("Connection error"));
}).observe(document.body, { childList: true, subtree: true })"""


def bring(workspace, folder, count, channel="cell"):
    """The dataset 'day', surveyed so that no job runs beside the test. Returns its frames' ids."""
    for number in range(count):
        scenes.write_stills(folder / "day", "day", [number], "ko" if 20 <= number < 26 else "ok")
    cellwarden.import_files(workspace, channel, folder / "day", "day", split="train")
    survey(workspace, "day")
    return [frame.id for frame in list_items(workspace, get_dataset(workspace, "day"))]


def sees(page, item):
    expect(page.locator("canvas.picture")).to_have_attribute("data-frame", str(item))


def saved(page):
    expect(page.locator(".saving")).to_have_text("✓ All saved")


def on_screen(page, x, y):
    """Where a point of the fitted picture is."""
    room = page.locator("canvas.picture").bounding_box()
    scale = min(room["width"] / scenes.WIDTH, room["height"] / scenes.HEIGHT)
    return (
        room["x"] + room["width"] / 2 + (x - scenes.WIDTH / 2) * scale,
        room["y"] + room["height"] / 2 + (y - scenes.HEIGHT / 2) * scale,
    )


def pull(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def test_keys_ranges_and_the_grid_label_frames_and_an_outage_loses_none(
    workspace, tmp_path, serve, page
):
    ids = bring(workspace, tmp_path, 40)
    server = serve(workspace)
    page.goto(f"{server.url}/label")
    for at, key in enumerate("12us2"):
        sees(page, ids[at])
        page.keyboard.press(key)
    page.keyboard.press("z")
    sees(page, ids[4])
    page.mouse.click(*on_screen(page, 110, 75))
    page.keyboard.press("2")
    saved(page)
    assert labels_now(workspace, "day")[:6] == ["ok", "ko", None, None, "ko", None]
    point = list_points(workspace, get_dataset(workspace, "day"))[ids[4]]
    assert point == pytest.approx((110, 75), abs=0.2)

    page.evaluate(_WATCH_FOR_DIALOG)
    server.kill()
    page.wait_for_function("window.interrupted")
    for at in (5, 6):
        sees(page, ids[at])
        page.keyboard.press("1")
    expect(page.locator(".saving")).to_contain_text("does not answer. 2 not saved yet")
    page.goto("about:blank")
    server.start()
    page.goto(f"{server.url}/label")
    sees(page, ids[7])
    saved(page)
    assert labels_now(workspace, "day")[5:8] == ["ok", "ok", None]

    line = page.locator("canvas.timeline").bounding_box()
    pull(page, *((line["x"] + line["width"] * n / 40, line["y"] + 40) for n in (20.5, 25.5)))
    sees(page, ids[25])
    page.keyboard.press("2")
    sees(page, ids[26])
    page.keyboard.press("g")
    page.locator(f"figure[data-frame='{ids[27]}']").click()
    page.locator(f"figure[data-frame='{ids[29]}']").click(modifiers=["Shift"])
    page.wait_for_function(
        "g => [...g.querySelectorAll('img')].every(i => i.complete)",
        arg=page.locator(".studio .grid").element_handle(),
    )
    page.keyboard.press("1")
    saved(page)
    assert labels_now(workspace, "day")[19:31] == [None, *["ko"] * 6, None, *["ok"] * 3, None]


def test_boxes_are_exact_at_any_zoom_and_density(workspace, tmp_path, serve, browser):
    ids = bring(workspace, tmp_path, 6, "thermal")
    page = browser.new_page(viewport={"width": 1311, "height": 777}, device_scale_factor=1.75)
    page.goto(f"{serve(workspace).url}/label")
    sees(page, ids[0])
    pull(page, on_screen(page, 60, 70), on_screen(page, 20, 30))
    pull(page, on_screen(page, 60, 70), on_screen(page, 50, 60))
    pull(page, on_screen(page, 35, 45), on_screen(page, 45, 45))
    for key in ("ArrowDown", "ArrowDown", "Shift+ArrowLeft", "Alt+ArrowRight", "2"):
        page.keyboard.press(key)
    saved(page)
    [box] = boxes_now(workspace, "day")[ids[0]]
    assert box.label == "robot"
    assert (box.x0, box.y0, box.x1, box.y1) == pytest.approx((20, 32, 51, 62), abs=0.3)

    for key in "ffffce":
        page.keyboard.press(key)
        page.locator("canvas.picture:not([data-frame=''])").wait_for()
    for key in ("Shift+ArrowRight", "Shift+ArrowRight", "i", "f"):
        page.keyboard.press(key)
    sees(page, ids[5])
    page.keyboard.press("+")
    page.keyboard.press("+")
    # The middle stays put, and a distance on screen covers 1 / 2.25 of what it did.
    pull(page, on_screen(page, 80, 60), on_screen(page, 125, 78))
    saved(page)
    boxes = boxes_now(workspace, "day")
    assert [boxes[item][0].x0 - box.x0 for item in ids[:5]] == pytest.approx([0, 5, 10, 15, 20])
    [zoomed] = boxes[ids[5]]
    assert (zoomed.x0, zoomed.y0, zoomed.x1, zoomed.y1) == pytest.approx((80, 60, 100, 68), abs=0.1)

    page.keyboard.press("Delete")
    saved(page)
    assert ids[5] not in boxes_now(workspace, "day")
    page.keyboard.press("n")
    saved(page)
    assert boxes_now(workspace, "day")[ids[5]] == ()
    page.close()


def test_a_studio_that_is_opened_again_has_the_old_labels_and_the_new(
    workspace, tmp_path, serve, page
):
    ids = bring(workspace, tmp_path, 8)
    relabel(as_(workspace, "ana"), "day", ids[:3], "ok")
    page.goto(f"{serve(workspace).url}/label")
    expect(page.locator(".studio")).to_contain_text("3 of 8")
    with page.expect_request("**/api/studio/leave"):
        page.get_by_role("link", name="Datasets").first.click()
    relabel(as_(workspace, "ana"), "day", ids[2:5], "ko")
    with page.expect_response("**/api/studio/frames") as again:
        page.get_by_role("link", name="Label").first.click()
    assert again.value.json()["table"] is None
    expect(page.locator(".studio")).to_contain_text("5 of 8")


def test_a_reviewer_settles_a_clash_and_returns_a_frame(workspace, tmp_path, serve, page):
    ids = bring(workspace, tmp_path, 4)
    relabel(as_(workspace, "ana"), "day", ids, "ok")
    relabel(as_(workspace, "<b>ben</b>"), "day", [ids[2]], "ko")
    url = serve(workspace).url
    page.goto(f"{url}/review")
    sees(page, ids[2])
    page.get_by_role("button", name="<b>ben</b>: Ko (person)").click()
    sees(page, ids[0])
    page.keyboard.press("r")
    page.keyboard.type("Is 2 a hand?")
    page.keyboard.press("Enter")
    sees(page, ids[1])
    page.keyboard.press("2")
    sees(page, ids[3])
    page.keyboard.press("Enter")
    saved(page)
    assert labels_now(workspace, "day") == [None, "ko", "ko", "ok"]
    page.get_by_text("Progress and agreement").click()
    expect(page.get_by_text("3 of 4 frames labelled, 3 reviewed; 1 returned.")).to_be_visible()

    page.get_by_role("link", name="Label").first.click()
    name = page.get_by_label("Your name").element_handle()
    name.fill("ana")
    page.keyboard.press("Enter")
    name.wait_for_element_state("hidden")
    expect(page.locator(".history")).to_contain_text("returned it: “Is 2 a hand?”")
    sees(page, ids[0])
    page.keyboard.press("2")
    saved(page)
    assert [(s.who, s.label) for s in history(workspace, "day", ids[0])][-1] == ("ana", "ko")


def test_the_routes_refuse_strangers_and_bad_requests(workspace, tmp_path, serve):
    ids = bring(workspace, tmp_path, 2)
    deep = np.array([[7000, 7010], [7020, 7051]], np.uint16)
    cellwarden.import_files(workspace, "thermal", scenes.save(tmp_path / "t.png", deep), "deep")
    url = f"{serve(workspace).url}/api/studio"

    def ask(route, body=None, **headers):
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        try:
            with urllib.request.urlopen(
                urllib.request.Request(f"{url}/{route}", data, headers)
            ) as got:
                return got.status, got.read()
        except urllib.error.HTTPError as error:
            return error.code, error.read()

    who = {"dataset": "day", "user": "ana"}
    good = {"key": "good", "items": [ids[0]], "label": "ko"}
    sync = who | {"born": json.loads(ask("frames", who)[1])["born"], "strokes": [good]}
    assert ask("sync", sync, Origin="http://elsewhere.invalid")[0] == 403
    assert ask("sync", sync, Host="elsewhere.invalid")[0] == 403
    assert ask("sync", sync | {"born": "another"})[0] == 400
    assert ask("sync", sync | {"user": "\n"})[0] == 400
    assert ask("sync", b"[")[0] == 400
    assert ask("sync", b" " * (MAX_BYTES + 1))[0] == 413
    assert labels_now(workspace, "day") == [None, None]

    answer = json.loads(ask("sync", sync | {"strokes": [{"key": "bad", "items": 1}, good]})[1])
    assert list(answer["refused"]) == ["bad"]
    assert labels_now(workspace, "day") == ["ko", None]

    [frame] = list_items(workspace, get_dataset(workspace, "deep"))
    shown = Image.open(io.BytesIO(ask(f"pictures/{frame.sha256}")[1]))
    assert np.array_equal(shown, workspace.media.picture(frame.sha256))
    assert len(np.unique(shown)) == 4

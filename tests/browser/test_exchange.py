"""Labels in from another tool and out again, in the browser alone."""

import shutil

from playwright.sync_api import expect

from browsing import go
from cellwarden import import_files
from label_files import PICTURE, boxes, coco, write
from label_studio_server import free_port

TOKEN = "s3cret-token"


def test_boxes_go_in_as_coco_and_out_as_yolo(page, serve, workspace, tmp_path):
    files = {
        "day_1.jpg": PICTURE,
        "day_2.jpg": PICTURE,
        "boxes.json": coco([(1, "day_1.jpg")], [(1, 1, [40, 30, 40, 60])]),
    }
    folder = write(tmp_path / "in", files)
    server = serve(workspace)
    page.goto(f"{server.url}/datasets")
    page.get_by_text("Thermal", exact=True).click()
    expect(page.get_by_role("textbox", name="Dataset name")).to_have_value("thermal")
    page.locator("input[type=file]").set_input_files(shutil.make_archive(folder, "zip", folder))
    expect(page.get_by_role("button", name="Remove in.zip")).to_be_visible()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Boxes: 1 person")).to_be_visible()

    go(page, "/exchange")
    expect(page.get_by_text("1 of 2 frames are labelled, with 1 box.")).to_be_visible()
    page.get_by_role("button", name="Export").click()
    expect(page.get_by_text("Exported 2 frames and 1 box")).to_be_visible()
    [written] = tmp_path.glob("thermal-yolo/labels/*/day_1.txt")
    assert written.read_text() == "0 0.375000 0.500000 0.250000 0.500000\n"
    page.get_by_role("button", name="Export").click()
    expect(page.get_by_text("something is there already")).to_be_visible()

    with page.expect_download() as download:
        page.get_by_role("button", name="Download as zip").click()
    download.value.save_as(tmp_path / "download.zip")
    import_files(workspace, "thermal", tmp_path / "download.zip", "copy")
    assert boxes(workspace, "copy") == boxes(workspace, "thermal")

    page.get_by_role("radio", name="Label Studio").click()
    page.get_by_role("textbox", name="address").fill(f"http://127.0.0.1:{free_port()}")
    page.get_by_role("textbox", name="Access token").fill(TOKEN)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("no answer from Label Studio")).to_be_visible()
    assert TOKEN not in page.url + page.inner_text("body")

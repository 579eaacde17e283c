from playwright.sync_api import expect

from browsing import go
from cellwarden.workspace.datasets import get_dataset, list_items


def test_frames_are_mapped_seen_lassoed_and_relabelled(trained, serve, page):
    page.goto(f"{serve(trained).url}/check?latents=first")
    page.get_by_role("button", name="Check the data").click()
    expect(page.get_by_text("Checked 144 frames")).to_be_visible(timeout=180_000)
    for name in ("Ok (90)", "Ko (person) (42)"):
        page.get_by_role("button", name=name).click()
    area = page.get_by_role("img", name="Map of the frames")
    box = area.bounding_box()
    left, top = box["x"] + 3, box["y"] + 3
    right, bottom = left + box["width"] - 6, top + box["height"] - 6
    page.mouse.move(left, top)
    page.mouse.down()
    for corner in ((right, top), (right, bottom), (left, bottom)):
        page.mouse.move(*corner)
    page.mouse.up()
    expect(page.get_by_text("12 frames chosen")).to_be_visible()

    x, y = area.evaluate("""top => {
        const map = top.getRootNode().frameMap, shown = [];
        map.each((row, x, y) => shown.push([x, y]));
        return shown.sort((a, b) => b[1] - a[1])[0];
    }""")
    area.hover(position={"x": x, "y": y})
    expect(page.locator(".card")).to_contain_text("box · test")
    expect(page.locator(".card img")).to_have_js_property("naturalWidth", 160)

    page.get_by_role("combobox", name="New label").fill("crate")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Relabel 12 frames").click()
    expect(page.get_by_text("Flagged 12 test frames for review")).to_be_visible()
    expect(page.get_by_role("button", name="crate (12)")).to_be_visible()
    assert len(list_items(trained, get_dataset(trained, "bench"), labels=["crate"])) == 12

    page.get_by_text("Locations", exact=True).click()
    expect(page.get_by_text("estimated from the heatmaps of 'first'")).to_be_visible()


def test_a_run_is_evaluated_from_compare_and_its_figures_and_points_open(trained, serve, page):
    page.goto(f"{serve(trained).url}/compare")
    page.get_by_role("button", name="Evaluate and validate 1 run").click()
    expect(page.get_by_text("'first' has no run to compare with")).to_be_visible()
    page.locator(".scatterlayer .point").click(force=True)
    expect(page.get_by_text("Unsafe frames, from the least unusual")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download all figures").click()
    assert "1,first,patch-memory,all,24,2," in download.value.path().read_text(encoding="utf-8")

    page.get_by_text("Why this run").click()
    page.locator(".barlayer .point").click(force=True)
    expect(page.get_by_text("of the height (synthetic)").first).to_be_visible()

    go(page, "/evaluate")
    point = page.locator(".scatterlayer .trace").nth(1).locator(".point").first
    point.scroll_into_view_if_needed()
    point.click(force=True)
    expect(page.locator("a:has(img)")).to_contain_text("Ko (person)")

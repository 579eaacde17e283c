from playwright.sync_api import expect

import cellwarden
from browsing import answer, drag, go
from cellwarden.signals.stretches import find_stretch, sensors_of, signals_dataset
from sensor_tables import session


def test_import_label_and_follow_an_alert(workspace, tmp_path, serve, page):
    url = serve(workspace).url
    page.goto(f"{url}/datasets")
    page.get_by_text("Signals", exact=True).click()
    expect(page.get_by_text("Upload CSV or Excel tables")).to_be_visible()
    page.locator("input[type=file]").set_input_files(sorted(session(tmp_path / "in").iterdir()))
    expect(page.get_by_text("Rate: 20 rows a second.")).to_be_visible()
    page.get_by_test_id("stMultiSelect").locator("input").press("Backspace")
    page.keyboard.press("Escape")
    expect(page.get_by_text("thumb (not chosen)")).to_be_visible()
    page.get_by_role("button", name="Import").click()
    expect(answer(page)).to_contain_text("4 recordings of 2 sensors")
    assert sensors_of(workspace, signals_dataset(workspace, "signals")) == ("grip", "wrist")

    go(page, "/label?dataset=signals&recording=p01_lift_rep3.csv")
    traces = page.get_by_role("img", name="Traces")
    for start, end, key in [(0.251, 0.499, "1"), (0.7, 0.8, "1"), (0.301, 0.349, "0")]:
        drag(page, traces, (start, 0.6), (end, 0.6))
        page.keyboard.press(key)
        if start == 0.7:
            page.keyboard.press("z")
    expect(page.get_by_text("All saved")).to_be_visible()
    labelled = find_stretch(workspace, signals_dataset(workspace, "signals"), "p01_lift_rep3.csv")
    assert labelled.intervals == ((100, 120, "anomaly"), (140, 200, "anomaly"))

    cellwarden.train(workspace, "signals", "run")
    cellwarden.evaluate(workspace, "run")
    go(page, "/evaluate?run=run")
    expect(answer(page)).to_contain_text("Caught 1 of 3 unusual movements")
    expect(page.get_by_text("Test, unusual (180 rows)")).to_be_visible()
    page.locator(".barlayer .trace").last.locator(".point").last.click(force=True)
    expect(page.get_by_text("The test recordings with such scores")).to_be_visible()

    go(page, "/inspect?run=run&recording=p01_slip_rep1.csv")
    expect(answer(page)).to_contain_text("most of all on wrist")
    drag(page, page.locator(".nsewdrag").first, (0.4, 0.6), (0.6, 0.6))
    expect(page.get_by_role("button", name="Show all")).to_be_enabled()

    page.get_by_role("radio", name="New files").click()
    expect(answer(page)).to_contain_text("Bring a table")
    page.locator("input[type=file]").set_input_files(tmp_path / "in" / "p01_slip_rep1.csv")
    expect(answer(page)).to_contain_text("most of all on wrist")

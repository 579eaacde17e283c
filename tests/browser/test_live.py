import re

from playwright.sync_api import expect

from cellwarden import live_record
from cellwarden.monitor import door
from guarded import LOST_S, film, until


def test_a_monitor_is_set_up_started_reset_and_its_stop_marked(trained, serve, page, tmp_path):
    video = film(tmp_path / "shift.mp4", ("ok", 3), ("ko", 6), ("ok", 1000), fps=2)
    page.goto(f"{serve(trained).url}/live")
    expect(page.get_by_text("No monitor is running.")).to_be_visible()
    page.get_by_role("link", name="Set one up").click()
    page.get_by_label("Name", exact=True).fill("<b>press</b>")
    page.get_by_role("combobox", name=re.compile("Runs$")).click()
    page.get_by_role("option", name="first").click()
    page.keyboard.press("Escape")
    page.get_by_role("textbox", name="Sources, one a line").fill(str(video))
    page.get_by_role("textbox", name="PLC").fill("simulated")
    page.get_by_label("A verdict is late after (s)").fill("30")
    page.get_by_label("A source is lost after (s)").fill(str(LOST_S))
    page.get_by_role("button", name="Save").click()
    try:
        page.get_by_role("button", name="Start").click()
        banner = page.locator(".banner")
        expect(banner).to_contain_text("STOPPED")
        expect(banner).to_contain_text("A person or a foreign object")
        expect(page.locator("canvas.picture")).to_have_attribute("width", "160")
        page.get_by_role("button", name="Heatmap on").click()
        expect(page.get_by_role("button", name="Heatmap off")).to_be_visible()

        page.get_by_role("button", name="Reset").click()
        expect(banner).to_contain_text("Line permitted")
        expect(page.locator(".side dl")).to_contain_text("Running")
        page.get_by_role("button", name="Maintenance", exact=True).click()
        page.get_by_role("button", name="Stop the line for maintenance").click()
        expect(banner).to_contain_text("MAINTENANCE")
        page.get_by_role("button", name="Reset").click()
        expect(page.get_by_text("Refused. Maintenance is on.")).to_be_visible()

        expect(page.get_by_text("Today: 1 stop, 0 faults, 1 reset")).to_be_visible()
        page.get_by_role("button", name="Frames").click()
        expect(page.get_by_text(re.compile("256 [0-9a-f]{64}"))).to_be_visible()
        page.get_by_role("button", name="True stop").click()
        expect(page.get_by_role("link", name="Waiting to be labelled in bench")).to_be_visible()
        assert live_record(trained).true_stops == 1
    finally:
        for session in door.running(trained):
            door.command(trained, session, "end")
    until(lambda: not door.running(trained))
    expect(
        page.get_by_text("'<b>press</b>' is not running, so it gives no permit.")
    ).to_be_visible()

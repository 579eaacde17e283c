from playwright.sync_api import expect

import cellwarden
from browsing import go
from registers import demo_hazards, write_sheet

NEW = "During cleaning the robot restarts and crushes the <b>cleaner's</b> arm against the fence."


def choose(page, label, option):
    page.locator('[data-test-script-state="notRunning"]').wait_for()
    page.get_by_role("combobox", name=label).first.fill(option)
    page.get_by_role("option", name=option, exact=True).click()


def test_a_sheet_is_mapped_edited_learned_from_and_added_to(workspace, serve, page, tmp_path):
    rows = [[hazard.text, hazard.risk_index] for hazard in demo_hazards()[:18]]
    sheet = write_sheet(tmp_path / "risks.csv", [["Cell 3"], ["What happens", "RI"], *rows], ";")
    url = serve(workspace).url
    status = page.locator("p[role=status]")

    page.goto(f"{url}/register")
    page.locator("input[type=file]").set_input_files(sheet)
    choose(page, "Description", "What happens")
    page.get_by_role("button", name="Import").last.click()
    expect(status).to_contain_text("18 hazards")

    go(page, "/register?hazard=H-0004")
    choose(page, "Severity", "S2 serious")
    expect(page.get_by_text("S2 gives 2 or 3 or 4 or 5 or 6, not 1.")).to_be_visible()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("give a reason")).to_be_visible()
    page.get_by_role("textbox", name="Reason").fill("Needed stitches")
    page.get_by_role("button", name="Save").click()
    expect(status).to_contain_text("1 hazard with a contradiction")

    cellwarden.train(workspace, "hazards", "first")
    cellwarden.evaluate(workspace, "first")
    for view in ("Mistakes", "Similarity"):
        go(page, f"/evaluate?view={view}")
        expect(page.get_by_test_id("stPlotlyChart")).to_have_count(2)
    expect(status).to_contain_text("the commonest index")

    go(page, "/inspect")
    page.get_by_role("textbox", name="Describe the hazard").fill(NEW)
    page.get_by_role("button", name="Estimate").click()
    expect(page.locator("p", has_text="<b>cleaner's</b>")).to_be_visible()
    page.get_by_text("Accept index").click()
    expect(page.get_by_role("combobox", name="Severity")).to_have_count(0)
    assert len(cellwarden.list_hazards(workspace, "hazards")) == 18
    page.get_by_role("textbox", name="Reason").fill("As at the infeed")
    page.get_by_role("button", name="Enter into the register").click()
    expect(page.get_by_text("Entered as")).to_be_visible()
    [entered] = cellwarden.hazard_history(workspace, "hazards", "H-0019")
    assert (entered.what[:8], entered.reason) == ("Accepted", "As at the infeed")

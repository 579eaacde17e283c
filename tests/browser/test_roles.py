import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
from playwright.sync_api import expect

from cellwarden.access import accounts
from cellwarden.evidence.signoffs import is_signed_off
from cellwarden.roles import Role
from cellwarden_app.navigation import PAGES
from cellwarden_app.server import all_routes

PASSWORD = "correct horse battery"
READING = "home overview datasets check evaluate compare inspect explain latent register case audit"
ENGINEERING = f"{READING} label review exchange train live"
# What each role lands on, the pages that it opens, and its routes below /api/.
EXPECTED = {
    "annotator": ("label", "label", "pictures studio"),
    "reviewer": ("review", "label review", "pictures studio"),
    "operator": ("live", "live", "live"),
    "engineer": ("home", ENGINEERING, "pictures studio live"),
    "auditor": ("case", f"{READING} live", "pictures live"),
    "manager": ("overview", f"{READING} live", "pictures live"),
    "admin": ("people", f"{ENGINEERING} people", "pictures studio live"),
}


def add_accounts(workspace, roles):
    for role in (Role.ADMIN, *roles):
        accounts.set_account(workspace, role, [role], PASSWORD)


def sign_in(page, url, name):
    page.goto(url)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()


@contextmanager
def signed_in(server, name):
    with httpx.Client(base_url=server.url, trust_env=False) as client:
        client.post("/sign-in", data={"name": name, "password": PASSWORD})
        with server.visit(client.cookies) as visit:
            yield client, visit


def statuses(client):
    """By the path's second part."""
    found = {}
    for route in all_routes():
        if route.path.startswith("/api/"):
            path, method = re.sub("{.*?}", "x", route.path), max(route.methods)
            status = client.request(method, path).status_code
            found.setdefault(path.split("/")[2], set()).add(status if status in (401, 403) else 0)
    return found


def test_every_role_over_every_page_and_route(serve, workspace):
    assert EXPECTED.keys() == set(Role)
    add_accounts(workspace, Role)
    server = serve(workspace)
    with httpx.Client(base_url=server.url, trust_env=False) as nobody:
        assert all(found == {401} for found in statuses(nobody).values())
        assert nobody.get("/media/any.jpg").status_code == 401
        assert nobody.get("/train?run=a").headers["location"] == "/sign-in?next=%2Ftrain%3Frun%3Da"

    for role, (landing, pages, routes) in EXPECTED.items():
        with signed_in(server, role) as (client, visit):
            assert visit.open("home").title == PAGES[landing].title
            for kind, found in statuses(client).items():
                assert found == {0 if kind in routes.split() else 403}, (role, kind)
            for name in PAGES.keys() - {"home"}:
                assert visit.open(name).title == PAGES[name].title
                assert ("do not cover this page" in visit.answer) != (name in pages.split())
            client.post("/sign-out")
            assert all(found == {401} for found in statuses(client).values())


def test_a_manager_is_offered_nothing_that_would_be_refused(serve, evaluated):
    add_accounts(evaluated, [Role.MANAGER])
    offered = set()
    with signed_in(serve(evaluated), "manager") as (_, visit):
        for name in EXPECTED["manager"][1].split():
            for _ in visit.tabs(name):
                offered |= {button.label for button in visit.all("button") if not button.disabled}
                offered |= {editor.component_name for editor in visit.all("bidi_component")}
    assert offered == {"Glossary", "Previous", "Next", "gallery", "live"}


def test_an_auditor_follows_a_figure_judges_blind_signs_and_takes_the_pack(page, serve, evaluated):
    add_accounts(evaluated, [Role.AUDITOR])
    sign_in(page, f"{serve(evaluated).url}/case?view=Criteria", "auditor")
    expect(page.get_by_text("Record 297 more independent events")).to_be_visible()
    expect(page.locator("a:has(img)")).to_have_count(4)

    page.get_by_role("radio", name="Blind sample").click()
    page.get_by_label("Frames").fill("1")
    page.get_by_role("button", name="Draw a sample").click()
    page.get_by_role("button", name="Cannot tell").click()
    expect(page.get_by_text("did not confirm the label on 1")).to_be_visible()

    page.get_by_role("radio", name="Findings and sign-off").click()
    page.get_by_role("button", name="Sign off").click()
    expect(page.get_by_role("status").first).to_contain_text("Signed off by auditor")
    assert is_signed_off(evaluated, "first")

    page.get_by_role("radio", name="Pack").click()
    page.get_by_role("button", name="Make the pack").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    file = {"name": "pack.zip", "mimeType": "application/zip"}
    data = download.value.path().read_bytes()
    page.locator("input[type=file]").set_input_files(file | {"buffer": data})
    expect(page.get_by_text("The pack is whole")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/sign-in")


def test_signing_in_through_a_provider(serve, workspace, monkeypatch, tmp_path, request):
    monkeypatch.setenv("CELLWARDEN_OIDC_SECRET", secret := "the-secret-of-the-client")
    accounts.set_account(workspace, "local@cell.test", ["admin"], PASSWORD)
    url, script = serve(workspace).url, Path(__file__).parents[1] / "oidc_provider.py"
    command = [sys.executable, script, tmp_path, secret, f"{url}/sign-in/back"]
    provider = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    request.addfinalizer(provider.kill)
    issuer = provider.stdout.readline().strip()
    accounts.set_provider(workspace, accounts.Provider(issuer=issuer, client_id="cellwarden"))
    accounts.set_account(workspace, "known@cell.test", ["engineer"])

    def through(email, browser_changes=False):
        """Where it leads, and what a picture that does not exist then answers."""
        with httpx.Client(base_url=url, trust_env=False) as client:
            client.get(f"{issuer.removesuffix('/o')}/become/{email}").raise_for_status()
            there = client.get("/sign-in/oidc?next=//elsewhere.test").headers["location"]
            back = client.get(there).headers["location"]
            if browser_changes:
                client.cookies.clear()
            answer = client.get(back)
            return answer.headers.get("location"), client.get("/api/pictures/x").status_code

    assert through("Known@cell.test") == ("/", 404)
    assert through("known@cell.test?first_name=unverified") == (None, 401)
    assert through("known@cell.test", browser_changes=True) == (None, 401)
    assert through("local@cell.test") == through("unknown@cell.test") == (None, 401)

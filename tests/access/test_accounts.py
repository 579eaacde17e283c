import subprocess
import sys

import pytest

import cellwarden
from cellwarden import InputError
from cellwarden.access import accounts, passwords
from cellwarden.access.folders import allowed_path
from cellwarden.jobs.records import Step, new_job
from cellwarden.jobs.running import start_job
from cellwarden.roles import NotAllowed, Role
from cellwarden_annotations import review

PASSWORD = "correct horse battery"


def test_a_password_is_in_no_file_and_its_hash_in_no_record(workspace):
    command = [sys.executable, "-m", "cellwarden_app", "-w", workspace.folder, "accounts", "set"]
    subprocess.run([*command, "Root", "--role", "admin"], input=PASSWORD.encode(), check=True)
    assert passwords.Doorkeeper().admit(accounts.get_access(workspace), " root", PASSWORD, "here")
    files = {f.name: f.read_bytes() for f in workspace.folder.rglob("*") if f.is_file()}
    assert not [name for name, data in files.items() if PASSWORD.encode() in data]
    assert [name for name, data in files.items() if b"$argon2id$" in data] == ["accounts"]
    assert cellwarden.verify(workspace) == []


def test_there_is_always_an_admin(workspace):
    with pytest.raises(InputError, match="needs an admin"):
        accounts.set_account(workspace, "first", ["annotator"], PASSWORD)
    accounts.set_account(workspace, "first", ["Admin"], PASSWORD)
    with pytest.raises(InputError, match="needs an admin"):
        accounts.remove_account(workspace, "first")
    assert accounts.get_access(workspace).account("first").roles == (Role.ADMIN,)


def test_wrong_passwords_are_throttled_by_name_and_by_address(workspace, monkeypatch):
    accounts.set_account(workspace, "root", ["admin"], PASSWORD)
    monkeypatch.setattr(passwords, "TRIES_AN_ADDRESS", 2)
    access, now = accounts.get_access(workspace), [0.0]
    keeper = passwords.Doorkeeper(lambda: now[0])
    for at in range(passwords.TRIES_A_NAME):
        with pytest.raises(InputError, match="is wrong"):
            keeper.admit(access, "ROOT", "wrong", f"address {at}")
    with pytest.raises(InputError, match="is wrong"):
        keeper.admit(access, "unknown", "", "address 0")
    for name, address in (("root", "new address"), ("another", "address 0")):
        with pytest.raises(passwords.Throttled):
            keeper.admit(access, name, PASSWORD, address)
    now[0] += passwords.WINDOW_S
    assert keeper.admit(access, "root", PASSWORD, "address 0").name == "root"


def test_roles_are_held_where_the_action_happens(workspace, scene):
    cellwarden.import_files(workspace, "cell", scene / "test", "bench")
    annotator, manager = (workspace.acting_as(r, [r]) for r in (Role.ANNOTATOR, Role.MANAGER))
    for refused in (
        lambda: review.accept(annotator, "bench", [1]),
        lambda: review.accept(manager, "bench", [1]),
        lambda: cellwarden.split_again(annotator, "bench"),
        lambda: cellwarden.erase_recording(manager, "bench", "friday", "why"),
        lambda: accounts.set_account(workspace.acting_as("e", [Role.ENGINEER]), "e", ["admin"]),
        lambda: start_job(manager, new_job(manager, "", [Step(kind="train", arguments={})])),
    ):
        with pytest.raises(NotAllowed):
            refused()
    assert review.accept(workspace.acting_as("r", [Role.REVIEWER]), "bench", [1]) == 1


def test_a_signed_in_user_names_only_allowed_folders(workspace, tmp_path):
    for name in ("open/clean", "open/linked", "open-not"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "open/linked/way-out").symlink_to(tmp_path / "open-not")
    user = workspace.acting_as("e", [Role.ENGINEER])
    accounts.allow_folders(workspace, [tmp_path / "open", workspace.folder])
    assert allowed_path(user, f"{tmp_path}/open/clean/new.zip").name == "new.zip"
    for typed in ("open-not", "open/../open-not", "open/linked", "open", "workspace/secrets"):
        with pytest.raises(NotAllowed):
            allowed_path(user, f"{tmp_path}/{typed}")
        assert allowed_path(workspace, typed).name


@pytest.mark.parametrize("option", [("--host", "0.0.0.0"), ("--public-name", "cell.test")])
def test_serving_beyond_loopback_takes_accounts(workspace, cli, option):
    assert "takes accounts" in cli(workspace, "serve", *option, code=2).stderr

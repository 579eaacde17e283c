from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import pytest

from cellwarden import InputError, Setup, Workspace
from cellwarden.monitor.addresses import Address, without_password
from cellwarden.monitor.planning import Plan
from cellwarden.monitor.setups import assign, forget_setup, get_setup, save_setup
from cellwarden.roles import NotAllowed, Role
from guarded import film


@pytest.mark.parametrize(
    "password", ["hunter2", "hun@ter2", "hun/te#r?2", "hun:ter 2", "hun%40ter2"]
)
def test_any_password_reaches_the_camera_and_no_text(password):
    address = Address.parse(f"rtsp://admin:{password}@127.0.0.1:554/main", Path())
    assert address.shown == "rtsp://admin:***@127.0.0.1:554/main"
    assert "hun" not in repr(address)
    parts = urlsplit(address.target)
    assert (unquote(parts.password), parts.hostname) == (unquote(password), "127.0.0.1")


@pytest.mark.parametrize(
    "source",
    [
        "rtsp://127.0.0.1/user=admin_password=hunter2_channel=1",
        "rtsp://127.0.0.1/live?user=admin&pwd=hunter2",
        "rtsp:/admin:hunter2@127.0.0.1/main",
        "admin:hunter2@127.0.0.1/main",
        "ftp://admin:hunter2@127.0.0.1/main",
        "rtsp://admin:hunter2@127.0.0.1:port/main",
        "--source=rtsp://admin:hunter2@127.0.0.1/main",
    ],
)
def test_a_password_stays_out_of_messages_wherever_it_stands(source):
    try:
        said = Address.parse(source, Path()).shown
    except InputError as error:
        said = str(error)
    assert "hunter2" not in said + without_password(source)


def test_a_secret_comes_from_the_environment_but_no_other_variable_does(monkeypatch):
    monkeypatch.setenv("CELLWARDEN_SECRET_DOOR", "hun/ter2")
    address = Address.parse("rtsp://admin:${CELLWARDEN_SECRET_DOOR}@127.0.0.1/${HOME}", Path())
    assert address.target == "rtsp://admin:hun%2Fter2@127.0.0.1/${HOME}"
    assert "ter2" not in address.shown
    with pytest.raises(InputError, match="CELLWARDEN_SECRET_ROOF is not set"):
        Address.parse("rtsp://admin:${CELLWARDEN_SECRET_ROOF}@127.0.0.1/", Path())


def pairs(runs, sources):
    channels = {"c": "cell", "t": "thermal", "s": "signals", "h": "hazards"}
    made = [
        SimpleNamespace(name=n, dataset=SimpleNamespace(channel=channels[n[0]]))
        for n in runs.split()
    ]
    addresses = [Address.parse(source, Path()) for source in sources.split()]
    return [" ".join(run.name for run in own) for own in assign(made, addresses)]


def test_runs_are_paired_with_sources_by_kind_and_then_in_order():
    assert pairs("c1 t1", "0") == ["c1 t1"]
    assert pairs("c1", "0 1") == ["c1", "c1"]
    assert pairs("s1 c1 t1", "0 1 /dev/ttyUSB0") == ["c1", "t1", "s1"]
    assert pairs("c1 c2 t1", "0 usb:0 1") == ["c1 c2", "", "t1"]


@pytest.mark.parametrize(
    ("runs", "sources", "said"),
    [
        ("c1", "", "at least one run and one --source"),
        ("h1", "0", "no live input"),
        ("c1 s1", "0", "'s1' judges sensor rows, and no source gives them"),
        ("c1", "0 /dev/ttyUSB0", "no run judges them"),
        ("c1 c2 t1", "0 1", "3 runs cannot be paired with 2 sources"),
        ("c1", "nowhere.mp4", "no such file"),
    ],
)
def test_what_would_leave_a_run_or_a_source_idle_is_refused(runs, sources, said):
    with pytest.raises(InputError, match=said):
        pairs(runs, sources)


def test_a_saved_set_up_moves_with_its_workspace_and_never_holds_a_password(trained, tmp_path):
    video = film(trained.folder / "day.mp4", ("ok", 2))
    save_setup(trained, "press", Setup(runs=["first"], sources=[str(video)], mode="triggered"))
    moved = Workspace(trained.folder.rename(tmp_path / "moved"))
    plan = Plan.of(moved, "press")
    assert (plan.tasks[0].address.target, plan.setup.mode) == (
        str(moved.folder / "day.mp4"),
        "triggered",
    )

    camera = "rtsp://admin:{}@127.0.0.1/main"
    with pytest.raises(InputError, match="A password is never saved"):
        save_setup(moved, "door", Setup(runs=["first"], sources=[camera.format("hunter2")]))
    named = camera.format("${CELLWARDEN_SECRET}")
    save_setup(moved, "door", Setup(runs=["first"], sources=[named]))
    assert get_setup(moved, "door").sources == (named,)
    forget_setup(moved, "door")
    with pytest.raises(InputError, match="Saved: press"):
        get_setup(moved, "door")


def test_a_real_plc_takes_a_sign_off_or_an_override_by_an_engineer(trained):
    """Only the plan is made: nothing connects."""
    real = Plan.of(trained, Setup(runs=["first"], sources=["0"], plc="s7://plc.invalid"))
    for reason in (None, "  "):
        with pytest.raises(InputError, match="'first' is not signed off"):
            real.check_override(trained, reason)
    with pytest.raises(NotAllowed):
        real.check_override(trained.acting_as("Bo", [Role.OPERATOR]), "a trial")
    real.check_override(trained, "a trial")
    assert (
        Plan.of(trained, Setup(runs=["first"], sources=["0"], plc="s7://127.0.0.1")).unsigned == []
    )


def test_two_monitors_cannot_drive_one_plc(trained):
    plan = Plan.of(trained, Setup(runs=["first"], sources=["0"], plc="modbus://127.0.0.1:5020"))
    with plan.claimed(trained), pytest.raises(InputError, match="Another monitor is driving"):
        plan.claimed(trained).__enter__()

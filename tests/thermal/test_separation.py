import numpy as np
import pytest
from pydantic import ValidationError

from cellwarden.demo.thermal import bodies, building, camera, scenarios
from cellwarden.thermal.boxes import NO_BOXES, Boxes
from cellwarden.thermal.layout import Layout
from cellwarden.thermal.roles import Roles
from cellwarden.thermal.separation import Separation

# Straight down on 10 m by 10 m, at 10 px a metre.
CORNERS = [(0, 0), (1, 0), (1, 1), (0, 1)]
FLOOR = [{"picture": (x, y), "metres": (10 * x, 10 * y)} for x, y in CORNERS]
ROBOT = "robot", (70, 40, 80, 50)
LEFT = {"name": "Door", "kind": "stop", "corners": [(0, 0), (0.3, 0), (0.3, 1), (0, 1)]}


def watcher(**layout):
    separation = Separation(Layout(**layout), Roles.of(["person", "robot"]), 0.4)

    def see(time_s, *things, confidence=0.9):
        labels, corners = zip(*things, strict=True) if things else ((), ())
        return separation.see(
            Boxes.of(corners, labels, [confidence] * len(labels)), 100, 100, time_s
        )

    return see


def person(x0, y0=40, width=6, height=10):
    return "person", (x0, y0, x0 + width, y0 + height)


def test_with_no_layout_anyone_in_view_stops_the_line():
    assert watcher()(0, person(5), ROBOT).stop == "A person is in the cell"
    assert not watcher()(0, ROBOT).stop
    assert not watcher()(0, person(5), confidence=0.3).stop


@pytest.mark.parametrize(
    ("who", "gap", "stops", "warns"),
    [
        (person(34), 3.0, False, False),
        (person(52), 1.2, False, True),
        (person(34, width=28), 0.8, True, False),  # the same body, with an arm held out
        (person(34, y0=90), 5.0, False, False),
        (person(68), 0.0, True, False),
    ],
)
def test_the_gap_is_between_the_nearest_extents(who, gap, stops, warns):
    scene = watcher(floor=FLOOR)(0, who, ROBOT)
    assert scene.gap_m == pytest.approx(gap, abs=1e-4)
    assert (bool(scene.stop), bool(scene.warning), scene.fault) == (stops, warns, "")


@pytest.mark.parametrize("stretch", [0, 1])
@pytest.mark.parametrize("spot", [(0, 3.6), (1.4, 2.2), (-0.5, 1), (2, 0.3), (0.3, 2.8)])
def test_seen_from_the_side_the_gap_errs_towards_too_small(spot, stretch):
    rng, cobot = np.random.default_rng(0), scenarios.R2
    body = bodies.Participant.random(rng).pose(np.array(spot), -np.pi / 2, 0, stretch=stretch)
    arm = cobot.pose(cobot.joints(np.pi, 0.5, 1), 33)
    hall = np.zeros((camera.HEIGHT * camera.FINE, camera.WIDTH * camera.FINE), np.float32)
    boxes = Boxes.drawn([camera.photograph(hall, [thing], rng)[1][0] for thing in (body, arm)])
    separation = Separation(building.layout(), Roles.of(["person", "robot"]), 0.4)
    true = min(
        np.hypot(*np.subtract(a.end, b.end)[:2]) - a.radius - b.radius
        for a in body.limbs
        for b in arm.limbs
    )
    measured = separation.see(boxes, camera.WIDTH, camera.HEIGHT, 0).gap_m
    assert true - 0.7 - 0.6 * stretch < measured < max(true, 0) + 0.05


def test_zones_warn_and_stop():
    zones = [LEFT, {"name": "Aisle", "kind": "warning", "corners": [(0, 0), (0.6, 0), (0.6, 1)]}]
    assert watcher(zones=zones)(0, person(28)).stop == "A person is in the stop zone 'Door'"
    warned = watcher(zones=zones)(0, person(50))
    assert (warned.stop, warned.warning) == ("", "A person is in the warning zone 'Aisle'")
    assert watcher(zones=zones[1:])(0, person(90)).stop == "A person is in the cell"


@pytest.mark.parametrize("fps", [1, 10, 30])
def test_a_brief_occlusion_is_no_empty_cell(fps):
    see = watcher()
    [first] = see(0, person(40)).people
    assert {see(at / fps).stop for at in range(1, fps + 1)} == {"A hidden person is in the cell"}
    assert [(p.track, p.hidden) for p in see(1.5, person(48)).people] == [(first.track, False)]
    assert see(3.4).stop
    assert not see(3.6).stop


def test_a_person_behind_something_or_faint_is_kept_longer():
    behind, faint = watcher(), watcher()
    behind(0, person(71), ROBOT)
    faint(0, person(40))
    assert behind(5, ROBOT).stop
    assert faint(5, person(40), confidence=0.25).stop
    assert not behind(7, ROBOT).stop


def test_a_hidden_person_is_taken_to_walk_on():
    see = watcher(floor=FLOOR)
    for step in range(11):
        seen = see(step / 10, person(34 + 1.6 * step), ROBOT)
    assert not seen.stop
    assert see(1.5, ROBOT).stop.startswith("A hidden person is 0.6")


def test_a_robot_lost_from_view_is_a_fault():
    other, lost = ("robot", (20, 40, 30, 50)), "A robot is lost from view"
    assert watcher(floor=FLOOR)(0).fault == lost
    see = watcher(floor=FLOOR)
    assert [see(0, ROBOT, other).fault, see(0.1, ROBOT).fault] == ["", ""]  # a ghost
    assert [see(at, ROBOT, other).fault for at in (1, 2, 3)] == ["", "", ""]
    assert see(4, ROBOT).fault == lost
    marked = watcher(floor=FLOOR, robots=[(0.75, 0.45), (0.25, 0.45)])
    assert [marked(0, ROBOT).fault, marked(1, ROBOT, other).fault] == [lost, ""]
    assert not Separation(Layout(), Roles.of(["robot"]), 0.4).see(NO_BOXES, 9, 9, 0).fault


@pytest.mark.parametrize(
    ("layout", "cause"),
    [
        ({"floor": FLOOR[:3]}, "four points"),
        ({"floor": [*FLOOR[:3], {"picture": (0.5, 0), "metres": (0, 10)}]}, "one line"),
        (
            {"floor": [*FLOOR[:2], FLOOR[2] | {"metres": (0, 10)}, FLOOR[3] | {"metres": (9, 9)}]},
            "order",
        ),
        ({"zones": [LEFT | {"corners": [(0, 0), (1, 1), (1, 0), (0, 1)]}]}, "crosses itself"),
        ({"zones": [LEFT | {"name": "\x1b[32mDoor"}]}, "printable"),
        ({"stop_gap_m": 2}, "warning gap"),
        ({"hold_s": float("nan")}, "finite"),
    ],
)
def test_a_layout_that_cannot_be_right_is_refused(layout, cause):
    with pytest.raises(ValidationError, match=cause):
        Layout(**layout)

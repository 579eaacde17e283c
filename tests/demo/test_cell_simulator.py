from collections import Counter
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from cellwarden.demo.cell import recordings, region_mask
from cellwarden.demo.cell.fence import DOOR_X, FRONT
from cellwarden.demo.cell.visits import Placement, Walk
from cellwarden.demo.cell.workers import Pose, dress

OBJECTS = {"black-chair", "box", "brush", "drill", "stairs", "white-chair", "wire"}
FACING_IN = -np.pi / 2


def staged(*visits):
    """The one shot of a recording with these visits, or None if it is left out."""
    return next(replace(recordings()[0], length=1, visits=visits).shots(), None)


def worker(pose):
    return Walk(0, dress(np.random.default_rng(1)), (pose,))


def placed(label, x=0.2, y=1.1):
    return Placement(range(1), label, (x, y, 0), 0, faint=False, seed=0)


def test_the_splits_hold_what_the_models_need():
    made = recordings()
    assert len({recording.name for recording in made}) == len(made)
    assert 1500 < sum(recording.length for recording in made) < 1750
    events = Counter(
        (recording.split, visit.label)
        for recording in made
        for visit in recording.visits
        if any(visit.in_cell(position) for position in visit.frames)
    )
    assert {event for event in events if event[0] != "test"} == {
        ("train", "person"),
        ("val", "person"),
    }
    assert events["test", "person"] >= 8
    assert all(events["test", label] >= 4 for label in OBJECTS)


def test_a_seed_gives_the_same_frames_and_another_gives_the_same_cell():
    def frames(seed):
        return np.array([shot.picture for shot in islice(recordings(seed)[0].shots(), 3)])

    first, other = frames(0), frames(1)
    assert first.shape == (3, 360, 640, 3)
    assert np.array_equal(first, frames(0))
    assert 0.6 < np.corrcoef(first[0].ravel(), other[0].ravel())[0, 1] < 0.999


@pytest.mark.parametrize("label", sorted(OBJECTS))
def test_an_object_is_boxed_where_the_picture_changes(label):
    shot = staged(placed(label))
    (box,) = shot.boxes
    assert shot.label == box.label == label
    changed = np.abs(shot.picture.astype(int) - staged().picture).max(axis=2) > 45
    within = changed[int(box.y0) : int(box.y1) + 1, int(box.x0) : int(box.x1) + 1]
    # The rest is its shadow, which is not boxed.
    assert within.sum() > max(60, 0.8 * changed.sum())
    if label in ("brush", "drill", "wire"):
        assert max(box.x1 - box.x0, box.y1 - box.y0) == pytest.approx(36, abs=6)


def test_a_person_beside_the_fence_is_a_bystander():
    shot = staged(worker(Pose((0.8, FRONT + 0.3), FACING_IN)))
    (box,) = shot.boxes
    assert (shot.label, box.label) == ("ok", "bystander")
    edge = np.flatnonzero(region_mask()[:, int(box.x0)]).max()
    assert 0 < box.y0 - edge < 15


@pytest.mark.parametrize(
    ("stretch", "label"),
    [({"reach": 1}, "ko"), ({"step": 1}, "ko"), ({"reach": 0.3}, None), ({}, "ok")],
)
def test_a_limb_counts_once_enough_of_it_is_through_the_door(stretch, label):
    shot = staged(worker(Pose((DOOR_X - 0.1, FRONT + 0.26), FACING_IN, **stretch)))
    assert (shot and shot.label) == label


def test_a_frame_with_a_hidden_object_is_not_called_ok():
    assert staged(placed("drill", x=2.25, y=-1.05)) is None


def test_a_walk_in_is_one_unbroken_intrusion():
    recording = next(each for each in recordings() if each.name.endswith("walk-ins"))
    first = next(visit for visit in recording.visits if any(map(visit.in_cell, visit.frames)))
    shots = replace(recording, length=first.frames.stop).shots()
    labels = "".join(shot.label[0] for shot in shots)
    assert labels[0] == labels[-1] == "o"
    assert set(labels.strip("o")) == {"k"}

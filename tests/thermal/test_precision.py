import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from cellwarden.items import Item
from cellwarden.thermal.boxes import NO_BOXES, Boxes, sides
from cellwarden.thermal.cut import CAUTIOUS_CUT, choose_cut, keeps_boxes
from cellwarden.thermal.fast.offset import FEWEST_PAIRS, label_offset
from cellwarden.thermal.misses import missed_people
from cellwarden.thermal.precision import PAPER_POINTS, mean_ap, rank
from cellwarden.thermal.results import Result
from cellwarden.thermal.roles import Roles

NAMES = ["person", "robot", "van"]
ROLES = Roles.of(NAMES)


def row(*places, confidence=None):
    """People of 10×20 px, side by side at these places."""
    corners = [(30 * at, 0, 30 * at + 10, 20) for at in places]
    return Boxes.of(corners, ["person"] * len(places), confidence)


def crowd(rng):
    """Whole pixels and coarse confidences, so that there are ties; over 100 boxes at times."""
    start = rng.integers(0, 40, (count := rng.integers(0, 9), 2))
    truth = Boxes.of(
        np.hstack([start, start + rng.integers(10, 30, (count, 2))]), rng.choice(NAMES[:2], count)
    )
    copies = truth[rng.integers(0, count, rng.choice([0, 5, 12, 350]))] if count else row(1)
    labels = np.where(rng.random(len(copies)) < 0.2, rng.choice(NAMES, len(copies)), copies.labels)
    corners = copies.corners + rng.integers(-3, 4, (len(copies), 4))
    return truth, Boxes.of(corners, labels, rng.random(len(copies)).round(1))


def by_pycocotools(truth, found):
    def records(frames):
        return [
            {"image_id": at, "category_id": NAMES.index(label), "score": score}
            | {"bbox": [*corner, *size], "area": 1, "iscrowd": 0}
            for at, own in enumerate(frames)
            for label, score, corner, size in zip(
                own.labels, own.confidence, own.corners[:, :2], sides(own.corners), strict=True
            )
        ]

    coco = COCO()
    coco.dataset = {
        "images": [{"id": at} for at in range(len(truth))],
        "categories": [{"id": at} for at in range(len(NAMES))],
        "annotations": [record | {"id": at} for at, record in enumerate(records(truth), 1)],
    }
    coco.createIndex()
    evaluation = COCOeval(coco, coco.loadRes(records(found)), "bbox")
    evaluation.params.areaRng = evaluation.params.areaRng[:1]
    evaluation.evaluate()
    evaluation.accumulate()
    return evaluation.eval["precision"][:, :, :2, 0, -1]


@pytest.mark.parametrize("seed", range(4))
def test_ap_equals_pycocotools(seed):
    rng = np.random.default_rng(seed)
    truth, found = zip(*(crowd(rng) for _ in range(14)), strict=True)
    theirs, ours = by_pycocotools(truth, found), rank(truth, found)
    assert mean_ap(ours) == pytest.approx([theirs[0].mean(), theirs.mean()], abs=1e-12)
    for at, name in enumerate(NAMES[:2]):
        assert mean_ap({name: ours[name]})[1] == pytest.approx(theirs[..., at].mean(), abs=1e-12)


def test_the_papers_ap_takes_eleven_points():
    # Right, wrong, right, of four: precision is 1 up to a recall of 1/4, then 2/3 up to 1/2.
    rankings = rank([row(0, 1, 2, 3)], [row(0, 9, 1, confidence=[0.9, 0.8, 0.7])])
    assert mean_ap(rankings, points=PAPER_POINTS)[0] == pytest.approx((3 + 3 * 2 / 3) / 11)


def test_a_frame_of_weight_two_counts_as_two_frames():
    truth = [row(0, 1), row(0)]
    found = [row(0, 5, confidence=[0.9, 0.8]), row(4, 0, confidence=[0.95, 0.6])]
    twice = mean_ap(rank([*truth, truth[1]], [*found, found[1]]))
    assert mean_ap(rank(truth, found), np.array([1.0, 2.0])) == pytest.approx(twice)


def test_a_detector_that_finds_nothing_has_no_precision():
    assert mean_ap(rank([row(0)], [NO_BOXES])).tolist() == [0, 0]


def test_the_cut_takes_two_false_boxes_to_find_one_more_person():
    found = row(0, 8, 9, 1, *range(10, 20), confidence=[0.9, 0.4, 0.4, 0.3, *[0.2] * 10])
    assert 0.2 < choose_cut([row(0, 1)], [found], ROLES) <= 0.3
    assert choose_cut([NO_BOXES], [found], ROLES) == CAUTIOUS_CUT


def test_rounding_may_flip_a_box_on_the_cut_but_not_a_clear_one():
    before = [row(0, 1, confidence=[0.9, 0.31])]
    assert keeps_boxes(before, [row(0, 1, confidence=[0.85, 0.28])], 0.3)
    assert not keeps_boxes(before, [row(1, confidence=[0.31])], 0.3)
    assert not keeps_boxes(before, [row(0, 5, confidence=[0.9, 0.8])], 0.3)


def test_misses_are_grouped_by_height_and_by_cover():
    truth = Boxes.of(
        [(0, 0, 5, 10), (20, 0, 40, 60), (100, 0, 120, 60), (105, 0, 150, 60)],
        ["person", "person", "person", "robot"],
    )
    frame = Item(7, "a.png", "a", 0, None, "", 200, 100, "ko", "test")
    heights, covers = missed_people([Result(frame, truth, truth[[1]], 1, True, 1)], ROLES, 0.5)
    assert [(g.group, g.missed, g.people, g.items) for g in heights + covers] == [
        ("under 12 px", 1, 1, [7]),
        ("48 to 96 px", 1, 2, [7]),
        ("none", 1, 2, [7]),
        ("50% or more", 1, 1, [7]),
    ]


@pytest.mark.parametrize(
    ("classes", "people", "robots"),
    [
        (["car", "person", "cobot_1"], ("person",), ("cobot_1",)),
        (["mensch", "robot"], ("mensch",), ("robot",)),
        (["0", "1"], ("0", "1"), ()),
    ],
)
def test_with_no_class_named_for_people_any_may_be_one(classes, people, robots):
    assert Roles.of(classes) == Roles(people, robots)


def test_labels_that_lie_beside_their_objects_give_an_offset_but_a_few_or_scattered_ones_do_not():
    found = [Boxes.of([(10, 10, 18, 30), (50, 10, 58, 30)], ["person"] * 2)] * FEWEST_PAIRS
    # The second box of each frame is a false one, and labels drawn loosely shift nothing.
    truth = [own[:1].moved(own.corners[:1] + np.array([-1.5, -1, 0.5, 1])) for own in found]
    assert label_offset(truth, found) == (-0.5, 0)
    assert label_offset(truth[1:], found[1:]) == (0, 0)
    scattered = [
        own.moved(own.corners + at % 3 * np.array([0, 2, 0, 2]) - [0, 1.6, 0, 1.6])
        for at, own in enumerate(truth)
    ]
    assert label_offset(scattered, found) == (-0.5, 0)

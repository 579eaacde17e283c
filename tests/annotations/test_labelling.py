import pytest

import cellwarden
from cellwarden.errors import InputError
from cellwarden.items import Box
from cellwarden.workspace.datasets import get_dataset
from cellwarden.workspace.labels import LABEL_STUDIO, NewLabel, add_labels, list_points
from cellwarden_annotations import labelling, review
from cellwarden_annotations.classes import list_classes, set_up
from cellwarden_annotations.history import history
from cellwarden_annotations.labelling import relabel, set_boxes
from cellwarden_annotations.recording import record
from cellwarden_annotations.strokes import Stroke
from teams import add_blank_frames, as_, boxes_now, labels_now

PERSON = Box("person", 10, 10, 30, 50)


@pytest.fixture
def ana(workspace):
    add_blank_frames(workspace, "cell", 6)
    add_blank_frames(workspace, "thermal", 6)
    return as_(workspace, "ana")


@pytest.fixture
def ben(ana):
    return as_(ana, "ben")


def test_a_clash_shows_both_labels_and_holds_neither(ana, ben):
    relabel(ana, "cell", [1, 2], "ko")
    assert relabel(ben, "cell", [1], "ok").in_doubt == 1
    relabel(ben, "cell", [2], "KO")

    assert labels_now(ana, "cell")[:2] == [None, "ko"]
    standing = [(step.who, step.label) for step in history(ana, "cell", 1) if step.standing]
    assert standing == [("ana", "ko"), ("ben", "ok")]
    relabel(ben, "cell", [1], "ko")
    assert labels_now(ana, "cell")[0] == "ko"


def test_unsure_and_skipped_frames_are_not_ok(ana):
    with ana.write("import") as write:
        add_labels(write, get_dataset(ana, "cell"), [NewLabel(1, "ok")], "import")
    labelling.mark_unsure(ana, "cell", [1])
    labelling.skip(ana, "cell", [2])
    assert labels_now(ana, "cell")[:2] == [None, None]


def test_undo_brings_back_what_each_frame_had(ana, ben):
    relabel(ana, "cell", [1], "drill", point=(3, 4.5))
    relabel(ben, "cell", [2], "ko")
    relabel(ana, "cell", [1, 2, 3], "ok")
    assert labels_now(ana, "cell")[:3] == ["ok", None, "ok"]

    assert labelling.undo(ana, "cell") == 3
    assert labels_now(ana, "cell")[:3] == ["drill", "ko", None]
    assert list_points(ana, get_dataset(ana, "cell")) == {1: (3, 4.5)}
    assert [step.undone for step in history(ana, "cell", 1)] == [False, True, False]
    labelling.undo(ana, "cell")
    with pytest.raises(InputError, match="nothing to undo"):
        labelling.undo(ana, "cell")


def test_no_one_undoes_another_persons_stroke(ana, ben):
    record(ana, "cell", Stroke(items=[1], label="ko", key="hers"))
    with pytest.raises(InputError, match="Only ana"):
        record(ben, "cell", Stroke(act="undo", undoes="hers"))


def test_a_batch_sent_twice_is_stored_once_and_in_order(ana):
    strokes = [
        Stroke(items=[1], label="ok", key="a"),
        Stroke(items=[1], label="ko", key="b"),
        Stroke(act="undo", undoes="b", key="c"),
        Stroke(items=[2], boxes=(PERSON,), key="d"),
        Stroke(items=[2], label="ko", key="e"),
    ]
    record(ana, "cell", *strokes[:2])
    record(ana, "cell", *strokes)
    version = get_dataset(ana, "cell").version
    assert record(ana, "cell", *strokes) == 0

    assert get_dataset(ana, "cell").version == version
    assert labels_now(ana, "cell")[:2] == ["ok", "ko"]
    assert boxes_now(ana, "cell") == {2: (PERSON,)}


def test_keys_and_authors_of_labels_from_elsewhere(ana):
    brought = [NewLabel(1, "ok", annotator="x", key="1"), NewLabel(1, "ko", annotator="y", key="2")]
    for expected in (2, 0):
        with ana.write("sync") as write:
            added = add_labels(write, get_dataset(ana, "cell"), brought, LABEL_STUDIO)
        assert len(added) == expected
    assert [step.who for step in history(ana, "cell", 1)] == ["x", "y"]
    assert review.progress(ana, "cell").clashing == 1


@pytest.mark.parametrize(
    ("dataset", "fields", "cause"),
    [
        ("cell", {"items": [7], "label": "ok"}, "no frame with the id 7"),
        ("cell", {"items": [1], "label": " "}, "cannot name a label"),
        ("cell", {"items": [1], "label": "ko", "point": (101, 5)}, "outside the 100×80"),
        ("cell", {"items": [1], "label": "ok", "suggested": True}, "name the run"),
        ("cell", {"items": [1], "act": "accept"}, "no label to accept"),
        ("cell", {"items": [1], "act": "return", "comment": " "}, "Say in a comment"),
        ("thermal", {"items": [7], "label": "ok"}, "takes boxes"),
        ("thermal", {"items": [7], "boxes": [Box("a", 120, 0, 130, 9)]}, "covers nothing"),
        ("thermal", {"items": [7], "boxes": [Box("a", 0, 0, float("nan"), 9)]}, "finite"),
        ("thermal", {"items": [7, 8, 9], "act": "interpolate"}, "two key frames"),
    ],
)
def test_a_bad_stroke_is_refused_and_holds_up_no_other(ana, dataset, fields, cause):
    other = {"cell": 2, "thermal": 12}[dataset]
    strokes = Stroke(key="bad", **fields), Stroke(items=[other], boxes=())
    with pytest.raises(InputError, match=cause):
        record(ana, dataset, *reversed(strokes))
    assert boxes_now(ana, dataset) == {}

    refused = {}
    record(ana, dataset, *strokes, refused=refused)
    assert list(refused) == ["bad"]
    assert boxes_now(ana, dataset) == {other: ()}


def test_nothing_here_differs_from_not_yet_labelled(ana):
    set_boxes(ana, "thermal", [7, 8], [])
    set_boxes(ana, "thermal", [8], None)
    set_boxes(ana, "thermal", [9], [Box("Person", -2, 5, 104, 20)])
    assert boxes_now(ana, "thermal") == {7: (), 9: (Box("person", 0, 5, 100, 20),)}
    assert review.progress(ana, "thermal").labelled == 2


def test_interpolation_pairs_the_nearest_boxes_and_follows_a_moved_key_frame(ana):
    set_boxes(ana, "thermal", [7], [Box("person", 0, 0, 10, 10), Box("person", 80, 0, 90, 10)])
    set_boxes(ana, "thermal", [11], [Box("person", 60, 0, 70, 10), Box("person", 8, 4, 22, 14)])
    assert labelling.interpolate(ana, "thermal", range(7, 13)) == 3
    assert boxes_now(ana, "thermal")[8] == (
        Box("person", 2, 1, 13, 11),
        Box("person", 75, 0, 85, 10),
    )
    assert history(ana, "thermal", 8)[0].origin == "interpolation"

    set_boxes(ana, "thermal", [9], [Box("person", 40, 0, 50, 10), Box("person", 80, 0, 90, 10)])
    assert labelling.interpolate(ana, "thermal", range(7, 12)) == 2
    assert boxes_now(ana, "thermal")[8][0] == Box("person", 20, 0, 30, 10)
    set_boxes(ana, "thermal", [9], [PERSON])
    with pytest.raises(InputError, match="has 2 'person' and the next has 1"):
        labelling.interpolate(ana, "thermal", range(7, 12))


def test_boxes_follow_a_new_label(ana):
    bystander = Box("bystander", 0, 0, 5, 5)
    record(ana, "cell", Stroke(items=[1, 2], label="ko", boxes=(PERSON, bystander)))
    relabel(ana, "cell", [1], "ladder")
    relabel(ana, "cell", [2], "ok")
    assert boxes_now(ana, "cell") == {
        1: (Box("ladder", 10, 10, 30, 50), bystander),
        2: (bystander,),
    }


def test_a_test_frame_changed_in_sight_of_a_run_is_flagged(ana):
    relabel(ana, "cell", [6], "ok")
    assert relabel(ana, "cell", [1, 6], "ko", seen_run="first").flagged == 1
    assert review.progress(ana, "cell").flagged == 1
    review.accept(ana, "cell", [6])
    assert review.progress(ana, "cell").flagged == 0
    assert labels_now(ana, "cell")[5] == "ko"


def test_types_keep_their_keys(ana):
    relabel(ana, "cell", [1], "wire")
    set_up(ana, "cell", types=["Ladder", "ladder", "box"])
    relabel(ana, "cell", [2], "apron")
    classes = list_classes(ana, get_dataset(ana, "cell"))
    assert classes.labels == ("ok", "ko", "ladder", "box", "wire", "apron")
    assert classes.boxes == ("person", "ladder", "box", "wire", "apron")
    with pytest.raises(InputError, match="from 0 to 1"):
        set_up(ana, "cell", overlap=20)


def test_labels_are_sealed_in_the_audit_chain(workspace, scene):
    cellwarden.import_files(workspace, "cell", scene / "test", "bench")
    relabel(as_(workspace, "ana"), "bench", [1], "ko", point=(1, 2))
    relabel(as_(workspace, "ben"), "bench", [1], "ok")
    assert cellwarden.verify(workspace) == []

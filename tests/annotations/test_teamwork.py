import json

import pytest

from cellwarden.errors import InputError
from cellwarden.items import Box
from cellwarden.workspace.datasets import get_dataset
from cellwarden.workspace.label_states import list_states
from cellwarden_annotations import labelling, queues, review
from cellwarden_annotations.agreement import agreement
from cellwarden_annotations.classes import set_up
from cellwarden_annotations.labelling import relabel, set_boxes
from cellwarden_annotations.queues import hand_out
from cellwarden_annotations.recording import record
from cellwarden_annotations.strokes import Stroke
from teams import add_blank_frames, as_, boxes_now, labels_now


@pytest.fixture
def team(workspace):
    add_blank_frames(workspace, "cell", 100)
    add_blank_frames(workspace, "thermal", 4)
    return [as_(workspace, name) for name in ("ana", "ben", "cem")]


def test_no_frame_is_handed_to_two_people_and_all_get_done(team):
    seen = []
    while handouts := [(one, got) for one in team if (got := hand_out(one, "cell").items)]:
        for person, items in handouts:
            seen += items
            relabel(person, "cell", items, "ok")
    assert sorted(seen) == list(range(1, 101))


def test_frames_of_someone_who_left_are_handed_on(team, monkeypatch):
    ana, ben, cem = team
    hers = hand_out(ana, "cell").items
    assert hand_out(ben, "cell").others == ["ana"]
    queues.hand_back(ana, "cell")
    monkeypatch.setattr(queues, "HELD_FOR_S", -1)
    assert hand_out(cem, "cell").items[0] == hers[0]
    assert hand_out(ana, "cell").items[0] == hers[0]


def test_an_overlap_is_handed_twice_and_labelled_blind(team):
    ana, ben, cem = team
    set_up(ana, "cell", overlap=0.1)
    relabel(ana, "cell", range(1, 101), "ko")
    again = hand_out(ben, "cell").items
    assert len(again) == 10
    assert hand_out(ana, "cell").items == hand_out(cem, "cell").items == []

    states = list_states(ben, get_dataset(ben, "cell"), by_boxes=False, blind=True)
    assert sorted(i for state in states for i in state.items if state.label is None) == again
    relabel(ben, "cell", again, "ko")
    assert hand_out(cem, "cell").waiting == 0


def test_a_skipped_frame_goes_to_others(team):
    ana, ben, _ = team
    labelling.skip(ana, "cell", [1])
    assert hand_out(ana, "cell").items[0] == 2
    assert hand_out(ana, "cell", "put-off").items == [1]
    queues.hand_back(ana, "cell")
    assert hand_out(ben, "cell").items[0] == 1


def test_a_reviewer_settles_doubts_first(team):
    ana, ben, cem = team
    relabel(ana, "cell", [1, 2, 3], "ok")
    relabel(ben, "cell", [3], "ko")
    labelling.mark_unsure(ana, "cell", [4])
    assert hand_out(cem, "cell", "review").items == [3, 4, 1, 2]

    with pytest.raises(InputError, match="whose label holds"):
        review.accept(cem, "cell", [3])
    review.accept(cem, "cell", [3], side="ana")
    review.correct(cem, "cell", [4], label="box")
    review.accept(cem, "cell", [1])
    assert labels_now(ana, "cell")[:4] == ["ok", "ok", "ok", "box"]
    assert hand_out(cem, "cell", "review").items == [2]
    relabel(ben, "cell", [3], "ko")
    assert labels_now(ana, "cell")[2] is None


def test_a_reviewer_cannot_accept_what_they_have_not_seen(team):
    ana, _, cem = team
    relabel(ana, "cell", [1], "ko")
    seen = get_dataset(cem, "cell").version
    relabel(ana, "cell", [1], "ok")
    with pytest.raises(InputError, match="labelled anew"):
        record(cem, "cell", Stroke(act="accept", items=[1], seen=seen))


def test_a_returned_frame_goes_to_its_annotator_with_boxes_and_comment(team):
    ana, ben, cem = team
    set_boxes(ana, "thermal", [103], [Box("person", 0, 0, 10, 10)])
    review.send_back(cem, "thermal", [103], "Take in the feet")
    assert boxes_now(ana, "thermal") == {}
    assert 103 not in hand_out(ben, "thermal").items
    assert hand_out(ana, "thermal").items[0] == 103
    [state] = list_states(ana, get_dataset(ana, "thermal"), by_boxes=True)
    assert (state.comment, json.loads(state.boxes)[0]["y1"]) == ("Take in the feet", 10)

    set_boxes(ana, "thermal", [103], [Box("person", 0, 0, 10, 40)])
    assert boxes_now(ana, "thermal") == {103: (Box("person", 0, 0, 10, 40),)}
    assert hand_out(cem, "thermal", "review").items == [103]


def test_kappa_is_by_what_was_said_before_the_review(team):
    """20 both Ok, 5 and 10 crossed, 15 both Ko: agreement 0.7, by chance 0.5, so kappa is 0.4."""
    ana, ben, cem = team
    relabel(ana, "cell", range(1, 26), "ok")
    relabel(ana, "cell", range(26, 51), "ko")
    relabel(ben, "cell", [*range(1, 21), *range(26, 36)], "ok")
    relabel(ben, "cell", [*range(21, 26), *range(36, 51)], "ko")
    review.correct(cem, "cell", range(21, 36), label="ko")
    relabel(ana, "cell", range(21, 26), "ko")

    [pair] = agreement(cem, "cell")
    assert (pair.first, pair.second, pair.frames, len(pair.differing)) == ("ana", "ben", 50, 15)
    assert pair.kappa == pytest.approx(0.4)


def test_boxes_that_overlap_agree_and_a_missed_one_clashes(team):
    ana, ben, _ = team
    box = Box("person", 0, 0, 10, 10)
    set_boxes(ana, "thermal", [101, 102], [box])
    set_boxes(ben, "thermal", [101], [Box("person", 0, 0, 10, 8)])
    set_boxes(ben, "thermal", [102], [box, Box("robot", 50, 50, 60, 60)])
    assert list(boxes_now(ana, "thermal")) == [101]
    [pair] = agreement(ana, "thermal")
    assert (pair.kappa, pair.differing) == (None, (102,))
    assert pair.iou == pytest.approx((0.8 + 1 + 0) / 3)


def test_the_command_line_labels_and_reviews(team, cli):
    ana = team[0]
    cli(ana, "--user", "ana", "labels", "set", "cell", "ko", "day:2-4", "10")
    cli(ana, "--user", "ben", "labels", "set", "cell", "ok", "day:2")
    cli(ana, "--user", "cem", "labels", "accept", "cell", "3", "--side", "ben")
    cli(ana, "labels", "boxes", "thermal", "day:0", "--box", "a,b,1,2,3,4")
    assert labels_now(ana, "cell")[1:6] == [None, "ok", "ko", "ko", None]
    assert boxes_now(ana, "thermal") == {101: (Box("a,b", 1, 2, 3, 4),)}

    status = json.loads(cli(ana, "labels", "status", "cell", "--json").stdout)
    assert (status["labelled"], status["reviewed"], len(status["agreement"])) == (4, 1, 1)
    steps = json.loads(cli(ana, "labels", "history", "cell", "3", "--json").stdout)
    assert [step["act"] for step in steps] == ["label", "label", "accept"]
    refusal = cli(ana, "labels", "skip", "cell", "day:500-600", code=2).stderr
    assert "its numbers run from 0 to 99" in refusal

import pytest

from cellwarden.evaluation.alarm import AlarmRule
from cellwarden.evaluation.events import stretches
from cellwarden.evaluation.report import measure, outcomes, weigh
from scenes import items

RULE = AlarmRule(
    threshold=0.5, k=3, n=4, fps=10, delay_s=0.3, false_alarm_rate=0.01, false_stops_per_hour=1
)


def measured(truth, flagged, fps=10):
    """`truth`: . is Ok, k a person, b a box. `flagged`: ! is over the threshold."""
    labels = [{".": "ok", "k": "ko", "b": "box"}[letter] for letter in truth]
    frames = items("a", labels, fps=fps)
    scores = {frame.id: float(mark == "!") for frame, mark in zip(frames, flagged, strict=True)}
    return measure(outcomes(frames, RULE, scores, dict.fromkeys(scores, 20.0)), RULE, scores)


def test_events_and_frames_are_counted_as_by_hand():
    overall, categories, normal = measured(
        "........kkkkkk......bbbbbb....kkkk....",
        " ! !!!!  !!!!!!     !   !     !!!!    ",
    )
    assert (overall.intrusions, overall.intrusions_caught) == (3, 2)
    assert (overall.frames, overall.frames_caught) == (16, 11)
    assert (categories["box"].intrusions_caught, categories["ko"].intrusions_caught) == (0, 2)
    # The first person is flagged one frame late; the rule waits three frames; judging takes 20 ms.
    assert overall.slowest_alarm_s == pytest.approx(0.42)
    assert overall.time_to_alarm_s.value == pytest.approx(0.37)
    # The frame that trails the first person is a false alarm, but no new stop.
    assert (normal.false_alarms, normal.false_stops) == (6, 1)
    assert normal.seconds == pytest.approx(2.2)
    assert normal.false_stops_per_hour.value == pytest.approx(3600 / 2.2)


def test_an_intrusion_shorter_than_the_rule_is_a_miss():
    assert measured("..kk..", "  !!  ")[0].intrusions_caught == 0


def test_stills_without_times_give_no_rate_and_no_time():
    overall, _, normal = measured("..kk..", "  !!  ", fps=None)
    assert overall.intrusions_caught == 1
    assert overall.time_to_alarm_s is None
    assert normal.false_stops_per_hour is None


def test_a_break_in_the_footage_parts_two_intrusions_and_adds_no_time():
    frames = items("a", ["ko"] * 10, 0, fps=10) + items("a", ["ko"] * 10, 500, fps=10)
    assert [stretch.seconds for stretch in stretches(frames)] == pytest.approx([1, 1])


def test_an_object_is_one_intrusion_until_the_cell_is_seen_clear():
    _, categories, _ = measured("..bbbkkkbbbkkk..bbb", " " * 19)
    assert (categories["box"].intrusions, categories["ko"].intrusions) == (2, 2)


def test_a_sparsely_sampled_walk_beside_dense_ok_frames_is_one_intrusion():
    frames = items("a", ["ok"] * 60) + items("a", ["ko"] * 130, 70)[::13]
    assert [len(stretch.frames) for stretch in stretches(frames)] == [60, 10]


def test_label_folders_that_each_count_from_zero_do_not_multiply_events():
    frames = items("a", ["ok"] * 20) + items("a", ["ko"] * 20)
    assert sorted(stretch.label for stretch in stretches(frames)) == ["ko", "ok"]


@pytest.mark.parametrize(
    ("caught", "missed", "status", "needs"),
    [
        (0, 0, "not enough evidence", "299 more independent intrusions with no miss"),
        (298, 0, "not enough evidence", "1 more independent intrusion with no miss"),
        (299, 0, "shown", ""),
        (5, 5, "not met", ""),
    ],
)
def test_a_claim_waits_for_its_evidence(caught, missed, status, needs):
    overall, _, normal = measured(
        ".." + "kkk." * (caught + missed), "  " + "!!! " * caught + "    " * missed
    )
    misses, stops = weigh(overall, normal, stops_per_hour=1)
    assert (misses.status, misses.needs) == (status, needs)
    assert stops.needs == "3.0 hours more of normal work with no stop"

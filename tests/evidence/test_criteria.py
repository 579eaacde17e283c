import pytest

from cellwarden.evaluation.headline import Tally
from cellwarden.evidence.criteria import Criteria, judge
from cellwarden.evidence.distance import Machine, minimum_distance

MET, NOT_MET, MORE = "met", "not met", "not enough evidence"


def tally(events=299, missed=0, stops=0, hours=3.0, slowest=0.4):
    return Tally(
        events=events,
        events_caught=events - missed,
        false_stops=stops,
        normal_s=hours * 3600,
        slowest_alarm_s=slowest,
    )


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        (tally(), [MET, MET, MET]),
        (tally(events=298, hours=2.99), [MORE, MORE, MET]),
        (tally(events=58), [MORE, MET, MORE]),
        (tally(missed=1, stops=1), [MORE, MORE, MET]),
        (tally(missed=30, stops=12, slowest=1.01), [NOT_MET, NOT_MET, NOT_MET]),
        (tally(events=0, hours=0, slowest=None), [MORE, MORE, MORE]),
    ],
)
def test_each_criterion_needs_its_evidence(counts, expected):
    assert [found.status for found in judge(counts, Criteria(), Criteria())] == expected


def test_it_says_what_to_record_next():
    misses, stops, response = judge(tally(events=41, hours=2), Criteria(), Criteria())
    assert "258 more independent events" in misses.needs
    assert "60 minutes more" in stops.needs
    assert "18 more timed events" in response.needs


def test_a_limit_that_was_loosened_after_the_test_is_not_met_but_a_tightened_one_can_be():
    loose = Criteria(miss_rate=0.1)
    assert judge(tally(events=30), loose, loose)[0].status == MET
    assert judge(tally(events=30), loose, Criteria())[0].status == MORE
    assert judge(tally(), Criteria(), loose)[0].status == MET


@pytest.mark.parametrize(
    ("machine", "mm"),
    [
        ({"stopping_s": 0.2}, 1600 * 0.32 + 1200),
        ({"stopping_s": 0.2, "height_mm": 1000}, 1600 * 0.32 + 850),
        ({"stopping_s": 0.2, "guard": "upright curtain"}, 512),
        ({"stopping_s": 0.16, "guard": "upright curtain"}, 500),
        ({"stopping_s": 0.03, "guard": "upright curtain", "detection_mm": 30}, 2000 * 0.15 + 128),
        ({"stopping_s": 0.2, "k": 1000, "c": 0}, 320),
    ],
)
def test_the_minimum_distance(machine, mm):
    assert minimum_distance(Machine(**machine), 0.12).mm == pytest.approx(mm)

from itertools import combinations_with_replacement, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import cellwarden
import work_cycles
from cellwarden.procedure.alignment.warping import Warp, advance, jumping_path
from cellwarden.procedure.judgement import judge_cycle
from cellwarden.procedure.limits import limit_of
from work_cycles import FPS, pictures, timed


def judged(monitor, shown):
    return judge_cycle(monitor.model, timed(shown))


@given(arrays(float, (4, 5), elements=st.integers(0, 9)))
def test_the_warp_is_the_cheapest_of_all_that_pay_for_each_state(costs):
    def paid(path):
        legs = enumerate(pairwise([-1, *path]))
        return sum(costs[frame, min(was + 1, now) : now + 1].sum() for frame, (was, now) in legs)

    totals = None
    for row in costs:
        totals = advance(totals, row)
    paths = [(*path, 4) for path in combinations_with_replacement(range(5), 3)]
    assert totals[-1] == min(map(paid, paths))


def test_a_warp_follows_a_pause_and_a_jumping_path_an_exchange():
    def costs(shown):
        return 10.0 * (np.array(shown)[:, None] != np.arange(max(shown) + 1))

    paused, exchanged = [0, 1, 1, 1, 2, 3], [0, 1, 6, 7, 8, 2, 3, 4, 5, 9]
    assert Warp.of(costs(paused)).states.tolist() == paused
    assert Warp.of(costs(paused)).frames.tolist() == [0, 1, 4, 5]
    assert jumping_path(costs(exchanged), 1, 2).tolist() == exchanged


def test_a_limit_keeps_its_rate_and_three_cycles_do_not_stretch_it():
    peaks = np.random.default_rng(0).exponential(size=5000)
    assert limit_of(peaks, 0.002) == pytest.approx(-np.log(0.002), rel=0.1)
    assert limit_of([1, 1.1, 2], 1e-6) == limit_of([1, 1.1, 2], 0.01) < 2.5


@pytest.mark.parametrize("how", [{"pace": 0.7}, {"pace": 1.4}, {"pause_at": 12}], ids=str)
def test_pace_and_pauses_are_no_fault(monitor, how):
    found = judged(monitor, pictures(30, **how))
    assert (found.fault, found.at_s) == (None, None)
    assert found.states == sorted(found.states)


@pytest.mark.parametrize(
    ("how", "fault", "at_s"),
    [
        ({"order": (0, 1, 3)}, "missing", 4.5),
        ({"order": (0, 2, 1, 3)}, "exchanged", 2.5),
        ({"order": (0, 1, 2)}, "unfinished", 6),
        ({"loose": 1}, "unfixed", 3.3),
    ],
)
def test_a_fault_is_named_and_placed(monitor, how, fault, at_s):
    found = judged(monitor, pictures(31, **how))
    assert found.fault == fault
    assert found.at_s == pytest.approx(at_s, abs=1)


def test_a_wrong_part_is_found_in_the_picture(monitor):
    x, y = judged(monitor, pictures(32, loose=2)).peak
    assert (160 * x, 120 * y) == pytest.approx(work_cycles.STATIONS[2], abs=20)


def test_a_stretch_cut_from_the_video_is_missing_from_the_cut_on(monitor):
    shown = pictures(33)
    found = judged(monitor, shown[:13] + shown[22:])
    assert (found.fault, found.at_s) == ("missing", pytest.approx(13 / FPS, abs=0.4))


def test_a_box_that_stood_there_from_the_start_is_no_fault(monitor):
    shown = np.array(pictures(34))
    shown[:, 100:116, 70:90] = (200, 30, 30)
    assert judged(monitor, shown).fault is None


@pytest.mark.parametrize("frames", [1, 30])
def test_a_covered_camera_is_never_correct(monitor, frames):
    assert judged(monitor, np.zeros((frames, 120, 160, 3), np.uint8)).unsafe


def test_a_cycle_in_progress_scores_as_it_does_afterwards_and_alarms_early(monitor):
    shown, judge = pictures(35, order=(0, 2, 1, 3)), monitor.watch()
    live = [judge.see(picture, 100 + time_s) for time_s, picture in timed(shown)]
    assert [v.score for v in live[:-1]] == pytest.approx(
        judged(monitor, shown).scores[:-1], abs=1e-3
    )
    assert 2 < [verdict.unsafe for verdict in live].index(True) / FPS < 4
    assert judge.end_cycle().reason.startswith("Steps are exchanged")


def test_live_cycles_follow_each_other_without_a_signal(monitor):
    judge = monitor.watch()
    shown = pictures(36) + pictures(37) + pictures(38)[:2]
    assert not any(judge.see(picture, time_s).unsafe for time_s, picture in timed(shown))
    assert judge.end_cycle() is None
    for time_s, picture in timed(pictures(39)[:20]):
        assert not judge.see(picture, time_s).unsafe
    assert judge.end_cycle().reason.startswith("The cycle is unfinished")


def test_two_sequences_are_learned_and_a_mislabelled_cycle_is_not(workspace, tmp_path):
    orders = [(0, 1, 2, 3), (0, 2, 1, 3)] * 4 + [(3, 2, 1, 0)]
    for seed, order in enumerate(orders):
        work_cycles.write(tmp_path / f"train/ok/{seed}.mp4", seed, order=order)
    cellwarden.import_files(workspace, "procedure", tmp_path / "train", "line")
    run = cellwarden.train(workspace, "line", "run", settings=work_cycles.QUICK)
    monitor = cellwarden.Monitor(workspace, "run")
    assert sorted("".join(sorted(own)) for own in monitor.model.sequences) == ["0246", "1357"]
    assert "Left out, since too few cycles are like them: '8'" in run.summary
    alarms = [judged(monitor, pictures(40, order=order)).unsafe for order in orders[-3:]]
    assert alarms == [False, False, True]


def test_three_real_cycles_are_enough_to_catch_real_faults(workspace, real_data):
    cellwarden.import_files(workspace, "procedure", real_data / "procedure/scoop", "scoop", fps=1)
    cellwarden.train(workspace, "scoop", "run")
    report = cellwarden.evaluate(workspace, "run")
    assert report.summary == "Caught 6 of 6 faulty cycles; 0 false stops in 1 correct cycle."

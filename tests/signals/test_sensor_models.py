from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import ensemble, svm

from cellwarden.demo.signals.armband import Arm
from cellwarden.evaluation.curves import Curve
from cellwarden.progress import SILENT
from cellwarden.registry import get_model
from cellwarden.signals.detector import Lessons, Work
from cellwarden.signals.laplacian import laplacian_scores
from sensor_tables import work

ROWS, PROBES = work(500, 0), work(50, 1) * 1.2


def fit(name, *recordings, rate=20, **settings):
    model = get_model("signals", name)
    lessons = [each if isinstance(each, Work) else Work(each) for each in recordings]
    return model.fit(Lessons(lessons, rate), model.Settings(**settings), SILENT)


def unsafe(fitted, values):
    return fitted.model.follow()(values).scores > fitted.threshold


def standard(rows):
    return (rows - ROWS.mean(axis=0)) / ROWS.std(axis=0)


def test_mahalanobis_is_scipy_s_and_its_threshold_the_highest_training_score():
    def distances(rows):
        centre, inverse = ROWS.mean(axis=0, keepdims=True), np.linalg.inv(np.cov(ROWS.T))
        return cdist(rows, centre, "mahalanobis", VI=inverse)[:, 0]

    fitted = fit("mahalanobis", ROWS)
    assert fitted.model.follow()(PROBES).scores == pytest.approx(distances(PROBES))
    assert fitted.threshold == pytest.approx(distances(ROWS).max())


def test_the_forest_is_scikit_learn_s_and_takes_a_fixed_threshold():
    fitted = fit("isolation-forest", ROWS, trees=20, threshold=0.45)
    forest = ensemble.IsolationForest(n_estimators=20, random_state=0).fit(standard(ROWS))
    expected = -forest.score_samples(standard(PROBES))
    assert fitted.model.follow()(PROBES).scores == pytest.approx(expected)
    assert fitted.threshold == 0.45


def test_the_svm_is_scikit_learn_s():
    model = fit("one-class-svm", ROWS).model
    machine = svm.OneClassSVM(gamma=model.gamma, nu=0.05).fit(standard(ROWS))
    expected = -machine.decision_function(standard(PROBES))
    assert model.follow()(PROBES).scores == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("level", [0, 20, 101_325])
def test_one_short_recording_of_noise_is_enough_to_see_a_shift_or_more_noise(level):
    random = np.random.default_rng(0)
    fitted = fit("windowed", random.normal(level, 1, (400, 6)), rate=1)
    normal = random.normal(level, 1, (1000, 6))
    assert unsafe(fitted, normal).mean() < 0.03
    assert unsafe(fitted, normal + np.eye(6)[2] * 5)[10:].mean() > 0.95
    assert unsafe(fitted, (normal - level) * (1 + 5 * np.eye(6)[2]) + level)[40:].mean() > 0.9


def test_a_shift_too_small_for_one_window_shows_once_it_lasts_but_not_in_an_older_run(tmp_path):
    random = np.random.default_rng(0)
    fitted = fit("windowed", random.normal(size=(2000, 6)), rate=1)
    shifted = random.normal(np.eye(6)[2] * 1.2, 1, (1000, 6))
    assert unsafe(fitted, shifted)[40:].mean() > 0.9
    stored = {name: value for name, value in vars(fitted.model).items() if name != "lasting"}
    np.savez(tmp_path / "detector.npz", **stored)
    assert unsafe(replace(fitted, model=fitted.model.load(tmp_path)), shifted).mean() < 0.5


def test_a_drifting_temperature_is_borne_but_not_its_jump():
    random = np.random.default_rng(0)
    values = random.normal(size=(1200, 4))
    values[:, 0] = 25 + np.arange(1200) * 0.002 + values[:, 0] * 0.02
    fitted = fit("windowed", values[:400], rate=1)
    assert unsafe(fitted, values[400:]).mean() < 0.03
    values[800:, 0] += 3
    assert unsafe(fitted, values[400:])[400:410].any()


@pytest.mark.parametrize("idle", [1, 30])
def test_the_mean_of_two_activities_is_not_normal_even_beside_idle_sensors(idle):
    random = np.random.default_rng(0)

    def hold(level):
        return random.normal([level, -level] + [0] * idle, 0.05, (300, 2 + idle))

    fitted = fit("windowed", *(Work(hold(a), str(a), str(n)) for a in (-1, 1) for n in range(3)))
    assert not unsafe(fitted, hold(1.1)).any()
    assert unsafe(fitted, hold(0))[10:].all()


@pytest.mark.parametrize(("rate", "idle_noise"), [(20, 1), (None, 0)])
def test_a_grip_that_differs_between_repetitions_is_not_taken_for_drift(rate, idle_noise):
    random = np.random.default_rng(0)

    def hold(level):
        gripping = np.clip((np.arange(400) - 150) / 20, 0, 1)[:, None]
        return random.normal(gripping * [level, 1, 1 - idle_noise], 0.01)

    fitted = fit("windowed", *(Work(hold(n), "grip", str(n)) for n in (-1, 1)), rate=rate)
    assert fitted.facts["Drifting sensors"] == 0
    assert unsafe(fitted, hold(12))[200:].all()


def test_one_step_of_a_coarse_sensor_is_normal_but_not_a_switch_that_closes():
    fitted = fit("windowed", np.column_stack([ROWS, np.full(500, 21), np.zeros(500)]))
    step = np.arange(300) > 150
    assert not unsafe(fitted, np.column_stack([work(300, 2), 21 + step, 0 * step])).any()
    assert unsafe(fitted, np.column_stack([work(300, 2), 21 + 0 * step, step]))[152:].all()


def test_raw_emg_with_no_clock_tells_new_gestures_on_another_day():
    arm = Arm(0)
    taught = [Work(arm.hold(g, 3), str(g), str(n)) for g in range(5) for n in range(3)]
    fitted = fit("windowed", *taught, rate=None)
    assert (fitted.facts["Raw muscle signals"], fitted.facts["Window (rows)"]) == (8, 80)
    arm.put_on()
    scores = [fitted.model.follow()(arm.hold(gesture, 3)).scores for gesture in range(8)]
    assert Curve.of(np.concatenate(scores[:5]), np.concatenate(scores[5:])).roc_auc > 0.85


def test_the_laplacian_score_puts_structure_before_noise_before_a_constant():
    random = np.random.default_rng(0)
    clusters = random.integers(0, 2, 300) + random.normal(0, 0.02, 300)
    rows = np.column_stack([random.normal(size=300), np.ones(300), clusters])
    assert np.argsort(laplacian_scores(rows)).tolist() == [2, 0, 1]

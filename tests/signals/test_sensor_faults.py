import numpy as np
import pytest

from cellwarden.signals.faults import Checker, Fault, Limits
from sensor_tables import work

TIMES = np.arange(400) / 20


def faults(values, times=TIMES, training=None):
    limits = Limits.learn([work(600, 0) if training is None else training], 20, 0.25)
    return Checker(limits).see(values, times)


@pytest.mark.parametrize(("value", "fault"), [(3.0, Fault.STUCK), (5.0, Fault.SATURATED)])
def test_a_sensor_that_stays_is_at_fault_after_a_second_until_it_moves(value, fault):
    values = work(400, 1)
    values[100:200, 2] = value
    found = faults(values)
    assert np.flatnonzero(found.faults).tolist() == list(range(120, 200))
    assert (found.faults[150], found.sensors[150]) == (fault, 2)


def test_brief_clipping_is_no_fault():
    assert not faults(np.minimum(work(400, 1), 3.7)).faults.any()


def test_a_coarse_slow_sensor_is_no_fault():
    training, values = work(600, 0), work(400, 1)
    training[:, 0], values[:, 0] = 21 + np.arange(600) // 150 * 0.5, 22
    training[:, 1], values[:, 1] = 7, 7
    assert not faults(values, training=training).faults.any()


def test_a_sensor_written_every_tenth_row_is_missing_only_when_it_stops():
    training, values = work(600, 0), work(400, 1)
    training[np.arange(600) % 10 > 0, 0] = np.nan
    values[(np.arange(400) % 10 > 0) | (np.arange(400) > 300), 0] = np.nan
    found = faults(values, training=training)
    assert np.flatnonzero(found.faults == Fault.MISSING).tolist() == list(range(321, 400))
    assert found.values[305, 0] == values[300, 0]


def test_a_sensor_that_stuck_in_training_still_counts_as_stuck():
    training, values = work(600, 0), work(400, 1)
    training[100:400, 0] = values[100:200, 0] = 3
    assert faults(values, training=training).faults[199] == Fault.STUCK


def test_missing_values_gaps_and_a_clock_that_runs_back():
    values, times = work(400, 1), TIMES.copy()
    values[0, 1] = values[50, 0] = np.nan
    times[100:] += 2
    times[300:] -= 5
    found = faults(values, times)
    assert {row: found.faults[row] for row in np.flatnonzero(found.faults)} == {
        0: Fault.MISSING,
        50: Fault.MISSING,
        100: Fault.GAP,
        300: Fault.CLOCK,
    }
    assert np.isfinite(found.values).all()

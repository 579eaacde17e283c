import csv
import io

import numpy as np
import pytest
from scipy.stats import binomtest

from cellwarden.evaluation.comparison_tables import to_csv
from cellwarden.evaluation.recommendation import Candidate, mcnemar, recommend


def missing(run, misses, ms):
    return Candidate(run, ~np.isin(np.arange(200), misses), ms)


@pytest.mark.parametrize(("wins", "losses"), [(6, 0), (3, 9), (5, 5), (40, 22)])
def test_mcnemar_is_a_sign_test_on_the_trials_that_differ(wins, losses):
    first = missing("", range(losses), 1).caught
    second = missing("", range(100, 100 + wins), 1).caught
    assert mcnemar(first, second) == pytest.approx(binomtest(wins, wins + losses).pvalue)
    assert mcnemar(first, first) == 1


def test_a_clear_lead_beats_speed():
    advice = recommend([missing("quick", range(30), 5), missing("careful", range(4), 50)])
    assert (advice.run, advice.tied) == ("careful", ["careful"])
    assert "caught 196 of 200" in advice.sentence


def test_a_tie_is_called_a_tie_and_goes_to_the_faster():
    runs = [missing("slow", [0], 50), missing("quick", [1, 2, 3], 5), missing("bad", range(90), 1)]
    advice = recommend(runs)
    assert (advice.run, advice.tied) == ("quick", ["slow", "quick"])
    assert "ties with 'slow'" in advice.sentence
    assert "faster, 5 ms a frame against 50 ms" in advice.sentence


def test_a_hair_of_speed_breaks_no_tie():
    advice = recommend([missing("a", [0], 20.5), missing("b", [0, 1], 20)])
    assert advice.sentence.startswith("Use 'a' or 'b'")


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers():
    names = ["=1+1", "+a", "-a", "@a", 'Köln, "2"']
    text = to_csv([{"=run": name, "gain": -0.5, "low": None} for name in names]).decode("utf-8-sig")
    header, *rows = csv.reader(io.StringIO(text))
    assert header == ["'=run", "gain", "low"]
    assert [row[0] for row in rows] == ["'=1+1", "'+a", "'-a", "'@a", 'Köln, "2"']
    assert rows[0][1:] == ["-0.5", ""]

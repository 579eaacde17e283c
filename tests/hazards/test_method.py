"""The parts of the models and of the evaluation, each against a value known from elsewhere."""

import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import cohen_kappa_score

from cellwarden.hazards.elements import missing_elements
from cellwarden.hazards.examples import Example, examples_of, folds_of
from cellwarden.hazards.experiments import split_for
from cellwarden.hazards.grams import Grams
from cellwarden.hazards.metrics import Agreement, coverage_curve
from cellwarden.hazards.paper.augmentation import SYNONYMS, augment, reword
from cellwarden.hazards.paper.preparation import Dictionary
from cellwarden.hazards.precedent.encoder import open_encoder
from cellwarden.hazards.precedent.ordinal import Choice, Scale, levels_of
from cellwarden.hazards.precedent.regression import _held_out_misses
from cellwarden.progress import SILENT
from registers import demo_hazards

TEXTS = [hazard.text for hazard in demo_hazards()]
_PROTECTED = """no not never without cannot unless neither nor isn't two 3 0.5 1,200 kg m/s slight
    slightly light minor mild severe serious fatal killed amputated crushed bruise permanent high"""
PROTECTED = _PROTECTED.split()


def test_the_papers_table_of_deviations_gives_its_figures():
    counts = {-4: 9, -3: 7, -2: 10, -1: 39, 1: 18, 2: 25, 3: 7, 4: 3}
    off = np.repeat(list(counts), list(counts.values()))
    truth = np.where(off < 0, 5, 1)
    found = Agreement.of(truth, truth + off)
    assert found.ri_dis == pytest.approx(0.82, abs=0.005)
    assert found.small_deviations == found.acceptable_rate == 92 / 118
    assert found.too_low_by_two == 26 / 118


def test_kappa_is_scikit_learns():
    truth, estimates = np.random.default_rng(0).choice([1, 2, 4, 6], (2, 200))
    expected = cohen_kappa_score(truth, estimates, weights="quadratic", labels=range(1, 7))
    assert Agreement.of(truth, estimates).kappa == pytest.approx(expected)


def test_the_curve_takes_the_most_trusted_first():
    curve = coverage_curve(np.array([False, True, True, False]), [0.1, 0.9, 0.5, 0.7])
    assert curve == [(0.25, 1), (0.5, 0.5), (0.75, 2 / 3), (1, 0.5)]


def test_word_features_are_scikit_learns_and_their_shares_add_up():
    words = [text.split() for text in TEXTS[:12]]
    grams = Grams.fit(words)
    rows = grams.rows(words)
    theirs = TfidfVectorizer(analyzer="char", ngram_range=(3, 5), sublinear_tf=True).fit_transform(
        f" {text} " for text in TEXTS[:12]
    )
    assert (rows @ rows.T).toarray() == pytest.approx((theirs @ theirs.T).toarray(), abs=0.005)
    weights = np.random.default_rng(0).normal(size=rows.shape[1])
    new = ["İ", "robot", "crushes", "a", "zebra"]
    assert grams.shares(new, weights).sum() == pytest.approx((grams.rows([new]) @ weights)[0], 1e-5)


def test_the_encoder_gives_the_similarities_that_its_makers_publish():
    texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    one, two, three = open_encoder("english").embed([t.split() for t in texts], 32, SILENT)[:, 0]
    assert [one @ two, one @ three, two @ three] == pytest.approx([0.666, 0.1046, 0.1411], abs=0.02)


def test_held_out_misses_equal_those_of_refitting_without_the_event():
    rng = np.random.default_rng(0)
    rows, targets = rng.normal(size=(8, 5)), rng.normal(size=(8, 2))
    kernel, events = rows @ rows.T + np.eye(8), np.array([0, 1, 1, 1, 2, 3, 3, 4])
    misses = _held_out_misses(kernel, targets, events)
    for event in range(5):
        out = events == event
        fitted = kernel[out][:, ~out] @ np.linalg.solve(kernel[~out][:, ~out], targets[~out])
        assert misses[out] == pytest.approx(targets[out] - fitted)


def test_probabilities_are_calibrated_and_too_low_is_held_to_its_share():
    rng = np.random.default_rng(0)
    level = rng.normal(3.2, 0.7, 6000)
    truth = np.rint(level + rng.normal(0, 1, 6000)).clip(1, 6).astype(int)
    levels = np.column_stack([level, np.tile(levels_of(truth).mean(0)[1:], (6000, 1))])
    chances = Scale.fit(levels[:1500], truth[:1500])(levels[1500:])
    happened = truth[1500:, None] == np.arange(1, 7)
    for band in range(4):
        inside = (chances * 10).astype(int) == band
        assert happened[inside].mean() == pytest.approx(chances[inside].mean(), abs=0.03)
    off = Choice.fit(chances, 1.5, 0.03)(chances) - truth[1500:]
    assert (off <= -2).mean() == pytest.approx(0.03, abs=0.012)
    assert (off > 0).sum() > (off < 0).sum()


@given(st.lists(st.floats(0.001, 1), min_size=6, max_size=6))
def test_no_index_is_proposed_that_is_more_likely_too_low_than_not(weights):
    chances = np.array([weights]) / sum(weights)
    [index] = Choice(too_low=1.5, credit=[30, 9, 1, 1, 3, 8])(chances)
    assert chances[0, index:].sum() <= 0.5 + 1e-9


def test_the_papers_preparation_lowers_strips_pads_and_cuts():
    dictionary = Dictionary.fit(["The robot, the ARM."], 3)
    texts = [["Robot!", "unknown", "-"], ["the", "arm", "robot", "the"]]
    assert dictionary.sequences(texts).tolist() == [[0, 0, 2], [1, 3, 2]]


@given(
    st.lists(
        st.sampled_from([*PROTECTED, *(w for g in SYNONYMS for w in g), "the", "."]), max_size=30
    ),
    st.integers(0, 5),
)
def test_a_rewording_keeps_every_negation_number_and_word_of_severity(words, style):
    def protected(text):
        return Counter(w for w in re.findall(r"\w+(?:[.,'/]\w+)*", text.lower()) if w in PROTECTED)

    text = f"While {' '.join(words[:6])}, the {' '.join(words[6:])}."
    assert protected(reword(text, style)) == protected(text)


def test_augmenting_93_hazards_gives_the_papers_sizes_and_splits():
    examples = [
        Example(key=str(n), text=t, risk_index=2, event=n) for n, t in enumerate(TEXTS[:93])
    ]
    assert len({e.text for e in augment(examples, "2x")}) == 186
    assert len({e.text for e in augment(examples, "6x")}) == 651
    found = {}
    for name in ("raw", "A", "B", "C", "D"):
        learned, held = split_for(name, examples, 0, 0)
        found[name] = len(held), bool({e.event for e in learned} & {e.event for e in held})
    assert found == {
        "raw": (19, False),
        "A": (37, True),
        "B": (130, True),
        "C": (35, True),
        "D": (35, False),
    }


def test_the_wordings_of_an_event_share_a_fold():
    hazards = demo_hazards()[:18]
    reworded = [h.model_copy(update={"description": f"Note: {h.text}"}) for h in hazards]
    named = [h.model_copy(update={"event": "one"}) for h in demo_hazards()[60:64]]
    folds = folds_of(examples_of([*hazards, *reworded, *named]), seed=3).tolist()
    assert folds[:18] == folds[18:36]
    assert len(set(folds[36:])) == 1
    assert set(folds) == set(range(5))
    one_kind = [hazard.model_copy(update={"event": "impact"}) for hazard in hazards]
    assert len({example.event for example in examples_of(one_kind)}) == 18


@pytest.mark.parametrize(
    ("text", "missing"),
    [
        ("In maintenance a fitter replaces a belt; the drive restarts and crushes a hand.", []),
        ("A hand is crushed.", ["phase", "task", "state", "person"]),
        ("The operator loads parts during production while the robot is running.", ["hazard"]),
        ("Beim Einrichten quetscht der Greifer die Hand des Bedieners am Zaun.", None),
    ],
)
def test_missing_elements_are_named(text, missing):
    assert missing_elements(text) == missing

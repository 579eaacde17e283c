from itertools import product

import pytest

from cellwarden import InputError, check_hazards
from cellwarden.hazards.cells import cells_of, changed, hazard_from, read_cell
from cellwarden.hazards.rating import Rating, performance_level, risk_index
from registers import demo_hazards

CRUSH = "During cleaning the robot restarts and crushes the cleaner's left hand against the fence."


def test_the_risk_graph_is_the_published_one():
    paths = product((1, 2), (1, 2), (1, 2, 3), (1, 2))
    assert "".join(str(risk_index(*path)) for path in paths) == "111122111122222334344556"
    assert risk_index(2, 1, 3, 1) == 3  # the paper's worked example


def test_the_performance_levels_are_the_published_ones():
    assert "".join(performance_level(*path) for path in product((1, 2), repeat=3)) == "abbccdde"


@pytest.mark.parametrize(
    ("rating", "index", "contradictory"),
    [
        (Rating(s=1, o=3), 2, False),
        (Rating(s=2, f=2), None, False),
        (Rating(s=2, f=2, stated=5), 5, False),
        (Rating(s=2, f=2, o=3, a=2, stated=2), 6, True),
        (Rating(s=1, stated=4), 4, True),
        (Rating(), None, False),
    ],
)
def test_partial_grades_settle_what_they_can_and_the_higher_index_counts(
    rating, index, contradictory
):
    assert (rating.index, rating.contradictory) == (index, contradictory)


@pytest.mark.parametrize(
    ("field", "cells", "value"),
    [
        (
            "risk_index",
            ["4", "IV", " iv ", "4.0", "Ⅳ", "４", "4,0", "RI 4", "Level IV", "4 (high)"],
            4,
        ),
        ("risk_index", ["VI", "6 - very high"], 6),
        ("risk_index", ["", "-", "n/a", "TBD"], None),
        ("s", ["2", "S2", "s 2", "Serious", "S2 - serious"], 2),
        ("residual_a", ["A1", "P1", "possible"], 1),
        ("required_level", ["d", "D", "PL d", "PLr = d"], "d"),
    ],
)
def test_ratings_are_read_as_people_write_them(field, cells, value):
    assert [read_cell(field, cell) for cell in cells] == [value] * len(cells)


@pytest.mark.parametrize(
    ("field", "cell"),
    [("risk_index", c) for c in ("7", "0", "12", "3-4", "III-IV", "2.5", "high")]
    + [("s", "3"), ("s", "F2"), ("o", "O4")],
)
def test_what_is_no_rating_is_refused(field, cell):
    with pytest.raises(InputError, match=f"not '{cell}'"):
        hazard_from({field: cell})


def test_an_index_that_the_graph_gave_follows_a_change_of_grade():
    cells = {"s": "2", "f": "1", "o": "3", "a": "1", "risk_index": "3", "required_level": "c"}
    hazard = changed(hazard_from(cells), {"f": "F2"})
    assert (hazard.risk_index, hazard.required_level) == (5, "d")
    assert hazard_from(cells_of(hazard)) == hazard


def test_contradictions_are_pointed_out():
    grades = {"key": "X", "s": "2", "f": "1", "o": "3", "a": "2"}
    wrong = {"risk_index": "2", "required_level": "b", "residual_risk_index": "5"}
    said = [finding.said for finding in check_hazards([hazard_from(grades | wrong)])]
    assert "risk index 2, but S2 F1 O3 A2 gives 4" in said[0]
    assert "PLr b, but S2 F1 O3 A2 asks for d" in said[1]
    assert "higher index after its measures (5)" in said[2]
    assert not check_hazards([hazard_from(grades | {"risk_index": "4", "required_level": "e"})])


def test_only_near_identical_hazards_with_different_ratings_are_paired():
    texts = [CRUSH, CRUSH.upper(), CRUSH.replace("left", "right"), "Noise annoys the packer."]
    hazards = [
        hazard_from({"key": key, "description": text, "risk_index": index})
        for key, text, index in zip("abcd", texts, "4421", strict=True)
    ]
    assert [finding.keys for finding in check_hazards(hazards)] == [("a", "c")]


def test_the_demo_register_is_varied_and_has_just_its_planted_faults():
    hazards = demo_hazards()
    assert len({hazard.description for hazard in hazards}) == len(hazards) >= 145
    assert {hazard.risk_index for hazard in hazards} == {None, 1, 2, 3, 4, 5, 6}
    kinds = [finding.kind for finding in check_hazards(hazards)]
    assert kinds == ["contradiction"] * 2 + ["rated differently"] * 2

"""A hazard as a row of text cells and back: what sheets, forms and the command line share."""

import re
from collections.abc import Callable, Mapping

from cellwarden.errors import InputError
from cellwarden.formats.layouts import split_of
from cellwarden.hazards.grams import words_of
from cellwarden.hazards.hazard import ELEMENTS, MAX_CHARACTERS, Hazard
from cellwarden.hazards.rating import GRADES, MEANINGS, Rating
from cellwarden.items import TEST, TRAIN
from cellwarden.media.headers import MISSING

# Each field, and the title of its column.
FIELDS = {
    "key": "ID",
    "machine": "Machine",
    "description": "Description",
    **{element: name.capitalize() for element, name in ELEMENTS.items()},
    **{grade: grade.upper() for grade in GRADES},
    "risk_index": "Risk index",
    "required_level": "PLr",
    "measures": "Measures",
    **{f"residual_{grade}": f"Residual {grade.upper()}" for grade in GRADES},
    "residual_risk_index": "Residual risk index",
    "notes": "Notes",
    "event": "Event",
    "split": "Split",
}
RATING = (*GRADES, "risk_index")
WORDING = ("description", *ELEMENTS)
_TEXTS = ("key", "machine", *WORDING, "measures", "notes", "event")
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi")
# A remark may follow, as in "4 (high)", but no second number, as in "3-4".
_REMARK = r"(?:[.,]0+)?(?:\s*[-–:(]\s*(?![iv]+\b)[^\W\d]\D*)?"
_INDEX = re.compile(rf"(?:ri|risk index|index|level)?[\s=:]*([1-6]|vi|iv|v|i{{1,3}}){_REMARK}")
_GRADE = re.compile(rf"([sfoap])?\s*([1-3]){_REMARK}")
_LEVEL = re.compile(r"(?:pl\s?r?)?[\s=:]*([a-e])")
_OPEN = MISSING | {"tbd", "tbc", "–", "—"}


def read_cell(field: str, cell: str) -> int | str | None:
    """A grade, an index, a level or a split. Raises ValueError, saying what was expected."""
    text, name = " ".join(words_of(cell.casefold())), field.removeprefix("residual_")
    if text in _OPEN:
        return None
    if name == "risk_index":
        if found := _INDEX.fullmatch(text):
            return _ROMAN.index(found[1]) + 1 if found[1] in _ROMAN else int(found[1])
        raise ValueError("a risk index is 1 to 6, or I to VI")
    if name == "required_level":
        if found := _LEVEL.fullmatch(text):
            return found[1]
        raise ValueError("a performance level is a to e")
    if name == "split":
        if split := split_of(text):
            return TEST if split == TEST else TRAIN
        raise ValueError("a split is train or test")
    if text in MEANINGS[name][1:]:
        return MEANINGS[name].index(text)
    found = _GRADE.fullmatch(text)
    if found and (found[1] or name).replace("p", "a") == name and int(found[2]) in GRADES[name]:
        return int(found[2])
    raise ValueError(f"{name.upper()} is {' or '.join(f'{name.upper()}{g}' for g in GRADES[name])}")


def hazard_from(
    cells: Mapping[str, str], place: Callable[[str], str] = FIELDS.__getitem__
) -> Hazard:
    """An index or level that the grades give anyway is not kept, so it follows when they change."""
    if unknown := [field for field in cells if field not in FIELDS]:
        raise InputError(f"A hazard has no field '{unknown[0]}'. Fields: {', '.join(FIELDS)}.")
    values: dict[str, object] = {}
    for field, cell in cells.items():
        if len(cell) > MAX_CHARACTERS:
            raise InputError(f"{place(field)}: over the limit of {MAX_CHARACTERS:,} characters.")
        try:
            values[field] = (
                cell.replace("\r\n", "\n") if field in _TEXTS else read_cell(field, cell)
            )
        except ValueError as expected:
            raise InputError(f"{place(field)}: {expected}, not {cell[:40]!r}.") from None

    def rating(prefix: str) -> Rating:
        graded = Rating.model_validate({g: values.pop(prefix + g, None) for g in GRADES})
        stated = values.pop(f"{prefix}risk_index", None)
        return graded if stated == graded.index else graded.model_copy(update={"stated": stated})

    before, after, level = rating(""), rating("residual_"), values.pop("required_level", None)
    values |= {"rating": before, "residual": after, "split": values.get("split") or ""}
    return Hazard.model_validate(
        values | {"stated_level": None if level == before.level else level}
    )


def cells_of(hazard: Hazard, *, derived: bool = True) -> dict[str, str]:
    """Without `derived`, an index or level that nobody stated stays empty."""
    values: dict[str, object] = {field: getattr(hazard, field) for field in (*_TEXTS, "split")}
    for prefix, rating in (("", hazard.rating), ("residual_", hazard.residual)):
        for grade in GRADES:
            value = getattr(rating, grade)
            values[prefix + grade] = value and f"{grade.upper()}{value}"
        values[f"{prefix}risk_index"] = rating.stated or (derived and rating.index)
    values["required_level"] = hazard.stated_level or (derived and hazard.rating.level)
    return {field: str(values[field] or "") for field in FIELDS}


def changed(hazard: Hazard, cells: Mapping[str, str]) -> Hazard:
    return hazard_from(cells_of(hazard, derived=False) | dict(cells))

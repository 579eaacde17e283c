"""The demo's hazards as a sheet, each described by its five elements."""

from importlib.resources import files

from cellwarden.hazards.sheets import SYNTHETIC
from cellwarden.media.spreadsheets import as_csv

_HEADER = ["machine", "description", "phase", "person", "task", "state", "hazard", *"SFOA"]
_HEADER += ["risk_index", "measures", *(f"residual {grade}" for grade in "SFOA"), SYNTHETIC]
_FRAMES = (
    "During {phase}, the {person} is {task} while {state}. {hazard}.",
    "The {person} is {task} during {phase}, and {state}. {hazard}.",
    "While {state}, the {person} is {task} as part of {phase}. {hazard}.",
)


def register_csv() -> bytes:
    """It has two contradictions, two pairs rated differently and three hazards yet to be rated."""
    rows, machine = [_HEADER], ""
    for line in (files(__package__) / "register.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            machine = line.strip("[]")
        elif line and machine:
            *said, rating, measures, residual = (cell.strip() for cell in line.split("|"))
            elements = dict(zip(_HEADER[2:7], said, strict=True))
            description = _FRAMES[len(elements["hazard"]) % len(_FRAMES)].format(**elements)
            grades, _, stated = rating.partition("=")
            before, after = (list(digits) or [""] * 4 for digits in (grades, residual))
            rows.append([machine, description, *said, *before, stated, measures, *after, "yes"])
    return as_csv(rows)

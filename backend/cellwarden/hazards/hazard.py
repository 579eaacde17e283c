"""One row of a risk register."""

from typing import Annotated, Literal

from pydantic import BaseModel, StringConstraints

from cellwarden.hazards.rating import Level, Rating

# The paper's five elements of a description, and their names on a page.
ELEMENTS = {
    "phase": "life-cycle phase",
    "task": "task",
    "state": "machine state",
    "person": "person",
    "hazard": "hazard",
}
MAX_CHARACTERS = 10_000
MAX_HAZARDS = 50_000
# Below this a description is a keyword, such as "crushing", and the elements say the rest.
_FULL_DESCRIPTION = 8

Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_CHARACTERS)]


class Hazard(BaseModel, frozen=True, extra="forbid"):
    key: Text = ""
    """Stays the same through every edit. The register gives one to a hazard that has none."""
    machine: Text = ""
    description: Text = ""
    phase: Text = ""
    task: Text = ""
    state: Text = ""
    person: Text = ""
    hazard: Text = ""
    rating: Rating = Rating()
    stated_level: Level | None = None
    measures: Text = ""
    residual: Rating = Rating()
    """The rating with the measures in place."""
    notes: Text = ""
    event: Text = ""
    """Hazards that share it are wordings of one event, and stay on one side of any split."""
    split: Literal["", "train", "test"] = ""

    @property
    def risk_index(self) -> int | None:
        return self.rating.index

    @property
    def required_level(self) -> Level | None:
        """The higher of the stated performance level and the one that S, F and A give."""
        return max(filter(None, (self.stated_level, self.rating.level)), default=None)

    @property
    def text(self) -> str:
        """What a model reads."""
        if len(self.description.split()) >= _FULL_DESCRIPTION:
            return self.description
        parts = [*(getattr(self, element) for element in ELEMENTS), self.description]
        return ". ".join(dict.fromkeys(part for part in parts if part))

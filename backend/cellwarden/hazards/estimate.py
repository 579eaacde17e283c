"""What a model says of one description."""

from pydantic import BaseModel

from cellwarden.hazards.hazard import ELEMENTS

NO_HAZARD = "the text does not describe a hazard"
NOTHING_SIMILAR = "nothing in the register is similar"
ALTERED = "its closest match differs in a number, a negation or the harm"
DISAGREEMENT = "the closest matches disagree"


class Match(BaseModel, frozen=True):
    """A past hazard, as it was rated when the run was trained."""

    key: str
    text: str
    risk_index: int
    grades: str
    machine: str
    similarity: float
    """1 for the same wording, about 0 for an unrelated text."""


class Driver(BaseModel, frozen=True):
    word: str
    position: int
    """Among the description's words, from 0."""
    weight: float
    """How far it pushed the index up, or down if negative."""


class Estimate(BaseModel, frozen=True):
    description: str
    risk_index: int
    needs_assessor: bool
    reason: str
    """Why it needs one; else empty."""
    probabilities: list[float]
    """Of the indices 1 to 6."""
    confidence: float
    """The geometric mean of the index's probability and of its share among the closest matches."""
    score: float
    """How unusual the text is: 1 less the similarity of the closest match."""
    nearest: list[Match]
    words: list[Driver]
    """The strongest first."""
    missing: list[str] | None
    """Of the five elements. None where the text is not English."""

    @property
    def summary(self) -> str:
        if self.reason == NO_HAZARD:
            return f"Ask an assessor: {NO_HAZARD}."
        chance = f"{self.probabilities[self.risk_index - 1]:.0%} likely"
        if self.needs_assessor:
            return f"Ask an assessor: {self.reason}. The estimate is {self.risk_index} ({chance})."
        return f"Risk index {self.risk_index} ({chance}), in line with its closest matches."

    @property
    def completeness(self) -> str:
        if self.missing is None:
            return "The five elements are checked only in English."
        if not self.missing:
            return "The description has all five elements."
        return f"Not found in the description: {', '.join(ELEMENTS[m] for m in self.missing)}."

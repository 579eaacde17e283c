"""The risk graph of ISO/TR 14121-2 and the performance level of ISO 13849-1."""

from itertools import product
from typing import Annotated, Literal

from pydantic import BaseModel, Field

INDICES = (1, 2, 3, 4, 5, 6)
GRADES = {"s": (1, 2), "f": (1, 2), "o": (1, 2, 3), "a": (1, 2)}
MEANINGS = {
    "s": ("Severity", "slight", "serious"),
    "f": ("Exposure", "seldom", "frequent"),
    "o": ("Occurrence", "low", "medium", "high"),
    "a": ("Avoidance", "possible", "impossible"),
}
Level = Literal["a", "b", "c", "d", "e"]

# By S and F. The columns are O1 A1, O1 A2, O2 A1, O2 A2, O3 A1 and O3 A2.
_GRAPH = {
    (1, 1): (1, 1, 1, 1, 2, 2),
    (1, 2): (1, 1, 1, 1, 2, 2),
    (2, 1): (2, 2, 2, 3, 3, 4),
    (2, 2): (3, 4, 4, 5, 5, 6),
}
# By S. The columns are F1 P1, F1 P2, F2 P1 and F2 P2, where P is the graph's A.
_LEVELS: dict[int, tuple[Level, ...]] = {1: ("a", "b", "b", "c"), 2: ("c", "d", "d", "e")}


def risk_index(s: int, f: int, o: int, a: int) -> int:
    return _GRAPH[s, f][2 * (o - 1) + a - 1]


def performance_level(s: int, f: int, a: int) -> Level:
    return _LEVELS[s][2 * (f - 1) + a - 1]


class Rating(BaseModel, frozen=True, extra="forbid"):
    """S, F, O and A as far as they are known, and the index as somebody stated it."""

    s: Annotated[int, Field(ge=1, le=2)] | None = None
    f: Annotated[int, Field(ge=1, le=2)] | None = None
    o: Annotated[int, Field(ge=1, le=3)] | None = None
    a: Annotated[int, Field(ge=1, le=2)] | None = None
    stated: Annotated[int, Field(ge=1, le=6)] | None = None

    @property
    def grades(self) -> str:
        """Such as 'S2 F1 O3 A1'."""
        known = ((name, getattr(self, name)) for name in GRADES)
        return " ".join(f"{name.upper()}{grade}" for name, grade in known if grade)

    @property
    def possible(self) -> list[int]:
        """The indices that the known grades leave open. S1 O2 gives 1, whatever F and A are."""
        open_ = [[g] if (g := getattr(self, name)) else GRADES[name] for name in GRADES]
        return sorted({risk_index(*path) for path in product(*open_)})

    @property
    def contradictory(self) -> bool:
        return bool(self.stated and self.grades and self.stated not in self.possible)

    @property
    def index(self) -> int | None:
        """Where the stated index and the graph contradict each other, the higher one counts."""
        if not self.grades:
            return self.stated
        possible = self.possible
        if self.stated is None:
            return possible[0] if len(possible) == 1 else None
        return max(self.stated, possible[0])

    @property
    def level(self) -> Level | None:
        return performance_level(self.s, self.f, self.a) if self.s and self.f and self.a else None

"""Where a register contradicts the risk graph, or itself."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from cellwarden.hazards.hazard import Hazard
from cellwarden.hazards.twins import find_twins
from cellwarden.prose import counted

CONTRADICTION, TWINS = "contradiction", "rated differently"


@dataclass(frozen=True)
class Finding:
    kind: str
    keys: tuple[str, ...]
    said: str


def check_hazards(hazards: Iterable[Hazard]) -> list[Finding]:
    """Contradictions first, then near-identical hazards, those furthest apart first."""
    every = list(hazards)
    found = [Finding(CONTRADICTION, (h.key,), said) for h in every for said in _contradictions(h)]
    rated = [hazard for hazard in every if hazard.risk_index]
    pairs = [
        (rated[t.one], rated[t.other], t.similarity) for t in find_twins([h.text for h in rated])
    ]
    pairs.sort(
        key=lambda pair: (-abs((pair[0].risk_index or 0) - (pair[1].risk_index or 0)), -pair[2])
    )
    for one, other, similarity in pairs:
        levels = {one.rating.level, other.rating.level} - {None}
        if one.risk_index != other.risk_index or len(levels) > 1:
            alike = "the same" if similarity == 1 else f"{similarity:.0%} alike"
            ratings = f"{_shown(one)} and {_shown(other)}"
            said = f"{one.key} and {other.key} read {alike}, but have {ratings}."
            found.append(Finding(TWINS, (one.key, other.key), said))
    return found


def findings_sentence(findings: list[Finding]) -> str:
    """Empty where there are none."""
    wrong = len({finding.keys for finding in findings if finding.kind == CONTRADICTION})
    pairs = sum(finding.kind == TWINS for finding in findings)
    said = [
        f"{counted(wrong, 'hazard')} with a contradiction" * bool(wrong),
        f"{counted(pairs, 'near-identical pair')} rated differently" * bool(pairs),
    ]
    return f"To look at: {' and '.join(filter(None, said))}." if findings else ""


def _shown(hazard: Hazard) -> str:
    return f"index {hazard.risk_index}" + f" ({hazard.rating.grades})" * bool(hazard.rating.grades)


def _contradictions(hazard: Hazard) -> Iterator[str]:
    before, after = hazard.rating, hazard.residual
    for name, rating in (("risk index", before), ("residual risk index", after)):
        if rating.contradictory:
            yield (
                f"{hazard.key} has {name} {rating.stated}, but {rating.grades} gives "
                f"{' or '.join(map(str, rating.possible))}. "
                f"Until that is settled, {rating.index} counts."
            )
    if hazard.stated_level and before.level and hazard.stated_level < before.level:
        asked = f"{before.grades} asks for {before.level}"
        yield f"{hazard.key} has PLr {hazard.stated_level}, but {asked}."
    if before.index and after.index and after.index > before.index:
        yield f"{hazard.key} has a higher index after its measures ({after.index}) than before."

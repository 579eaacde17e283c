"""Rows of a sheet into a register: nothing twice, no edit undone, no other hazard overwritten."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from cellwarden.hazards.cells import cells_of, changed
from cellwarden.hazards.grams import same_wording
from cellwarden.hazards.hazard import Hazard
from cellwarden.hazards.register import Revision, digest, fresh_keys
from cellwarden.hazards.sheets import Row


@dataclass
class Merged:
    added: list[Revision] = field(default_factory=list)
    updated: list[Revision] = field(default_factory=list)
    already_there: int = 0
    renamed: list[tuple[str, str]] = field(default_factory=list)
    """IDs that another hazard had, and those given in their place."""


def merge(before: Mapping[str, Revision], rows: Sequence[tuple[Row, str]]) -> Merged:
    """Each row comes with the reason to record. A row without an ID is known by what it says."""
    merged, digests = Merged(), [digest(row.hazard) for row, _ in rows]
    known = {seen: key for key, revision in before.items() for seen in revision.digests}
    current = {key: r.hazard for key, r in before.items() if not r.withdrawn}
    by_identity = {_identity(hazard): key for key, hazard in current.items()}
    # A hazard is one row's at most: a second row is another hazard, however alike.
    claimed = {known[seen] for seen in digests if seen in known}
    keys = fresh_keys([*before, *(row.hazard.key for row, _ in rows)])
    for (row, reason), seen in zip(rows, digests, strict=True):
        if seen in known:
            merged.already_there += 1
            continue
        hazard, key = row.hazard, row.hazard.key
        if key not in current or not _is_the_same(current[key], hazard):
            key = "" if key and key not in before else by_identity.get(_identity(hazard), "")
        if key and key not in claimed:
            cells = cells_of(hazard, derived=False)
            hazard = changed(current[key], {f: cells[f] for f in row.fields} | {"key": key})
            if hazard == current[key]:
                merged.already_there += 1
            else:
                merged.updated.append(Revision(hazard=hazard, reason=reason, digests=(seen,)))
        else:
            taken = hazard.key in before or hazard.key in claimed
            key = next(keys) if taken or not hazard.key else hazard.key
            merged.renamed += [(hazard.key, key)] * taken
            hazard = hazard.model_copy(update={"key": key})
            merged.added.append(Revision(hazard=hazard, reason=reason, digests=(seen,)))
        known[seen] = key
        claimed.add(key)
    return merged


def _identity(hazard: Hazard) -> object:
    return hazard.machine.casefold(), same_wording(hazard.text), hazard.risk_index


def _is_the_same(old: Hazard, new: Hazard) -> bool:
    """Two sheets may both count from 1, so an equal ID does not settle it."""
    if old.machine and new.machine and old.machine.casefold() != new.machine.casefold():
        return False
    one, other = (set(same_wording(hazard.text).split()) for hazard in (old, new))
    return 3 * len(one & other) >= 2 * len(one | other)

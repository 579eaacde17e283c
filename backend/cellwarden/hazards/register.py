"""The risk register: a dataset's hazards, every change to them, and why it was made."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from pydantic import BaseModel

from cellwarden.errors import InputError
from cellwarden.hazards.cells import FIELDS, cells_of, changed, hazard_from
from cellwarden.hazards.hazard import MAX_CHARACTERS, MAX_HAZARDS, Hazard
from cellwarden.hazards.rating import Rating
from cellwarden.registry import require
from cellwarden.workspace.chain import Write
from cellwarden.workspace.datasets import Dataset, get_dataset, open_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.records import Ledger

CHANNEL = "hazards"
Cells = Mapping[str, str]
"""Values as text, by the names in `cells.FIELDS`."""


class Proposal(BaseModel, frozen=True):
    """The estimate that a person had before them."""

    run: str
    risk_index: int
    needs_assessor: bool
    accepted: bool


class Revision(BaseModel, frozen=True):
    hazard: Hazard
    reason: str = ""
    withdrawn: bool = False
    proposal: Proposal | None = None
    digests: tuple[str, ...] = ()
    """Of every form it has had, so that an old sheet neither adds it again nor undoes an edit."""


@dataclass(frozen=True)
class Change:
    key: str
    time: str
    author: str
    what: str
    reason: str


REVISIONS = Ledger("hazard", Revision, teaches=True)


def digest(hazard: Hazard) -> str:
    return hashlib.sha256(hazard.model_dump_json(exclude_defaults=True).encode()).hexdigest()[:16]


def get_register(workspace: Workspace, name: str) -> Dataset:
    dataset = get_dataset(workspace, name)
    require((CHANNEL,), dataset.channel, name, "A register")
    return dataset


def list_hazards(workspace: Workspace, dataset: Dataset | str) -> dict[str, Hazard]:
    """By key, in the order in which they came. A `Dataset` gives them as of its version."""
    found = get_register(workspace, dataset) if isinstance(dataset, str) else dataset
    revisions = REVISIONS.values(workspace, found)
    return {key: revision.hazard for key, revision in revisions.items() if not revision.withdrawn}


def fresh_keys(taken: Iterable[str]) -> Iterator[str]:
    """A key is never given twice, not even after its hazard was withdrawn."""
    numbers = (int(found[1]) for key in taken if (found := re.fullmatch(r"H-([0-9]{1,9})", key)))
    return (f"H-{number:04}" for number in count(max(numbers, default=0) + 1))


def save(
    write: Write, dataset: Dataset, before: Mapping[str, Revision], new: Sequence[Revision]
) -> None:
    """Only what a model reads puts the dataset's runs out of date."""
    if len(before.keys() | {revision.hazard.key for revision in new}) > MAX_HAZARDS:
        raise InputError(f"'{dataset.name}' would be over the limit of {MAX_HAZARDS:,} hazards.")

    def lesson(revision: Revision | None) -> object:
        if not revision or revision.withdrawn or revision.hazard.split == "test":
            return None
        own = revision.hazard
        return own.risk_index and (own.text, own.risk_index, own.event)

    for teaches in (True, False):
        chosen = {}
        for revision in new:
            old = before.get(revision.hazard.key)
            if (lesson(old) != lesson(revision)) == teaches:
                digests = {
                    *(old.digests if old else ()),
                    *revision.digests,
                    digest(revision.hazard),
                }
                update = {"digests": tuple(sorted(digests))}
                chosen[revision.hazard.key] = revision.model_copy(update=update)
        replace(REVISIONS, teaches=teaches).put(write, chosen, dataset)
    write.detail = {"dataset": dataset.name, "hazards": len(new)}


def edit_register(
    workspace: Workspace,
    dataset: str,
    *,
    add: Sequence[Cells] = (),
    change: Mapping[str, Cells] | None = None,
    withdraw: Sequence[str] = (),
    reason: str = "",
    proposal: Proposal | None = None,
) -> list[Hazard]:
    """All of it or none. Returns the hazards that were added, changed or withdrawn.

    `change` touches only the fields that it names. Changing a rating, or withdrawing, takes a
    reason. Adding to a register that does not exist starts it.
    """
    if len(reason := reason.strip()) > MAX_CHARACTERS:
        raise InputError(f"The reason is over the limit of {MAX_CHARACTERS:,} characters.")
    with workspace.write("decide estimate" if proposal else "edit register") as write:
        found = open_dataset(workspace, write, dataset, CHANNEL) if add else None
        found = found or get_register(workspace, dataset)
        before, new = REVISIONS.values(workspace, found), {}
        for key in dict.fromkeys([*(change or {}), *withdraw]):
            if key not in before or before[key].withdrawn:
                raise InputError(f"'{dataset}' has no hazard '{key}'.")
            old = before[key].hazard
            hazard, gone = changed(old, (change or {}).get(key, {})), key in withdraw
            if hazard.key != key:
                raise InputError(f"{key}: a hazard's ID cannot change.")
            rerated = any(a.index and a != b for a, b in _ratings(old, hazard))
            if not reason and (gone or rerated):
                raise InputError(
                    f"{key}: give a reason for {'withdrawing' if gone else 'rating'} it."
                )
            if gone or hazard != old or proposal:
                new[key] = Revision(hazard=hazard, reason=reason, withdrawn=gone, proposal=proposal)
        added = [hazard_from(cells) for cells in add]
        keys = fresh_keys([*before, *(hazard.key for hazard in added)])
        for hazard in added:
            if hazard.key in before or hazard.key in new:
                raise InputError(f"The ID '{hazard.key}' is taken in '{dataset}'.")
            hazard = hazard.model_copy(update={"key": hazard.key or next(keys)})
            new[hazard.key] = Revision(hazard=hazard, reason=reason, proposal=proposal)
        if not all(revision.hazard.text for revision in new.values()):
            raise InputError("A hazard needs a description, or some of its five elements.")
        save(write, found, before, list(new.values()))
    return [revision.hazard for revision in new.values()]


def _ratings(old: Hazard, new: Hazard) -> list[tuple[Rating, Rating]]:
    return [(old.rating, new.rating), (old.residual, new.residual)]


def hazard_history(workspace: Workspace, dataset: str, key: str | None = None) -> list[Change]:
    """Of one hazard or of all, oldest first."""
    versions = REVISIONS.history(workspace, key, get_register(workspace, dataset))
    if key is not None and not versions:
        raise InputError(f"'{dataset}' has no hazard '{key}'.")
    last: dict[str, Hazard] = {}
    changes = []
    for kept in versions:
        if revision := kept.value:
            what = _what(last.get(kept.key), revision)
            changes.append(Change(kept.key, kept.time, kept.author, what, revision.reason))
            last[kept.key] = revision.hazard
    return changes


def _what(old: Hazard | None, revision: Revision) -> str:
    if revision.withdrawn:
        return "Withdrawn."
    said, index = [], revision.hazard.risk_index
    if proposal := revision.proposal:
        did = "Accepted" if proposal.accepted else "Overrode"
        said.append(f"{did} the estimate {proposal.risk_index} of the run '{proposal.run}'.")
    if old is None:
        return " ".join(
            [*said, f"Added with risk index {index}." if index else "Added, not rated."]
        )
    was, now = cells_of(old), cells_of(revision.hazard)
    differing = [field for field in FIELDS if was[field] != now[field]]
    said += [f"{FIELDS[f]}: {was[f] or 'empty'} → {now[f] or 'empty'}." for f in differing]
    return " ".join(said)

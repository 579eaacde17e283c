"""An auditor's signature under exact hashes. It is out of date when any of them changes."""

from dataclasses import dataclass

from pydantic import BaseModel

from cellwarden.access.accounts import get_access
from cellwarden.errors import InputError
from cellwarden.evidence.criteria import CRITERIA
from cellwarden.evidence.distance import MACHINES
from cellwarden.evidence.findings import LONGEST_TEXT, list_findings
from cellwarden.evidence.links import links_of
from cellwarden.evidence.signing import Signature, sign
from cellwarden.registry import get_channel
from cellwarden.roles import NotAllowed, demand
from cellwarden.workspace.chain import digest
from cellwarden.workspace.datasets import get_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.looks import contents_digest
from cellwarden.workspace.records import Kept, Ledger
from cellwarden.workspace.runs import (
    Run,
    changed_files,
    get_run,
    latest_evaluations,
    require_intact,
)

MODEL_FILES = "the model's files"


class Statement(BaseModel, frozen=True):
    run: str
    by: str
    signed_in: bool
    """Whether the name was proved by signing in, or only given."""
    comment: str
    covers: dict[str, str]
    """The SHA-256 of each thing under the signature."""


class SignOff(BaseModel, frozen=True):
    statement: Statement
    signature: Signature


SIGN_OFFS = Ledger("sign-off", SignOff)


@dataclass(frozen=True)
class Standing:
    kept: Kept[SignOff] | None
    changed: list[str]
    """What differs from what was signed."""

    @property
    def holds(self) -> bool:
        return bool(self.kept) and not self.changed

    @property
    def state(self) -> str:
        return "signed off" if self.holds else "out of date" if self.kept else "not signed off"

    def __str__(self) -> str:
        if not self.kept:
            return "Nobody has signed this run off."
        signed = f"{self.kept.author} on {self.kept.time[:10]}"
        if self.changed:
            return f"The sign-off by {signed} is out of date. Changed: {', '.join(self.changed)}."
        proved = self.kept.value.statement.signed_in
        return f"Signed off by {signed}{'' if proved else ', who was named but not signed in'}."


def covered(workspace: Workspace, run: Run) -> dict[str, str]:
    """What a sign-off given now would cover, but for the model's files, which its record names."""
    with workspace.read():
        dataset = get_dataset(workspace, run.dataset.name)
        evaluation = latest_evaluations(workspace).get(run.id)
        frames = not get_channel(dataset.channel).tables
        limits = [ledger.values(workspace).get(dataset.name) for ledger in (CRITERIA, MACHINES)]
        hazards = [
            (link.register_name, link.hazard, get_dataset(workspace, link.register_name).version)
            for link in links_of(workspace, run.name)
        ]
        return {
            "the run": run.sha256,
            # Each marked stop adds frames with no label, and that must not undo a sign-off.
            "the data and labels": contents_digest(workspace, dataset, labelled_only=frames),
            "the evaluation": digest(evaluation and evaluation.report),
            "the criteria": digest([limit and limit.model_dump_json() for limit in limits]),
            "the hazards": digest(hazards),
            "the findings": digest([kept.entry for kept in list_findings(workspace, run.name)]),
        }


def standing(workspace: Workspace, run: Run, now: dict[str, str] | None = None) -> Standing:
    """`now` is what `covered` gives, where the caller has it."""
    with workspace.read():
        kept = SIGN_OFFS.kept(workspace).get(run.name)
        if kept is None:
            return Standing(None, [])
        now, statement = now or covered(workspace, run), kept.value.statement
    changed = [name for name, then in statement.covers.items() if now.get(name) != then]
    if changed_files(workspace, run):
        changed.append(MODEL_FILES)
    if not kept.value.signature.covers(statement.model_dump_json().encode()):
        changed.append("the signature")
    return Standing(kept, changed)


def is_signed_off(workspace: Workspace, run: Run | str) -> bool:
    return standing(workspace, get_run(workspace, run) if isinstance(run, str) else run).holds


def sign_off(
    workspace: Workspace, run: str, comment: str = "", *, seen: dict[str, str] | None = None
) -> Standing:
    """`seen` is what `covered` gave when the auditor looked: what changed since is not signed."""
    found = get_run(workspace, run)
    _check_signer(workspace, found)
    if len(comment) > LONGEST_TEXT:
        raise InputError(f"A comment has at most {LONGEST_TEXT:,} characters.")
    require_intact(workspace, found)
    with workspace.write("sign off") as write:
        evaluation = latest_evaluations(workspace).get(found.id)
        if (
            not evaluation
            or evaluation.version != get_dataset(workspace, found.dataset.name).version
        ):
            raise InputError(f"'{found.name}' is not evaluated on its dataset as it stands.")
        if waiting := [
            k.key for k in list_findings(workspace, found.name) if not k.value.closed_by
        ]:
            raise InputError(f"Close the open findings first: {', '.join(waiting)}.")
        covers = covered(workspace, found)
        if seen not in (None, covers):
            raise InputError("The evidence changed while you were reading. Look at it again.")
        statement = Statement(
            run=found.name,
            by=workspace.user,
            signed_in=workspace.roles is not None,
            comment=comment.strip(),
            covers=covers,
        )
        signature = sign(workspace, statement.model_dump_json().encode())
        SIGN_OFFS.put(write, {found.name: SignOff(statement=statement, signature=signature)})
        write.detail = {"run": found.name, "sha256": found.sha256}
    return standing(workspace, found, covers)


def _check_signer(workspace: Workspace, run: Run) -> None:
    """Where there are accounts, these two rules bind the command line and Python too."""
    access = get_access(workspace)
    if access.accounts:
        account = access.account(workspace.user)
        demand(workspace.user, account.roles if account else (), "sign off")
        if access.account(run.author) == account:
            raise NotAllowed(f"'{workspace.user}' trained '{run.name}', and cannot sign it off.")

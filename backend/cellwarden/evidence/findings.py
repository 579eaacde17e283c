"""What an auditor finds wrong with a run, and what becomes of it."""

from pydantic import BaseModel

from cellwarden.errors import InputError
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.records import Kept, Ledger
from cellwarden.workspace.runs import get_run

LONGEST_TEXT = 4000


class Finding(BaseModel, frozen=True):
    run: str
    text: str
    raised_by: str
    answer: str = ""
    answered_by: str = ""
    closed_by: str = ""


FINDINGS = Ledger("finding", Finding)


def list_findings(workspace: Workspace, run: str | None = None) -> list[Kept[Finding]]:
    """A finding's key is its number."""
    return [kept for kept in FINDINGS.kept(workspace).values() if run in (None, kept.value.run)]


def raise_finding(workspace: Workspace, run: str, text: str) -> int:
    """Returns its number."""
    with workspace.write("raise finding") as write:
        name, number = get_run(workspace, run).name, len(FINDINGS.kept(workspace)) + 1
        finding = Finding(run=name, text=worded(text, "finding"), raised_by=workspace.user)
        FINDINGS.put(write, {str(number): finding})
        write.detail = {"run": name, "finding": number}
    return number


def answer_finding(workspace: Workspace, number: int, text: str) -> None:
    answer = worded(text, "answer")
    _update(workspace, "answer finding", number, answer=answer, answered_by=workspace.user)


def close_finding(workspace: Workspace, number: int) -> None:
    _update(workspace, "close finding", number, closed_by=workspace.user)


def worded(text: str, kind: str) -> str:
    if not 0 < len(text.strip()) <= LONGEST_TEXT:
        raise InputError(f"Write the {kind} in 1 to {LONGEST_TEXT:,} characters.")
    return text.strip()


def _update(workspace: Workspace, action: str, number: int, **changes: str) -> None:
    with workspace.write(action) as write:
        finding = FINDINGS.values(workspace).get(str(number))
        if finding is None or finding.closed_by:
            raise InputError(f"No open finding has the number {number}.")
        FINDINGS.put(write, {str(number): finding.model_copy(update=changes)})
        write.detail = {"run": finding.run, "finding": number}

"""Which runs are claimed to reduce which hazards."""

from pydantic import BaseModel

from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.records import Ledger


class Link(BaseModel, frozen=True):
    register_name: str
    hazard: str
    """Its key in the register."""
    runs: tuple[str, ...]


LINKS = Ledger("link", Link)


def links_of(workspace: Workspace, run: str) -> list[Link]:
    return [link for link in LINKS.values(workspace).values() if run in link.runs]

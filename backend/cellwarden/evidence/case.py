"""A site's safety case: its hazards, the runs that reduce them, and how those stand."""

from collections.abc import Sequence
from dataclasses import dataclass

from cellwarden.errors import InputError
from cellwarden.evidence.assurance import Assurance, assure
from cellwarden.evidence.links import LINKS, Link
from cellwarden.hazards.hazard import Hazard
from cellwarden.hazards.register import list_hazards
from cellwarden.prose import counted
from cellwarden.registry import get_channel, require
from cellwarden.workspace.datasets import get_dataset, list_datasets
from cellwarden.workspace.folder import DEFAULT_SITE, Workspace
from cellwarden.workspace.runs import get_run, list_runs

UNGUARDED = "no monitor"


@dataclass(frozen=True)
class Claim:
    """That these runs reduce this hazard."""

    register: str
    hazard: Hazard
    runs: list[Assurance]

    @property
    def status(self) -> str:
        """That of its weakest run: each was thought to be needed."""
        found = {own.status for own in self.runs}
        return next((s for s in ("not met", "not enough evidence", "met") if s in found), UNGUARDED)

    def row(self) -> dict[str, str]:
        return {
            "Hazard": f"{self.hazard.key}: {self.hazard.text}",
            "Risk index": str(self.hazard.risk_index or ""),
            "Monitors": ", ".join(own.run.name for own in self.runs),
            "Criteria": self.status,
            "Sign-off": ", ".join(dict.fromkeys(own.sign_off.state for own in self.runs)),
        }


@dataclass(frozen=True)
class SafetyCase:
    site: str
    claims: list[Claim]
    """One for each hazard: those with a monitor first, then by falling risk."""

    @property
    def summary(self) -> str:
        if not self.claims:
            return f"The site '{self.site}' has no risk register yet, so no hazard has a monitor."
        states = [claim.status for claim in self.claims if claim.runs]
        said = f"{len(states):,} of {counted(len(self.claims), 'hazard')} rely on a monitor"
        words = {"met": "criteria met", "not met": "criteria not met"}
        parts = [f"{words.get(s, s)} for {states.count(s):,}" for s in dict.fromkeys(states)]
        return f"{said}: {', '.join(parts)}." if parts else f"{said}."


def safety_case(workspace: Workspace, site: str = DEFAULT_SITE) -> SafetyCase:
    with workspace.read():
        datasets = [dataset for dataset in list_datasets(workspace) if dataset.site == site]
        if not datasets and site != DEFAULT_SITE:
            raise InputError(f"No site is named '{site}'.")
        registers = {d.name: list_hazards(workspace, d) for d in datasets if d.channel == "hazards"}
        links = {
            (link.register_name, link.hazard): link.runs
            for link in LINKS.values(workspace).values()
            if link.register_name in registers
        }
        named = {name for runs in links.values() for name in runs}
        runs = {r.name: assure(workspace, r) for r in list_runs(workspace) if r.name in named}
    claims = [
        Claim(register, hazard, [runs[name] for name in links.get((register, key), ())])
        for register, hazards in registers.items()
        for key, hazard in hazards.items()
    ]
    claims.sort(key=lambda claim: (not claim.runs, -(claim.hazard.risk_index or 0)))
    return SafetyCase(site, claims)


def link_hazard(workspace: Workspace, register: str, hazard: str, runs: Sequence[str]) -> None:
    """Name all the runs that reduce a hazard, in place of those named before."""
    with workspace.write("link hazard") as write:
        found = get_dataset(workspace, register)
        require(("hazards",), found.channel, found.name, "A link to a monitor")
        if hazard not in list_hazards(workspace, found):
            raise InputError(f"'{found.name}' has no hazard with the key '{hazard}'.")
        chosen = [get_run(workspace, name) for name in runs]
        for run in chosen:
            if not get_channel(run.dataset.channel).live or run.dataset.site != found.site:
                raise InputError(f"'{run.name}' is no monitor of the site '{found.site}'.")
        names = tuple(dict.fromkeys(run.name for run in chosen))
        link = Link(register_name=found.name, hazard=hazard, runs=names)
        LINKS.put(write, {f"{found.id}/{hazard}": link if names else None})
        write.detail = {"dataset": found.name, "hazard": hazard, "runs": names}

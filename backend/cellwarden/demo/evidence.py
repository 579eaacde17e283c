"""The demo's safety case. The audit and the sign-off are left to whoever tries it."""

from cellwarden.demo.cell import building as cell
from cellwarden.demo.hazards import building as hazards
from cellwarden.demo.steps import Part
from cellwarden.demo.thermal import building as thermal
from cellwarden.evidence.case import link_hazard
from cellwarden.evidence.distance import Machine, set_machine
from cellwarden.evidence.sweep import SWEEPS, sweep
from cellwarden.hazards.register import list_hazards
from cellwarden.progress import Progress
from cellwarden.workspace.datasets import get_dataset
from cellwarden.workspace.folder import Workspace

# Hazards, by some of their words, and the runs that would stop the robot first.
_GUARDED = {
    "clearing a jammed carton": [cell.FIRST],
    "picking up a dropped part inside the fence": [cell.FIRST, thermal.RUN],
    "checking a blocked light barrier": [thermal.RUN],
}


def build(workspace: Workspace, progress: Progress) -> None:
    if cell.FIRST in SWEEPS.kept(workspace):
        return
    register = list_hazards(workspace, get_dataset(workspace, hazards.DATASET))
    for words, runs in _GUARDED.items():
        for key in [key for key, hazard in register.items() if words in hazard.text][:1]:
            link_hazard(workspace, hazards.DATASET, key, runs)
    for dataset in (cell.CELL, thermal.DATASET):
        set_machine(workspace, dataset, Machine())
    sweep(workspace, cell.FIRST, progress=Part(progress, "Robustness"))

"""The demo workspace: simulated data, and runs really trained on it."""

from dataclasses import dataclass
from pkgutil import resolve_name

from cellwarden.demo.cell.building import is_complete
from cellwarden.jobs.records import Step, list_jobs, new_job
from cellwarden.jobs.running import start_job
from cellwarden.progress import SILENT, Progress
from cellwarden.prose import counted
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import list_runs

TITLE = "Build the demo"
# Each takes the workspace and a `Progress`, and skips what is there already. Quick ones first.
PARTS = [
    "cellwarden.demo.cell.building:build",
    "cellwarden.demo.monitor.building:build",
    "cellwarden.demo.signals.building:build",
    "cellwarden.demo.hazards.building:build",
    "cellwarden.demo.thermal.building:build",
    "cellwarden.demo.procedure.building:build",
    "cellwarden.demo.evidence:build",
    "cellwarden.demo.cell.building:add_the_papers_models",
]


@dataclass(frozen=True)
class Demo:
    summary: str


def start_demo(workspace: Workspace) -> None:
    """Build in the background whatever is still missing."""
    under_way = any(job.title == TITLE and job.state == "running" for job in list_jobs(workspace))
    if not under_way and not is_complete(workspace):
        start_job(workspace, new_job(workspace, TITLE, [Step(kind="demo", arguments={})]))


def build_demo(workspace: Workspace, *, progress: Progress = SILENT) -> Demo:
    """Picks up where an interrupted build stopped."""
    for part in PARTS:
        resolve_name(part)(workspace, progress)
    runs = counted(len(list_runs(workspace)), "run")
    return Demo(f"The demo is ready: {runs}, really trained on short budgets, on synthetic data.")

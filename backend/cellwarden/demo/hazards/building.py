"""The demo's register, with the default model and the paper's LSTM trained on it."""

from cellwarden.demo.hazards.writing import register_csv
from cellwarden.demo.steps import Part, ensure_run
from cellwarden.hazards.experiments import DESIGNS, run_experiments, stored_experiments
from cellwarden.importing.files import import_files
from cellwarden.progress import Progress
from cellwarden.workspace.datasets import find_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import get_run

DATASET, RUN, PAPERS_RUN = "demo-hazards", "demo-precedent", "demo-lstm"
# Far fewer repeats and units than the paper's, to keep the demo short.
_REPEATS = 2
_SMALL = {"units": 64, "length": 45, "epochs": 15, "learning_rate": 0.01}


def build(workspace: Workspace, progress: Progress) -> None:
    if not find_dataset(workspace, DATASET):
        with workspace.scratch() as scratch:
            (scratch / "register.csv").write_bytes(register_csv())
            import_files(workspace, "hazards", scratch / "register.csv", DATASET)
    ensure_run(workspace, DATASET, RUN, progress)
    ensure_run(workspace, DATASET, PAPERS_RUN, progress, model="lstm", settings=_SMALL)
    done = {e.name for e in stored_experiments(workspace, get_run(workspace, PAPERS_RUN)).done}
    if due := [name for name in DESIGNS if name not in done]:
        part = Part(progress, PAPERS_RUN)
        run_experiments(workspace, PAPERS_RUN, repeats=_REPEATS, only=due, progress=part)

import shutil

import pytest

import cellwarden
import work_cycles


@pytest.fixture(scope="session")
def _line_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("line")
    workspace = cellwarden.Workspace(folder / "workspace", user="tester")
    cellwarden.import_files(workspace, "procedure", work_cycles.write_line(folder / "in"), "line")
    cellwarden.train(workspace, "line", "run", settings=work_cycles.QUICK)
    return workspace


@pytest.fixture(scope="session")
def monitor(_line_once):
    return cellwarden.Monitor(_line_once, "run")


@pytest.fixture
def line(_line_once, tmp_path):
    """A copy of a workspace with the dataset 'line' and the run 'run'."""
    return cellwarden.Workspace(shutil.copytree(_line_once.folder, tmp_path / "line"), "tester")

import shutil

import pytest

import cellwarden
import warm_scenes


@pytest.fixture(scope="session")
def warm_folder(tmp_path_factory):
    return warm_scenes.write(tmp_path_factory.mktemp("warm"), raw=True)


@pytest.fixture(scope="session")
def _detected_once(tmp_path_factory, warm_folder):
    workspace = cellwarden.Workspace(tmp_path_factory.mktemp("detected"), user="tester")
    options = {"kelvin_per_count": 0.01}
    cellwarden.import_files(workspace, "thermal", warm_folder, "warm", options=options)
    cellwarden.train(workspace, "warm", "first", settings={"size": "small", "steps": 150})
    return workspace


@pytest.fixture
def detected(_detected_once, tmp_path):
    """A copy of a workspace with the 16-bit dataset 'warm', and the run 'first'."""
    return cellwarden.Workspace(shutil.copytree(_detected_once.folder, tmp_path / "w"), "tester")

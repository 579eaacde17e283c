import io
import shutil
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest
from hypothesis import settings

import cellwarden
import once
import scenes
from cellwarden_app.cli import main

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def workspace(tmp_path):
    return cellwarden.Workspace(tmp_path / "workspace", user="tester")


@pytest.fixture(scope="session")
def scene(tmp_path_factory):
    return once.made(tmp_path_factory, "scene", scenes.write_scene)


@pytest.fixture(scope="session")
def _trained_once(tmp_path_factory, scene):
    def train(folder):
        workspace = cellwarden.Workspace(folder, user="tester")
        cellwarden.import_files(workspace, "cell", scene, "bench", stills_fps=10)
        cellwarden.train(workspace, "bench", "first")

    return cellwarden.Workspace(once.made(tmp_path_factory, "trained", train), user="tester")


@pytest.fixture
def trained(_trained_once, tmp_path):
    """A copy of a workspace with `scene` as the dataset 'bench', and the run 'first'."""
    copy = shutil.copytree(_trained_once.folder, tmp_path / "trained")
    return cellwarden.Workspace(copy, user="tester")


@pytest.fixture(scope="session")
def _evaluated_once(tmp_path_factory, _trained_once):
    def evaluate(folder):
        shutil.copytree(_trained_once.folder, folder)
        cellwarden.evaluate(cellwarden.Workspace(folder, user="tester"), "first")

    return once.made(tmp_path_factory, "evaluated", evaluate)


@pytest.fixture
def evaluated(_evaluated_once, tmp_path):
    """As `trained`, with the run evaluated."""
    return cellwarden.Workspace(shutil.copytree(_evaluated_once, tmp_path / "done"), user="tester")


@pytest.fixture
def cli(monkeypatch):
    """Runs the command line in a workspace, and checks its exit code.

    In this process, which saves a second or more, unless the command starts others or handles a
    token, or `apart` asks for one of its own.
    """

    def here(words):
        monkeypatch.setattr(sys, "argv", ["cellwarden", *words])
        out, err = io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as ended:
            main()
        return subprocess.CompletedProcess(words, ended.value.code, out.getvalue(), err.getvalue())

    def run(workspace, *arguments, code=0, apart=False):
        words = list(map(str, ["-w", workspace.folder, *arguments]))
        if apart or arguments[0] in ("monitor", "--cluster", "label-studio"):
            command = [sys.executable, "-m", "cellwarden_app", *words]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
        else:
            done = here(words)
        assert done.returncode == code, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def real_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data is not beside the checkout")
    return folder

import subprocess
import sys
import zipfile
from pathlib import Path


def test_the_wheel_serves_its_own_pages_outside_the_checkout(
    serve, workspace, tmp_path, monkeypatch
):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(tmp_path)]
    subprocess.run(build, cwd=Path(__file__).parents[2], check=True)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    code = "from cellwarden_app.shipped import CONFIG, PAGES; print(CONFIG, PAGES, sep='\\n')"
    found = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert all(Path(path).is_relative_to(tmp_path / "site") for path in found)

    server = serve(workspace, fresh=True)
    with server.visit() as visit:
        assert "This workspace is empty" in visit.open("home").answer

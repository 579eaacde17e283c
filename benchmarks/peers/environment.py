"""The peer's own virtual environment, made on first use."""

import subprocess
import sysconfig
import venv
from pathlib import Path

PACKAGES = ("anomalib==2.9.0", "onnx")


def peer_python(folder: Path) -> Path:
    """The environment's interpreter. It borrows torch and OpenVINO from the present one, which
    saves gigabytes and puts both sides on the same runtime."""
    paths = sysconfig.get_paths("venv", {"base": str(folder), "platbase": str(folder)})
    python, finished = Path(paths["scripts"], "python"), folder / "installed"
    if not finished.exists():
        venv.create(folder, with_pip=True)
        Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PACKAGES], check=True)
        finished.touch()
    return python

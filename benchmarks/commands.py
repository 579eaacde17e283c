"""A `cellwarden` command from its start to its end, with its own peak memory."""

import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

# A process's peak counts the memory of the one that started it, so a small one starts the command.
_STARTER = """import resource, subprocess, sys
ended = subprocess.run(sys.argv[1:], capture_output=True, text=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, len(ended.stdout.splitlines()))
sys.exit(ended.returncode and ended.stderr)"""
_PEAK_UNITS_A_MB = 2**20 if sys.platform == "darwin" else 2**10


class Cost(NamedTuple):
    seconds: float
    peak_mb: float
    lines: int
    """Of standard output."""

    def __str__(self) -> str:
        return f"{self.seconds:6.1f} s {self.peak_mb:6.0f} MB"


def cost_of(workspace: Path, *arguments: object) -> Cost:
    words = [sys.executable, "-m", "cellwarden_app", "-w", workspace, *arguments]
    started = time.perf_counter()
    said = subprocess.check_output([sys.executable, "-Sc", _STARTER, *map(str, words)])
    peak, lines = map(int, said.split())
    return Cost(time.perf_counter() - started, peak / _PEAK_UNITS_A_MB, lines)

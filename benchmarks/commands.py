"""A `cellwarden` command from its start to its end, with its own peak memory."""

import subprocess
import sys
import time
from pathlib import Path

# A process's peak counts the memory of the one that started it, so a small one starts the command.
_STARTER = """import resource, subprocess, sys
ended = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(ended.returncode and ended.stderr)"""


def cost_of(workspace: Path, *arguments: object) -> str:
    words = [sys.executable, "-m", "cellwarden_app", "-w", workspace, *arguments]
    started = time.perf_counter()
    kilobytes = int(subprocess.check_output([sys.executable, "-Sc", _STARTER, *map(str, words)]))
    return f"{time.perf_counter() - started:6.1f} s {kilobytes / 1024:6.0f} MB"

"""Runs every benchmark in turn, each with its wall time and peak memory.

python benchmarks/everything.py DATA [NAME ...]
"""

import os
import subprocess
import sys
import time
from pathlib import Path

data, *chosen = sys.argv[1:]
ARGUMENTS = {
    "verbs": [],
    "pages": [],
    "workspace": [],
    "exchange": [],
    "evidence": [],
    "studio": [data],
    "data_check": ["speed"],
    "cell": [data],
    "contrastive": [data],
    "thermal": [data],
    "procedure": ["--scoop", f"{data}/procedure/scoop"],
    "signals": [data],
    "hazards": [f"{data}/hazards/ihm.csv"],
    "live": ["--seconds", "600"],
    "camera_health": [data],
    "limits": [],
}

failed = []
for name in chosen or ARGUMENTS:
    print(f"\n== {name}", flush=True)
    script, started = Path(__file__).with_name(f"{name}.py"), time.monotonic()
    _, status, used = os.wait4(subprocess.Popen([sys.executable, script, *ARGUMENTS[name]]).pid, 0)
    print(f"== {time.monotonic() - started:.0f} s; largest process {used.ru_maxrss / 1024:.0f} MB")
    failed += [name] * bool(status)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)

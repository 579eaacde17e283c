import subprocess
import sys
from pathlib import Path


def test_a_killed_or_cramped_command_does_all_or_nothing_and_connects_nowhere(tmp_path):
    script = Path(__file__).with_name("breaking.py")
    done = subprocess.run([sys.executable, script, tmp_path], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr

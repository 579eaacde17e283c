"""Running the monitor as users do, with limits wide enough for a busy machine."""

import json
import subprocess
import sys
import threading
import time

import pytest

import scenes

LOST_S = 4
PATIENT = ("--set", "late_s=30", "--set", f"lost_s={LOST_S}")


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            pytest.fail("it did not come to pass")
        time.sleep(0.02)
    return found


def film(path, *stretches, fps=5):
    """Each stretch is a label of `scenes`, or `covered`, and its number of frames."""
    labels = [label for label, count in stretches for _ in range(count)]
    pictures = [
        scenes.frame(600 + at, label) if label != "covered" else scenes.frame(600 + at) // 20
        for at, label in enumerate(labels)
    ]
    return scenes.write_video(path, pictures, fps)


class Running:
    def __init__(self, workspace, *arguments):
        command = [sys.executable, "-m", "cellwarden_app", "-w", workspace.folder, "monitor"]
        self.process = subprocess.Popen(
            [*map(str, [*command, *arguments]), "--json"],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.printed, self._read = [], 0
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        for line in self.process.stdout:
            self.printed.append(line)

    def shows(self, state, stop, reason=""):
        """The next line that does."""

        def found():
            while self._read < len(self.printed):
                self._read += 1
                line = json.loads(self.printed[self._read - 1])
                if (line["state"], line["stop"]) == (state, stop) and reason in line["reason"]:
                    return line
            assert self.process.poll() is None, "".join(self.printed[-5:])
            return None

        return until(found)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

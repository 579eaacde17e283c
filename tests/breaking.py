"""Kills each writing command at random moments, and lets it run out of room. Prints what broke.

    python tests/breaking.py FOLDER [TRIALS]

Each command runs in a fork of this process, which has imported everything and opened nothing.
"""

import json
import os
import random
import resource
import shutil
import signal
import sys
import time
import traceback
import zipfile
from pathlib import Path

import cellwarden
import scenes
import sensor_tables
from cellwarden.workspace.audit import latest_entries
from cellwarden_app.cli import main

PRELOADED = (
    "evidence.pack.writing importing.files jobs.running workspace.backups workspace.erasing "
    "signals.exchange signals.training signals.evaluating signals.windowed.model hazards.exchange"
)
COMMANDS = [
    "import cell ../stills --name cell --label ok",
    "split cell --move monday test",
    "import hazards ../register.csv --name register",
    "import signals ../tables --name band",
    "train band --name run",
    "evaluate run",
    "case sign-off run",
    "evidence run --out pack.zip",
    "export cell --format coco --out export.zip",
    "backup backup.zip",
    "erase cell monday --reason asked",
]
CONNECTED = 99


def forked(work, folder, kill_after=None):
    """The exit code, and what it wrote to standard error."""
    log = folder.parent / "log"
    if not (child := os.fork()):
        code = 1
        try:
            os.chdir(folder)
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
            sys.addaudithook(
                lambda event, _: (
                    event in ("socket.connect", "socket.getaddrinfo") and os._exit(CONNECTED)
                )
            )
            code = work() or 0
        except SystemExit as ended:
            code = ended.code or 0
        except BaseException:
            traceback.print_exc()
        finally:
            sys.stderr.flush()
            os._exit(code)
    if kill_after is not None:
        time.sleep(kill_after)
        os.kill(child, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), log.read_text()[-600:]


def command(words, room=None):
    def run():
        if room:
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        sys.argv = ["cellwarden", "-w", "workspace", *words.split()]
        main()

    return run


def state(folder):
    """What is recorded and which zips there are, once all of it has verified."""

    def look():
        workspace = cellwarden.Workspace("workspace")
        assert cellwarden.verify(workspace) == []
        zips = sorted(Path().glob("*.zip"))
        assert not any(zipfile.ZipFile(path).testzip() for path in zips)
        actions = [entry.action for entry in latest_entries(workspace, 99)]
        print(json.dumps([actions, list(map(str, zips))]), file=sys.stderr)

    return forked(look, folder)


def trial(words, before, after, root, **how):
    """What is wrong after one broken attempt, or None."""
    folder = shutil.copytree(root / "before", root / "trial")
    try:
        code, said = forked(command(words, how.get("room")), folder, how.get("kill_after"))
        if code not in (0, 2, -signal.SIGKILL):
            return f"exit {code}: {said}"
        found = state(folder)
        if found == before and code:
            forked(command(words), folder)
            found = state(folder)
        return None if found == after else f"exit {code}, then {found}"
    finally:
        shutil.rmtree(folder)


def break_all(root, trials):
    for module in PRELOADED.split():
        __import__(f"cellwarden.{module}")
    scenes.write_stills(root / "stills", "monday", range(30))
    scenes.write_stills(root / "stills", "tuesday", range(30, 60))
    sensor_tables.session(root / "tables")
    (root / "register.csv").write_text("description,risk_index\nThe arm strikes a fitter,5\n")
    (root / "after").mkdir()
    rng, after = random.Random(0), state(root / "after")
    for words in COMMANDS:
        shutil.rmtree(root / "before", ignore_errors=True)
        shutil.copytree(root / "after", root / "before")
        started = time.monotonic()
        assert (done := forked(command(words), root / "after"))[0] == 0, (words, done)
        seconds, before, after = time.monotonic() - started, after, state(root / "after")
        assert after[0] == 0, after
        assert after != before, words
        for _ in range(trials):
            kill, room = rng.uniform(0.3, 1) * seconds, int(10 ** rng.uniform(3, 6.5))
            for how in ({"kill_after": kill}, {"room": room}):
                if fault := trial(words, before, after, root, **how):
                    print(f"{words}, {how}: {fault}", flush=True)


if __name__ == "__main__":
    break_all(Path(sys.argv[1]).absolute(), int(sys.argv[2]) if sys.argv[2:] else 1)

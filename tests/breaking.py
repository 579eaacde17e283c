"""Kills each writing command once, and lets it run out of room once. Prints what broke.

    python tests/breaking.py FOLDER

Each command runs in a fork of this process, which has imported everything and opened nothing.
benchmarks/breaking.py makes many such trials, of more commands and on a disk that is really full.
"""

import json
import os
import random
import re
import resource
import shutil
import signal
import sys
import time
import traceback
import zipfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import cellwarden
import scenes
import sensor_tables
from cellwarden.access.accounts import get_access
from cellwarden.workspace.audit import latest_entries
from cellwarden.workspace.store import named_media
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
    "export cell --format coco --out empty",
    "backup backup.zip",
    "-w restored restore backup.zip",
    "erase cell monday --reason asked",
]
CONNECTED = 99


def forked(work, folder, log, kill_after=None):
    """The exit code, and what it wrote to standard error."""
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


def command(root, words, largest_file=None):
    def run():
        if largest_file:
            resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
        sys.argv = ["cellwarden", "-w", "workspace", *words.replace("../", f"{root}/").split()]
        main()

    return run


def look():
    """What is recorded and what lies beside the workspace, once all of it has verified."""
    workspace = cellwarden.Workspace("workspace")
    assert cellwarden.verify(workspace) == []
    assert not any(zipfile.ZipFile(path).testzip() for path in Path().glob("*.zip"))
    with workspace.read() as db:
        unrecorded = {path.name for path in Path().glob("workspace/media/*/*")} - {*named_media(db)}
    assert not unrecorded, f"{len(unrecorded)} files in media/ are in no record"
    beside = [path for path in Path().rglob("*") if path.parts[0] != "workspace"]
    files = [path for path in beside if path.is_file() and ".cellwarden-" not in str(path)]
    actions = [entry.action for entry in latest_entries(workspace, 999)]
    accounts = [*get_access(workspace).accounts]
    print(json.dumps([len(actions), actions[0], len(files), accounts]), file=sys.stderr)


@dataclass
class Bench:
    root: Path
    disk: Path
    """Where trials are made."""
    repeated: int = 0

    def run(self, work, folder, kill_after=None):
        return forked(work, folder, self.root / "log", kill_after)

    def trial(self, words, before, after, kill_after=None, largest_file=None, free=None):
        """What is wrong after one broken attempt, or None."""
        folder = shutil.copytree(self.root / "before", self.disk / "trial")
        try:
            with filled(self.disk, free):
                code, said = self.run(command(self.root, words, largest_file), folder, kill_after)
            named = code == 2 and re.search("No space left|too large", said)
            if not named and code not in (0, -signal.SIGKILL):
                return f"exit {code}: {said}"
            found = self.run(look, folder)
            if found == before and code:
                self.repeated += 1
                self.run(command(self.root, words), folder)
                found = self.run(look, folder)
                if drafts := list(folder.rglob(".cellwarden-*/draft")):
                    return f"left {drafts[0]}"
            elif found == after and code == 2:
                return f"did its work, but said: {said}"
            return None if found == after else f"exit {code}, then {found}"
        finally:
            shutil.rmtree(folder)

    def break_all(self, commands, attempts):
        """`attempts` gives ways to break a command, from its seconds and the bytes that it adds."""
        whole = self.root / "after"
        after = self.run(look, whole)
        for words in commands:
            shutil.rmtree(self.root / "before", ignore_errors=True)
            shutil.copytree(whole, self.root / "before")
            started, had = time.monotonic(), size(whole)
            assert (done := self.run(command(self.root, words), whole))[0] == 0, (words, done)
            seconds, before, after = time.monotonic() - started, after, self.run(look, whole)
            assert after[0] == 0, after
            assert after != before, words
            for how in attempts(words, seconds, size(whole) - had):
                yield words, how, self.trial(words, before, after, **how)


@contextmanager
def filled(disk, free):
    """With only `free` bytes left on it, unless that is None."""
    with (disk / "filler").open("wb") as filler:
        if free is not None:
            os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(disk).free - free)
        yield
        filler.truncate(0)


def size(folder):
    return sum(path.stat().st_size for path in folder.rglob("*"))


def prepare(root):
    for module in PRELOADED.split():
        __import__(f"cellwarden.{module}")
    scenes.write_stills(root / "stills", "monday", range(30))
    scenes.write_stills(root / "stills", "tuesday", range(30, 60))
    sensor_tables.session(root / "tables")
    (root / "register.csv").write_text("description,risk_index\nThe arm strikes a fitter,5\n")
    (root / "after" / "empty").mkdir(parents=True)


if __name__ == "__main__":
    prepare(root := Path(sys.argv[1]).absolute())
    rng = random.Random(0)

    def once(words, seconds, added):
        yield {"kill_after": rng.uniform(0.3, 1) * seconds}
        yield {"largest_file": int(10 ** rng.uniform(3, 6.5))}

    for words, how, fault in Bench(root, root).break_all(COMMANDS, once):
        if fault:
            print(f"{words}, {how}: {fault}", flush=True)

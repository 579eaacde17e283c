"""A copy of a workspace while it is in use, and the way back."""

import math
import shutil
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cellwarden.errors import InputError
from cellwarden.media.drafts import new_file, new_folder
from cellwarden.media.zips import DAMAGE, open_zip
from cellwarden.progress import SILENT, Progress
from cellwarden.prose import counted
from cellwarden.workspace.audit import latest_entries
from cellwarden.workspace.folder import DATABASE, Workspace
from cellwarden.workspace.runs import list_runs
from cellwarden.workspace.store import named_media
from cellwarden.workspace.verifying import verify

# Recorded files are chosen by the record. These are of no use once their process has ended.
_NOT_AS_FOUND = ("media", "runs", "scratch", "jobs", "live/running")


@dataclass(frozen=True)
class Copied:
    path: str
    files: int
    entry: int
    """The last audit entry in it."""

    @property
    def summary(self) -> str:
        return f"{self.path} holds {counted(self.files, 'file')}, up to audit entry {self.entry}."


def backup(workspace: Workspace, out: str | Path, *, progress: Progress = SILENT) -> Copied:
    """One zip, readable by its owner alone: it holds the signing key and the password hashes."""
    workspace.allow("backup")
    out, home = Path(out).expanduser().absolute(), workspace.folder
    if out.resolve().is_relative_to(home.resolve()):
        raise InputError(f"{out}: a backup belongs outside the workspace.")
    with workspace.scratch() as scratch, new_file(out) as draft:
        workspace.copy_database(scratch)
        copy = Workspace(scratch, workspace.user)
        with copy.read() as db:
            recorded = list(map(workspace.media.path, named_media(db)))
            for run in list_runs(copy):
                recorded += [home / "runs" / str(run.id) / name for name in run.record.files]
            [last] = latest_entries(copy, 1)
        skipped = [home / name for name in _NOT_AS_FOUND]
        folders = [folder for folder in home.iterdir() if folder.is_dir() and folder not in skipped]
        draft.touch(0o600)
        with zipfile.ZipFile(draft, "w", strict_timestamps=False) as archive:
            for file in scratch.glob(f"{DATABASE}*"):
                archive.write(file, file.name, zipfile.ZIP_DEFLATED, 1)
            for file in progress.track("Copying", recorded):
                archive.write(file, file.relative_to(home))
            for file in (file for folder in folders for file in folder.rglob("*")):
                with suppress(FileNotFoundError):  # a working file that has just gone
                    if file.is_file() and not any(map(file.is_relative_to, skipped)):
                        archive.write(file, file.relative_to(home))
            files = len(archive.namelist())
    return Copied(str(out), files, last.seq)


def restore(source: str | Path, folder: str | Path, *, progress: Progress = SILENT) -> Copied:
    """Into a new or empty folder, and only if the backup verifies."""
    folder = Path(folder).expanduser().absolute()
    with new_folder(folder) as draft:
        files = _unpack(Path(source).expanduser(), draft, progress)
        for secret in draft.glob("secrets/*"):
            secret.parent.chmod(0o700)
            secret.chmod(0o600)
        try:
            faults = verify(restored := Workspace(draft), progress)
        except InputError as error:
            faults = [str(error).removeprefix(f"{draft}: ")]
        if faults:
            fault = faults[0].replace(f"{draft}/", "")
            raise InputError(f"{source}: the backup does not match its record. {fault}")
        [last] = latest_entries(restored, 1)
    return Copied(str(folder), files, last.seq)


def _unpack(source: Path, folder: Path, progress: Progress) -> int:
    try:
        with open_zip(source, str(source), math.inf, math.inf) as archive:
            members = archive.infolist()
            if DATABASE not in archive.namelist():
                raise InputError(f"{source}: not a backup of a workspace.")
            size = sum(member.file_size for member in members)
            if size > shutil.disk_usage(folder).free:
                raise InputError(f"{source}: No space left for its {size / 2**20:,.0f} MB.")
            for member in progress.track("Unpacking", members):
                archive.extract(member, folder)  # which keeps every name inside the folder
            return len(members)
    except DAMAGE as error:
        raise InputError(f"{source}: the backup cannot be read ({error}).") from None

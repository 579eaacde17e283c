"""Removing a recording's files on request. Its rows stay, so the chain still verifies."""

import re
import shutil
from dataclasses import dataclass

from pydantic import BaseModel

from cellwarden.errors import InputError
from cellwarden.items import TEST
from cellwarden.monitor.clips import stops_folder
from cellwarden.prose import counted
from cellwarden.workspace.datasets import AMONG, get_dataset, id_list, list_datasets, list_items
from cellwarden.workspace.folder import ERASING, Workspace
from cellwarden.workspace.records import Ledger
from cellwarden.workspace.runs import list_runs
from cellwarden.workspace.store import named_media

# A stop's frames and rows join a dataset under the start of the stop's id.
_FROM_A_STOP = re.compile(r"stop-[0-9-]{10}-([0-9a-f]{8})")


class Erasure(BaseModel, frozen=True):
    reason: str


@dataclass(frozen=True)
class Erased:
    recording: str
    items: int
    files: int
    datasets: list[str]
    """All that held it: a recording that was imported twice goes from both."""
    runs: list[str]
    """Those that learned from it."""

    @property
    def summary(self) -> str:
        said = f"Erased '{self.recording}' from {', '.join(self.datasets)}: "
        said += f"{counted(self.files, 'file')}. Backups, exports and packs keep their copies."
        if self.runs:
            said += f" These runs learned from it, and hold traces of it: {', '.join(self.runs)}."
        return said


def erase_recording(workspace: Workspace, dataset: str, recording: str, reason: str) -> Erased:
    """It cannot be undone. Names, labels, scores and hashes stay in the record."""
    if not 0 < len(reason.strip()) <= 1000:
        raise InputError("Give the reason for the erasure, in at most 1,000 characters.")
    with workspace.write("erase") as write:
        found = get_dataset(workspace, dataset)
        asked = list_items(workspace, found, recording=recording)
        if not asked:
            raise InputError(f"'{found.name}' has no recording named '{recording}'.")
        copies = write.db.execute(
            f"""
            WITH asked AS (FROM present WHERE id {AMONG})
            SELECT id, dataset, name FROM present
            WHERE sha256 IN (SELECT sha256 FROM asked) OR video IN (SELECT video FROM asked)
            """,
            [id_list(item.id for item in asked)],
        ).fetchall()
        ids, holders = {copy[0] for copy in copies}, {copy[1] for copy in copies}
        runs = [
            run.name
            for run in list_runs(workspace)
            if run.dataset.id in holders
            and any(i.id in ids and i.split != TEST for i in list_items(workspace, run.dataset))
        ]
        touched = [other for other in list_datasets(workspace) if other.id in holders]
        before = named_media(write.db)
        write.append("erased", ((item,) for item in sorted(ids)))
        for other in touched:
            erasures = Ledger("erasure", Erasure, teaches=bool(runs))
            erasures.put(write, {recording: Erasure(reason=reason.strip())}, other)
        write.detail = {"dataset": found.name, "recording": recording, "reason": reason.strip()}
        gone = before.keys() - named_media(write.db).keys()
        for stop in {stop for *_, name in copies for stop in _FROM_A_STOP.findall(name)}:
            for clip in stops_folder(workspace.folder).glob(f"{stop}*"):
                shutil.rmtree(clip)
        # Added to, since an erasure that was cut short may still be listed.
        with (workspace.folder / ERASING).open("a") as listed:
            print(*gone, file=listed)
    workspace.finish_erasing()
    return Erased(recording, len(ids), len(gone), [other.name for other in touched], runs)

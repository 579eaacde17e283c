"""The latents of test frames, kept by encoder: runs that share an encoder share these too."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np
from numpy.typing import NDArray

from cellwarden.workspace.derived import load_derived, save_derived
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import Run, run_folder

Latents = dict[int, NDArray[np.float32]]
"""By the id of the item."""


@dataclass(frozen=True)
class Member:
    """One contrastive encoder of a run."""

    run: Run
    name: str
    place: PurePosixPath
    """Of its files, within the run's."""
    fingerprint: str

    def folder(self, workspace: Workspace) -> Path:
        return run_folder(workspace, self.run) / self.place


def members(run: Run) -> list[Member]:
    """In the order in which their latents are joined. Other models have none."""
    if run.dataset.channel != "cell":
        return []
    settings = run.record.settings
    weights = sorted(
        (path.parent, sha256)
        for file, sha256 in run.record.files.items()
        if (path := PurePosixPath(file)).match("model/encoder-*/weights.safetensors")
    )
    names = settings.get("encoders") or [settings.get("encoder")]
    return [Member(run, name, *found) for name, found in zip(names, weights, strict=False)]


def kept_latents(workspace: Workspace, member: Member) -> Latents:
    kept = load_derived(workspace, _name(member))
    return dict(zip(kept["ids"].tolist(), kept["latents"], strict=True)) if kept else {}


def keep_member_latents(workspace: Workspace, member: Member, latents: Latents) -> None:
    if both := kept_latents(workspace, member) | latents:
        save_derived(workspace, _name(member), {"ids": list(both), "latents": list(both.values())})


def keep_latents(
    workspace: Workspace, run: Run, latents: Mapping[int, NDArray[np.float32] | None]
) -> None:
    """Keep the latents of a run's verdicts, by item, so that no encoder need run again."""
    for at, member in enumerate(members(run)):
        own = {i: both[2 * at : 2 * at + 2] for i, both in latents.items() if both is not None}
        keep_member_latents(workspace, member, own)


def _name(member: Member) -> str:
    # The record is a workspace's own word, so only letters and digits of it may name a file.
    return "latents-" + "".join(filter(str.isalnum, member.fingerprint))

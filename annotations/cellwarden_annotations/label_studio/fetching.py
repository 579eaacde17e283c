"""Annotations, from the server into the record under their authors' names. Each counts once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from cellwarden.errors import InputError
from cellwarden.formats import label_studio
from cellwarden.formats.pairing import Pictures
from cellwarden.formats.settling import annotation
from cellwarden.media.sources import Source
from cellwarden.progress import SILENT, Progress
from cellwarden.prose import counted
from cellwarden.registry import WITH_FRAMES, require
from cellwarden.workspace.datasets import get_dataset, list_items
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.label_states import count_states
from cellwarden.workspace.labels import LABEL_STUDIO, NewLabel, add_labels
from cellwarden_annotations.classes import Classes, by_boxes, list_classes
from cellwarden_annotations.label_studio.projects import find_project
from cellwarden_annotations.label_studio.server import connect


@dataclass(frozen=True)
class Fetched:
    project: int
    url: str
    """The project's page."""
    annotations: int
    """New ones, and those that were changed since the last fetch."""
    already_there: int
    authors: tuple[str, ...]
    in_doubt: int
    """Frames of the dataset on which people disagree. They have no label until a review."""
    strangers: int
    """Annotations of pictures that the dataset does not have."""

    @property
    def summary(self) -> str:
        said = [f"Fetched {counted(self.annotations, 'new annotation')} from Label Studio."]
        if self.already_there:
            said.append(f"{self.already_there:,} had been fetched before.")
        if self.authors:
            said.append(f"Annotators: {', '.join(self.authors)}.")
        if self.in_doubt:
            said.append(f"People disagree on {counted(self.in_doubt, 'frame')}: review them.")
        if self.strangers:
            said.append(f"Left out {self.strangers:,} on pictures that the dataset does not have.")
        return " ".join(said)


def fetch(
    workspace: Workspace,
    dataset: str,
    url: str | None = None,
    token: str | None = None,
    *,
    new_labels: bool = False,
    progress: Progress = SILENT,
) -> Fetched:
    """Take every submitted annotation, or none. `new_labels` lets in labels that are new here."""
    found = get_dataset(workspace, dataset)
    require(WITH_FRAMES, found.channel, found.name, "Label Studio")
    progress.step("Connecting")
    with connect(url, token) as server:
        project = find_project(server, found)
        if not project:
            raise InputError(
                f"{server.url} has no project for '{found.name}'. Send its frames first, or give "
                f"the address of a project's page, such as {server.page_of(1)}."
            )
        tasks = [t for t in server.tasks(project, progress) if t["annotations"]]
        users = {str(user.id): user.email or "" for user in server.sdk.users.list()}

    progress.step("Saving")
    page = server.page_of(project.id)
    marks = label_studio.read(Source(Path(), page, Path(), PurePosixPath("tasks")), tasks, users)
    paired = Pictures([], list_items(workspace, found)).pair(marks)
    said = []
    for item, own in paired.stored.items():
        size, picture = (item.width, item.height), workspace.media.path(item.sha256)
        for mark in own:
            if new := annotation(mark, item.id, size, picture, by_boxes=by_boxes(found)):
                said.append((mark.place, new))
    if not new_labels:
        _refuse_unknown(said, list_classes(workspace, found), found.name)

    with workspace.write("fetch from Label Studio") as write:
        added = add_labels(write, found, (new for _, new in said), LABEL_STUDIO)
        write.detail = {"dataset": found.name, "project": page, "annotations": len(added)}
        now = count_states(workspace, replace(found, version=write.entry), by_boxes=by_boxes(found))
    return Fetched(
        project.id,
        page,
        len(added),
        len(said) - len(added),
        tuple(sorted({new.annotator or "" for _, new in said})),
        now.clashing,
        len(paired.missing),
    )


def _refuse_unknown(said: Sequence[tuple[str, NewLabel]], classes: Classes, dataset: str) -> None:
    """Label Studio stores any label that it is given, so a slip of the pen would become a class."""
    for place, new in said:
        given = [(box.label, classes.boxes) for box in new.boxes or ()]
        for name, known in [*given, (new.label, classes.labels)] if new.label else given:
            if name not in known:
                raise InputError(
                    f"{place}: '{name}' is not a label of '{dataset}', which has "
                    f"{', '.join(known)}. Nothing was fetched. Correct it in Label Studio, or "
                    "accept new labels (--new-labels)."
                )

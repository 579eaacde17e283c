"""Whether a run's explanations hold: its maps against known intruders, and its bystanders."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import mean, median

import numpy as np

from cellwarden.analysis.explainer import Explainer
from cellwarden.analysis.latents import unseen_test_frames
from cellwarden.errors import InputError
from cellwarden.evaluation.pointing import (
    ExplanationCheck,
    Pointing,
    box_region,
    points_at,
    widened,
)
from cellwarden.items import BYSTANDER, OK, Box, Item
from cellwarden.media.images import Mask, read_mask, read_picture, resize_mask
from cellwarden.picking import evenly
from cellwarden.progress import SILENT, Progress
from cellwarden.registry import require
from cellwarden.viewing import Viewer
from cellwarden.workspace.datasets import get_dataset
from cellwarden.workspace.derived import load_derived, save_derived
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.labels import list_boxes, list_points
from cellwarden.workspace.runs import Run

DEFAULT_FRAMES = 30


def explain(workspace: Workspace, run: str, picture: str | Path) -> Explainer:
    """The verdict of `run` on a picture file, ready to give its maps."""
    return Explainer(workspace, _viewer(workspace, run), read_picture(Path(picture).expanduser()))


def check_explanations(
    workspace: Workspace,
    run: str,
    *,
    masks: str | Path | None = None,
    frames: int = DEFAULT_FRAMES,
    progress: Progress = SILENT,
) -> ExplanationCheck:
    """Measure on up to `frames` test frames with an intruder, and as many with a bystander.

    An intruder's place comes from the folder `masks`, which holds a picture named like each
    frame; without one, from the frames' boxes, or else their points.
    """
    if frames < 1:
        raise InputError(f"frames: it takes at least 1, not {frames}.")
    progress.step("Loading the model")
    viewer = _viewer(workspace, run)
    trained = viewer.monitor.run
    with workspace.read():
        dataset = get_dataset(workspace, trained.dataset.name)
        test = unseen_test_frames(workspace, trained)
        boxes, points = list_boxes(workspace, dataset), list_points(workspace, dataset)

    def explainer(frame: Item) -> Explainer:
        return Explainer(workspace, viewer, workspace.media.picture(frame.sha256), frame.id)

    unsafe = [frame for frame in test if frame.label != OK]
    outlined = {f: at for f in unsafe if (at := _boxes(boxes.get(f.id, ()), bystanders=False))}
    dots = {f: [Box("", *p, p[0] + 1, p[1] + 1)] for f in unsafe if (p := points.get(f.id))}
    regions: dict[Item, Callable[[], Mask]] = (
        _masks_in(Path(masks).expanduser(), unsafe)
        if masks
        else {
            f: partial(box_region, own, f.width, f.height) for f, own in (dots | outlined).items()
        }
    )
    found: dict[str, list[tuple[int, bool, float]]] = {}
    chances, intruders, bystanders, moves = [], {}, {}, "score"
    marked = evenly([frame for frame in unsafe if frame in regions], frames)
    for frame in progress.track("Explaining frames with an intruder", marked):
        if not (region := regions[frame]()).any():
            continue
        own = explainer(frame)
        for drawn in map(own.map, own.kinds):
            hit = points_at(drawn.values, region)
            found.setdefault(drawn.kind, []).append((frame.id, hit, drawn.ms))
        chances.append(_chance(region, viewer.mask))
        if masks or frame in outlined:  # a point does not say how much to take out
            intruders[frame.id], moves = own.without(region).moved, own.moves
    passed = {f: by for f in test if (by := _boxes(boxes.get(f.id, ()), bystanders=True))}
    for frame in progress.track("Taking out bystanders", evenly(list(passed), frames)):
        own, region = explainer(frame), box_region(passed[frame], frame.width, frame.height)
        bystanders[frame.id], moves = own.without(region).moved, own.moves

    check = ExplanationCheck(
        run=trained.name,
        dataset_version=dataset.version,
        pointing=[
            Pointing(
                map=kind,
                hits=[item for item, hit, _ in results if hit],
                misses=[item for item, hit, _ in results if not hit],
                ms=median(ms for _, _, ms in results),
            )
            for kind, results in found.items()
        ],
        chance=mean(chances) if chances else None,
        moves=moves,
        intruders=intruders,
        bystanders=bystanders,
    )
    save_derived(workspace, f"explained-{trained.id}", {"check": check.model_dump_json()})
    return check


def latest_check(workspace: Workspace, run: Run) -> ExplanationCheck | None:
    kept = load_derived(workspace, f"explained-{run.id}")
    return ExplanationCheck.model_validate_json(str(kept["check"])) if kept else None


def _boxes(boxes: Sequence[Box], *, bystanders: bool) -> list[Box]:
    return [box for box in boxes if (box.label == BYSTANDER) == bystanders]


def _masks_in(folder: Path, frames: Sequence[Item]) -> dict[Item, Callable[[], Mask]]:
    def read(file: Path, frame: Item) -> Mask:
        return resize_mask(read_mask(file), frame.width, frame.height)

    files = {file.stem: file for file in sorted(folder.rglob("*")) if file.is_file()}
    named = {frame: files[stem] for frame in frames if (stem := Path(frame.name).stem) in files}
    if not named:
        such_as = f", such as {Path(frames[0].name).stem}.png" if frames else ""
        raise InputError(f"{folder}: no mask there is named like an unsafe test frame{such_as}.")
    return {frame: partial(read, file, frame) for frame, file in named.items()}


def _chance(region: Mask, watched: Mask | None) -> float:
    near = widened(region)
    return float(
        np.mean(near if watched is None else near[resize_mask(watched, *near.shape[::-1])])
    )


def _viewer(workspace: Workspace, run: str) -> Viewer:
    viewer = Viewer(workspace, run)
    require(("cell",), viewer.monitor.channel.name, run, "An explanation")
    return viewer

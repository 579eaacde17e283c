"""Fitting a detector, and choosing its confidence cut on validation frames."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from cellwarden.cluster.spreading import spread
from cellwarden.errors import InputError
from cellwarden.evaluation.alarm import AlarmRule
from cellwarden.evaluation.headline import Figure
from cellwarden.evaluation.splits import assign
from cellwarden.items import LEARNING_SPLITS, TRAIN, VAL, Box, Item
from cellwarden.media.raw import GreyRange
from cellwarden.models import Model
from cellwarden.parallel import in_threads
from cellwarden.parts import Lesson
from cellwarden.picking import evenly
from cellwarden.progress import Progress
from cellwarden.prose import counted, percent
from cellwarden.thermal.augmentation import COPIES, augmented
from cellwarden.thermal.boxes import Boxes
from cellwarden.thermal.cut import choose_cut
from cellwarden.thermal.detector import Detector, DetectorSettings, Example, Examples
from cellwarden.thermal.grey import to_grey
from cellwarden.thermal.precision import mean_ap, rank, recall
from cellwarden.thermal.roles import Roles
from cellwarden.workspace.datasets import list_items
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.labels import list_boxes
from cellwarden.workspace.originals import GREY_RANGES
from cellwarden.workspace.runs import Trained

RANGES_FILE = "grey-ranges.json"
# A gigabyte of frames in memory. Beyond it, every second or third is taken.
MOST_PIXELS = 2**30
MOST_VALIDATION_FRAMES = 200
# The command's start, the cut and saving, which the detector's own time must leave room for.
_AROUND_S, _AROUND_SHARE = 4.0, 0.15
_HELD_OUT = {TRAIN: 0.85, VAL: 0.15}


class _Ranges(BaseModel, frozen=True):
    by_unit: dict[str, GreyRange]


def train(lesson: Lesson) -> Trained:
    started = time.monotonic()
    workspace, dataset, progress = lesson.workspace, lesson.dataset, lesson.progress
    with workspace.read():
        boxes = list_boxes(workspace, dataset)
        frames = [
            i for i in list_items(workspace, dataset, splits=LEARNING_SPLITS) if i.id in boxes
        ]
        ranges = GREY_RANGES.values(workspace, dataset)
    if not any(boxes[frame.id] for frame in frames):
        raise InputError(
            f"'{dataset.name}' has no box outside its test split. "
            "Draw some in the studio, or import them as YOLO, COCO or VOC."
        )
    learned, held = _parted(frames, boxes)
    detector, examples = fit(
        workspace, lesson.model, lesson.settings, learned, held, boxes, started, progress
    )
    truth = [example.boxes for example in examples.validation]
    found = [
        detector.detect(example.grey).boxes
        for example in progress.track("Choosing the confidence cut", examples.validation)
    ]
    roles = Roles.of(examples.classes)
    cut = choose_cut(truth, found, roles)
    caught, people = recall([roles.people_in(t) for t in truth], [f.over(cut) for f in found])
    ap50 = mean_ap(rank(truth, found))[0]

    progress.step("Saving")
    detector.save(lesson.folder / "model")
    (lesson.folder / RANGES_FILE).write_text(_Ranges(by_unit=ranges).model_dump_json())
    shown = (
        f"which finds {percent(caught / people)} of the {people:,} people in validation frames"
        if people
        else "a cautious guess, since no validation frame shows a person"
    )
    warning = " Do not rely on it: give it more boxes or more time." * (caught < people / 2)
    return Trained(
        rule=AlarmRule(threshold=cut, fps=lesson.alarm.fps),
        said=f"A box counts from a confidence of {cut:g}, {shown}.{warning}",
        validation=Figure(title="AP50", value=None if np.isnan(ap50) else ap50),
        facts=detector.facts
        | {
            "People": ", ".join(roles.people) or "no class",
            "Robots": ", ".join(roles.robots) or "no class",
            "Learned from": counted(len(examples.train), "frame"),
            "Validated on": counted(len(examples.validation), "frame"),
        }
        | {f"Grey range ({unit})": own.describe(unit) for unit, own in ranges.items()},
    )


def fit(
    workspace: Workspace,
    model: type[Model],
    settings: DetectorSettings,
    learned: Sequence[Item],
    held: Sequence[Item],
    boxes: Mapping[int, Sequence[Box]],
    started: float,
    progress: Progress,
) -> tuple[Detector, Examples]:
    """`started` is when the time budget began, on `time.monotonic`."""

    def read(frame: Item) -> Example:
        grey = to_grey(workspace.media.picture(frame.sha256))
        return Example(grey, Boxes.drawn(boxes[frame.id]).within(frame.width, frame.height))

    copies = COPIES * settings.paper_augmentation
    pixels = (1 + copies) * sum(frame.width * frame.height for frame in learned)
    learned = learned[:: max(1, -(-pixels // MOST_PIXELS))]
    held = evenly(held, MOST_VALIDATION_FRAMES)
    examples = list(in_threads(read, progress.track("Reading frames", [*learned, *held])))
    train, validation = examples[: len(learned)], examples[len(learned) :]
    rng = np.random.default_rng(settings.seed)
    train += [augmented(example, rng) for example in train * copies]
    left_s = None
    if settings.minutes:
        seconds = 60 * settings.minutes
        left_s = started + seconds - min(_AROUND_S, _AROUND_SHARE * seconds) - time.monotonic()
    classes = sorted({label for example in train for label in example.boxes.labels.tolist()})
    given = Examples(classes, train, validation)
    work = partial(_fit_within, model, given, left_s)
    [(detector, facts)] = spread(work, [settings], "Training", progress, workspace.media)
    detector.facts = facts  # a detector that comes from a worker has only what it saves
    return detector, given


def _fit_within(
    model: type[Model],
    examples: Examples,
    left_s: float | None,
    settings: DetectorSettings,
    progress: Progress,
) -> tuple[Detector, dict[str, str | int | float]]:
    """A worker has a clock of its own."""
    deadline = None if left_s is None else time.monotonic() + left_s
    detector = model.fit(replace(examples, deadline=deadline), settings, progress)
    return detector, detector.facts


def read_ranges(folder: Path) -> dict[str, GreyRange]:
    """Those of the run's dataset, by unit."""
    return _Ranges.model_validate_json((folder / RANGES_FILE).read_bytes()).by_unit


def _parted(
    frames: Sequence[Item], boxes: Mapping[int, Sequence[Box]]
) -> tuple[list[Item], list[Item]]:
    """To learn from, and to validate on. Where a side has no box, recordings are dealt anew."""

    def parts(splits: Mapping[int, str | None]) -> tuple[list[Item], list[Item]]:
        learned = [f for f in frames if splits[f.id] in LEARNING_SPLITS and splits[f.id] != VAL]
        return learned, [f for f in frames if splits[f.id] == VAL]

    unsplit = [frame._replace(split=None) for frame in frames]
    for learned, held in (
        parts({f.id: f.split for f in frames}),
        parts(assign(unsplit, _HELD_OUT)),
    ):
        if all(any(boxes[frame.id] for frame in part) for part in (learned, held)):
            return learned, held
    return list(frames), []

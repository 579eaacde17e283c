"""Evaluating a detector on its dataset's test split."""

from collections.abc import Iterator, Sequence

import numpy as np

from cellwarden.evaluation.alarm import LONGEST_STEP_S
from cellwarden.evaluation.headline import Tally
from cellwarden.evaluation.splits import find_leaks
from cellwarden.items import KO, LEARNING_SPLITS, OK, TEST, Item
from cellwarden.parts import Assessed, about
from cellwarden.progress import Progress
from cellwarden.prose import counted, duration
from cellwarden.scoring import Monitor
from cellwarden.thermal.boxes import Boxes
from cellwarden.thermal.detector import Timing
from cellwarden.thermal.misses import Misses, missed_people
from cellwarden.thermal.paper_split import latest_paper_split
from cellwarden.thermal.precision import rank
from cellwarden.thermal.report import Precision, Report, Times
from cellwarden.thermal.results import Result, to_table
from cellwarden.thermal.roles import Roles
from cellwarden.thermal.scoring import ThermalJudge, layout_of
from cellwarden.thermal.separation import Separation
from cellwarden.thermal.tallying import tally_of
from cellwarden.workspace.datasets import Dataset, list_items
from cellwarden.workspace.labels import list_boxes
from cellwarden.workspace.runs import Scored

__all__ = ["Report", "assess", "held_out_frames", "unbroken"]


def held_out_frames(
    monitor: Monitor, dataset: Dataset
) -> tuple[list[Item], dict[int, Boxes], list[str]]:
    """The labelled test frames that the run did not learn from, their boxes, and any leaks."""
    workspace, then = monitor.workspace, monitor.run.dataset
    with workspace.read():
        taught, boxes = list_boxes(workspace, then), list_boxes(workspace, dataset)
        learned = [i for i in list_items(workspace, then, splits=LEARNING_SPLITS) if i.id in taught]
        in_test = [i for i in list_items(workspace, dataset, splits=[TEST]) if i.id in boxes]
    learned_ids = {item.id for item in learned}
    frames = [item for item in in_test if item.id not in learned_ids]
    leaks = [str(leak) for leak in find_leaks(learned + frames)]
    if moved := len(in_test) - len(frames):
        leaks.append(f"Left out: {counted(moved, 'test frame')} that this run learned from.")
    return frames, {frame.id: Boxes.drawn(boxes[frame.id]) for frame in frames}, leaks


def unbroken(frames: Sequence[Item]) -> Iterator[list[Item]]:
    """Stretches that can be followed as a video. A still with no time stands alone."""
    stretch: list[Item] = []
    for frame in frames:
        if stretch and not _follows(stretch[-1], frame):
            yield stretch
            stretch = []
        stretch.append(frame)
    if stretch:
        yield stretch


def _follows(last: Item, frame: Item) -> bool:
    if last.recording != frame.recording or last.time_s is None or frame.time_s is None:
        return False
    return 0 < frame.time_s - last.time_s <= LONGEST_STEP_S


def assess(monitor: Monitor, dataset: Dataset, progress: Progress) -> Assessed:
    frames, truth, leaks = held_out_frames(monitor, dataset)
    layout, cut = layout_of(monitor), monitor.rule.threshold
    # A person of a class that the run never learned is still a person missed.
    labels = {label for boxes in truth.values() for label in boxes.labels.tolist()}
    roles = Roles.of(sorted({*monitor.model.classes, *labels}))
    results: list[Result] = []
    timings = []
    for stretch in unbroken(frames):
        judge = ThermalJudge(monitor.model, layout, cut)
        ideal = Separation(layout.model_copy(update={"hold_s": 0}), roles, cut)
        for frame in stretch:
            progress.step("Judging test frames", len(results), len(frames))
            seen = judge.see(monitor.workspace.media.picture(frame.sha256), frame.time_s or 0)
            scene = ideal.see(truth[frame.id], frame.width, frame.height, frame.time_s or 0)
            frame = frame._replace(label=KO if scene.stop or scene.fault else OK)
            results.append(
                Result(frame, truth[frame.id], seen.found.boxes, seen.score, seen.unsafe, seen.ms)
            )
            timings.append(seen.found.timing)
    rankings = rank([r.truth for r in results], [r.found for r in results])
    mean = Precision.of(rankings) if rankings else None
    by_height, by_overlap = missed_people(results, roles, cut)
    paper = latest_paper_split(monitor.workspace, monitor.run)
    report = Report(
        **about(monitor.run, dataset),
        summary=_summary(len(frames), mean, by_height, tally_of(results, monitor.rule)),
        leaks=leaks,
        ms=float(np.median([result.ms for result in results])) if results else None,
        frames=len(frames),
        cut=cut,
        mean=mean,
        classes={name: Precision.of({name: own}) for name, own in rankings.items()},
        times=Times.of(Timing(*np.median(timings, 0))) if timings else None,
        missed_by_height=by_height,
        missed_by_overlap=by_overlap,
        layout=layout,
        paper_split=paper.random if paper else None,
    )
    scored = [Scored(r.frame.id, r.score, r.ms, None, None) for r in results]
    return Assessed(report, to_table(results, roles), scored)


def _summary(frames: int, mean: Precision | None, misses: Sequence[Misses], tally: Tally) -> str:
    if not mean:
        return "The accuracy is unknown, as no frame of the test has a box."
    people, missed = sum(group.people for group in misses), sum(group.missed for group in misses)
    found = f"Found {people - missed:,} of {people:,} people" if people else "No person is"
    stops = counted(tally.false_stops, "false stop")
    if tally.normal_s:
        stops += f" in {duration(tally.normal_s)} of normal work"
    return f"{found} in {counted(frames, 'test frame')}; {stops}."

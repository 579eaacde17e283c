"""Learning from stops: a person's word on each, and a new run's."""

import time
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from cellwarden.errors import InputError
from cellwarden.importing.files import add_frames
from cellwarden.importing.frames import Incoming
from cellwarden.items import GAP, LEARNING_SPLITS, TRAIN, Item
from cellwarden.media.images import check_picture, read_picture
from cellwarden.monitor.addresses import Address
from cellwarden.monitor.clips import ROWS, Clip, clip_folder, frame_file, list_clips
from cellwarden.monitor.following import Following
from cellwarden.monitor.record import MARKS, Event, Mark, live_record, now
from cellwarden.monitor.rows import table_samples
from cellwarden.progress import SILENT, Progress
from cellwarden.prose import counted
from cellwarden.registry import get_channel
from cellwarden.scoring import Monitor
from cellwarden.workspace.datasets import Dataset, NewItem, get_dataset, list_items
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.records import Ledger
from cellwarden.workspace.runs import get_run, list_runs
from cellwarden.workspace.store import Intake

_SAVING = timedelta(seconds=15)


class Replayed(BaseModel, frozen=True):
    event: Event
    true: bool | None
    """As the stop was marked, if it was."""
    stops: bool
    highest: float
    learned: bool
    """The run was trained on these frames, so they are no test of it."""


class Replay(BaseModel, frozen=True):
    run: str
    run_sha256: str
    threshold: float
    stops: list[Replayed]

    @property
    def summary(self) -> str:
        if not self.stops:
            return f"No stop that '{self.run}' could judge still has its frames."
        parts = []
        for true, name in ((True, "true stop"), (False, "false stop"), (None, "unmarked stop")):
            if own := [stop.stops for stop in self.stops if stop.true is true]:
                parts.append(f"{sum(own)} of {counted(len(own), name)}")
        learned = sum(stop.learned for stop in self.stops)
        said = f"'{self.run}' would have stopped for {' and '.join(parts)}."
        return said + f" It was trained on {learned} of them." * bool(learned)


REPLAYS = Ledger("replay", Replay)


def can_be_marked(event: Event) -> bool:
    return event.stopped or event.kind == "shadow stop"


def mark_stop(workspace: Workspace, event: str, *, true: bool) -> Mark:
    """`event` is a stop's id, or the start of it.

    Its frames join the run's dataset without labels, so nothing learns from them before a person
    has labelled them. Those of a true camera fault show nothing to learn, and stay out.
    """
    workspace.allow("mark stop")
    record = live_record(workspace)
    found = [e for e in record.events if can_be_marked(e) and event and e.id.startswith(event)]
    if len(found) != 1:
        raise InputError(f"{'More than one' if found else 'No'} stop has the id {event[:40]!r}.")
    [stop], before = found, record.marks.get(found[0].id)
    mark = before.value.model_copy(update={"true": true}) if before else Mark(true=true)
    # The frames after a stop are still being taken when a quick operator marks it.
    while not (clip := own_clip(workspace, stop)) and now() - stop.time < _SAVING:
        time.sleep(0.2)
    if clip and not mark.dataset and not (true and stop.kind == "fault"):
        dataset = get_run(workspace, clip.run).dataset
        # An operator may not import, but may hand in what the monitor kept.
        _hand_in(workspace.acting_as(workspace.user), stop, clip, dataset)
        items = _items(workspace, get_dataset(workspace, dataset.name), stop)
        at = next((i for i in items if i.position == clip.frames[clip.stop].index), None)
        mark = Mark(true=true, dataset=dataset.name, item=at.id if at else None)
    with workspace.write("mark stop") as write:
        MARKS.put(write, {stop.id: mark})
        write.detail = {"monitor": stop.monitor, "stop": stop.id, "true": true}
    return mark


def own_clip(workspace: Workspace, stop: Event) -> Clip | None:
    """That of the source that showed it."""
    clips = list_clips(workspace.folder, stop.id)
    return next((clip for clip in clips if clip.source == stop.source), None)


def replay(workspace: Workspace, run: str, *, progress: Progress = SILENT) -> Replay:
    """Put the kept frames of its site's and channel's stops before a run."""
    monitor = Monitor(workspace, run)
    dataset = monitor.run.dataset
    if monitor.channel.unit == "cycle" or not monitor.channel.live:
        raise InputError(
            f"A stop keeps a few seconds, and '{run}' cannot judge those by themselves."
        )
    record = live_record(workspace, site=dataset.site)
    alike = {r.name for r in list_runs(workspace) if r.dataset.channel == dataset.channel}
    stops = [e for e in record.events if can_be_marked(e) and e.kind != "fault"]
    replayed = []
    for stop in progress.track("Replaying stops", [e for e in stops if alike & e.runs.keys()]):
        if clip := own_clip(workspace, stop):
            following = Following(run, monitor.watch(), monitor.rule)
            folder = clip_folder(workspace.folder, stop.id, clip.source)
            found = [following.see(*sample) for sample in _samples(folder, clip, monitor)]
            mark, items = record.marks.get(stop.id), _items(workspace, dataset, stop)
            replayed.append(
                Replayed(
                    event=stop,
                    true=mark.value.true if mark else None,
                    stops=any(finding.alarm or finding.fault for finding in found),
                    highest=max(finding.score for finding in found),
                    learned=any(
                        item.split in LEARNING_SPLITS
                        and (item.label or monitor.channel.labelled_by_boxes)
                        for item in items
                    ),
                )
            )
    name, threshold = monitor.run.name, monitor.rule.threshold
    result = Replay(run=name, run_sha256=monitor.run.sha256, threshold=threshold, stops=replayed)
    with workspace.write("replay") as write:
        REPLAYS.put(write, {name: result})
        write.detail = {"run": name, "stops": len(replayed)}
    return result


def _samples(folder: Path, clip: Clip, monitor: Monitor) -> Iterator[tuple[Any, float]]:
    if clip.rows:
        rows = table_samples(Address("table", ROWS, str(folder / ROWS)), [monitor])
        return ((row.load(), row.time_s) for row in rows)
    return ((read_picture(folder / frame_file(at)), f.time_s) for at, f in enumerate(clip.frames))


def _recording(stop: Event) -> str:
    return f"stop-{stop.time:%Y-%m-%d}-{stop.id[:8]}"


def _items(workspace: Workspace, dataset: Dataset, stop: Event) -> list[Item]:
    if get_channel(dataset.channel).tables:
        return [item for item in list_items(workspace, dataset) if _recording(stop) in item.name]
    return list_items(workspace, dataset, recording=_recording(stop))


def _hand_in(workspace: Workspace, stop: Event, clip: Clip, dataset: Dataset) -> None:
    """Never to the test split: frames picked by a run's own mistakes would bias its figures."""
    folder, name = clip_folder(workspace.folder, stop.id, clip.source), _recording(stop)
    with workspace.scratch() as scratch:
        if clip.rows:
            # Rows without a label count as normal, so these wait outside every split.
            (table := scratch / f"{name}.csv").write_bytes((folder / ROWS).read_bytes())
            get_channel(dataset.channel).exchange.import_tables(
                workspace,
                table,
                dataset.name,
                label=None,
                split=GAP,
                site=dataset.site,
                options={},
                progress=SILENT,
            )
            return
        intake, frames = Intake(workspace.media, scratch), []
        for at, frame in enumerate(clip.frames):
            file, time_s = folder / frame_file(at), frame.time_s - clip.frames[0].time_s
            size, sha256 = check_picture(file, str(file)), intake.add_file(file)
            item = NewItem(
                f"{name}_{frame.index}.jpg", name, frame.index, time_s, sha256, *size, None
            )
            frames.append(Incoming(item, None, TRAIN))
        add_frames(workspace, dataset.channel, dataset.name, frames, intake, site=dataset.site)

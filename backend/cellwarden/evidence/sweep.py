"""How far light, blur, noise, shift and object size can go before a run fails."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress

import cv2
import numpy as np
from pydantic import BaseModel

from cellwarden.cell.disturbances import shifted
from cellwarden.cell.estimate import Paster
from cellwarden.errors import InputError
from cellwarden.evaluation.splits import grouped
from cellwarden.evidence.truth import Truth
from cellwarden.items import Item
from cellwarden.masking import get_mask
from cellwarden.media.images import Picture
from cellwarden.picking import evenly
from cellwarden.progress import SILENT, Progress
from cellwarden.prose import percent
from cellwarden.registry import WITH_FRAMES, require
from cellwarden.scoring import Monitor
from cellwarden.workspace.datasets import get_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.records import Ledger

Clip = Sequence[Item]
"""What gets one verdict: a frame, or a cycle's frames."""

# A level fails where more than this share of the verdicts that were right turn wrong.
TOLERANCE = 0.1
_FRAMES, _CYCLES = 20, 2
_SIZES = (0.2, 0.14, 0.1, 0.07, 0.05, 0.03)


def _light(picture: Picture, gain: float) -> Picture:
    return np.asarray(cv2.convertScaleAbs(picture, alpha=gain), np.uint8)


def _blur(picture: Picture, share: float) -> Picture:
    return np.asarray(cv2.GaussianBlur(picture, (0, 0), share * len(picture)), np.uint8)


def _noise(picture: Picture, levels: float) -> Picture:
    rng = np.random.default_rng(int(picture[::8, ::8].sum()))
    grain = rng.standard_normal((*picture.shape[:2], 1), np.float32) * levels
    return (picture + grain).round().clip(0, 255).astype(np.uint8)


# What changes, how a level reads, and the levels from mild to harsh.
CHANGES: dict[str, tuple[Callable[[Picture, float], Picture], str, tuple[float, ...]]] = {
    "Less light": (_light, "{:g} times", (0.7, 0.5, 0.3, 0.1)),
    "More light": (_light, "{:g} times", (1.2, 1.5, 2, 3)),
    "Blur": (_blur, "{:.1%} of the height", (0.002, 0.005, 0.01, 0.02)),
    "Noise": (_noise, "{:g} grey levels", (4, 8, 16, 32)),
    "Shift": (shifted, "{:.0%} of the picture", (0.01, 0.02, 0.04, 0.08)),
}


class Level(BaseModel, frozen=True):
    name: str
    missed: float | None
    """Of the unsafe examples that the run catches unchanged."""
    false_alarms: float | None
    """Of the Ok examples that it passes unchanged."""
    wrong: list[int] = []
    """The middle item of each example that turned wrong."""

    @property
    def fault(self) -> str:
        wrong = (("missed", self.missed or 0), ("false alarms", self.false_alarms or 0))
        return ", ".join(f"{percent(share)} {kind}" for kind, share in wrong if share > TOLERANCE)


class Sweep(BaseModel, frozen=True):
    unsafe: int
    ok: int
    changes: dict[str, list[Level]]

    @property
    def summary(self) -> str:
        return (
            f"Swept over {self.unsafe} unsafe and {self.ok} Ok test examples that the run gets "
            f"right. A level fails where over {percent(TOLERANCE)} of either turn wrong."
        )

    def rows(self) -> list[dict[str, str]]:
        rows = []
        for change, levels in self.changes.items():
            at = next((at for at, level in enumerate(levels) if level.fault), len(levels))
            fails = f"{levels[at].name}: {levels[at].fault}" if at < len(levels) else "not reached"
            holds = levels[at - 1].name if at else "no level tried"
            rows.append({"Change": change, "Holds to": holds, "Fails at": fails})
        return rows


SWEEPS = Ledger("sweep", Sweep)


def sweep(workspace: Workspace, run: str, *, progress: Progress = SILENT) -> Sweep:
    """It tries the model alone. The live monitor also calls a dark or moved camera a fault."""
    monitor = Monitor(workspace, run)
    require(WITH_FRAMES, monitor.channel.name, run, "A robustness sweep")
    by_cycle = monitor.channel.unit == "cycle"
    most = _CYCLES if by_cycle else _FRAMES
    truth = Truth(workspace, get_dataset(workspace, monitor.run.dataset.name))

    def read(item: Item) -> Picture:
        return workspace.media.picture(item.sha256)

    def alarms(clip: Clip, change: Callable[[Picture], Picture] = np.asarray) -> bool:
        judge = monitor.watch()
        verdicts = [judge.see(change(read(item)), item.time_s or 0.0) for item in clip]
        if monitor.channel.labelled_by_boxes:
            return truth.show_a_person(verdicts[0].boxes)
        return (judge.end_cycle() or verdicts[-1]).unsafe

    progress.step("Choosing examples")
    unsafe, ok = (evenly(clips, 2 * most) for clips in _examples(truth, by_cycle=by_cycle))
    unsafe = evenly([clip for clip in unsafe if alarms(clip)], most)
    ok = evenly([clip for clip in ok if not alarms(clip)], most)
    if not unsafe and not ok:
        raise InputError(f"The test split holds nothing that '{run}' gets right, to change.")

    changes: dict[str, list[Level]] = {name: [] for name in CHANGES}
    trials = [(name, level) for name, (_, _, levels) in CHANGES.items() for level in levels]
    for name, level in progress.track("Changing the pictures", trials):
        change, reads, _ = CHANGES[name]
        alarmed = partial(alarms, change=partial(_at, change, level))
        missed, false = [not alarmed(clip) for clip in unsafe], list(map(alarmed, ok))
        shares = {"missed": _share(missed), "false_alarms": _share(false)}
        turned = compress([*unsafe, *ok], [*missed, *false])
        wrong = [clip[len(clip) // 2].id for clip in turned]
        changes[name].append(Level(name=reads.format(level), wrong=wrong, **shares))
    if monitor.channel.name == "cell" and ok:
        mask, backdrops = get_mask(workspace, monitor.run.dataset), [clip[0] for clip in ok]
        paster = Paster(
            backdrops,
            read,
            lambda p: monitor.judge(p).score,
            monitor.rule.threshold,
            mask,
            progress,
        )
        changes["Smaller objects (pasted, synthetic)"] = [
            Level(name=f"{size:.0%} of the height", missed=1 - caught / most, false_alarms=None)
            for size in _SIZES
            for caught in [paster.objects(size, most).frames_caught]
        ]
    found = Sweep(unsafe=len(unsafe), ok=len(ok), changes=changes)
    with workspace.write("sweep") as write:
        SWEEPS.put(write, {monitor.run.name: found})
        write.detail = {"run": monitor.run.name}
    return found


def as_swept(picture: Picture, change: str, level: int) -> Picture:
    """`level` counts from the mildest."""
    changed, _, levels = CHANGES[change]
    return changed(picture, levels[level])


def _examples(truth: Truth, *, by_cycle: bool) -> tuple[list[Clip], list[Clip]]:
    """Unsafe and Ok."""
    clips = grouped(truth.unsafe, lambda item: item.recording if by_cycle else item.id).values()
    parted = grouped(clips, lambda clip: any(truth.unsafe[item] for item in clip))
    return list(parted.get(True, [])), list(parted.get(False, []))


def _at(change: Callable[[Picture, float], Picture], level: float, picture: Picture) -> Picture:
    return change(picture, level)


def _share(flags: Sequence[bool]) -> float | None:
    return sum(flags) / len(flags) if flags else None

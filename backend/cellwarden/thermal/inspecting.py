"""One frame's verdict, in words and as a table."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cellwarden.items import Item
from cellwarden.scoring import Monitor
from cellwarden.thermal.evaluating import unbroken
from cellwarden.thermal.scoring import Sighting, layout_of, watch
from cellwarden.thermal.tracking import COVERED_HOLDS

_MOST_REPLAYED = 30


def sight(monitor: Monitor, frames: Sequence[Item], at: int) -> Sighting:
    """The verdict on `frames[at]`, after the frames before it that a hidden person is kept from."""
    *_, lead = unbroken(frames[max(0, at - _MOST_REPLAYED) : at + 1])
    since = (frames[at].time_s or 0) - COVERED_HOLDS * layout_of(monitor).hold_s
    judge = watch(monitor)
    return [
        judge.see(monitor.workspace.media.picture(frame.sha256), frame.time_s or 0)
        for frame in lead
        if (frame.time_s or 0) >= since
    ][-1]


def sentence(seen: Sighting) -> str:
    if why := seen.reason or seen.scene.warning:
        state = "Unsafe" if seen.unsafe else "Safe, with a warning"
        return f"{state}: {why[0].lower()}{why[1:]}."
    if (gap := seen.scene.gap_m) is not None:
        return f"Safe: the nearest person is {gap:.2f} m from a robot."
    people = len(seen.scene.people)
    return "Safe: nobody is in a zone." if people else "Safe: nobody is found."


def degrees(celsius: NDArray[np.floating]) -> str:
    return (
        f"{celsius.min():.1f} to {celsius.max():.1f} °C, {celsius.mean(dtype=float):.1f} on average"
    )


def box_rows(seen: Sighting, celsius: NDArray[np.floating] | None) -> list[dict[str, str]]:
    """Numbered as `figures.add_sighting` numbers the boxes; then the hidden people."""
    boxes = seen.counted
    corners = [tuple(box) for box in boxes.corners.tolist()]
    numbers = {box: str(number) for number, box in enumerate(corners, 1)}
    people = {person.xyxy: person for person in seen.scene.people}
    listed = list(zip(corners, boxes.labels.tolist(), boxes.confidence.tolist(), strict=True))
    listed += [(p.xyxy, p.label, p.confidence) for p in seen.scene.people if p.hidden]
    rows = []
    for box, label, confidence in listed:
        row = {"Box": numbers.get(box, "hidden"), "Class": label, "Confidence": f"{confidence:.2f}"}
        if celsius is not None and box in numbers:
            x0, y0, x1, y1 = box
            inside = celsius[int(y0) : math.ceil(y1), int(x0) : math.ceil(x1)]
            row["Warmest"] = f"{inside.max():.1f} °C"
        if person := people.get(box):
            gaps = zip(seen.scene.robots, person.gaps_m, strict=False)
            row |= {f"To robot {numbers[robot]}": f"{gap:.2f} m" for robot, gap in gaps}
            row |= {"Zones": ", ".join(person.zones)} if person.zones else {}
        rows.append(row)
    columns = dict.fromkeys((name for row in rows for name in row), "")
    return [columns | row for row in rows]

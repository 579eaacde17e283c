"""Telling the frames of an import that are new from those that a dataset has already."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from cellwarden.importing.frames import Incoming
from cellwarden.items import Item
from cellwarden.workspace.datasets import Provenance


def sort_out(
    frames: Sequence[Incoming], there: Sequence[Item], came_from: dict[int, Provenance]
) -> tuple[list[Incoming], list[tuple[Item, Incoming]]]:
    """The frames that are new, and those that are there already as exactly one item.

    A still is known by its bytes, and a video's frame by the video's bytes and its number.
    """
    known: dict[object, list[Item]] = defaultdict(list)
    for item in there:
        video = came_from[item.id].video
        known[item.sha256].append(item)
        if video:
            known[video, item.position].append(item)
    brought: dict[object, dict[object, Incoming]] = defaultdict(dict)
    for frame in frames:
        new = frame.item
        # Within one import, a still scene may repeat its bytes under the next frame number.
        seat = (frame.label, frame.boxes, frame.split, new.video or (new.recording, new.position))
        brought[(new.video, new.position) if new.video else new.sha256].setdefault(seat, frame)

    fresh: list[Incoming] = []
    matched = []
    for content, copies in brought.items():
        if content not in known:
            fresh += copies.values()
        elif len(known[content]) == len(copies) == 1:
            matched.append((known[content][0], next(iter(copies.values()))))
        else:
            seated = {(item.name, item.position): item for item in known[content]}
            seats = {(f.item.name, f.item.position): f for f in copies.values()}
            matched += [(seated[seat], frame) for seat, frame in seats.items() if seat in seated]
    return fresh, matched


def name_videos(
    frames: list[Incoming], there: Sequence[Item], came_from: dict[int, Provenance]
) -> list[Incoming]:
    """Each video is a recording of its own, also when another file had its name."""
    names = {came_from[item.id].video: item.recording for item in there}
    taken = {item.recording for item in there}
    taken |= {frame.item.recording for frame in frames if not frame.item.video}
    named = []
    for frame in frames:
        video, wanted = frame.item.video, frame.item.recording
        if video and video not in names:
            choices = (wanted if n == 1 else f"{wanted} ({n})" for n in count(1))
            names[video] = next(choice for choice in choices if choice not in taken)
            taken.add(names[video])
        recording = names[video] if video else wanted
        named.append(replace(frame, item=frame.item._replace(recording=recording)))
    return named

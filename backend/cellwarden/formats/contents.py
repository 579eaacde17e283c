"""What an export holds, as each format's writer is given it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from os.path import splitext
from typing import NamedTuple

from cellwarden.formats.layouts import UNBOXED
from cellwarden.items import GAP, OK, SPLITS, TRAIN, Box, Item
from cellwarden.media.sources import IMAGES

Files = Iterable[tuple[str, str]]
"""The path below the export's folder, and the text, of each label file."""

# Leaves room under the 255 bytes that file systems allow for a counter and a suffix.
_LONGEST_STEM_BYTES = 200
# What Windows forbids in a name, and the names that it or an import would pass over.
_FORBIDDEN = re.compile(r'[<>:"/\\|?*]|^[. ]|[. ]$')
_RESERVED = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9]|ground_truth|__macosx|@eadir", re.I)
# A text file of such a name lists classes or splits, so no picture's label file may have it.
_NOT_PICTURES = ("classes", "labels", "names", "labelmap", GAP, *SPLITS)


class Frame(NamedTuple):
    item: Item
    stem: str
    """No other frame of the export has it, in any letter case."""
    suffix: str
    boxes: tuple[Box, ...] | None
    point: tuple[float, float] | None
    video: str | None
    """The path in the export of the video that it was taken from."""

    @property
    def file(self) -> str:
        return self.stem + self.suffix

    @property
    def split(self) -> str:
        return self.item.split or TRAIN

    @property
    def taught(self) -> tuple[Box, ...] | None:
        return taught_boxes(self.item.label, self.boxes)


@dataclass(frozen=True)
class Contents:
    dataset: str
    channel: str
    synthetic: bool
    frames: Sequence[Frame]
    classes: Sequence[str]
    """Of the boxes, in the order of their ids."""
    mask: bytes | None
    """A PNG."""
    records: Mapping[str, Mapping[str, object]] = field(default_factory=dict)

    def taught_by_split(self) -> dict[str, list[Frame]]:
        """The frames that a detector may learn from."""
        splits = defaultdict(list)
        for frame in self.frames:
            if frame.taught is not None:
                splits[frame.split].append(frame)
        return dict(splits)


def taught_boxes(label: str | None, boxes: tuple[Box, ...] | None) -> tuple[Box, ...] | None:
    """To a detector an Ok frame is background. Any other frame with no boxes drawn is not."""
    return () if boxes is None and label == OK else boxes


def images_folder(frame: Frame) -> str:
    return f"{UNBOXED if frame.taught is None else 'images'}/{frame.split}"


def safe_name(name: str) -> str:
    """A name that every file system takes."""
    name = _FORBIDDEN.sub("_", name.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore"))
    return f"{name}_" if not name or _RESERVED.fullmatch(name) else name


def unique_names(wanted: Iterable[str], reserved: Iterable[str] = ()) -> list[str]:
    taken, names = Counter(reserved), []
    for name in map(safe_name, wanted):
        free = name
        while taken[free.casefold()]:
            taken[name.casefold()] += 1
            free = f"{taken[name.casefold()]}-{name}"  # in front: a number at the end is a frame's
        taken[free.casefold()] += 1
        names.append(free)
    return names


def numbered_stem(item: Item) -> str:
    return f"{item.recording}_{item.position:06d}"


def file_names(items: Sequence[Item]) -> list[tuple[str, str]]:
    """A stem and a suffix for each: its own, or its recording and number where that is shared."""
    own = [splitext(item.name.rpartition("/")[2]) for item in items]  # noqa: PTH122 - 10× quicker
    uses = Counter(stem.casefold() for stem, _ in own)
    wanted = (
        stem if suffix.lower() in IMAGES and uses[stem.casefold()] == 1 else numbered_stem(item)
        for item, (stem, suffix) in zip(items, own, strict=True)
    )
    stems = unique_names(wanted, _NOT_PICTURES)
    suffixes = (suffix if suffix.lower() in IMAGES else ".jpg" for _, suffix in own)
    return list(zip(stems, suffixes, strict=True))

"""What folders and file names say: `[SPLIT/]LABEL/[RECORDING/]name_0001.jpg`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cellwarden.errors import InputError
from cellwarden.items import KO, OK_SPELLINGS, SUPPLEMENTARY, TEST, TRAIN, VAL, clean_label
from cellwarden.media.sources import VIDEOS, Source, readable

SPLIT_FOLDERS = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("val", "valid", "validation"), VAL),
    **dict.fromkeys(("supplementary", "supp"), SUPPLEMENTARY),
    **dict.fromkeys(("test", "testing"), TEST),
}
_UNLABELLED_FOLDERS = ("unlabelled", "unlabeled")
# At most 18 digits, so that the number fits the database's 64-bit integers.
_NUMBERED = re.compile(r"(.*?)[\s_.(-]*([0-9]{1,18})\)?")


@dataclass(frozen=True)
class Placement:
    split: str | None
    label: str | None
    recording: str
    number: int
    """The number that ends a still's name, or 0."""


def place(sources: Sequence[Source], label: str | None = None) -> list[Placement]:
    """Where each file belongs. With `label`, folders that stand for no label are recordings."""
    by_root: dict[Path, list[Source]] = defaultdict(list)
    for source in sources:
        by_root[source.root].append(source)
    placed: dict[Source, Placement] = {}
    for root, inside in by_root.items():
        placed.update(zip(inside, _place_below(root, inside, label), strict=True))
    return [placed[source] for source in sources]


def _split(folder: str) -> str | None:
    return SPLIT_FOLDERS.get(folder.strip().casefold())


def _is_label(folder: str) -> bool:
    return folder.strip().lower() in (*OK_SPELLINGS, KO, *_UNLABELLED_FOLDERS)


def _place_below(root: Path, sources: list[Source], label: str | None) -> list[Placement]:
    trails = {source.inner.parts[:-1] for source in sources}
    own = readable(root.stem if root.is_file() else root.absolute().resolve().name)
    above = _split(root.absolute().resolve().parent.name) if root.is_dir() else None

    # The named folder may itself be a split folder, a label folder, or a label folder in a split.
    root_split, root_label = _split(own), None
    in_split = above and not root_split and label in (None, own.strip().casefold())
    if _is_label(own) or (in_split and trails == {()}):
        root_split, root_label = above, clean_label(own)

    read = {trail: _without_split(trail) for trail in trails}
    plain = [folders for _, _, folders in read.values()]
    known = [at for folders in plain for at, folder in enumerate(folders) if _is_label(folder)]
    # A zip made of a folder holds that folder, which says nothing.
    wrapped = root.is_file() and all(trail[:1] == (own,) for trail in trails) and not _split(own)

    placements = []
    for source in sources:
        split, split_at, folders = read[source.inner.parts[:-1]]
        marked = [at for at, folder in enumerate(folders) if _is_label(folder)]
        if len({clean_label(folders[at]) for at in marked}) > 1:
            raise InputError(f"{source.shown}: its folders give it two labels.")
        label_at = None
        if marked:
            label_at = marked[0]
        elif known:
            label_at = min(known)  # beside ok/ or ko/, a folder is an object type
        elif split_at is not None and not root_label:
            label_at = split_at
        elif not label and not root_label:
            label_at = int(wrapped)

        found = label or root_label
        if label_at is not None and label_at < len(folders):
            found = clean_label(folders[label_at])
            if label and found != label:
                raise InputError(
                    f"{source.shown}: its folder says '{found}', but the label given is "
                    f"'{label}'. Give no label, or import that folder by itself."
                )
            folders = folders[label_at + 1 :]
        elif split_at is not None:
            folders = folders[split_at:]
        else:
            folders = folders[int(wrapped) :]
        found = None if found in _UNLABELLED_FOLDERS else found
        placements.append(Placement(split or root_split, found, *_recording(source, folders)))
    return placements


def _without_split(trail: tuple[str, ...]) -> tuple[str | None, int | None, tuple[str, ...]]:
    """The innermost split folder in `trail`, where it stood, and the other folders."""
    for at in reversed(range(len(trail))):
        if split := _split(trail[at]):
            return split, at, trail[:at] + trail[at + 1 :]
    return None, None, trail


def _recording(source: Source, folders: tuple[str, ...]) -> tuple[str, int]:
    stem = source.inner.stem
    if source.suffix in VIDEOS:
        return "/".join((*folders, stem)), 0
    numbered = _NUMBERED.fullmatch(stem)
    name, number = (numbered[1], int(numbered[2])) if numbered else (stem, 0)
    return "/".join(folders) or name or "frames", number

"""Which frame each mark is about: one that comes with it, or one that the dataset has."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath

from cellwarden.errors import InputError
from cellwarden.formats.catalogue import Catalogue
from cellwarden.formats.contents import numbered_stem, safe_name
from cellwarden.formats.layouts import UPLOAD_PREFIX
from cellwarden.formats.marks import Mark
from cellwarden.formats.reading import CVAT_FRAME
from cellwarden.items import Item
from cellwarden.media.sources import VIDEOS, Source
from cellwarden.workspace.store import file_sha256

# A frame goes to Label Studio under this much of its SHA-256, and its exports keep that name.
SHORT_HASH = 16


@dataclass
class Paired:
    brought: dict[Source, list[Mark]] = field(default_factory=lambda: defaultdict(list))
    stored: dict[Item, list[Mark]] = field(default_factory=lambda: defaultdict(list))
    missing: list[Mark] = field(default_factory=list)


def without_sent_copies(media: Sequence[Source], items: Sequence[Item]) -> list[Source]:
    """Label Studio's exports hold the JPEGs that it was sent, which are no new frames."""
    sent = {f"{item.sha256[:SHORT_HASH]}.jpg" for item in items}
    return [source for source in media if UPLOAD_PREFIX.sub("", source.inner.name) not in sent]


class Pictures:
    def __init__(self, media: Sequence[Source], items: Sequence[Item]) -> None:
        self._media, self._items = media, items
        self._clips: dict[tuple[str, str], dict[int, Item]] = defaultdict(dict)
        for item in items:
            if PurePosixPath(item.name).suffix.lower() in VIDEOS:
                self._clips[item.name, item.recording][item.position] = item

    def has_stem(self, stem: str) -> bool:
        return self._brought.has_stem(stem) or self._stored.has_stem(stem)

    def pair(self, marks: Iterable[Mark]) -> Paired:
        paired = Paired()
        for mark in marks:
            if mark.listed:
                with suppress(InputError):  # a list of bare names cannot tell two folders apart
                    if source := self._brought.find(mark):
                        paired.brought[source].append(mark)
                continue
            target, mark = self._by_hash(mark) if mark.sha256 else self._by_name(mark)
            if isinstance(target, Source):
                paired.brought[target].append(mark)
            elif target:
                for item in target:
                    paired.stored[item].append(mark)
            else:
                paired.missing.append(mark)
        return paired

    def _by_hash(self, mark: Mark) -> tuple[Source | list[Item] | None, Mark]:
        items = self._stored_hashes.get(mark.sha256 or "", [])
        # A still scene repeats its bytes.
        seated = [i for i in items if (i.recording, i.position) == (mark.recording, mark.position)]
        if seated or len(items) == 1:
            return (seated or items)[:1], mark
        sources = self._brought_hashes.get(mark.sha256 or "", [])
        if len(sources) == 1:
            return sources[0], mark
        source = self._brought.find(mark)
        return (source if source and (source in sources or source.suffix in VIDEOS) else None), mark

    def _by_name(self, mark: Mark) -> tuple[Source | list[Item] | None, Mark]:
        found = self._brought.find(mark) or self._stored.find(mark)
        if not found and (numbered := CVAT_FRAME.fullmatch(mark.names[0].rpartition("/")[2])):
            mark = replace(mark, position=int(numbered[1]))
            videos: Sequence[Source | tuple[str, str]] = self._videos or [*self._clips]
            if len(videos) > 1:
                raise InputError(f"{mark.place}: import these labels with their one video alone.")
            found = videos[0] if videos else None
        if isinstance(found, Item):
            return [found], mark
        if found is None or (isinstance(found, Source) and found.suffix not in VIDEOS):
            return found, mark
        if mark.position is None and (mark.boxes or mark.point or mark.time_s is not None):
            raise InputError(f"{mark.place}: give the number of the video's frame, from 0.")
        if isinstance(found, Source):
            return found, mark
        clip = self._clips[found]
        if mark.position is None:
            return list(clip.values()), mark
        return [clip[mark.position]] if mark.position in clip else None, mark

    @cached_property
    def _videos(self) -> list[Source]:
        return [source for source in self._media if source.suffix in VIDEOS]

    @cached_property
    def _brought(self) -> Catalogue[Source]:
        return Catalogue((str(source.inner), source) for source in self._media)

    @cached_property
    def _stored(self) -> Catalogue[Item | tuple[str, str]]:
        """Also by the names that frames have in an export and in Label Studio."""
        entries: list[tuple[str, Item | tuple[str, str]]] = [(c[0], c) for c in self._clips]
        for item in self._items:
            in_clip = (item.name, item.recording) in self._clips
            entries.append((safe_name(numbered_stem(item)) if in_clip else item.name, item))
            entries.append((item.sha256[:SHORT_HASH], item))
        return Catalogue(entries)

    @cached_property
    def _stored_hashes(self) -> dict[str, list[Item]]:
        found = defaultdict(list)
        for item in self._items:
            found[item.sha256].append(item)
        return found

    @cached_property
    def _brought_hashes(self) -> dict[str, list[Source]]:
        found = defaultdict(list)
        for source in self._media:
            found[file_sha256(source.path)].append(source)
        return found

"""Class folders: `SPLIT/LABEL/name.jpg`. `media.folders` reads them."""

import hashlib
from functools import lru_cache

from cellwarden.formats.contents import Contents, Files, Frame, safe_name
from cellwarden.formats.layouts import split_of

UNLABELLED = "unlabelled"


def folder_of(frame: Frame) -> str:
    """A frame that has boxes and no label goes by the classes of its boxes."""
    if frame.item.label or frame.boxes is None:
        return f"{frame.split}/{label_folder(frame.item.label)}"
    classes = "+".join(sorted({box.label for box in frame.boxes})) or "nothing"
    return f"{frame.split}/{label_folder(classes)}"


@lru_cache(1024)
def label_folder(label: str | None) -> str:
    if label is None:
        return UNLABELLED
    if safe_name(label) == label and label != UNLABELLED and not split_of(label):
        return label
    # The hash keeps apart labels that differ only in what a folder's name cannot hold.
    return f"{safe_name(label)}-{hashlib.sha256(label.encode()).hexdigest()[:6]}"


def write(contents: Contents) -> Files:
    return ()

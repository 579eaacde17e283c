"""YOLO: a text file a picture, and a line a box: class id, centre and size, in shares."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import yaml

from cellwarden.errors import InputError
from cellwarden.formats.contents import Contents, Files, images_folder
from cellwarden.formats.marks import Drawn, Mark, label_at
from cellwarden.formats.parsing import MAX_SMALL_BYTES, number, read_lines
from cellwarden.items import GAP, TEST, TRAIN, VAL
from cellwarden.media.folders import SPLIT_FOLDERS
from cellwarden.media.sources import Source
from cellwarden.media.texts import read_text

MAX_NESTING = 20
_NAME_FILES = ("classes.txt", "labels.txt", "names.txt")
_NAME_SUFFIXES = (".names", ".labels")
_YAML_SUFFIXES = (".yaml", ".yml")
SUFFIXES = (".txt", *_NAME_SUFFIXES, *_YAML_SUFFIXES)
LABEL_FOLDER = re.compile(r"labels?|obj_\w+_data", re.IGNORECASE)
folder_of = images_folder


@dataclass(frozen=True)
class Legend:
    """What a data.yaml or a list of names says of the label files around it."""

    shown: str
    names: Mapping[int, str]
    has_keypoints: bool = False
    splits: Mapping[str, str] = field(default_factory=dict)
    """The split of each folder or list that it names."""


def is_legend(file: Source) -> bool:
    return file.inner.name.lower() in _NAME_FILES or file.suffix in _NAME_SUFFIXES + _YAML_SUFFIXES


def read_legend(file: Source) -> Legend | None:
    """None for a YAML file about something else."""
    if file.suffix not in _YAML_SUFFIXES:
        lines = read_lines(file, MAX_SMALL_BYTES)
        return Legend(file.shown, {n: label_at(*line) for n, line in enumerate(lines)})
    data = _read_yaml(file)
    if "names" not in data:
        return None
    names, place = data["names"], f"{file.shown}, names"
    if isinstance(names, list):
        names = {str(n): name for n, name in enumerate(names)}
    if not isinstance(names, dict) or not all(isinstance(name, str) for name in names.values()):
        raise InputError(f"{place}: expected a list of names, or lines such as '0: person'.")
    splits: dict[str, str] = {}
    for key, split in SPLIT_FOLDERS.items():
        paths = data.get(key, [])
        for path in paths if isinstance(paths, list) else [paths]:
            if path and isinstance(path, str):
                splits.setdefault(path, split)
    by_id = {_class_id(place, n): label_at(place, name) for n, name in names.items()}
    return Legend(file.shown, dict(sorted(by_id.items())), "kpt_shape" in data, splits)


def _read_yaml(file: Source) -> dict[str, object]:
    text = read_text(file, MAX_SMALL_BYTES).expandtabs(2).replace("\xa0", " ")
    if not re.search(r"""(?i)\bnames["']?\s*:""", text):
        return {}  # OpenCV's calibration files end in .yaml too, and are not quite YAML
    try:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_NESTING:
                raise InputError(f"{file.shown}: nested deeper than the limit of {MAX_NESTING}.")
        # BaseLoader builds only text, lists and maps, so a class named `no` keeps its name.
        data = yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        mark, cause = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        line = f", line {mark.line + 1}" if mark else ""
        raise InputError(f"{file.shown}{line}: the YAML cannot be read ({cause}).") from None
    return {key.lower(): value for key, value in data.items()} if isinstance(data, dict) else {}


def read(file: Source, legend: Legend | None) -> Mark:
    boxes = tuple(_box(*line, legend) for line in read_lines(file, MAX_SMALL_BYTES))
    return Mark(file, file.shown, (file.inner.name,), boxes=boxes, in_shares=True)


def _box(place: str, line: str, legend: Legend | None) -> Drawn:
    # Commas separate only where nothing else does; else they are decimal commas.
    first, *rest = re.split(r",?\s+|;\s*" if re.search(r"[\s;]", line) else ",", line)
    class_id, values = _class_id(place, first), [number(place, text) for text in rest]
    if not legend:
        raise InputError(
            f"{place}: no file names the classes. Put a classes.txt, with a name a line, "
            "beside the labels, or give the names in order with --classes."
        )
    if class_id not in legend.names:
        known = ", ".join(f"{n} ({name})" for n, name in list(legend.names.items())[:10]) or "none"
        raise InputError(f"{place}: class {class_id} is not in {legend.shown}, which has {known}.")
    # A fifth value is a confidence or a track's id.
    if len(values) in (4, 5) or (legend.has_keypoints and len(values) > 4):
        x, y, width, height = values[:4]
        edges = x - width / 2, y - height / 2, x + width / 2, y + height / 2
    elif len(values) >= 6 and len(values) % 2 == 0:  # the corners of an outline
        edges = min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2])
    else:
        raise InputError(f"{place}: expected 'class x y width height', not {line[:60]!r}.")
    return Drawn(legend.names[class_id], *edges, place)


def _class_id(place: str, text: str) -> int:
    found = re.fullmatch(r"([0-9]{1,9})(?:[.,]0*(?:e\+00)?)?", text)  # NumPy saves 0 as 0.000e+00
    if not found:
        raise InputError(f"{place}: {text[:40]!r} is not a class id: expected 0, 1, 2 and so on.")
    return int(found[1])


def write(contents: Contents) -> Files:
    ids = {name: n for n, name in enumerate(contents.classes)}
    splits = contents.taught_by_split()
    for split, frames in splits.items():
        for frame in frames:
            width, height = frame.item.width, frame.item.height
            lines = [
                f"{ids[b.label]} {(b.x0 + b.x1) / 2 / width:.6f} {(b.y0 + b.y1) / 2 / height:.6f} "
                f"{(b.x1 - b.x0) / width:.6f} {(b.y1 - b.y0) / height:.6f}\n"
                for b in frame.boxes or ()
            ]
            yield f"labels/{split}/{frame.stem}.txt", "".join(lines)
    # Trainers insist on the keys train and val.
    data: dict[str, object] = dict.fromkeys((TRAIN, VAL, TEST))
    data |= {split: f"images/{split}" for split in splits if split != GAP}
    data["names"] = dict(enumerate(contents.classes))
    yield "data.yaml", yaml.safe_dump(data, allow_unicode=True, sort_keys=False)

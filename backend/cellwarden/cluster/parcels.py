"""Values on their way to or from a worker, with the files that they need.

Only Ray's own channel carries them. None is ever stored.
"""

import io
import pickle
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ray import cloudpickle

from cellwarden.registry import CHANNELS
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.store import MediaStore

_MODELS = {name for channel in CHANNELS.values() for name in channel.models.values()}
_SHA256_DIGITS = 64


@dataclass
class Parcel:
    data: bytes = b""
    media: set[str] = field(default_factory=set)
    """The files of the media store whose SHA-256 it mentions."""
    folders: list[dict[str, bytes]] = field(default_factory=list)
    """Saved models: a compiled network cannot be pickled."""


def pack(value: object, media: MediaStore) -> Parcel:
    parcel, buffer = Parcel(), io.BytesIO()
    places: dict[int, int] = {}

    def place_of(owner: object, folder: Path) -> int:
        files = (file for file in folder.rglob("*") if file.is_file())
        parcel.folders.append({f.relative_to(folder).as_posix(): f.read_bytes() for f in files})
        return places.setdefault(id(owner), len(parcel.folders) - 1)

    class Packer(cloudpickle.CloudPickler):
        def persistent_id(self, found: Any) -> tuple[Any, ...] | None:
            kind = type(found)
            if kind is str:
                if len(found) == _SHA256_DIGITS and found.isalnum() and media.path(found).exists():
                    parcel.media.add(found)
            elif kind is Workspace:
                raise TypeError("A worker must not be given the workspace.")
            elif kind is MediaStore:
                return ("media",)
            elif isinstance(found, Path) and found.is_dir():
                return "folder", place_of(found, found)
            elif f"{kind.__module__}:{kind.__name__}" in _MODELS:
                if id(found) not in places:
                    with tempfile.TemporaryDirectory() as saved:
                        found.save(Path(saved))
                        place_of(found, Path(saved))
                return "model", places[id(found)], kind
            return None

    Packer(buffer).dump(value)
    parcel.data = buffer.getvalue()
    return parcel


def unpack(parcel: Parcel, media: MediaStore, scratch: Path) -> Any:
    """Its folders go below `scratch`."""
    home = Path(tempfile.mkdtemp(dir=scratch))
    for at, files in enumerate(parcel.folders):
        (home / str(at)).mkdir()
        for name, data in files.items():
            (home / str(at) / name).parent.mkdir(parents=True, exist_ok=True)
            (home / str(at) / name).write_bytes(data)

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, named: tuple[Any, ...]) -> Any:
            match named:
                case ("folder", at):
                    return home / str(at)
                case ("model", at, kind):
                    return kind.load(home / str(at))
            return media

    return Unpacker(io.BytesIO(parcel.data)).load()

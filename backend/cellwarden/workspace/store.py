"""Files kept by their SHA-256."""

import hashlib
import shutil
from contextlib import suppress
from pathlib import Path

from duckdb import DuckDBPyConnection

from cellwarden.errors import InputError
from cellwarden.media.images import Picture, read_picture

# In a scratch folder: lists the files that an intake has put into the store, ahead of its write.
ARRIVED = "arrived"


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def named_media(db: DuckDBPyConnection) -> dict[str, str]:
    """Each file that the media store must hold, and what it is."""
    return dict(
        db.execute("""
            SELECT sha256, any_value(name) FROM (
                SELECT sha256, name FROM present UNION ALL SELECT video, name FROM present
                UNION ALL SELECT sha256, 'a region mask' FROM masks
                UNION ALL SELECT sha256, kind FROM records WHERE key NOT IN (
                    -- A record that is keyed by a picture goes when that picture is erased.
                    SELECT sha256 FROM items EXCEPT SELECT sha256 FROM present
                )
                UNION ALL SELECT report ->> 'results', 'test results' FROM evaluations
            ) WHERE sha256 IS NOT NULL GROUP BY sha256
        """).fetchall()
    )


class MediaStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, sha256: str) -> Path:
        return self.folder / sha256[:2] / sha256

    def picture(self, sha256: str, *, at_least: int | None = None) -> Picture:
        return read_picture(self.path(sha256), at_least=at_least)


class Intake:
    """Files on their way into the store. None arrives before `commit`, or half written."""

    def __init__(self, store: MediaStore, scratch: Path) -> None:
        self._store = store
        self._folder = scratch / "intake"
        self._folder.mkdir()
        self._in_store: set[str] = set()

    def add_bytes(self, data: bytes) -> str:
        sha256 = hashlib.sha256(data).hexdigest()
        if self._is_new(sha256, len(data)):
            (self._folder / sha256).write_bytes(data)
        return sha256

    def add_file(self, path: Path) -> str:
        sha256 = file_sha256(path)
        if self._is_new(sha256, path.stat().st_size):
            shutil.copyfile(path, self._folder / sha256)
        return sha256

    def path(self, sha256: str) -> Path:
        """Where a file that was added can be read now."""
        staged = self._folder / sha256
        return staged if staged.exists() else self._store.path(sha256)

    def commit(self) -> None:
        """Inside the write that records the files."""
        if not all(self._store.path(sha256).exists() for sha256 in self._in_store):
            raise InputError("Some of these files were erased meanwhile. Bring them in again.")
        names = [staged.name for staged in self._folder.iterdir()]
        self._folder.with_name(ARRIVED).write_text("\n".join(names))
        for shelf in {name[:2] for name in names}:
            (self._store.folder / shelf).mkdir(parents=True, exist_ok=True)
        for name in names:
            (self._folder / name).replace(self._store.path(name))

    def _is_new(self, sha256: str, size: int) -> bool:
        """A file that a power cut left short is new too, so importing it again mends it."""
        with suppress(FileNotFoundError):
            if self._store.path(sha256).stat().st_size == size:
                self._in_store.add(sha256)
                return False
        return True

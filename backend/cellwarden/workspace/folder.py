"""The workspace folder, and safe access to its database from many processes."""

import copy
import errno
import getpass
import os
import re
import shutil
import threading
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

import duckdb
from filelock import FileLock, Timeout

from cellwarden.errors import InputError
from cellwarden.items import Item, clean_name
from cellwarden.roles import Role, demand
from cellwarden.workspace.chain import Write
from cellwarden.workspace.store import ARRIVED, MediaStore, named_media

FORMAT_VERSION = 3
DEFAULT_SITE = "main"
DATABASE = "cellwarden.duckdb"
# Lists the files of an erasure until they are gone, so that one which is cut short gets finished.
ERASING = "erasing"
# They hold thumbnails and features of frames, and are made again when needed.
_CACHES = ("derived", "surveys", "handouts")
_FULL_BYTES = 2**20
_DUCKDB_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
# A view or macro in someone else's workspace must not reach files or the network.
_SHUT_IN = {"enable_external_access": False}
# A full disk, or another program that has the file open.
_FROM_OUTSIDE = (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException)


class Damaged(InputError):
    """The database is gone, or fails its own checksums."""


class Workspace:
    """One folder that holds everything. It is made on first use.

    DuckDB lets one process at a time hold its file, so each read or write opens it under a file
    lock and closes it again. Keep slow work outside `read` and `write`.
    """

    def __init__(self, folder: str | Path, user: str | None = None) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self.user = clean_name(user or os.environ.get("CELLWARDEN_USER") or _login(), "user")
        self.roles: frozenset[Role] | None = None
        """Of a signed-in user. Whoever can open the folder itself is bound by none."""
        self.media = MediaStore(self.folder / "media")
        self.items_held: dict[object, tuple[int, dict[int, Item]]] = {}
        """For `datasets.items_by_id`, and under the lock."""
        self._file = self.folder / DATABASE
        self._reader = _reader_of(self._file)
        self._lock = FileLock(self.folder / "cellwarden.lock")
        self._held = threading.local()
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with self._lock:
                if not self._file.exists():
                    self._create()
            with self.read() as db:
                [(version,)] = db.execute("SELECT version FROM format").fetchall()
        except (OSError, duckdb.Error) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"{folder}: cannot be opened as a workspace ({cause}).") from None
        if version > FORMAT_VERSION:
            raise InputError(
                f"{folder}: this workspace has format {version}, from a newer Cellwarden. "
                f"This one reads format {FORMAT_VERSION}, and has changed nothing."
            )
        if version < FORMAT_VERSION:
            with self._connect(self._file, read_only=False) as db:
                db.begin()
                _lay_out(db)
                db.commit()
        if (self.folder / ERASING).exists():
            self.finish_erasing()

    def acting_as(self, user: str, roles: Collection[Role] | None = None) -> Self:
        """The same workspace, for someone else."""
        other = copy.copy(self)
        other.user = clean_name(user, "user")
        other.roles = None if roles is None else frozenset(roles)
        return other

    def allow(self, action: str) -> None:
        """Refuse an action that the user's roles do not cover."""
        demand(self.user, self.roles, action)

    @contextmanager
    def read(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """A connection. Reads nested in a read or a write share it, and see one state."""
        if held := getattr(self._held, "db", None):
            yield held
        else:
            with self._connect(self._file, read_only=True) as db:
                yield db

    @contextmanager
    def write(self, action: str) -> Iterator[Write]:
        """One transaction with its audit entry: all of it is kept, or none."""
        self.allow(action)
        with self._connect(self._file, read_only=False) as db:
            db.begin()
            write = Write(db, self.user, action)
            yield write
            write.seal()
            db.commit()

    def copy_database(self, folder: Path) -> None:
        """Into `folder`, as it stands between two writes."""
        with self._lock:
            for file in self.folder.glob(f"{self._file.name}*"):
                shutil.copyfile(file, folder / file.name)

    def finish_erasing(self) -> None:
        """Remove the listed files that the record no longer names."""
        with self.read(), suppress(FileNotFoundError):
            self._drop_unrecorded(self.folder / ERASING)
            for cache in _CACHES:
                shutil.rmtree(self.folder / cache, ignore_errors=True)
            (self.folder / ERASING).unlink()

    def stamp(self) -> tuple[int, ...]:
        """Changes whenever the database does, and costs no lock: a key for caches."""
        stamp: list[int] = []
        for file in (self._file, self._file.with_suffix(".duckdb.wal")):
            with suppress(FileNotFoundError):
                status = file.stat()
                stamp += status.st_mtime_ns, status.st_size
        return tuple(stamp)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder on the workspace's disk, gone afterwards. Those of killed processes go too."""
        parent = self.folder / "scratch"
        folder = parent / uuid.uuid4().hex
        owned = FileLock(folder / ".lock", thread_local=False)
        with self._lock:
            parent.mkdir(exist_ok=True)
            abandoned = [other for other in parent.iterdir() if not is_locked(other / ".lock")]
            folder.mkdir()
            owned.acquire()
        for other in abandoned:
            self._clear(other, failed=True)
        failed = True
        try:
            yield folder
            failed = False
        except (InputError, OSError):
            raise
        except Exception as error:
            # safetensors and OpenVINO have errors of their own for a full disk, and clean up.
            full = os.strerror(errno.ENOSPC)
            said = re.search(f"{full}|iostream error", str(error))
            if said or shutil.disk_usage(parent).free < _FULL_BYTES:
                raise OSError(errno.ENOSPC, full, str(self.folder)) from error
            raise
        finally:
            owned.release()
            self._clear(folder, failed=failed)

    def _clear(self, scratch: Path, *, failed: bool) -> None:
        """A write that failed or was killed may have put its files into the store already."""
        with suppress(OSError):  # the next one tries again
            if failed and (scratch / ARRIVED).exists():
                self._drop_unrecorded(scratch / ARRIVED)
            shutil.rmtree(scratch, ignore_errors=True)

    def _drop_unrecorded(self, listing: Path) -> None:
        with self.read() as db:
            listed = re.findall("[0-9a-f]{64}", listing.read_text())
            for sha256 in set(listed) - named_media(db).keys():
                self.media.path(sha256).unlink(missing_ok=True)

    @contextmanager
    def _connect(self, file: Path, *, read_only: bool) -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            with (
                self._lock.acquire(poll_interval=0.003),
                _attached(self._reader, file)
                if read_only
                else duckdb.connect(file, config=_DUCKDB_CONFIG | _SHUT_IN) as db,
            ):
                self._held.db = db
                yield db
        except duckdb.Error as error:
            if re.search("Corrupt database|not a valid DuckDB", str(error)):
                raise Damaged(f"{self._file} is damaged. Restore a backup.") from error
            if isinstance(error, _FROM_OUTSIDE):
                raise OSError(errno.EIO, str(error), str(file)) from error
            raise
        finally:
            self._held.db = None

    def _create(self) -> None:
        # A new record would verify as sound, and its first run would replace the old one's files.
        if any(self.folder.glob("runs/1/model")) or any(self.folder.glob(f"media/??/{'?' * 64}")):
            raise Damaged(f"{self._file} is missing, though its media or runs are there.")
        draft = self.folder / "draft.duckdb"
        for leftover in self.folder.glob("draft.duckdb*"):
            leftover.unlink()
        with self._connect(draft, read_only=False) as db:
            db.begin()
            _lay_out(db)
            write = Write(db, self.user, "create workspace")
            write.append("sites", [(DEFAULT_SITE,)])
            write.seal()
            db.commit()
        draft.replace(self._file)


def _reader_of(file: Path) -> duckdb.DuckDBPyConnection:
    """An engine that can reach this file alone. Starting one costs five times as much as a read."""
    spill = {"temp_directory": f"{file}.tmp"}
    engine = duckdb.connect(config=_DUCKDB_CONFIG | spill)
    logs = [f"{file}.wal{kind}" for kind in ("", ".checkpoint", ".recovery")]
    engine.execute("SET allowed_paths = ?", [[str(file), *logs]])
    return engine.execute("SET enable_external_access = false")


@contextmanager
def _attached(engine: duckdb.DuckDBPyConnection, file: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    path = str(file).replace("'", "''")  # ATTACH takes no parameter
    engine.execute(f"ATTACH '{path}' AS workspace (TYPE duckdb, READ_ONLY)")
    try:
        with engine.cursor() as db:
            yield db.execute("USE workspace")
    finally:
        engine.execute("DETACH workspace")


def _lay_out(db: duckdb.DuckDBPyConnection) -> None:
    db.execute(Path(__file__).with_name("schema.sql").read_text(encoding="utf-8"))
    db.execute("DELETE FROM format")
    db.execute("INSERT INTO format VALUES (?)", [FORMAT_VERSION])


def is_locked(path: Path) -> bool:
    """Whether a living process holds this lock. The system frees the locks of a dead one."""
    if not path.exists():
        return False
    try:
        with FileLock(path, blocking=False):
            return False
    except Timeout:
        return True
    except FileNotFoundError:
        return False


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "local"

"""Files that a user brings: uploads, or a path on the server."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from cellwarden.media.uploads import named_as_uploaded, save_upload
from cellwarden_app import served

T = TypeVar("T")


@dataclass(frozen=True)
class Brought:
    uploads: Sequence[UploadedFile]
    path: str = ""

    def __bool__(self) -> bool:
        return bool(self.uploads or self.path)

    @property
    def key(self) -> str:
        """The same for as long as the files are."""
        return " ".join([*(upload.file_id for upload in self.uploads), self.path])

    @property
    def first(self) -> "Brought":
        return Brought(self.uploads[:1]) if self.uploads else self

    @contextmanager
    def on_disk(self) -> Iterator[tuple[list[Path], Path]]:
        """The files' paths, and the folder that holds the uploads meanwhile."""
        with served.workspace().scratch() as scratch, named_as_uploaded(scratch):
            saved = [save_upload(scratch, file.name, file.getbuffer()) for file in self.uploads]
            yield saved + ([served.server_path(self.path)] if self.path else []), scratch


def may_name_paths() -> bool:
    return not served.needs_sign_in() or bool(served.access().folders)


def whereabouts() -> str:
    return "on the server" if served.needs_sign_in() else "on this machine"


def pick_files(kinds: str, layout: str | None = None, *, several: bool = True) -> Brought:
    """`layout` says how a folder may be laid out."""
    # A new key empties the uploader, and frees the uploads that it holds in memory.
    key = f"uploads {st.session_state.setdefault('imports', 0)} {kinds}"
    chosen = st.file_uploader(f"Upload {kinds}", accept_multiple_files=several, key=key)
    uploads = chosen if isinstance(chosen, list) else [chosen] if chosen else []
    if not may_name_paths():
        return Brought(uploads)
    label = f"Or a file{' or folder' * several} {whereabouts()}"
    return Brought(uploads, st.text_input(label, help=layout, key=f"path of {key}").strip())


def remembered(name: str, asked: object, work: Callable[[], T]) -> T:
    """The result of `work`, kept for this visit until something else is `asked` under `name`."""
    if name not in st.session_state or st.session_state[name][0] != asked:
        st.session_state[name] = asked, work()
    return st.session_state[name][1]

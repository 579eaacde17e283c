"""Cellwarden: safety monitors for places where people and robots work together.

The names below load on first use, so that `import cellwarden` costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cellwarden.errors import InputError as InputError
    from cellwarden.evaluating import evaluate as evaluate
    from cellwarden.importing import import_files as import_files
    from cellwarden.masking import set_mask as set_mask
    from cellwarden.scoring import Monitor as Monitor
    from cellwarden.scoring import score as score
    from cellwarden.splitting import move_recording as move_recording
    from cellwarden.splitting import split_again as split_again
    from cellwarden.training import train as train
    from cellwarden.workspace.audit import verify as verify
    from cellwarden.workspace.folder import Workspace as Workspace

_HOMES = {
    "InputError": "errors",
    "Monitor": "scoring",
    "Workspace": "workspace.folder",
    "evaluate": "evaluating",
    "import_files": "importing",
    "move_recording": "splitting",
    "score": "scoring",
    "set_mask": "masking",
    "split_again": "splitting",
    "train": "training",
    "verify": "workspace.audit",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cellwarden' has no attribute {name!r}")
    return getattr(import_module(f"cellwarden.{_HOMES[name]}"), name)

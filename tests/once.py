"""Folders that are costly to make, made by the first test process that needs them."""

import os
import shutil

from filelock import FileLock


def made(factory, name, make):
    """`make` takes the folder, which does not exist yet. Tests work on copies of it."""
    base = factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / f"once-{name}"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.with_suffix(".done").exists():
            shutil.rmtree(folder, ignore_errors=True)
            make(folder)
            folder.with_suffix(".done").touch()
    return folder

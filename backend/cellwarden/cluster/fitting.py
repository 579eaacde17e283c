"""Fitting one model, here or on the cluster."""

from functools import partial
from typing import Any

from cellwarden.cluster.spreading import spread
from cellwarden.models import Model
from cellwarden.progress import Progress
from cellwarden.workspace.store import MediaStore


def fit(
    model: type[Model], lessons: Any, settings: Any, progress: Progress, media: MediaStore
) -> Any:
    """What `model.fit` gives. `lessons` may read from `media`, and hold no workspace."""
    [fitted] = spread(partial(model.fit, lessons), [settings], "Training", progress, media)
    return fitted

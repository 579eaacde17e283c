from functools import partial

import numpy as np

import cellwarden
import scenes
from cellwarden.items import LEARNING_SPLITS
from cellwarden.models import Footage
from cellwarden.workspace.datasets import get_dataset, list_items

PROBES = [scenes.frame(900), scenes.frame(901, "ko"), scenes.frame(902, "box")]
# The bottom right corner does not count.
MASK = np.ones((scenes.HEIGHT, scenes.WIDTH), bool)
MASK[100:, 130:] = False
QUICK = {"epochs": 2, "encoders": ("resnet18", "efficientnet_b0")}


def lessons(folder):
    workspace = cellwarden.Workspace(folder / "workspace")
    for at, day in enumerate(("monday", "tuesday", "wednesday")):
        scenes.write_stills(folder / "train/ok", day, range(100 * at, 100 * at + 10))
        scenes.write_stills(folder / "train/ko", day, range(100 * at + 10, 100 * at + 13), "ko")
    cellwarden.import_files(workspace, "cell", folder / "train", "cell")
    frames = list_items(workspace, get_dataset(workspace, "cell"), splits=LEARNING_SPLITS)
    return Footage(frames, lambda frame: workspace.media.picture(frame.sha256), MASK)


def too_little(footage):
    return Footage(footage.frames[:1], footage.read)


def model_of(fitted):
    return fitted.model


def outputs(model):
    return [model.read(picture).score for picture in PROBES]


def bad_inputs(model):
    wrong = [np.zeros((0, 0, 3), np.uint8), np.zeros((120, 160, 3)), np.zeros(9, np.uint8)]
    return [partial(model.read, picture) for picture in wrong]

from dataclasses import replace
from functools import partial

import numpy as np

import warm_scenes
from cellwarden.thermal.detector import Examples

QUICK = {"steps": 3, "epochs": 1, "image_size": 64, "paper_augmentation": False}


def lessons(folder):
    frames = [warm_scenes.example(seed) for seed in range(1, 6)]
    return Examples(warm_scenes.CLASSES, frames[:4], frames[4:])


def too_little(examples):
    return replace(examples, train=examples.train[:1])


def model_of(fitted):
    return fitted


def outputs(model):
    """The network's own, since one that has hardly trained may find no box."""
    raw = model.infer(model.prepare(warm_scenes.example(901).grey))
    return np.ravel(raw["scores"] if isinstance(raw, dict) else raw[0])[:2000].tolist()


def bad_inputs(model):
    wrong = [np.zeros((0, 0, 3), np.uint8), np.zeros((120, 160, 3)), np.zeros(9, np.uint8)]
    return [partial(model.detect, picture) for picture in wrong]

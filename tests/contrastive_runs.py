"""One workspace with contrastive runs, trained once for all the tests that need any."""

import shutil
from functools import partial

import numpy as np

import cellwarden
import once
import scenes
from cellwarden.items import Box
from cellwarden.workspace.datasets import get_dataset, list_items
from cellwarden.workspace.labels import IMPORT, NewLabel, add_labels

QUICK = {"epochs": 4}
PERSON = Box("person", 86, 58, 138, 92)
# The mask leaves out this corner, where the bystander's box is.
BYSTANDER = Box("bystander", 146, 104, 160, 120)
MASK = np.ones((scenes.HEIGHT, scenes.WIDTH), bool)
MASK[100:, 140:] = False


def _train(scene, folder):
    workspace = cellwarden.Workspace(folder, user="tester")
    cellwarden.import_files(workspace, "cell", scene, "bench", stills_fps=10)
    cellwarden.set_mask(workspace, "bench", MASK)
    cellwarden.train(workspace, "bench", "plane", model="contrastive", settings=QUICK)
    encoders = ["resnet18", "efficientnet_b0"]
    cellwarden.train(workspace, "bench", "both", model="hybrid", encoders=encoders, settings=QUICK)


def copy(factory, scene):
    """The dataset 'bench', with the contrastive run 'plane' and the hybrid 'both'."""
    trained = once.made(factory, "contrastive", partial(_train, scene))
    folder = shutil.copytree(trained, factory.mktemp("copy") / "workspace")
    return cellwarden.Workspace(folder, user="tester")


def frames_in_test(workspace, label):
    return list_items(workspace, get_dataset(workspace, "bench"), splits=["test"], labels=[label])


def draw_boxes(workspace):
    labels = [NewLabel(f.id, "ko", (PERSON, BYSTANDER)) for f in frames_in_test(workspace, "ko")]
    with workspace.write("label") as write:
        add_labels(write, get_dataset(workspace, "bench"), labels, IMPORT)

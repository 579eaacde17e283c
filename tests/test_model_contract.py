"""What every registered model must do."""

import numpy as np
import pytest

import cellwarden
import scenes
from cellwarden.models import Footage
from cellwarden.progress import SILENT
from cellwarden.registry import CHANNELS, get_model
from cellwarden.training import LEARNING_SPLITS
from cellwarden.workspace.datasets import get_dataset, list_items

MODELS = [(channel, model) for channel, found in CHANNELS.items() for model in found.models]
PROBES = [scenes.frame(900), scenes.frame(901, "ko"), scenes.frame(902, "box")]
# The bottom right corner does not count.
MASK = np.ones((scenes.HEIGHT, scenes.WIDTH), bool)
MASK[100:, 130:] = False
QUICK = {"epochs": 2, "encoders": ("resnet18", "efficientnet_b0")}


@pytest.fixture(scope="module")
def footage(tmp_path_factory, scene):
    workspace = cellwarden.Workspace(tmp_path_factory.mktemp("contract"))
    cellwarden.import_files(workspace, "cell", scene, "cell")
    frames = list_items(workspace, get_dataset(workspace, "cell"), splits=LEARNING_SPLITS)
    return Footage(frames, lambda frame: workspace.media.picture(frame.sha256), MASK)


@pytest.fixture(scope="module", params=MODELS, ids=[model for _, model in MODELS])
def fit(request):
    model = get_model(*request.param)
    quick = {key: value for key, value in QUICK.items() if key in model.Settings.model_fields}
    return lambda footage: model.fit(footage, model.Settings(**quick), SILENT)


@pytest.fixture(scope="module")
def fitted(fit, footage):
    return fit(footage)


def scores(model):
    return [model.read(picture).score for picture in PROBES]


def test_a_person_scores_above_normal_work(fitted):
    normal, person, _ = scores(fitted.model)
    assert person > normal


def test_the_threshold_s_frames_are_ok_and_their_scores_finite(fitted):
    held_out = fitted.held_out
    assert {frame.label for frame in held_out.frames} == {"ok"}
    assert len(held_out.scores) == len(held_out.frames)
    assert np.isfinite([*held_out.scores, *held_out.disturbed]).all()


def test_a_saved_model_holds_no_code_and_scores_the_same(fitted, tmp_path):
    fitted.model.save(tmp_path)
    kinds = {path.suffix for path in tmp_path.rglob("*") if path.is_file()}
    assert kinds <= {".json", ".npy", ".npz", ".safetensors", ".xml", ".bin"}
    # A graph that is read back may sum its float32 terms in another order.
    assert scores(type(fitted.model).load(tmp_path)) == pytest.approx(scores(fitted.model), 1e-5)


def test_the_same_seed_gives_the_same_model(fit, fitted, footage):
    assert scores(fit(footage).model) == scores(fitted.model)


def test_what_lies_outside_the_mask_counts_for_nothing(fitted):
    changed = np.where(MASK[..., None], PROBES[0], 255 - PROBES[0])
    assert fitted.model.read(changed).score == fitted.model.read(PROBES[0]).score


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blind_camera_scores_finite_and_above_all_normal_work(fitted, level):
    score = fitted.model.read(np.full_like(PROBES[0], level)).score
    assert fitted.held_out.scores.max() < score < np.inf


@pytest.mark.parametrize(
    "picture", [np.zeros((0, 0, 3), np.uint8), np.zeros((120, 160, 3)), np.zeros(9, np.uint8)]
)
def test_what_is_no_picture_is_refused(fitted, picture):
    with pytest.raises(cellwarden.InputError):
        fitted.model.read(picture)


def test_too_little_footage_is_refused(fit, footage):
    with pytest.raises(cellwarden.InputError):
        fit(Footage(footage.frames[:1], footage.read))

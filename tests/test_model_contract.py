"""What every registered model must do. `contract_cases` says how each channel's are driven."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec

import numpy as np
import pytest

import cellwarden
from cellwarden.progress import SILENT
from cellwarden.registry import CHANNELS, get_model
from contract_cases import cell

MODELS = [f"{name}:{model}" for name, channel in CHANNELS.items() for model in channel.models]
every_model = pytest.mark.parametrize("name", MODELS)
cell_models = pytest.mark.parametrize("name", [m for m in MODELS if m.startswith("cell:")])


def case_of(name):
    return import_module(f"contract_cases.{name.partition(':')[0]}")


def fit(name, lessons):
    model = get_model(*name.split(":"))
    quick = {k: v for k, v in case_of(name).QUICK.items() if k in model.Settings.model_fields}
    return model.fit(lessons, model.Settings(**quick), SILENT)


@pytest.fixture(scope="module")
def lessons(tmp_path_factory):
    made = cache(lambda case: case.lessons(tmp_path_factory.mktemp("contract")))
    return lambda name: made(case_of(name))


@pytest.fixture(scope="module")
def fitted(lessons):
    return cache(lambda name: fit(name, lessons(name)))


@pytest.fixture
def model(name, fitted):
    # Not imported here: it patches Pillow for the whole process.
    if name == "thermal:yolo" and not find_spec("ultralytics"):
        pytest.skip("Ultralytics is not installed")
    return case_of(name).model_of(fitted(name))


@every_model
def test_a_saved_model_holds_no_code_and_gives_the_same(name, model, tmp_path):
    model.save(tmp_path)
    kinds = {path.suffix for path in tmp_path.rglob("*") if path.is_file()}
    assert kinds <= {".json", ".npy", ".npz", ".safetensors", ".skops", ".xml", ".bin"}
    outputs = case_of(name).outputs
    assert len(outputs(model))
    assert np.isfinite(outputs(model)).all()
    # A graph that is read back may sum its float32 terms in another order.
    assert outputs(type(model).load(tmp_path)) == pytest.approx(outputs(model), 1e-5, 1e-6)


@every_model
def test_the_same_seed_gives_the_same_model(name, model, lessons):
    case = case_of(name)
    assert list(case.outputs(case.model_of(fit(name, lessons(name))))) == list(case.outputs(model))


@every_model
def test_bad_input_is_refused(name, model):
    calls = case_of(name).bad_inputs(model)
    assert calls
    for call in calls:
        with pytest.raises(cellwarden.InputError):
            call()


@every_model
def test_too_little_to_learn_from_is_refused(name, lessons):
    with pytest.raises(cellwarden.InputError):
        fit(name, case_of(name).too_little(lessons(name)))


@cell_models
def test_a_person_scores_above_normal_work(model):
    normal, person, _ = cell.outputs(model)
    assert person > normal


@cell_models
def test_the_threshold_s_frames_are_ok_and_their_scores_finite(name, fitted):
    held_out = fitted(name).held_out
    assert {frame.label for frame in held_out.frames} == {"ok"}
    assert len(held_out.scores) == len(held_out.frames)
    assert np.isfinite([*held_out.scores, *held_out.disturbed]).all()


@cell_models
def test_what_lies_outside_the_mask_counts_for_nothing(model):
    probe = cell.PROBES[0]
    changed = np.where(cell.MASK[..., None], probe, 255 - probe)
    assert model.read(changed).score == model.read(probe).score


@cell_models
@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blind_camera_scores_finite_and_above_all_normal_work(name, model, fitted, level):
    score = model.read(np.full_like(cell.PROBES[0], level)).score
    assert fitted(name).held_out.scores.max() < score < np.inf

"""Contrastive and hybrid runs, from training to verdicts."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch

import cellwarden
import contrastive_runs
import scenes
from cellwarden.cell.contrastive.siamese import Bag
from cellwarden.cell.training import HELD_OUT_FILE
from cellwarden.inference.encoders import pretrained
from cellwarden.workspace.runs import get_run, run_folder
from contrastive_runs import QUICK

ENCODERS = ["resnet18", "efficientnet_b0"]


@pytest.fixture
def runs(tmp_path_factory, scene):
    return contrastive_runs.copy(tmp_path_factory, scene)


@pytest.mark.parametrize(("run", "dimensions"), [("plane", 2), ("both", 4)])
def test_people_unseen_objects_and_blind_cameras_are_unsafe(runs, run, dimensions):
    monitor = cellwarden.Monitor(runs, run)
    normal = monitor.judge(scenes.frame(900))
    assert (normal.unsafe, normal.latent.shape) == (False, (dimensions,))
    blind = [np.full((120, 160, 3), level, np.uint8) for level in (0, 255, (200, 30, 30))]
    for picture in (scenes.frame(901, "ko"), scenes.frame(902, "box"), *blind):
        assert monitor.judge(picture).unsafe


def test_colour_counts_for_nothing(runs):
    model, picture = cellwarden.Monitor(runs, "plane").model, scenes.frame(901, "ko")
    grey = np.dstack([(picture @ (0.299, 0.587, 0.114)).round().astype(np.uint8)] * 3)
    assert model.read(grey).latent == pytest.approx(model.read(picture).latent, abs=0.01)


def test_the_compiled_encoder_gives_the_trained_one_s_latent(runs):
    model = cellwarden.Monitor(runs, "both").model
    grey = model.grey(scenes.frame(902, "box"))
    for encoder in model.encoders:
        trunk, cues = encoder.modules
        [features] = trunk(torch.from_numpy(grey[None, None]))
        [trained] = cues.head([Bag(features[0, cues.watched], cues.watched, unsafe=True)])
        assert encoder.latent(grey) == pytest.approx(trained.numpy(), abs=1e-3)


def test_the_threshold_comes_from_frames_that_the_mixture_did_not_see(runs):
    [encoder] = cellwarden.Monitor(runs, "plane").model.encoders
    with np.load(run_folder(runs, get_run(runs, "plane")) / HELD_OUT_FILE) as held_out:
        ids = set(held_out["ids"].tolist())
    assert ids
    assert ids.isdisjoint(encoder.anchors.frames(supplementary=True))


def test_a_hybrid_reuses_what_is_trained_and_stays_whole_without_it(runs):
    facts = get_run(runs, "both").record.facts
    assert [facts[name] for name in ENCODERS] == ["reused from 'plane'", "trained here"]
    alone = cellwarden.Monitor(runs, "plane").judge(scenes.frame(900)).latent
    shutil.rmtree(run_folder(runs, get_run(runs, "plane")))
    joined = cellwarden.Monitor(runs, "both").judge(scenes.frame(900)).latent
    assert joined[:2].tolist() == alone.tolist()


def test_only_encoders_of_the_same_frames_and_settings_are_reused(runs, tmp_path, monkeypatch):
    # With no weights to be had, a hybrid either reuses both encoders or fails at once.
    monkeypatch.setenv("CELLWARDEN_WEIGHTS", str(tmp_path))

    def hybrid(name, **settings):
        given = {"encoders": ENCODERS[::-1], "minutes": 1, "settings": QUICK | settings}
        return cellwarden.train(runs, "bench", name, model="hybrid", **given)

    assert hybrid("again").record.facts["efficientnet_b0"] == "reused from 'both'"
    for other in ({"seed": 1}, {"reuse": False}):
        with pytest.raises(cellwarden.InputError, match="holds no efficientnet_b0"):
            hybrid("other", **other)
    cellwarden.set_mask(runs, "bench", None)
    with pytest.raises(cellwarden.InputError, match="holds no efficientnet_b0"):
        hybrid("unmasked")


def test_ok_frames_alone_are_enough(workspace, scene):
    cellwarden.import_files(workspace, "cell", scene / "train/ok", "calm", label="ok")
    with pytest.raises(cellwarden.InputError, match="needs Ko frames"):
        cellwarden.train(
            workspace, "calm", "real", model="contrastive", settings={"people": "real"}
        )
    run = cellwarden.train(workspace, "calm", "pasted", model="contrastive", settings=QUICK)
    assert (run.record.facts["Ko frames learned"], run.record.facts["Ended by"]) == (
        0,
        "its epochs",
    )
    assert cellwarden.Monitor(workspace, "pasted").judge(scenes.frame(901, "ko")).unsafe


def test_the_paper_s_own_settings_train_the_whole_encoder_and_the_clock_ends_them(runs):
    paper = {"people": "real", "head": "average", "frozen": False, "all_pairs": False}
    paper |= {"even_exposure": False, "widen_mixture": False}
    run = cellwarden.train(
        runs, "bench", "paper", model="contrastive", minutes=0.01, settings=paper
    )
    assert (run.record.facts["Epochs"], run.record.facts["Ended by"]) == (1, "the clock")
    [encoder] = cellwarden.Monitor(runs, "paper").model.encoders
    before = pretrained("resnet18").layer4[1].conv2.weight.detach().numpy()
    change = np.abs(encoder.weights["trunk.stages.layer4.1.conv2.weight"] - before).max()
    assert change == pytest.approx(0.001, rel=0.01), "one step of Adam"


@pytest.mark.parametrize(
    ("model", "encoders", "said"),
    [
        ("hybrid", ["resnet18"], "two different encoders"),
        ("hybrid", ["resnet18", "resnet18"], "two different encoders"),
        ("contrastive", ENCODERS, "takes one encoder"),
        ("contrastive", ["resnet81"], "no pretrained model named 'resnet81'"),
        ("contrastive", ["xcit_nano"], "holds no xcit_nano_12_p16_224"),
    ],
)
def test_wrong_encoders_and_missing_weights_are_refused(
    runs, tmp_path, monkeypatch, model, encoders, said
):
    monkeypatch.setenv("CELLWARDEN_WEIGHTS", str(tmp_path))
    with pytest.raises(cellwarden.InputError, match=said):
        cellwarden.train(runs, "bench", "wrong", model=model, encoders=encoders)


def test_scoring_needs_no_torch(runs):
    script = (
        "import sys, numpy, cellwarden, cellwarden.cell.contrastive.model\n"
        "monitor = cellwarden.Monitor(cellwarden.Workspace(sys.argv[1]), 'both')\n"
        "monitor.judge(numpy.zeros((120, 160, 3), 'uint8'))\n"
        "from cellwarden.inference.devices import has_cuda\n"
        "print('torch' in sys.modules and not has_cuda())"
    )
    command = [sys.executable, "-c", script, runs.folder]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "False\n"

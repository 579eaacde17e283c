"""Ablation, saliency, and the checks of both."""

import json

import numpy as np
import pytest

import cellwarden
import contrastive_runs
import scenes
from cellwarden.analysis.explainer import ABLATION, HEATMAP, SALIENCY
from cellwarden.analysis.explaining import check_explanations, explain, latest_check
from cellwarden.cell.contrastive import ablation
from cellwarden.cell.contrastive.saliency import gradients
from cellwarden.evaluation.pointing import box_region, points_at
from cellwarden.media.overlays import with_mask
from cellwarden.workspace.runs import get_run
from contrastive_runs import BYSTANDER, MASK, PERSON

INTRUDER = box_region([PERSON], scenes.WIDTH, scenes.HEIGHT)


@pytest.fixture
def runs(tmp_path_factory, scene):
    return contrastive_runs.copy(tmp_path_factory, scene)


@pytest.fixture
def walk_in(tmp_path):
    return scenes.save(tmp_path / "walk-in.png", scenes.frame(901, "ko"))


def test_ablation_is_the_paper_s_equation_and_the_fast_map_follows_it(runs):
    model = cellwarden.Monitor(runs, "plane").model
    grey = model.grey(scenes.frame(901, "ko"))
    reference = grey.copy()
    # Only around the person, so that the exact map takes 400 passes and not 2,700.
    reference[56:92, 84:140] = model.grey(scenes.frame(901))[56:92, 84:140]
    study = ablation.Ablation(model.encoders, grey, reference)
    exact = study.exact()
    assert exact.shape == (45, 60)
    assert not exact[:15].any()

    row, column = np.unravel_index(exact.argmax(), exact.shape)
    top, bottom = (round(at * grey.shape[0] / 45) for at in (row, row + 1))
    left, right = (round(at * grey.shape[1] / 60) for at in (column, column + 1))
    patched = grey.copy()
    patched[top:bottom, left:right] = reference[top:bottom, left:right]
    assert exact.max() == pytest.approx(np.linalg.norm(model.latent(patched) - model.latent(grey)))
    assert np.corrcoef(exact.ravel(), study.fast().ravel())[0, 1] > 0.95


def test_saliency_is_the_slope_of_the_main_dimension(runs):
    model = cellwarden.Monitor(runs, "plane").model
    [encoder], grey = model.encoders, model.grey(scenes.frame(902, "box"))
    [slope] = gradients(encoder, grey, [encoder.manifest.main_axis])
    step = np.float32(0.02) * slope / np.linalg.norm(slope)
    rise = (encoder.latent(grey + step) - encoder.latent(grey - step))[encoder.manifest.main_axis]
    assert rise / 2 == pytest.approx((slope * step).sum(), rel=0.15)


def test_both_maps_point_at_the_intruder_whose_removal_is_what_counts(runs, walk_in):
    explainer = explain(runs, "both", walk_in)
    assert explainer.kinds == (ABLATION, SALIENCY)
    for kind in explainer.kinds:
        assert points_at(explainer.map(kind).values, INTRUDER)
    floor, outside = (box_region([box], 160, 120) for box in (PERSON, BYSTANDER))
    floor = np.roll(floor, -80, axis=1)
    assert explainer.without(INTRUDER).moved > 10 * explainer.without(floor).moved > 0
    assert explainer.without(outside).moved == 0


def test_a_safe_frame_looks_calm_unless_its_map_is_stretched(runs, tmp_path):
    explainer = explain(runs, "plane", scenes.save(tmp_path / "calm.png", scenes.frame(900)))
    found, bare = explainer.map(SALIENCY), with_mask(explainer.picture, MASK)
    assert np.array_equal(explainer.draw(found), bare)
    assert not np.array_equal(explainer.draw(found, stretched=True), bare)


def test_the_check_counts_boxes_and_bystanders_and_is_kept(runs):
    assert "No unsafe test frame has" in check_explanations(runs, "plane").summary
    contrastive_runs.draw_boxes(runs)
    check = check_explanations(runs, "plane", frames=2)
    assert [(p.map, p.frames) for p in check.pointing] == [(ABLATION, 2), (SALIENCY, 2)]
    assert len(check.pointing[0].hits) == 2
    assert list(check.bystanders.values()) == [0, 0]
    assert min(check.intruders.values()) > 0.5
    # The box of 52×34 widened by 6 pixels with round corners, within the mask.
    assert check.chance == pytest.approx((64 * 46 - 31) / MASK.sum(), rel=0.03)
    assert latest_check(runs, get_run(runs, "plane")) == check


def test_patch_memory_is_checked_against_pixel_masks(trained, tmp_path, cli):
    scenes.save(tmp_path / "masks/friday_0515.png", INTRUDER)
    scenes.save(tmp_path / "masks/friday_0516.png", np.roll(INTRUDER, -80, axis=1))
    said = cli(trained, "check-explanations", "first", "--masks", tmp_path / "masks", "--json")
    [found] = json.loads(said.stdout)["pointing"]
    assert (found["map"], len(found["hits"]), len(found["misses"])) == (HEATMAP, 1, 1)
    with pytest.raises(cellwarden.InputError, match="such as friday_0515"):
        check_explanations(trained, "first", masks=tmp_path / "nowhere")


def test_the_command_writes_each_map_and_weighs_a_region(runs, walk_in, tmp_path, cli):
    asked = "explain", "both", walk_in, "--region"
    found = json.loads(cli(runs, *asked, "86,58,138,92", "--out", tmp_path, "--json").stdout)
    assert found["region"]["pointed_at_by"] == [ABLATION, SALIENCY]
    assert found["region"]["score_without"] < found["score"]
    assert np.load(tmp_path / "patch-ablation.npy").shape == (45, 60)
    assert "four whole numbers" in cli(runs, *asked, "1,2", code=2).stderr

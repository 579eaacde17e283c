import numpy as np
import pytest
import torch
from scipy.ndimage import gaussian_filter

import cellwarden
import work_cycles
from cellwarden.procedure.convlstm.background import background_of, foreground
from cellwarden.procedure.convlstm.likeness import Scale, ssim
from cellwarden.procedure.convlstm.model import best_f1
from cellwarden.procedure.convlstm.network import Predictor
from cellwarden.procedure.convlstm.settings import LOSS, SIZES
from cellwarden.procedure.judgement import judge_cycle
from cellwarden.procedure.spans import list_spans
from cellwarden.procedure.viewing import Viewing, sheet


def test_the_papers_size_has_its_shapes():
    size = SIZES["paper"]
    network, frames = Predictor(size.features), torch.zeros(1, 1, 3, size.height, size.width)
    with torch.no_grad():
        assert network.encoder(frames[0]).shape == (1, 32, 60, 80)
        assert network(frames, 2).shape == (1, 2, 3, 240, 320)


def test_ssim_follows_wang_s_formula():
    x, y = np.random.default_rng(0).random((2, 30, 40, 3), np.float32)
    y = (x + y) / 2

    def mean(values):
        return gaussian_filter(values, (1.5, 1.5, 0), mode="mirror", radius=5)

    light = (2 * mean(x) * mean(y) + 1e-4) / (mean(x) ** 2 + mean(y) ** 2 + 1e-4)
    spreads = mean(x * x) - mean(x) ** 2 + mean(y * y) - mean(y) ** 2
    structure = (2 * (mean(x * y) - mean(x) * mean(y)) + 9e-4) / (spreads + 9e-4)
    assert ssim(x, y) == pytest.approx((light * structure).mean(), abs=1e-4)
    assert ssim(x, x) == pytest.approx(1)


def test_scores_are_scaled_on_validation_and_not_within_the_clip():
    scale = Scale.of([(0.01, 0.1), (0.03, 0.5)])
    assert scale.scores([(0.02, 0.1), (0.05, 0.9)]) == pytest.approx([0.25, 2])


def test_the_pr_curve_s_threshold_has_the_best_f1():
    # Flagging from 0.5 up gives 3 of 4 and misses none: an F1 of 6/7, against 4/5 from 0.8 up.
    assert best_f1([0.1, 0.3, 0.6], [0.5, 0.8, 0.9]) == pytest.approx(0.4)


def test_the_background_goes_under_any_light_and_the_hand_stays():
    shown = np.array(work_cycles.pictures(0))
    left = foreground((shown[3] * 0.7).astype(np.uint8), background_of([shown]))
    assert not left[50:70, 110:].any()
    assert left[39, 47] == pytest.approx(shown[3][39, 47], abs=8)


def test_it_learns_to_predict_and_takes_its_threshold_from_faults(line, tmp_path):
    how = {"span": 4, "epochs": 3, "steps_per_epoch": 6, "threshold": "pr-curve"}
    with pytest.raises(cellwarden.InputError, match="needs faulty cycles outside the test"):
        cellwarden.train(line, "line", "paper", model="convlstm", settings=how)
    wrong = [255 - picture[::-1] for picture in work_cycles.pictures(60)]
    work_cycles.scenes.write_video(tmp_path / "val/upset/a.mp4", wrong, work_cycles.FPS)
    cellwarden.import_files(line, "procedure", tmp_path / "val", "line")
    run = cellwarden.train(line, "line", "paper", model="convlstm", settings=how)
    losses = [loss for _, loss in run.record.curves[LOSS]]
    assert losses[-1] < losses[0]
    [scored] = cellwarden.score(line, "paper", tmp_path / "val")
    assert scored.judgement.fault == "unexpected"

    monitor = cellwarden.Monitor(line, "paper")
    frames = work_cycles.timed(work_cycles.pictures(1, pace=0.95))
    strip = Viewing.of(monitor, judge_cycle(monitor.model, frames)).strip(frames)
    assert sheet(strip).shape == (3 * 240, 6 * 320, 3)
    assert [row["Span"] for row in list_spans(line, "line").rows()] == ["4 frames (0.4 s)"]

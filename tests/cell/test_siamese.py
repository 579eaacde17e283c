"""The parts of the contrastive method, each against a value known from elsewhere."""

from itertools import repeat

import numpy as np
import pytest
import torch
from PIL import Image
from scipy.stats import chi2
from sklearn.mixture import BayesianGaussianMixture

import scenes
from cellwarden import InputError
from cellwarden.cell.contrastive.anchors import Anchors
from cellwarden.cell.contrastive.augmentation import Augmenter, read_cutouts
from cellwarden.cell.contrastive.carving import ENOUGH_OK, Sets
from cellwarden.cell.contrastive.clock import Clock
from cellwarden.cell.contrastive.greyscale import Greyscale
from cellwarden.cell.contrastive.mixture import Mixture
from cellwarden.cell.contrastive.schedule import follow_schedule
from cellwarden.cell.contrastive.settings import PAPER_ENCODERS, ContrastiveSettings
from cellwarden.cell.contrastive.siamese import Bag, Head, Trunk, contrastive_loss
from cellwarden.cell.creeping import Creep
from cellwarden.cell.framing import Framing
from cellwarden.inference.networks import CpuNetwork, trace
from cellwarden.progress import SILENT, Progress

UNLIKE = torch.tensor([False, True])


@pytest.mark.parametrize(
    ("second", "unsafe", "cost"),
    [
        ((0.3, 0.4), False, 0.25),
        ((0.3, 0.4), True, 2.25),
        ((3.0, 4.0), False, 25.0),
        # As printed in the paper, this pair would cost (2 - 5)² = 9.
        ((3.0, 4.0), True, 0.0),
    ],
)
@pytest.mark.parametrize("all_pairs", [True, False])
def test_the_loss_of_one_pair(second, unsafe, cost, all_pairs):
    latents, labels = torch.tensor([(0.0, 0.0), second]), torch.tensor([False, unsafe])
    assert contrastive_loss(latents, labels, 2, all_pairs).item() == pytest.approx(cost)


def test_both_classes_weigh_the_same_and_twins_leave_the_gradient_finite():
    latents = torch.tensor([(0.0, 0), (0, 0), (1, 0)], requires_grad=True)
    loss = contrastive_loss(latents, torch.tensor([False, False, True]), 2, all_pairs=True)
    loss.backward()
    # The lone Ko frame counts twice, and so does each of its pairs.
    assert loss.item() == pytest.approx((0 + 2 * 1 + 2 * 1) / (1 + 2 + 2))
    assert latents.grad.isfinite().all()


def test_a_pasted_figure_counts_as_its_places_within_an_ok_frame():
    torch.manual_seed(0)
    head, floor, figure = Head("places", 8, 5), torch.rand(8, 5), 3 * torch.rand(2, 5)
    places, covered = torch.arange(8), torch.tensor([3, 4])
    both = Bag(torch.cat([floor, figure]), torch.cat([places, covered]), True)
    ok, partial, whole = head([Bag(floor, places, False), Bag(figure, covered, True, True), both])
    assert torch.allclose(partial, whole)
    assert not torch.allclose(partial, ok)


def _schedule(val_distances, clock=None, progress=SILENT):
    """A network of one weight that every step moves, and a validation that is told what to say."""
    network, seen = torch.nn.Linear(1, 1, bias=False), []
    settings = ContrastiveSettings(epochs=len(val_distances), l2=1)

    def validate():
        seen.append(network.weight.item())
        return torch.tensor([[0, 0], [val_distances[len(seen) - 1], 0.0]]), UNLIKE

    torch.nn.init.ones_(network.weight)
    batches = ((torch.eye(2) + 0 * network.weight, UNLIKE) for _ in repeat(None))
    outcome = follow_schedule(network, batches, 1, validate, settings, clock or Clock(), progress)
    return outcome, network.weight.item(), seen


def test_the_epoch_that_is_best_on_validation_is_kept():
    outcome, weight, seen = _schedule([0.5, 1.5, 1.0])
    assert (outcome.best_epoch, outcome.loss, outcome.on_time) == (2, 0.25, True)
    assert weight == seen[1] != seen[2]


def test_the_rate_drops_to_a_tenth_after_ten_epochs_on_a_plateau():
    # Under a steady gradient, here the L2 penalty's, each of Adam's steps is one learning rate.
    steps = -np.diff(_schedule([1.0] * 13)[2])
    assert steps == pytest.approx([1e-3] * 10 + [1e-4] * 2, rel=0.02)


def test_a_clock_that_is_up_ends_the_training_after_one_step():
    curves = []
    progress = type("Curves", (Progress,), {"curve": lambda _, *point: curves.append(point)})()
    outcome, *_ = _schedule([1.0] * 5, Clock(0), progress)
    assert (outcome.epochs, outcome.on_time) == (1, False)
    assert curves[-1] == ("Validation loss (resnet18)", 1, 1.0)


@pytest.mark.parametrize("head", ["places", "average"])
@pytest.mark.parametrize("encoder", [*PAPER_ENCODERS, "vit_tiny_patch16_224", "swin_s3_tiny_224"])
def test_each_encoder_gives_features_for_each_place(encoder, head):
    [features] = Trunk(encoder, head, 96, 64, fresh=False)(torch.rand(2, 1, 64, 96))
    assert features.shape[:2] == (2, 4 * 6)
    assert features.isfinite().all()


@pytest.mark.parametrize("encoder", ["convnext_nano", "xcit_nano_12_p16_224"])
def test_the_compiled_trunk_is_the_trained_one(encoder):
    trunk, grey = Trunk(encoder, "places", 96, 64, fresh=False), torch.rand(1, 1, 64, 96)
    [compiled] = CpuNetwork(trace(trunk, grey.shape))(grey.numpy())
    assert compiled == pytest.approx(trunk(grey)[0].detach().numpy(), abs=1e-3)


@pytest.mark.parametrize("dimensions", [2, 4])
def test_the_score_is_scikit_learn_s_negative_log_likelihood(dimensions):
    rng = np.random.default_rng(0)
    latents = rng.normal(0, 0.1, (120, dimensions)) + np.arange(120)[:, None] % 2
    known = BayesianGaussianMixture(
        n_components=5,
        covariance_prior=np.cov(latents.T) + 1e-6 * np.eye(dimensions),
        random_state=0,
    ).fit(latents)
    asked, mixture = rng.normal(0, 2, (20, dimensions)), Mixture.fit(latents)
    assert mixture.score(asked) == pytest.approx(-known.score_samples(asked))
    assert len(mixture.in_use) == 2


def test_frames_that_share_one_latent_still_give_a_mixture():
    near, far = Mixture.fit(np.ones((6, 2))).score([(1, 1), (1, 2)])
    assert near < far < np.inf


def test_an_ellipse_holds_its_share_of_a_component():
    covariance = np.array([[2.0, 1.2], [1.2, 1.0]])
    outline = Mixture(np.ones(1), np.array([[3.0, 1]]), covariance[None], np.zeros(1)).outline
    offsets = outline(0, 0.95) - (3, 1)
    squares = (offsets @ np.linalg.inv(covariance) * offsets).sum(axis=1)
    assert squares == pytest.approx(chi2.ppf(0.95, 2))


def test_stored_latents_are_joined_row_by_row():
    first = Anchors(np.array([(1, 0, 1), (2, 0, 0), (3, 0, 1)]), np.arange(6.0).reshape(3, 2))
    second = Anchors(np.array([(2, 0, 0), (1, 0, 1)]), np.array([(20.0, 21), (10, 11)]))
    assert Anchors.join([first, second]).latents.tolist() == [[0, 1, 10, 11], [2, 3, 20, 21]]


def _recordings(count, length):
    return [
        frame
        for at in range(count)
        for frame in scenes.items(f"day{at}", ["ok"] * length, 1000 * at, split="train")
    ]


def test_one_recording_is_cut_in_time_with_gaps_and_objects_stay_out():
    sets = Sets.carve(scenes.items("day", ["ok"] * 100 + ["ko"] * 40 + ["box"] * 20, split="train"))
    ok = [[f.position for f in part if f.label == "ok"] for part in vars(sets).values()]
    assert max(ok[0]) + 1 < min(ok[1]) <= max(ok[1]) < min(ok[2]) - 1
    labels = [{frame.label for frame in part} for part in vars(sets).values()]
    assert labels == [{"ok", "ko"}, {"ok", "ko"}, {"ok"}]


def test_many_recordings_are_dealt_whole():
    parts = [{f.recording for f in part} for part in vars(Sets.carve(_recordings(10, 20))).values()]
    assert sum(map(len, parts)) == len(set.union(*parts)) == 10


def test_sets_that_the_footage_brings_are_kept():
    val = scenes.items("other", ["ok"] * 5, 500, split="val")
    assert Sets.carve(_recordings(1, 30) + val).val == val


@pytest.mark.parametrize(("count", "length"), [(1, ENOUGH_OK), (3, 5), (ENOUGH_OK, 1)])
def test_the_stated_number_of_ok_frames_is_enough_however_they_are_recorded(count, length):
    assert min(map(len, vars(Sets.carve(_recordings(count, length))).values())) >= 2


def test_too_few_ok_frames_are_refused():
    with pytest.raises(InputError, match="has 8 Ok frames"):
        Sets.carve(_recordings(1, 8))


def test_the_user_s_own_cutouts_are_pasted_and_make_a_copy_unsafe(tmp_path):
    figure = np.zeros((40, 40, 4), np.uint8)
    figure[5:35, 10:30] = 0, 0, 0, 255
    figure[5, 10] = 0
    Image.fromarray(figure).save(tmp_path / "worker.png")
    cutouts = read_cutouts(str(tmp_path))
    assert [cutout.shape for cutout in cutouts] == [(30, 20, 4)]
    greyscale = Greyscale(Framing(160, 112), even_exposure=True)
    creep = Creep(greyscale.framing, (0.02, 0.02), None)
    augmenter = Augmenter(lambda _: scenes.frame(0), greyscale, creep, 0.2, cutouts)
    copy = augmenter.copy(scenes.items("day", ["ok"])[0], np.random.default_rng(0), figures=1)
    [box] = copy.figures
    assert copy.unsafe
    assert copy.grey[(box.y0 + box.y1) // 2, (box.x0 + box.x1) // 2] < copy.grey.mean() - 1


def test_cutouts_without_a_transparent_background_are_refused(tmp_path):
    with pytest.raises(InputError, match="no folder with"):
        read_cutouts(str(tmp_path))
    scenes.save(tmp_path / "photo.png", scenes.frame(0))
    with pytest.raises(InputError, match=r"photo\.png: .* transparent"):
        read_cutouts(str(tmp_path))


def test_copies_show_the_fence_that_a_creep_brings_under_the_mask():
    picture, mask = np.full((200, 300, 3), 90, np.uint8), np.zeros((200, 300), bool)
    mask[40:160, 60:240], picture[:, 54:60] = True, 250
    framing, [frame] = Framing.choose(300, 200, mask, 0.1), scenes.items("day", ["ok"])
    creep = Creep.of(framing, [frame._replace(width=300, height=200)], lambda _: picture)
    augmenter = Augmenter(lambda _: picture, Greyscale(framing, even_exposure=True), creep, 0.2)
    edges = [augmenter.copy(frame, np.random.default_rng(n)).grey[40:80, 1] for n in range(12)]
    assert np.ptp(np.mean(edges, axis=1)) > 1.5

"""The latent space of a run, and the matrix of hybrids."""

import json

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import average_precision_score

import cellwarden
import contrastive_runs
import scenes
from cellwarden.analysis.latent_store import keep_latents
from cellwarden.analysis.latents import latent_spaces, unseen_test_frames
from cellwarden.analysis.pairs import pair_matrix
from cellwarden.cell.contrastive.latent_encoder import LatentEncoder
from cellwarden.evaluation.resampling import Standing
from cellwarden.workspace.runs import get_run, list_runs


@pytest.fixture
def runs(tmp_path_factory, scene):
    return contrastive_runs.copy(tmp_path_factory, scene)


def verdicts(workspace, run):
    monitor = cellwarden.Monitor(workspace, run)
    frames = unseen_test_frames(workspace, monitor.run)
    return {frame: monitor.judge(workspace.media.picture(frame.sha256)) for frame in frames}


@pytest.mark.parametrize(("run", "spaces"), [("plane", 1), ("both", 3)])
def test_the_last_space_gives_the_run_s_own_scores(runs, run, spaces):
    found, judged = latent_spaces(runs, run), verdicts(runs, run).values()
    assert len(found) == spaces
    assert found[-1].scores == pytest.approx([verdict.score for verdict in judged])
    apart = cdist([verdict.latent for verdict in judged], list(found[-1].supplementary.values()))
    assert found[-1].distances == pytest.approx(apart.min(axis=1))
    counts = [(own.label, own.frames) for own in found[-1].separations]
    assert counts == [("ok", 30), ("ko", 12), ("box", 12)]


def test_pairs_come_from_stored_latents_and_equal_a_trained_hybrid(runs, monkeypatch):
    judged = verdicts(runs, "both")
    keep_latents(runs, get_run(runs, "both"), {f.id: v.latent for f, v in judged.items()})
    monkeypatch.setattr(LatentEncoder, "load", lambda _: pytest.fail("an encoder ran again"))
    matrix = pair_matrix(runs, list_runs(runs))
    assert [own.space.name for own in matrix.encoders] == ["resnet18", "efficientnet_b0"]
    [pair], scores = matrix.pairs, [verdict.score for verdict in judged.values()]
    assert pair.hybrid.space.scores == pytest.approx(scores)
    unsafe = [frame.label != "ok" for frame in judged]
    assert pair.hybrid.area.value == pytest.approx(average_precision_score(unsafe, scores))
    assert pair.standing == Standing.UNKNOWN
    assert "6 separate intrusions (it has 2)" in matrix.summary


def test_a_hybrid_is_better_where_each_member_is_blind_to_one_kind(runs, tmp_path):
    for day in range(8):
        for at, label in enumerate(("ok", "ko", "box")):
            number = 1000 + 10 * day + at
            scenes.write_stills(tmp_path / "test" / label, f"day{day}-{label}", [number], label)
    cellwarden.import_files(runs, "cell", tmp_path, "bench")
    hybrid = get_run(runs, "both")
    centre = np.mean(list(latent_spaces(runs, "both")[-1].supplementary.values()), axis=0)
    shifts = {"ok": (0, 0, 0, 0), "ko": (2, 0, 0, 0), "box": (0, 0, 2, 0)}
    frames = unseen_test_frames(runs, hybrid)
    keep_latents(runs, hybrid, {f.id: np.float32(centre + shifts[f.label]) for f in frames})
    matrix = pair_matrix(runs, list_runs(runs))
    [pair] = matrix.pairs
    assert (pair.hybrid.area.value, pair.standing) == (pytest.approx(1), Standing.BETTER)
    first, second, joined = matrix.categories(pair)
    assert first["box"] < first["Ko (person)"] == second["box"] == joined["All"] == 1


def test_one_encoder_makes_no_pair(runs):
    with pytest.raises(cellwarden.InputError, match="there is one"):
        pair_matrix(runs, [get_run(runs, "plane")])


def test_patch_memory_has_no_latent_space(trained):
    with pytest.raises(cellwarden.InputError, match="no latent space"):
        latent_spaces(trained, "first")


def test_the_command_line_gives_the_same(runs, cli):
    [plane] = json.loads(cli(runs, "latents", "plane", "--json").stdout)
    assert [f["score"] for f in plane["frames"]] == latent_spaces(runs, "plane")[0].scores.tolist()
    [pair] = json.loads(cli(runs, "pairs", "bench", "--json").stdout)["pairs"]
    assert pair["name"] == "resnet18 + efficientnet_b0"

import csv
import json
import shutil

import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import cellwarden
import scenes
from cellwarden.analysis.comparing import compare, prepare_comparison
from cellwarden.evaluation import comparison_tables as tables
from cellwarden.evaluation.ranking import rank
from cellwarden.evaluation.resampling import Standing
from cellwarden.items import Item
from cellwarden.workspace.datasets import get_dataset, list_items
from cellwarden_annotations.labelling import relabel

COARSE = "=coarse"


@pytest.fixture(scope="module")
def _compared_once(_trained_once, tmp_path_factory):
    folder = shutil.copytree(_trained_once.folder, tmp_path_factory.mktemp("compared") / "w")
    workspace = cellwarden.Workspace(folder, user="tester")
    cellwarden.train(workspace, "bench", COARSE, settings={"smallest_object": 0.5})
    before = compare(workspace, "bench")
    assert before.to_evaluate == before.to_validate == ["first", COARSE]
    assert (before.recommendation, before.rankings) == (None, [])
    prepare_comparison(workspace, "bench")
    return folder


@pytest.fixture
def compared(_compared_once, tmp_path):
    return cellwarden.Workspace(shutil.copytree(_compared_once, tmp_path / "w"), user="tester")


def test_the_test_has_no_say_in_the_recommendation(compared):
    before = compare(compared, "bench")
    assert before.summary.startswith(f"Use '{before.recommendation.run}'")
    # Most pasted things are plain to see, and the smallest are meant to be missed.
    assert all(100 < candidate.count < 200 for candidate in before.candidates)
    assert {trial.frame.split for trial in before.trials} == {"train"}
    test = list_items(compared, get_dataset(compared, "bench"), splits=["test"])
    relabel(compared, "bench", [frame.id for frame in test if frame.label == "box"], "ok")
    after = compare(compared, "bench")
    assert (after.summary, after.to_validate) == (before.summary, [])
    assert after.to_evaluate == ["first", COARSE]


def test_figures_are_scikit_learns_and_two_events_give_no_interval(compared):
    [ranking] = compare(compared, "bench").rankings
    for entry in ranking.entries:
        frames = [frame for frame in ranking.frames if frame.label != "ko"]
        given = [f.label == "box" for f in frames], [entry.scores[f.id] for f in frames]
        found = entry.areas["box"]
        assert found["pr_auc"].value == pytest.approx(average_precision_score(*given))
        assert found["roc_auc"].value == pytest.approx(roc_auc_score(*given))
        assert found["pr_auc"].low is None
    assert "not enough evidence" in tables.outcome(ranking)


def test_runs_on_different_test_sets_are_ranked_apart_until_evaluated_again(compared, tmp_path):
    more = scenes.write_stills(tmp_path / "more", "sunday", range(700, 705))
    cellwarden.import_files(compared, "cell", more, "bench", label="ok", split="test")
    cellwarden.evaluate(compared, "first")
    apart = compare(compared, "bench")
    assert [[e.run for e in ranking.entries] for ranking in apart.rankings] == [["first"], [COARSE]]
    assert apart.to_evaluate == [COARSE]
    [together] = prepare_comparison(compared, "bench").rankings
    assert (len(together.entries), len(together.frames)) == (2, 59)


def test_a_val_split_gives_the_trials_but_none_that_a_run_was_trained_on(compared):
    cellwarden.move_recording(compared, "bench", "monday", "val")
    moved = compare(compared, "bench")
    assert moved.to_validate == ["first", COARSE]
    assert {trial.frame.recording for trial in moved.validation.trials} == {"monday"}
    assert [trial.kind for trial in moved.validation.trials].count("Real people") == 1
    assert "Real people" not in {trial.kind for trial in moved.trials}


def test_with_enough_events_a_worse_run_is_told_from_a_tie(compared):
    report = compare(compared, "bench").rankings[0].entries[0].report
    frames = [
        Item(n, "", f"clip{n // 4}", n, None, "", 1, 1, "ko" if n % 4 > 1 else "ok", "test")
        for n in range(80)
    ]
    right = {frame.id: float(frame.label == "ko") for frame in frames}
    scores = {"blind": dict.fromkeys(right, 0.0), "nearly": right | {2: -1.0}, "right": right}
    ranking = rank(
        frames, [(report.model_copy(update={"run": run}), own, 1.0) for run, own in scores.items()]
    )
    assert [(entry.run, entry.standing("pr_auc")) for entry in ranking.entries[1:]] == [
        ("nearly", Standing.TIE),
        ("blind", Standing.WORSE),
    ]
    assert tables.outcome(ranking).endswith("in a tie with 'nearly'.")


def test_the_command_gives_the_same_answer_and_a_safe_csv(compared, cli, scene, tmp_path):
    file = tmp_path / "figures.csv"
    answer = json.loads(cli(compared, "compare", "bench", "--json", "--csv", file).stdout)
    assert answer["summary"] == compare(compared, "bench").summary
    rows = list(csv.DictReader(file.read_text(encoding="utf-8-sig").splitlines()))
    assert {(row["run"], row["category"]) for row in rows} == {
        (run, category) for run in ("first", "'=coarse") for category in ("all", "ko", "box")
    }
    cellwarden.import_files(compared, "cell", scene / "train", "other")
    assert (
        "not ranked together" in cli(compared, "compare", "other", "--run", "first", code=2).stderr
    )

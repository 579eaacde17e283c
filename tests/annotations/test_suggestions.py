import numpy as np
import pytest

import cellwarden
import scenes
from cellwarden.analysis.novelty import stretch_starts
from cellwarden.analysis.surveying import survey
from cellwarden.errors import InputError
from cellwarden.workspace.datasets import get_dataset
from cellwarden_annotations.classes import set_up
from cellwarden_annotations.history import history
from cellwarden_annotations.queues import hand_out, list_handout
from cellwarden_annotations.suggestions import accept_suggestions, get_hints
from teams import labels_now

VISIT = range(70, 82)


def bring_a_visit(workspace, folder, numbers, split):
    for number in numbers:
        scenes.write_stills(folder, "day", [number], "ko" if number in VISIT else "ok")
    cellwarden.import_files(workspace, "cell", folder, "new", split=split)


def test_a_visit_is_one_stretch_and_comes_first_with_no_run(workspace, tmp_path):
    """The moving part comes round every 110 frames, so that its places are not novel."""
    bring_a_visit(workspace, tmp_path / "day", range(240), "train")
    assert "3 like stretches" in survey(workspace, "new").summary
    hints = get_hints(workspace, get_dataset(workspace, "new"))
    assert np.flatnonzero(hints.stretch == 2).tolist() == list(VISIT)
    assert {item - 1 for item in hand_out(workspace, "new", "doubtful").items[:6]} < set(VISIT)
    assert len(hand_out(workspace, "new", "stretches").items) == 240

    left_half = np.tile(np.arange(scenes.WIDTH) < 70, (scenes.HEIGHT, 1))
    cellwarden.set_mask(workspace, "new", left_half)
    survey(workspace, "new")
    hints = get_hints(workspace, get_dataset(workspace, "new"))
    assert hints.stretch[VISIT[0]] == hints.stretch[VISIT[0] - 1]


@pytest.mark.parametrize(
    ("novelty", "recordings", "starts"),
    [
        ([0, 0, 0, 3.2, 0, 0], [0] * 6, [0, 3, 4]),
        ([0, 1, 0, 1, 0, 1], [0] * 6, [0]),
        ([0, 0, 0, 0], [0, 0, 1, 2], [0, 2, 3]),
    ],
)
def test_a_stretch_ends_at_a_leap_or_with_its_recording(novelty, recordings, starts):
    found = stretch_starts(np.array(novelty, np.float32), np.array(recordings))
    assert np.flatnonzero(found).tolist() == starts


def test_a_suggestion_is_no_label_until_it_is_accepted(trained, tmp_path):
    bring_a_visit(trained, tmp_path / "day", range(64, 76), "train")
    bring_a_visit(trained, tmp_path / "later", range(76, 78), "test")
    survey(trained, "new", "first")
    handed = list_handout(trained, "new", run="first")
    assert [frame.suggestion for frame in handed] == ["ok"] * 6 + ["ko"] * 6 + [None] * 2
    assert set(labels_now(trained, "new")) == {None}

    accept_suggestions(trained, "new", [handed[0].item, handed[6].item], "first")
    [step] = history(trained, "new", handed[6].item)
    assert (step.label, step.origin, step.run) == ("ko", "suggestion", "first")
    with pytest.raises(InputError, match="test frame"):
        accept_suggestions(trained, "new", [handed[-1].item], "first")
    set_up(trained, "new", suggest_on_test=True)
    assert list_handout(trained, "new", run="first")[-1].suggestion == "ko"

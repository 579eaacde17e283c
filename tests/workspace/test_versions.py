"""Frames kept in memory are those that a fresh read gives, at every version."""

import random
from contextlib import suppress
from dataclasses import replace

import cellwarden
from cellwarden.workspace import datasets, labels


def test_kept_frames_follow_labels_splits_imports_and_rollbacks(workspace):
    rng, versions = random.Random(0), []
    with workspace.write("import") as write:
        dataset = datasets.create_dataset(write, "cell", "cell")
    ids = []
    for turn in range(16):
        with suppress(KeyError), workspace.acting_as(rng.choice("ab")).write("label") as write:
            if turn % 5 == 0:
                new = (datasets.NewItem("a", f"{n % 2}", n, 0, "0", 4, 3, None) for n in range(4))
                ids += datasets.add_items(write, dataset, new)
            said = [labels.NewLabel(item, rng.choice(["ok", "ko"])) for item in rng.sample(ids, 2)]
            labels.add_labels(write, dataset, said, labels.PERSON)
            placed = {rng.choice(ids): rng.choice(["train", "test"])}
            datasets.add_splits(write, dataset, placed, brought=True)
            within = datasets.list_items(workspace, replace(dataset, version=write.entry))
            if turn % 5 == 3:
                raise KeyError
            versions.append((replace(dataset, version=write.entry), within))
    for version, within in [*versions, *rng.sample(versions, len(versions))]:
        assert datasets.list_items(workspace, version) == within
        assert datasets.list_items(workspace, version, ids=ids) == within


def test_a_folder_may_have_a_quote_in_its_name(tmp_path):
    workspace = cellwarden.Workspace(tmp_path / "Ann's [cell] *")
    assert datasets.list_datasets(workspace) == []

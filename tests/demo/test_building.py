from dataclasses import replace

import cellwarden
from cellwarden.demo import building
from cellwarden.demo.cell import building as cell
from cellwarden.evaluating import latest_reports
from cellwarden.workspace.audit import latest_entries
from cellwarden.workspace.datasets import count_items, get_dataset


def test_the_demo_is_marked_synthetic_and_is_built_once(workspace, monkeypatch):
    whole = cell.recordings

    def few(seed=0):
        kept = [r for r in whole(seed) if r.name[:5] in ("day01", "day02", "day06", "day13")]
        return [replace(recording, length=20) for recording in kept]

    monkeypatch.setattr(cell, "recordings", few)
    monkeypatch.setattr(building, "PARTS", [p for p in building.PARTS if ".cell." in p])
    monkeypatch.setattr(cell, "RUNS", {cell.FIRST: {}})
    monkeypatch.setattr(cell, "LAST", cell.FIRST)
    monkeypatch.setattr(cell, "EXPLAINED_FRAMES", 2)
    building.build_demo(workspace)

    [report] = latest_reports(workspace).values()
    assert report.synthetic
    assert report.headline.tally.events_caught >= 1
    counts = count_items(workspace, get_dataset(workspace, cell.CELL))
    assert {count.recording for count in counts if count.label is None} == {"new-footage"}

    before = latest_entries(workspace)
    building.start_demo(workspace)
    building.build_demo(workspace)
    assert latest_entries(workspace) == before
    assert not (workspace.folder / "jobs").exists()
    assert cellwarden.verify(workspace) == []

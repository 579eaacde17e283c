from collections import Counter
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from cellwarden.evaluation.splits import assign, find_leaks, grouped
from scenes import items

RECORDINGS = st.lists(
    st.lists(
        st.tuples(st.sampled_from(["ok", "ok", "ko", "box", None]), st.integers(1, 60)),
        min_size=1,
        max_size=3,
    ),
    min_size=1,
    max_size=9,
)


def dataset(recordings):
    return [
        item
        for at, runs in enumerate(recordings)
        for item in items(f"r{at}", [label for label, n in runs for _ in range(n)], 1000 * at)
    ]


@given(RECORDINGS)
def test_every_split_keeps_the_rules(recordings):
    frames = dataset(recordings)
    splits = assign(frames)
    assert splits.keys() == {frame.id for frame in frames}
    assert splits == assign(frames[::-1])
    assert {splits[f.id] for f in frames if f.label == "box"} <= {"test"}
    assert {f.label for f in frames if splits[f.id] == "supplementary"} <= {"ok", None}
    for group in grouped(frames, lambda frame: (frame.recording, frame.label)).values():
        for a, b in pairwise(splits[frame.id] for frame in group):
            assert a == b or "gap" in (a, b)
    if any(frame.label == "ok" for frame in frames):
        assert any(f.label == "ok" and splits[f.id] == "train" for f in frames)


def test_enough_recordings_are_kept_whole_and_fill_every_split():
    frames = dataset([[("ok", 50)]] * 20)
    splits = assign(frames)
    assert Counter(splits.values()) == {"train": 600, "val": 150, "supplementary": 100, "test": 150}
    assert len({(frame.recording, splits[frame.id]) for frame in frames}) == 20


def test_one_recording_is_cut_in_time_with_gaps():
    splits = list(assign(items("only", ["ok"] * 100)).values())
    gap = ["gap"] * 3
    assert (
        splits
        == ["train"] * 55 + gap + ["val"] * 13 + gap + ["supplementary"] * 9 + gap + ["test"] * 14
    )


def test_frames_between_known_ones_follow_their_neighbours():
    known = {0: "train", 2: "train", 4: "gap", 6: "test", 8: "test"}
    frames = [item._replace(split=known.get(item.id)) for item in items("a", ["ok"] * 10)]
    assert assign(frames) == {1: "train", 3: "gap", 5: "gap", 7: "test", 9: "test"}


def test_leaks_name_shared_recordings_and_shared_files():
    shared = items("a", ["ok"] * 3, 0, split="train") + items("a", ["ok"], 7, split="test")
    copied = [items("b", ["ok"], 20, split="test")[0]._replace(sha256="1")]
    clean = items("c", ["ok"] * 3, 30, split="test")
    found = [(k.recording, k.identical, k.distance) for k in find_leaks(shared + copied + clean)]
    assert found == [("a", 0, 5), ("b", 1, None)]

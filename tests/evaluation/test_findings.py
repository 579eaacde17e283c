"""The rules of the data check, on real pixels with faults planted in them."""

import numpy as np
import pytest

import scenes
from cellwarden.cell.likeness import READ_WIDTH, Sketches
from cellwarden.evaluation.findings import LEAST_STRANGENESS, near_copies, resemblance, wrong_labels
from cellwarden.importing.files import import_files
from cellwarden.items import Item
from cellwarden.media.images import read_picture
from cellwarden.progress import SILENT
from cellwarden.workspace.datasets import get_dataset, list_items


class Footage:
    """Four recordings of 40 frames, in each of which frames 20 to 29 show a person."""

    def __init__(self):
        self.frames, self.pictures = [], {}
        for day, split in enumerate(("train", "train", "train", "test")):
            for position in range(40):
                label = "ko" if 20 <= position < 30 else "ok"
                picture = scenes.frame(100 * day + position, label)
                self.add(f"day{day}", position, label, split, picture)

    def add(self, recording, position, label, split, picture):
        number = len(self.frames)
        self.frames.append(Item(number, "", recording, position, None, "", 160, 120, label, split))
        self.pictures[number] = picture

    def change(self, numbers, **fields):
        for number in numbers:
            self.frames[number] = self.frames[number]._replace(**fields)

    def findings(self, mask=None):
        return findings(self.frames, lambda frame: self.pictures[frame.id], mask)


def findings(frames, read, mask=None):
    likeness = Sketches(frames, read, mask, SILENT).likeness()
    labels = wrong_labels(frames, likeness.strangeness, likeness.nearest, LEAST_STRANGENESS)
    return resemblance(frames, likeness), near_copies(frames, likeness), labels


def ids(finding):
    return {frame.id for frame in finding.frames}


@pytest.fixture
def footage():
    return Footage()


def test_sound_footage_raises_nothing(footage):
    assert [(found.sound, found.frames) for found in footage.findings()] == [
        (True, []),
        (True, ()),
        (True, ()),
    ]


def test_copies_saved_again_under_another_name_are_found(footage, tmp_path):
    for position, original in enumerate((21, 25, 68)):
        brighter = footage.pictures[original] + 6
        file = scenes.save(tmp_path / "copy.jpg", brighter, quality=98, subsampling=0)
        footage.add("other", position, "ko", "test", read_picture(file))
    copies = footage.findings()[1]
    pairs = {(a.id, b.id) for a, b in zip(copies.frames[::2], copies.frames[1::2], strict=True)}
    assert pairs == {(21, 160), (25, 161), (68, 162)}
    assert "3 test frames" in copies.sentence


def test_a_slow_recording_dealt_out_frame_by_frame_is_near_copies(footage):
    for position in range(20):
        picture = np.roll(scenes.frame(900), position, axis=1)
        footage.add("slow", position, "ok", ("train", "test")[position % 2], picture)
    assert ids(footage.findings()[1]) == set(range(160, 180))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda picture: picture // 2, "darker"),
        (lambda picture: np.roll(picture, 15, axis=0), "another view"),
    ],
)
def test_a_shifted_test_is_named(footage, change, words):
    for number in range(120, 160):
        footage.pictures[number] = change(footage.pictures[number])
    found = footage.findings()[0]
    assert found.sentence.startswith("The test does not resemble train: 100% of its 30")
    assert words in found.sentence


def test_a_change_outside_the_mask_is_no_shift(footage):
    for number in range(120, 160):
        footage.pictures[number][105:] = 255
    mask = np.arange(120)[:, None] + np.zeros(160) < 100
    assert not footage.findings()[0].sound
    assert footage.findings(mask)[0].sound


def test_wrong_labels_are_found_alone_and_in_a_row(footage):
    footage.change(range(60, 70), label="ok")
    footage.change([5, 90, 91, 92, 93], label="ko")
    found = footage.findings()[2]
    assert ids(found) == {*range(60, 70), 5, 90, 91, 92, 93}
    assert found.sentence.startswith("15 labels may be wrong: 10 labelled Ok")


def test_an_object_too_small_to_see_is_no_wrong_label(footage):
    footage.change(range(150, 160), label="wire")
    assert footage.findings()[2].sound


def test_a_long_tail_among_many_ok_frames_is_not_a_list_of_wrong_labels(footage):
    frames = [footage.frames[0]._replace(id=n, position=n) for n in range(20_000)]
    strangeness = np.random.default_rng(0).exponential(size=20_000)
    strangeness[7] = 30
    found = wrong_labels(frames, strangeness, None, LEAST_STRANGENESS)
    assert found.frames[0].id == 7
    assert len(found.frames) < 15


def test_what_cannot_be_told_is_not_called_sound(footage):
    footage.change(range(160), label=None, split="train")
    assert [found.sound for found in footage.findings()] == [None, None, None]


@pytest.mark.parametrize("name", ["station", "robot", "walkway"])
def test_the_real_scenes_raise_nothing(workspace, real_data, name):
    import_files(workspace, "cell", real_data / "cell" / name, name)
    frames = list_items(workspace, get_dataset(workspace, name))
    found = findings(frames, lambda f: workspace.media.picture(f.sha256, at_least=READ_WIDTH))
    assert [finding.sound for finding in found] == [True, True, True]

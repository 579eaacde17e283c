import io
import struct

import cv2
import numpy as np
import pytest
from PIL import Image

import cellwarden
import warm_scenes
from cellwarden.media.raw import read_raw
from cellwarden.thermal.augmentation import augmented
from cellwarden.thermal.grey import to_grey
from cellwarden.workspace.datasets import get_dataset, list_items
from cellwarden.workspace.originals import temperatures
from cellwarden_annotations.exporting import export

R1, R2, B, OFFSET = 17000.0, 0.0125, 1435.0, -2700


def flir_jpeg(celsius, *, png):
    """Of a black body with no air between, so that Planck's law alone gives the counts."""
    counts = np.rint(R1 / (R2 * (np.exp(B / (celsius + 273.15)) - 1)) - OFFSET).astype("<u2")
    camera = bytearray(0x320)
    struct.pack_into("<H30x6f", camera, 0, 2, 1, 0, 293, 293, 293, 1)
    struct.pack_into("<3f12x5f", camera, 0x58, R1, B, 1, 0.0066, 0.0126, -0.0023, -0.0067, 1.9)
    struct.pack_into("<if", camera, 0x308, OFFSET, R2)
    data = cv2.imencode(".png", counts.byteswap())[1].tobytes() if png else counts.tobytes()
    raw = struct.pack("<3H26x", 2, *counts.shape[::-1]) + data
    file = struct.pack(">4s16x3I", b"FFF\0", 100, 32, 2)
    file += struct.pack(">H10x2I12x", 0x20, 96, len(camera))
    file += struct.pack(">H10x2I12x", 1, 96 + len(camera), len(raw)) + camera + raw
    segments = b"".join(
        struct.pack(">2sH6s2B", b"\xff\xe1", len(part) + 10, b"FLIR\0\1", at, 1) + part
        for at, part in enumerate([file[:500], file[500:]])
    )
    Image.new("RGB", (64, 48)).save(jpeg := io.BytesIO(), "JPEG")
    return jpeg.getvalue()[:2] + segments + jpeg.getvalue()[2:]


def greys(workspace, name):
    items = list_items(workspace, get_dataset(workspace, name))
    return {item.name: workspace.media.picture(item.sha256)[..., 0] for item in items}


@pytest.mark.parametrize("png", [False, True])
def test_a_flir_jpeg_gives_its_degrees_in_the_jpegs_pixels(workspace, tmp_path, png):
    celsius = np.tile(np.linspace(20, 36, 32), (24, 1))
    (tmp_path / "a.jpg").write_bytes(flir_jpeg(celsius, png=png))
    cellwarden.import_files(workspace, "thermal", tmp_path / "a.jpg", "flir")
    dataset = get_dataset(workspace, "flir")
    read = temperatures(workspace, dataset, list_items(workspace, dataset)[0].sha256)
    assert read.shape == (48, 64)
    assert read[0, [0, -1]] == pytest.approx([20, 36], abs=0.02)
    assert greys(workspace, "flir")["a.jpg"][0, [0, -1]].tolist() == [51, 214]  # 15 to 40 °C


def test_a_real_flir_jpeg_gives_what_the_camera_printed_on_it(real_data):
    celsius = read_raw(real_data / "thermal/radiometric/ax8.jpg").values
    assert [celsius.min(), celsius.max()] == pytest.approx([24.3, 25.5], abs=0.1)


def test_damaged_temperatures_are_refused(tmp_path):
    whole = flir_jpeg(np.full((24, 32), 20.0), png=False)
    (tmp_path / "a.jpg").write_bytes(whole.replace(struct.pack("<f", R2), bytes(4)))
    with pytest.raises(cellwarden.InputError, match=r"a\.jpg.*temperatures are damaged"):
        read_raw(tmp_path / "a.jpg")


def test_one_range_serves_every_frame_and_every_later_import(workspace, tmp_path):
    cold = np.full((40, 40), 7000, np.uint16)
    cold[:, 20:] = 7300
    warm, hot = cold.copy(), cold.copy()
    warm[:8, :8], hot[:8, :8] = 8000, 16000
    for name, counts in {"cold.tiff": cold, "warm.png": warm, "hot.png": hot}.items():
        Image.fromarray(counts).save(tmp_path / name)
    first = [tmp_path / "cold.tiff", tmp_path / "warm.png"]
    cellwarden.import_files(workspace, "thermal", first, "raw")
    assert (
        cellwarden.import_files(workspace, "thermal", [*first, tmp_path / "hot.png"], "raw").added
        == 1
    )
    seen = greys(workspace, "raw")
    assert {tuple(grey[-1, [0, -1]]) for grey in seen.values()} == {(21, 85)}  # 6900 to 8100
    assert [seen["warm.png"][0, 0], seen["hot.png"][0, 0]] == [234, 255]
    with pytest.raises(cellwarden.InputError, match="fixed at 6900 to 8100 counts"):
        cellwarden.import_files(workspace, "thermal", first, "raw", options={"white": 9000})
    with pytest.raises(cellwarden.InputError, match="below its high end"):
        cellwarden.import_files(workspace, "thermal", first, "new", options={"white": 10})

    export(workspace, "raw", "coco", tmp_path / "out")
    [exported] = (tmp_path / "out").rglob("cold.tiff")
    assert exported.read_bytes() == first[0].read_bytes()
    assert cellwarden.import_files(workspace, "thermal", tmp_path / "out", "raw").added == 0


@pytest.mark.parametrize("palette", [cv2.COLORMAP_JET, cv2.COLORMAP_TURBO, cv2.COLORMAP_INFERNO])
def test_false_colour_rises_with_heat_again(palette):
    ramp = np.tile(np.arange(256, dtype=np.uint8), (32, 1))
    coloured = cv2.imdecode(cv2.imencode(".jpg", cv2.applyColorMap(ramp, palette))[1], 1)
    assert np.corrcoef(to_grey(coloured[..., ::-1].copy())[16], ramp[16])[0, 1] > 0.99


def test_the_papers_augmentation_moves_boxes_with_their_people():
    example, rng = warm_scenes.draw([(60, 40, 80, 90)], robot=None), np.random.default_rng(0)
    for _ in range(10):
        grey, boxes = augmented(example, rng)
        rows, columns = np.nonzero(cv2.medianBlur(grey, 3) > 150)
        shown = [columns.min(), rows.min(), columns.max(), rows.max()]
        assert boxes.corners[0] == pytest.approx(shown, abs=3.5)

import numpy as np
import pytest
from PIL import Image

import scenes
from cellwarden.errors import InputError
from cellwarden.media.images import check_picture, read_mask, read_picture

PICTURE = scenes.frame(0, "ko")
GREY = PICTURE[..., 1]


@pytest.mark.parametrize(
    ("name", "image", "expected", "tolerance"),
    [
        ("plain.png", Image.fromarray(PICTURE), PICTURE, 0),
        ("plain.bmp", Image.fromarray(PICTURE), PICTURE, 0),
        ("alpha.png", Image.fromarray(PICTURE).convert("RGBA"), PICTURE, 0),
        ("cmyk.tif", Image.fromarray(PICTURE).convert("CMYK"), PICTURE, 0),
        ("cmyk.jpg", Image.fromarray(PICTURE).convert("CMYK"), PICTURE, 4),
        ("palette.png", Image.fromarray(PICTURE).quantize(), PICTURE, 4),
        ("grey.png", Image.fromarray(GREY), np.dstack([GREY] * 3), 0),
        ("deep.png", Image.fromarray(GREY.astype(np.uint16) * 257), np.dstack([GREY] * 3), 0),
        ("deep.tif", Image.fromarray(GREY.astype(np.uint16) * 257), np.dstack([GREY] * 3), 0),
    ],
)
def test_every_kind_of_pixel_reads_as_the_same_rgb(tmp_path, name, image, expected, tolerance):
    image.save(tmp_path / name)
    read = read_picture(tmp_path / name)
    assert read.dtype == np.uint8
    assert np.abs(read.astype(int) - expected).mean() <= tolerance
    assert check_picture(tmp_path / name, name) == (scenes.WIDTH, scenes.HEIGHT)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, 3)])
def test_a_phone_s_rotation_is_undone(tmp_path, suffix, orientation, turns):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = scenes.save(tmp_path / f"a.{suffix}", np.rot90(PICTURE, turns), exif=exif)
    assert np.abs(read_picture(path).astype(int) - PICTURE).mean() < 5
    assert check_picture(path, "a") == (scenes.WIDTH, scenes.HEIGHT)


@pytest.mark.parametrize("suffix", ["jpg", "png", "bmp", "webp"])
@pytest.mark.parametrize("kept", [0, 0.01, 0.6])
@pytest.mark.parametrize("read", [read_picture, check_picture])
def test_a_cut_off_file_is_named(tmp_path, suffix, kept, read):
    path = scenes.save(tmp_path / f"cut.{suffix}", PICTURE)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with pytest.raises(InputError, match=r"^shown name: "):
        read(path, "shown name")


def test_a_damaged_avif_is_named(tmp_path):
    Image.new("RGB", (32, 32)).save(path := tmp_path / "a.avif")
    head, mark, body = path.read_bytes().partition(b"mdat")
    path.write_bytes(head + mark + bytes(len(body)))
    with pytest.raises(InputError, match="the picture cannot be read"):
        read_picture(path)


def test_too_many_pixels_are_refused_from_the_header(tmp_path):
    (tmp_path / "huge.ppm").write_bytes(b"P6 50000 50000 255 ")
    with pytest.raises(InputError, match="50000×50000 is over the limit"):
        read_picture(tmp_path / "huge.ppm")


@pytest.mark.parametrize("suffix", ["png", "webp"])
def test_no_frame_of_an_animation_is_dropped_in_silence(tmp_path, suffix):
    first, second = (Image.new("RGB", (8, 8), colour) for colour in ("red", "blue"))
    first.save(tmp_path / f"a.{suffix}", save_all=True, append_images=[second])
    with pytest.raises(InputError, match="several frames"):
        read_picture(tmp_path / f"a.{suffix}")


def test_no_page_of_a_tiff_is_dropped_in_silence(tmp_path):
    page = Image.fromarray(PICTURE)
    page.save(tmp_path / "stack.tif", save_all=True, append_images=[page])
    with pytest.raises(InputError, match="several pages"):
        read_picture(tmp_path / "stack.tif")


REGION = np.arange(12).reshape(3, 4) % 4 < 2
_WHITE = REGION.astype(np.uint8) * 255


@pytest.mark.parametrize(
    "pixels",
    [
        REGION,
        _WHITE,
        REGION.astype(np.uint8),
        REGION.astype(np.uint16) * 65535,
        np.dstack([_WHITE, 0 * _WHITE, 0 * _WHITE]),
        np.dstack([_WHITE] * 3 + [np.full_like(_WHITE, 255)]),
        np.dstack([0 * _WHITE] * 3 + [_WHITE]),
    ],
    ids=["1-bit", "grey", "0 and 1", "16-bit", "red", "opaque", "painted on transparency"],
)
def test_masks_as_editors_save_them(tmp_path, pixels):
    assert (read_mask(scenes.save(tmp_path / "mask.png", pixels)) == REGION).all()

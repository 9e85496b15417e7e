import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from samples import ROOT, portrait

from mien.faces.images import PictureError, PictureTooLargeError, load_picture, to_grey


def encoded(image, form, **options):
    buffer = io.BytesIO()
    image.save(buffer, form, **options)
    return buffer.getvalue()


def distance(first, second):
    return np.abs(to_grey(first).astype(int) - to_grey(second)).mean()


@pytest.mark.parametrize(
    ("mode", "form"),
    [
        ("L", "JPEG"),
        ("CMYK", "JPEG"),
        ("P", "PNG"),
        ("RGBA", "PNG"),
        ("LA", "PNG"),
        ("RGB", "WEBP"),
        ("CMYK", "TIFF"),
        ("RGB", "BMP"),
    ],
)
def test_every_mode_and_format_shows_the_same_picture(mode, form):
    image = Image.fromarray(portrait())
    image = image.quantize() if mode == "P" else image.convert(mode)
    assert distance(load_picture(encoded(image, form)), portrait()) < 4


@pytest.mark.parametrize("form", ["PNG", "TIFF"])
@pytest.mark.parametrize("gain", [1, 16, 257])
def test_sixteen_bits_are_scaled_not_clipped(form, gain):
    grey = to_grey(portrait())
    assert np.array_equal(
        load_picture(encoded(Image.fromarray(grey.astype(np.uint16) * gain), form)), grey
    )


def test_heic():
    # Red on the left and blue on the right. The decoder that mien installs cannot write one.
    pixels = load_picture(ROOT / "tests/faces/red-blue.heic")
    assert pixels.shape == (64, 96, 3)
    assert (pixels[32, 8].argmax(), pixels[32, 88].argmax()) == (0, 2)


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, 3)])
def test_exif_rotation_is_undone(form, orientation, turns):
    exif = Image.Exif()
    exif[0x0112] = orientation
    content = encoded(Image.fromarray(np.rot90(portrait(), turns)), form, exif=exif)
    assert distance(load_picture(content), portrait()) < 4
    assert distance(load_picture(Image.open(io.BytesIO(content))), portrait()) < 4


def test_channel_order_is_explicit():
    assert np.array_equal(load_picture(portrait()[..., ::-1], "bgr"), portrait())


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (b"", "empty"),
        (b"some words", "not a picture"),
        (encoded(Image.fromarray(portrait()), "JPEG")[:3000], "cut off"),
        ("no/such/file.jpg", "No such file"),
        (np.zeros((8, 8, 3)), "uint8"),
        (np.zeros((3, 8, 8), np.uint8), "shape"),
        (None, "expected a path"),
    ],
    ids=range(7),
)
def test_bad_input_names_its_cause(picture, cause):
    with pytest.raises(PictureError, match=cause):
        load_picture(picture)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [11_000, 60_000])
def test_a_huge_picture_is_refused_from_its_header(side):
    small = encoded(Image.new("L", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + small[24:29]
    with pytest.raises(PictureTooLargeError):
        load_picture(small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:])


@given(
    st.sampled_from(["JPEG", "PNG", "WEBP", "BMP", "GIF"]),
    st.integers(0, 400),
    st.binary(max_size=6),
)
def test_damage_gives_pixels_or_a_picture_error(form, place, junk):
    content = encoded(Image.fromarray(portrait()[:32, :32]), form)
    try:
        assert load_picture(content[:place] + junk + content[place + 3 :]).dtype == np.uint8
    except PictureError as error:
        assert str(error)


@pytest.mark.parametrize("shape", [(1501, 1403), (1403, 1501, 3)])
def test_a_large_picture_arrives_whole(shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert np.array_equal(load_picture(Image.fromarray(pixels)), pixels)

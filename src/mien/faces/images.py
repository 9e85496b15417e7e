"""Any picture that a user brings, as upright 8-bit grey (H×W) or RGB (H×W×3) pixels."""

import io
import os
from functools import cache
from typing import IO, Literal

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from mien.errors import MienError

Pixels = NDArray[np.uint8]
Picture = str | os.PathLike[str] | bytes | bytearray | memoryview | Image.Image | np.ndarray
ChannelOrder = Literal["rgb", "bgr"]

MAX_PIXELS = 120_000_000
PICTURE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif"}
    | {".heic", ".heif", ".avif", ".pgm", ".ppm"}
)
_STRIP_PIXELS = 2**18
# Named, because some of Pillow's other readers start outside programs.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "WEBP", "TIFF", "AVIF", "HEIF")


class PictureError(MienError):
    """A picture that cannot be read. The first argument is the cause alone."""

    path: object = None

    def __str__(self) -> str:
        return f"{self.path}: {self.args[0]}" if self.path else str(self.args[0])


class PictureTooLargeError(PictureError):
    def __init__(self) -> None:
        super().__init__(f"more than the limit of {MAX_PIXELS // 10**6} megapixels; scale it down")


def load_picture(picture: Picture, channels: ChannelOrder = "rgb") -> Pixels:
    """Read a path, encoded bytes, a PIL image or an array. `channels` describes arrays only."""
    if isinstance(picture, np.ndarray):
        return _from_array(picture, channels)
    try:
        return _read(picture)
    except PictureError as error:
        error.path = picture if isinstance(picture, str | os.PathLike) else None
        raise


def _read(picture: object) -> Pixels:
    try:
        if isinstance(picture, Image.Image):
            return _from_pillow(picture)
        if isinstance(picture, bytes | bytearray | memoryview):
            return _decode(io.BytesIO(picture))
        if isinstance(picture, str | os.PathLike):
            with open(picture, "rb") as stream:
                return _decode(stream)
    except Image.DecompressionBombError as error:
        raise PictureTooLargeError from error
    except UnidentifiedImageError as error:
        raise PictureError(
            "not a picture (JPEG, PNG, WebP, TIFF, BMP, GIF, AVIF or HEIC)"
        ) from error
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or f"cut off or damaged: {error}"
        raise PictureError(cause) from error
    raise PictureError(
        f"expected a path, bytes, a PIL image or an array, not {type(picture).__name__}"
    )


def to_grey(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else _convert(pixels, cv2.COLOR_RGB2GRAY)


def to_rgb(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 3 else _convert(pixels, cv2.COLOR_GRAY2RGB)


def to_bgr(pixels: Pixels) -> Pixels:
    return _convert(pixels, cv2.COLOR_RGB2BGR if pixels.ndim == 3 else cv2.COLOR_GRAY2BGR)


def resize(pixels: Pixels, width: int, height: int) -> Pixels:
    """Resize without aliasing."""
    # OpenCV's area filter is several times quicker at exactly a half than at any other ratio.
    while pixels.shape[0] >= 4 * height and pixels.shape[1] >= 4 * width:
        even = pixels[: pixels.shape[0] // 2 * 2, : pixels.shape[1] // 2 * 2]
        pixels = np.asarray(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    if pixels.shape[:2] == (height, width):
        return pixels
    method = cv2.INTER_AREA if pixels.shape[1] > width else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=method))


def _convert(pixels: Pixels, code: int) -> Pixels:
    return np.asarray(cv2.cvtColor(pixels, code))


@cache
def _register_heif() -> None:
    import pi_heif

    pi_heif.register_heif_opener()


def _decode(stream: IO[bytes]) -> Pixels:
    if not stream.read(1):
        raise PictureError("the file is empty")
    stream.seek(0)
    _register_heif()
    with Image.open(stream, formats=_FORMATS) as image:
        return _from_pillow(image)


def _from_pillow(image: Image.Image) -> Pixels:
    if image.width * image.height > MAX_PIXELS:
        raise PictureTooLargeError
    image.load()  # a TIFF is turned upright as it loads, and loses its orientation tag
    if image.getexif().get(0x0112, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):
        return _from_array(np.asarray(image).clip(0, 65535).astype(np.uint16), "rgb")
    if image.mode == "F":
        values = np.nan_to_num(np.asarray(image))
        return np.asarray(
            (values * (255 if values.max() <= 1 else 1)).round().clip(0, 255), np.uint8
        )
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return _from_array(
        _as_array(image if image.mode in ("L", "RGB") else image.convert("RGB")), "rgb"
    )


def _as_array(image: Image.Image) -> Pixels:
    """In strips that fit the cache: all at once, Pillow makes two more copies of the whole."""
    if image.width * image.height <= 8 * _STRIP_PIXELS:
        return np.asarray(image)
    rows = max(_STRIP_PIXELS // image.width, 1)
    pixels = np.empty((image.height, image.width, len(image.getbands())), np.uint8)
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        pixels[top : top + rows] = np.atleast_3d(np.asarray(strip))
    return pixels


def _from_array(array: np.ndarray, channels: ChannelOrder) -> Pixels:
    if channels not in ("rgb", "bgr"):
        raise PictureError(f"channels is 'rgb' or 'bgr', not {channels!r}")
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    if array.size == 0 or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))):
        raise PictureError(f"expected an H×W, H×W×3 or H×W×4 array, not the shape {array.shape}")
    if array.shape[0] * array.shape[1] > MAX_PIXELS:
        raise PictureTooLargeError
    if array.dtype == np.uint16:
        # Cameras store 8, 10 or 12 bits in 16-bit files without scaling them up.
        peak = int(array.max())
        depth = next(bits for bits in (8, 10, 12, 16) if peak < 2**bits)
        array = (array >> (depth - 8)).astype(np.uint8)
    if array.dtype != np.uint8:
        raise PictureError(
            f"expected uint8 pixels from 0 to 255, not {array.dtype}; convert the array"
        )
    if array.ndim == 3 and array.shape[2] == 4:
        array = _from_pillow(Image.fromarray(array))
    array = np.ascontiguousarray(array)
    return _convert(array, cv2.COLOR_BGR2RGB) if channels == "bgr" and array.ndim == 3 else array

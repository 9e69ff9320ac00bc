"""The product's one image loader, which reads a file as a viewer shows it, and its one writer."""

import base64
import io
import os
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from botross.core.errors import BotRossError
from botross.core.files import written_whole

ImageSource = str | os.PathLike[str] | bytes | Image.Image

MAX_PIXELS = 120_000_000
READ_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "AVIF", "HEIF", "TIFF", "BMP")
WRITE_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}
SUFFIXES = frozenset(
    {*WRITE_FORMATS, ".jfif", ".mpo", ".gif", ".avif", ".heic", ".heif", ".hif", ".tif", ".tiff", ".bmp"}
)

register_heif_opener()
# Pillow warns from 89 megapixels; MAX_PIXELS is the limit here.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def name_of(source: ImageSource) -> str:
    """What to call `source` in a message."""
    return "The picture" if isinstance(source, bytes | Image.Image) else os.fspath(source)


def decode_image(source: ImageSource, *, min_side: int | None = None, name: str | None = None) -> Image.Image:
    """Decode the first frame and turn it upright, keeping its mode, so that label ids and alpha survive.

    With `min_side`, a JPEG may be decoded smaller, but no side drops under it. `name` stands for the file in errors.
    """
    name = name or name_of(source)
    too_large = BotRossError(f"{name}: is larger than the limit of {MAX_PIXELS // 1_000_000} megapixels")
    if isinstance(source, Image.Image):
        file: io.BytesIO | Path | None = None
    else:
        file = io.BytesIO(source) if isinstance(source, bytes) else Path(source)
    try:
        image = source if isinstance(source, Image.Image) else Image.open(file or "", formats=READ_FORMATS)
        try:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            if min_side and file:
                image.draft(None, (min_side, min_side))
            return ImageOps.exif_transpose(image)
        finally:
            if file:
                image.close()
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        empty = source == b"" or (isinstance(file, Path) and file.stat().st_size == 0)
        cause = "is empty" if empty else f"is not a readable picture ({', '.join(READ_FORMATS)})"
        raise BotRossError(f"{name}: {cause}") from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or f"is truncated or damaged ({' '.join(str(error).split())})"
        raise BotRossError(f"{name}: {cause}") from error


def alpha_of(image: Image.Image) -> Image.Image | None:
    """The opacity of a decoded picture in any mode, or None if it stores none."""
    if not image.has_transparency_data:
        return None
    if image.mode.startswith("I"):  # `convert` would clip the levels before it looks for the transparent one
        return Image.fromarray(np.asarray(image) != image.info["transparency"]).convert("L")
    return _as(image, "RGBA").getchannel("A")


def to_rgb(image: Image.Image) -> Image.Image:
    """8-bit sRGB with transparency laid over white, and no metadata."""
    profile, alpha = image.info.get("icc_profile"), alpha_of(image)
    if image.mode.startswith("I"):
        picture = Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    elif image.mode not in ("L", "RGB", "CMYK"):
        picture = _as(image, "RGBA").convert("L" if image.mode == "LA" else "RGB")
    else:
        picture = image.copy()
    picture = _to_srgb(picture, profile) if profile else _as(picture, "RGB")
    if alpha:
        picture.paste("white", mask=ImageOps.invert(alpha))
    picture.info = {}
    return picture


def load_image(source: ImageSource, *, max_side: int | None = None, name: str | None = None) -> Image.Image:
    """A path, file contents or a PIL image as upright 8-bit sRGB, shrunk to `max_side` if it is larger."""
    picture = to_rgb(decode_image(source, min_side=max_side, name=name))
    return shrink(picture, max_side) if max_side else picture


def size_at(size: tuple[int, int], longest: float) -> tuple[int, int]:
    """The shape of `size` with `longest` pixels on its longer side, and at least one on the other."""
    width, height = (max(1, round(side * longest / max(size))) for side in size)
    return width, height


def shrink(image: Image.Image, max_side: int, resample: Image.Resampling = Image.Resampling.LANCZOS) -> Image.Image:
    """`image` itself if it is small enough. Pillow's `thumbnail` would leave a very thin picture with no pixels."""
    if max(image.size) <= max_side:
        return image
    return image.resize(size_at(image.size, max_side), resample, reducing_gap=2)


def output_format(path: Path) -> str:
    """The format that `path` asks for. Call it before slow work, to refuse a bad name early."""
    if path.suffix.lower() not in WRITE_FORMATS:
        raise BotRossError(f"{path}: the name must end in one of {', '.join(WRITE_FORMATS)}")
    return WRITE_FORMATS[path.suffix.lower()]


def save_image(image: Image.Image, path: Path) -> None:
    """Write `image` whole or not at all, in the format of the path's suffix."""
    kind = output_format(path)
    if kind == "JPEG" and image.has_transparency_data:
        image = to_rgb(image)
    with written_whole(path) as scratch:
        image.save(scratch, kind, quality=95, compress_level=2)


def data_url(picture: Image.Image, kind: str = "jpeg", quality: int = 90) -> str:
    """`picture` as an address that a page can show."""
    file = io.BytesIO()
    picture.save(file, kind, quality=quality, compress_level=2)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"


def _as(image: Image.Image, mode: str) -> Image.Image:
    """`convert`, without its needless copy: the largest picture takes half a gigabyte."""
    return image if image.mode == mode else image.convert(mode)


def _to_srgb(image: Image.Image, profile: bytes) -> Image.Image:
    try:
        converted = ImageCms.profileToProfile(
            image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB"
        )
    except ImageCms.PyCMSError:  # viewers ignore a profile that is broken or made for other channels
        return image.convert("RGB")
    assert converted is not None
    return converted

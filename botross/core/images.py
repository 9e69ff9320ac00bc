"""The product's one image loader, which reads a file as a viewer shows it, and its one writer."""

import base64
import io
import os
import struct
import warnings
from contextlib import ExitStack, suppress
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps, PngImagePlugin, UnidentifiedImageError

from botross.core.errors import BotRossError
from botross.core.files import written_whole

ImageSource = str | os.PathLike[str] | bytes | Image.Image

MAX_PIXELS = 120_000_000
WRITE_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}
SUFFIXES = frozenset(
    {*WRITE_FORMATS, ".jfif", ".mpo", ".gif", ".avif", ".heic", ".heif", ".hif", ".tif", ".tiff", ".bmp"}
)

# How to turn a picture upright, for each EXIF orientation.
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# The JPEG decoder reads up to eight bytes ahead, and so fails on a whole picture that has no end marker, as some
# phones' panoramas do. These eight escaped bytes are no valid code, so a file that lost pixels still runs out.
_JPEG_PADDING = b"\xff\x00" * 8
_DECODER_ERRORS = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, LookupError, TypeError, struct.error)


def _set_up_pillow() -> tuple[str, ...]:
    """Lift Pillow's limit of 1 MB on a PNG's metadata, add HEIF, and return the formats that can be read."""
    PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY
    formats = ("PNG", "JPEG", "WEBP", "GIF", "AVIF", "TIFF", "BMP")
    with suppress(ImportError):  # a published pipeline may run without it
        import_module("pillow_heif").register_heif_opener()
        return (*formats, "HEIF")
    return formats


READ_FORMATS = _set_up_pillow()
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
    try:
        with ExitStack() as stack:
            if isinstance(source, Image.Image):
                image = source
            else:
                file = io.BytesIO(source) if isinstance(source, bytes) else stack.enter_context(Path(source).open("rb"))
                image = _open(file, name)
                if min_side:
                    image.draft(None, (min_side, min_side))
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            return _upright(image)
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise BotRossError(f"{name}: is not a readable picture ({', '.join(READ_FORMATS)})") from None
    except _DECODER_ERRORS as error:
        cause = getattr(error, "strerror", None) or f"is truncated or damaged ({' '.join(str(error).split())})"
        raise BotRossError(f"{name}: {cause}") from error


def _open(file: BinaryIO, name: str) -> Image.Image:
    start = file.read(2)
    if not start:
        raise BotRossError(f"{name}: is empty")
    if start == b"\xff\xd8":
        file = io.BytesIO(start + file.read() + _JPEG_PADDING)
    return Image.open(file, formats=READ_FORMATS)


def _upright(image: Image.Image) -> Image.Image:
    """An upright copy without EXIF. Pillow's `exif_transpose` would write the tags anew, and fail on odd ones."""
    image.load()
    turn = None
    with suppress(*_DECODER_ERRORS):  # viewers ignore EXIF that they cannot read
        turn = _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    upright = image.copy() if turn is None else image.transpose(turn)
    upright.info = {key: image.info[key] for key in ("icc_profile", "transparency") if key in image.info}
    return upright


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


def software_tag(software: str) -> bytes:
    """EXIF data that names the program that made a picture."""
    exif = Image.Exif()
    exif[ExifTags.Base.Software] = software
    return exif.tobytes()


def is_made_by(path: str | Path, *software: str) -> bool:
    """Whether the file's metadata names one of these programs. It is many times as fast as opening the picture."""
    with suppress(OSError), open(path, "rb", buffering=0) as file:  # noqa: PTH123 (faster, for thousands of files)
        if os.fspath(path).lower().endswith(".webp"):  # WebP keeps its metadata last, and the other formats first
            file.seek(max(0, file.seek(0, os.SEEK_END) - 1024))
        metadata = file.read(1024)
        return any(name.encode() in metadata for name in software)
    return False


def save_image(image: Image.Image, path: Path, exif: bytes = b"") -> None:
    """Write `image` whole or not at all, in the format of the path's suffix, with its print resolution if any."""
    kind = output_format(path)
    dpi = {"dpi": image.info["dpi"]} if "dpi" in image.info else {}
    if kind == "WEBP" and dpi:  # WebP records it only in EXIF.
        tags = Image.Exif()
        tags.load(exif)
        tags[ExifTags.Base.XResolution], tags[ExifTags.Base.YResolution] = dpi["dpi"]
        exif = tags.tobytes()
    if kind == "JPEG" and image.has_transparency_data:
        image = to_rgb(image)
    with written_whole(path) as scratch:
        image.save(scratch, kind, quality=95, compress_level=2, exif=exif, **dpi)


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

"""Reading a mask: which part of the photo to paint."""

from PIL import Image

from botross.core.errors import BotRossError
from botross.core.images import ImageSource, alpha_of, decode_image, name_of, to_rgb

SHAPE_TOLERANCE = 0.03
DARK = 8


def read_mask(source: ImageSource, size: tuple[int, int]) -> Image.Image:
    """A grey picture of `size`, 255 where the photo is painted: the opacity if that varies, or else the brightness."""
    name = "The mask" if isinstance(source, bytes | Image.Image) else name_of(source)
    image = decode_image(source, name=name)
    width, height = size
    scale = max(size) / max(image.size)
    if max(abs(image.width * scale - width), abs(image.height * scale - height)) > SHAPE_TOLERANCE * max(size):
        raise BotRossError(f"{name}: is {image.width} x {image.height}, which is not the photo's shape")
    alpha = alpha_of(image)
    mask = alpha if alpha and any(alpha.histogram()[:255]) else to_rgb(image).convert("L")
    if not any(mask.histogram()[DARK:]):
        raise BotRossError(f"{name}: is all black or transparent, so nothing would be painted; white marks the part")
    return mask.resize(size, Image.Resampling.BILINEAR)

"""The oil finish, which enlarges a painting by repainting it in strokes that stand out in relief.

No network is involved. Strokes drag the picture's own colours about, each blurred edge becomes a crisp and broken one,
and the height of the paint is lit from the top left.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
from PIL import Image

from botross.core.brushes import Brush, Labels
from botross.core.errors import BotRossError
from botross.painting.oil.marks import edge_flow
from botross.painting.oil.regions import ToolRegions
from botross.painting.oil.surface import SURFACE_LEVELS, canvas_weave, lay_strokes
from botross.painting.oil.tools import TOOLS, PixelMap, gaussian, lightness

DPI_PER_SCALE = 37.5
"""At every scale, a painting of 448 x 336 prints at 30 x 23 cm."""
MAX_FINISHED_SIDE = 16383
"""WebP can hold no more."""
IMPASTO_CONTRAST = 0.16
"""Where nearby paints differ this much in lightness, a tool lays its paint at full thickness."""
BAND_ROWS = 64
BAND_MARGIN = 4


def oil_finish(
    picture: Image.Image, labels: Labels, brushes: Sequence[Brush], *, scale: int = 4, seed: int = 0
) -> Image.Image:
    """`picture`, which is the painting of `labels` at scale 2, as oil on canvas at `scale`, with a print resolution."""
    size = (picture.width * scale // 2, picture.height * scale // 2)
    if max(size) > MAX_FINISHED_SIDE:
        raise BotRossError(f"scale: {scale} would make this painting longer than {MAX_FINISHED_SIDE} pixels")
    rng = np.random.default_rng(seed)
    pixels: PixelMap = np.asarray(picture, np.float32) / 255
    regions = ToolRegions(_at_scale_1(pixels), labels, brushes)
    pixels = regions.without_halos(pixels)
    small = _at_scale_1(pixels)
    tools = regions.tools(small)
    surface = lay_strokes(tools, edge_flow(lightness(small)), size, rng)
    tones = _split_tones(pixels, tools)
    weave = canvas_weave(2 + scale // 2, rng)
    weave = np.tile(weave, (1, size[0] // len(weave) + 1))[:, : size[0]]
    finished = np.empty((*size[::-1], 3), np.uint8)

    def finish_band(top: int) -> None:
        """A band's arrays fit in the processor's cache, which the whole picture's do not."""
        rows = np.arange(top - BAND_MARGIN, top + BAND_ROWS + BAND_MARGIN).clip(0, size[1] - 1)
        band = _shade(surface[rows], weave[rows % len(weave)], rows, tones, scale)
        finished[top : top + BAND_ROWS] = band[BAND_MARGIN:-BAND_MARGIN][: size[1] - top]

    with ThreadPoolExecutor(max(cv2.getNumThreads(), 1)) as pool:
        list(pool.map(finish_band, range(0, size[1], BAND_ROWS)))
    result = Image.fromarray(_match_from_afar(finished, small))
    result.info["dpi"] = (DPI_PER_SCALE * scale,) * 2
    result.encoderinfo = dict(result.info)  # Pillow's own `save` reads this, and ignores `info`.
    return result


def _at_scale_1(pixels: PixelMap) -> PixelMap:
    return cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2), interpolation=cv2.INTER_AREA)


def _split_tones(pixels: PixelMap, tools: PixelMap) -> tuple[PixelMap, PixelMap, PixelMap]:
    """Explain each pixel as a mixture of the darkest and the lightest paint near it.

    Returns the lightness and two (H, W, 4) maps. One is the colour, then the share of light paint in it. The other is
    the step in RGB from the dark paint to the light (times the tool's crispness), then the tool's thickness.
    """
    pixels = gaussian(pixels, 0.5)
    grey, disc = lightness(pixels), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))
    dark, light = gaussian(cv2.erode(grey, disc), 1.5), gaussian(cv2.dilate(grey, disc), 1.5)
    share = ((grey - dark + 0.005) / (light - dark + 0.01)).clip(0, 1)
    table = np.array([(tool.crispness, tool.thickness, tool.speckle) for tool in TOOLS], np.float32)
    crispness, thickness, speckle = cv2.split(cv2.resize(gaussian(table[tools], 0.8), grey.shape[::-1]))
    # Mist and other plain areas are blended, so there even a knife or a stippling brush leaves thin, even paint.
    impasto = (gaussian(light - dark, 3) / IMPASTO_CONTRAST).clip(0, 1)
    thickness, speckle = np.minimum(thickness, 0.33 + impasto), speckle * (0.25 + 0.75 * impasto)

    mean = gaussian(grey, 2.5)
    variance = gaussian(grey * grey, 2.5) - mean * mean + 1e-4
    steps = []
    for channel in cv2.split(pixels):  # A local regression on lightness says how the hue changes from dark to light.
        slope = (gaussian(channel * grey, 2.5) - gaussian(channel, 2.5) * mean + 1e-4) / variance
        steps.append(slope.clip(-0.5, 2.5) * (light - dark) * crispness + speckle * channel)
    return grey, cv2.merge([pixels, share]), cv2.merge([*steps, thickness])


def _shade(surface: PixelMap, weave: PixelMap, rows: PixelMap, tones: Sequence[PixelMap], scale: int) -> PixelMap:
    """These `rows` of the finished picture, as 8-bit RGB."""
    grey, colours, contrasts = tones
    across, down, grain, height = (np.array(cv2.split(surface), np.float32) - 128) / SURFACE_LEVELS[:, None, None]
    columns = np.arange(surface.shape[1])
    x, y = np.meshgrid(*(((2 * each + 1) / scale - 0.5).astype(np.float32) for each in (columns, rows)))

    def pick_up(values: PixelMap, reach: PixelMap | float) -> PixelMap:
        return cv2.remap(values, x + reach * across, y + reach * down, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)

    # A stroke drags colour less far across a strong edge, so that outlines and twigs survive.
    reach = 2 / (1 + 16 * (pick_up(grey, 2) - pick_up(grey, 0)) ** 2)
    picked = np.array([*cv2.split(pick_up(colours, reach)), *cv2.split(pick_up(contrasts, reach))])
    colour, share, step, thickness = picked[:3], picked[3], picked[4:7], picked[7]

    # As in a halftone, light paint covers about its share of the area, in the pattern of the grain.
    roughness = (0.23 * grain + 0.06 * weave) * (1 - 1.4 * step[1]).clip(0.25)  # Strong edges stay cleaner.
    lit = ((share - 0.5 + roughness) * (0.8 * scale) + 0.5).clip(0, 1)
    colour += step * (0.75 * (lit - share))

    height = (height + 2 * lit * step[1]) * thickness + 0.085 * weave * (1 - thickness).clip(0.25)
    height = gaussian(height, 0.25 + 0.05 * scale)
    slope = 0.6 * cv2.Sobel(height, cv2.CV_32F, 1, 0) + 0.8 * cv2.Sobel(height, cv2.CV_32F, 0, 1)
    facing = np.tanh(slope * (0.085 * scale))
    colour *= 1 + 0.17 * facing + 0.03 * grain * (thickness + 0.1)
    colour += 0.04 * facing + 0.13 * (facing - 0.2).clip(0) ** 2  # Oil is glossy, so even dark paint glints.
    return cv2.merge(list((colour * 255 + 0.5).clip(0, 255).astype(np.uint8)))


def _match_from_afar(finished: PixelMap, small: PixelMap) -> PixelMap:
    """`finished`, corrected so that its colours over broad areas are those of `small`."""
    error = 255 * small - cv2.resize(finished, small.shape[1::-1], interpolation=cv2.INTER_AREA)
    correction = cv2.resize(gaussian(error, 1.6).round().astype(np.int16), finished.shape[1::-1])
    return cv2.add(finished, correction, dtype=cv2.CV_8U)

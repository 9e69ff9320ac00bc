"""One sketch, saved as cameras and editors save it, through every command that takes a picture."""

import io

import numpy as np
import pytest
from PIL import Image, ImageCms

from botross import Painter
from botross.cli.main import main
from botross.core import segmenter
from botross.core.brushes import draw_labels
from botross.style import schedule

LABELS = np.repeat(np.uint8([3, 17, 10]), 16 * 64).reshape(48, 64)
LABELS[16:, :16] = 203
CLEAN = draw_labels(LABELS)
CLEAN.paste("white", (48, 0, 64, 8))


def sideways(path):
    exif = Image.Exif()
    exif[0x0112] = 6
    CLEAN.transpose(Image.Transpose.ROTATE_90).save(path, lossless=True, exif=exif)


def transparent(path):
    picture = CLEAN.convert("RGBA")
    picture.paste((255, 0, 0, 0), (48, 0, 64, 8))
    picture.save(path)


def with_profile(path):
    """Red and blue swapped, with a profile that swaps them back."""
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ", 1).replace(b"bXYZ", b"rXYZ", 1).replace(b"?XYZ", b"bXYZ", 1)
    Image.merge("RGB", CLEAN.split()[::-1]).save(path, icc_profile=swapped)


SAVERS = {
    "sideways.webp": sideways,
    "transparent.png": transparent,
    "profile.png": with_profile,
    "cmyk.tif": lambda path: CLEAN.convert("CMYK").save(path),
    "animated.gif": lambda path: CLEAN.save(path, save_all=True, append_images=[CLEAN.rotate(180)]),
}
USES = {
    "sketch": "paint {file} --scale 1 -o out.png",
    "mood": "paint clean/a.png --mood-from {file} --scale 1 -o out.png",
    "blobify": "blobify {file} -o out.png",
    "style": "stylize clean/a.png {file} --size 64 -o out.png",
    "photo": "stylize {file} clean/a.png --size 64 -o out.png",
    "source and guide": "collage {folder} --guide {file} --layout random --size 32x24 --piece-size large -o out.png",
    "cluster": "cluster {folder} -o .",
    "example": "examples add {file} --kind photos --title {folder} --author A --licence MIT --folder .",
}
OUTPUTS = {"cluster": "averages/theme-001.png", "example": "photos/{folder}.jpg"}


@pytest.fixture(scope="module")
def painter():
    painter = Painter.from_pretrained()
    painter.generator.side = 64
    return painter


@pytest.mark.parametrize("use", USES)
def test_a_picture_counts_as_a_viewer_shows_it(use, painter, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Painter, "from_pretrained", lambda: painter)
    monkeypatch.setattr(segmenter, "_PATCHES", 16)
    monkeypatch.setattr(schedule, "LADDER", ((32 * 24, 3),))

    def result(name, save):
        folder = "clean" if name == "a.png" else name.partition(".")[0]
        (tmp_path / folder).mkdir()
        save(tmp_path / folder / name)
        with pytest.raises(SystemExit, match=r"^0$"):
            main(USES[use].format(file=f"{folder}/{name}", folder=folder).split())
        made = tmp_path / OUTPUTS.get(use, "out.png").format(folder=folder)
        return Image.open(io.BytesIO(made.read_bytes())).tobytes()

    clean = result("a.png", CLEAN.save)
    differing = [name for name, save in SAVERS.items() if result(name, save) != clean]
    assert differing == (["transparent.png"] if use == "photo" else [])  # a cut-out photo stays a cut-out

import numpy as np
import pytest
from PIL import Image, ImageDraw


@pytest.fixture(scope="session")
def draw_scene():
    """`draw_scene(seed)`: a pale sky, a ridge, a meadow and a tree, in colours of its own."""

    def draw(seed, size=(120, 90)):
        random = np.random.default_rng(seed)

        def colour(low, high):
            return tuple(random.integers(low, high, 3).tolist())

        scene = Image.new("RGB", (120, 90), colour(150, 230))
        pen = ImageDraw.Draw(scene)
        for top, shade in ((25, colour(80, 140)), (60, colour(30, 100))):
            ridge = [(x, top + int(random.integers(20))) for x in range(0, 121, 30)]
            pen.polygon([*ridge, (120, 90), (0, 90)], shade)
        x = int(random.integers(10, 110))
        pen.polygon([(x, 30), (x + 15, 90), (x - 15, 90)], colour(10, 60))
        noise = random.integers(-10, 11, (size[1], size[0], 3))
        return Image.fromarray((np.asarray(scene.resize(size)) + noise).astype(np.uint8))

    return draw


@pytest.fixture
def folder(tmp_path, draw_scene):
    (tmp_path / "scenes").mkdir()
    for number in range(8):
        draw_scene(number).save(tmp_path / f"scenes/scene{number}.png")
    return tmp_path / "scenes"

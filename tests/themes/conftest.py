import csv

import numpy as np
import pytest
from PIL import Image

SCENES = {
    "night": ((10, 15, 60), (5, 10, 20), "NIGHT", "OCEAN"),
    "snow": ((170, 200, 250), (240, 245, 255), "WINTER", "MOUNTAIN"),
    "dusk": ((250, 120, 30), (60, 30, 10), "SUN", "LAKE"),
    "wood": ((40, 160, 50), (20, 110, 30), "DECIDUOUS", "PATH"),
}


def write_scenes(folder, each):
    """`each` noisy two-band pictures of every scene, as painting0.png onwards. Returns each file's scene."""
    folder.mkdir(parents=True)
    random, scenes = np.random.default_rng(0), {}
    for number, scene in enumerate(list(SCENES) * each):
        bands = np.repeat(np.array(SCENES[scene][:2])[:, None], 15, 0) + random.normal(0, 6, 3)
        pixels = (bands + random.normal(0, 12, (30, 40, 3))).clip(0, 255).astype(np.uint8)
        Image.fromarray(pixels).save(folder / f"painting{number}.png")
        scenes[f"painting{number}.png"] = scene
    return scenes


@pytest.fixture
def small(tmp_path):
    """A folder of eight pictures with no tables."""
    write_scenes(tmp_path / "small", 2)
    return tmp_path / "small"


@pytest.fixture(scope="session")
def tagged(tmp_path_factory):
    """A folder of 40 pictures with the two tables beside it, and each file's scene."""
    root = tmp_path_factory.mktemp("tagged")
    scenes = write_scenes(root / "paintings", 10)
    tags = [tag for scene in SCENES.values() for tag in scene[2:]]
    with (
        (root / "bob_ross_paintings.csv").open("w") as paintings,
        (root / "elements-by-episode.csv").open("w") as table,
    ):
        csv.writer(paintings).writerow(["painting_index", "painting_title", "season", "episode", "youtube_src"])
        csv.writer(table).writerow(["EPISODE", "TITLE", *tags])
        for number, scene in enumerate(scenes.values()):
            video = "https://www.youtube.com/embed/abc" if number else "javascript:alert(1)"
            csv.writer(paintings).writerow([number, f"{scene} {number}", 1, number, video])
            csv.writer(table).writerow([f"S01E{number}", scene, *(int(tag in SCENES[scene]) for tag in tags)])
    return root / "paintings", scenes

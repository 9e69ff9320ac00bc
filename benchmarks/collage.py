"""Collage beside the essay's method, its growth with size, how whole each cut keeps figures, and sketches.

python -m benchmarks.collage [speed] [growth] [figures] [sketches], after `botross data fetch`.
Everything runs on one thread, except for labelling a collection.
"""

import os
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, get_args
from unittest.mock import patch

import cv2
import numpy as np
from PIL import Image
from scipy import ndimage
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from botross.collage.compose import make_collage
from botross.collage.cutting import MIN_SHARE, colour_clusters, cut_picture
from botross.collage.inventory import take_inventory
from botross.collage.options import DEFAULTS, Cut, Layout, Size
from botross.collage.regions import Array, all_regions, cluster
from botross.collage.result import Collage
from botross.collage.slots import WATER
from botross.collage.sources import fit, grid_for, load_source
from botross.core.brushes import BRUSH_IDS, BRUSHES
from botross.data.collection import Picture, open_collection
from botross.data.examples import examples_folder
from botross.data.fetch import data_folder
from botross.data.split import TEST_SPLIT
from botross.sketches.reading import read_sketch
from botross.ui.self_painted import GALLERY

PAINTINGS = data_folder() / "paintings"
SIZE = (300, 300)
ROUNDS = 191
SEEDS = range(5)
RECIPES: dict[str, dict[str, Any]] = {
    "essay's options": {"cut": "colours", "layout": "random", "edges": "hard"},
    "defaults": {},
}


def timed(job: Callable[[], object]) -> Array:
    """CPU seconds and wall seconds."""

    def now() -> Array:
        return np.array([time.process_time(), time.perf_counter()])

    start = now()
    job()
    return now() - start


@contextmanager
def empty_cache() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, BOTROSS_CACHE=folder):
        yield


def cold(job: Callable[[], object]) -> Array:
    with empty_cache():
        return timed(job)


def essay_collage(
    restarts: int,
    record: list[tuple[Array, int, float]],
    folder: Path = PAINTINGS,
    size: Size = SIZE,
    rounds: int = ROUNDS,
) -> Array:
    """The essay's loop, with SciPy's components in place of its slower ones. Records each fit's pixels, k, inertia."""
    random, pictures = np.random.default_rng(0), open_collection(folder).pictures
    canvas = np.zeros((*size[::-1], 3), np.uint8)
    for _ in range(rounds):
        pixels, k = fit(pictures[random.integers(len(pictures))], size), int(random.integers(5, 10))
        model = KMeans(k, n_init=restarts, random_state=0).fit(pixels.reshape(-1, 3))
        components = ndimage.label(model.labels_.reshape(size[::-1]) == random.integers(k))[0]
        piece = components == np.bincount(components.ravel())[1:].argmax() + 1
        canvas[piece] = pixels[piece]
        record.append((pixels, k, model.inertia_))
    return canvas


def inertia(pixels: Array, k: int) -> float:
    clusters = cluster(pixels, k)
    return sum(pixels[clusters == each].var(0).sum() * (clusters == each).sum() for each in np.unique(clusters))


def speed() -> None:
    record: list[tuple[Array, int, float]] = []
    rows = {"essay, ten restarts": timed(partial(essay_collage, 10, record))}
    rows["essay, one restart"] = timed(partial(essay_collage, 1, []))
    for name, options in RECIPES.items():
        jobs = [partial(make_collage, PAINTINGS, size=SIZE, seed=seed, **options) for seed in SEEDS]
        rows[f"{name}, empty cache"] = np.median([cold(job) for job in jobs], 0)
        with empty_cache():
            for picture in open_collection(PAINTINGS).pictures:
                load_source(picture, SIZE, options.get("cut", DEFAULTS.cut), DEFAULTS.piece_size)
            rows[f"{name}, warm cache"] = np.median([timed(job) for job in jobs], 0)
    ten, one = rows["essay, ten restarts"], rows["essay, one restart"]
    print(f"{'300 x 300':34}{'CPU s':>9}{'wall s':>9}{'CPU gain':>10}{'wall gain':>10}{'over one restart':>18}")
    for name, took in rows.items():
        gain = ten / took
        print(f"{name:34}{took[0]:9.3f}{took[1]:9.3f}{gain[0]:9.0f}x{gain[1]:9.0f}x{one[0] / took[0]:17.1f}x")
    excess = np.array([inertia(pixels, k) / best - 1 for pixels, k, best in record])
    print(f"Inertia over ten restarts in the same {ROUNDS} fits: mean {excess.mean():.1%}, worst {excess.max():.1%}")


def growth() -> None:
    print(f"{'defaults, warm cache':34}{'CPU s':>9}{'s/MP':>9}{'peak MB':>10}{'MB/MP':>10}")
    with empty_cache():
        make_collage(PAINTINGS, size=SIZE)
        for side in (512, 1024, 2048, 4096):
            job, megapixels = partial(make_collage, PAINTINGS, size=(side, side)), side**2 / 1e6
            took = timed(job)[0]
            tracemalloc.start()
            job()
            peak = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            print(f"{f'{side} x {side}':34}{took:9.2f}{took / megapixels:9.2f}{peak:10.0f}{peak / megapixels:10.0f}")
    files = sorted(PAINTINGS.resolve().iterdir())
    for count in (400, 10_000):
        with tempfile.TemporaryDirectory() as folder:
            for number in range(count):
                Path(folder, f"{number}.png").symlink_to(files[number % len(files)])
            took = np.median([cold(partial(make_collage, folder, size=SIZE, seed=seed))[0] for seed in SEEDS])
        print(f"{f'{count} pictures, empty cache':34}{took:9.2f}")


def best_overlaps(regions: Array, labels: Array, brush: str) -> Iterator[float]:
    """For each connected figure of `brush` over 1% of the picture, its highest IoU with any one piece."""
    found, count = ndimage.label(labels == BRUSH_IDS[brush])
    areas = np.bincount(regions.ravel())
    for figure in (found == number for number in range(1, count + 1)):
        if figure.mean() > 0.01:
            shared = np.bincount(regions[figure], minlength=len(areas))
            yield (shared / (areas + figure.sum() - shared))[1:].max()


def figures() -> None:
    import torch

    torch.set_num_threads(1)
    grid = grid_for(DEFAULTS.size)
    paintings = [fit(Picture(name, PAINTINGS / name), grid) for name in TEST_SPLIT]
    maps = [Image.open(PAINTINGS.parent / "labels" / name) for name in TEST_SPLIT]
    labels = [np.asarray(each.resize(grid, Image.Resampling.NEAREST)) for each in maps]
    cutters: dict[str, Callable[[Array], Array]] = {
        cut: partial(cut_picture, cut=cut, piece_size=DEFAULTS.piece_size) for cut in get_args(Cut)
    }
    # The essay throws away all but each cluster's largest component. This row shows colour at its best.
    cutters["colours, all kept"] = lambda pixels: all_regions(
        cluster(pixels, colour_clusters(pixels, DEFAULTS.piece_size)), MIN_SHARE
    )
    print(f"{'cut':18}{'pieces':>8}{'tree IoU':>10}{'mountain IoU':>14}{'over 0.5':>10}{'CPU ms':>9}")
    for cut, cutter in cutters.items():
        cutter(paintings[0])  # loads the network
        start = time.process_time()
        cuts = [cutter(pixels) for pixels in paintings]
        took = 1000 * (time.process_time() - start) / len(cuts)
        trees, mountains = (
            [iou for regions, truth in zip(cuts, labels, strict=True) for iou in best_overlaps(regions, truth, brush)]
            for brush in ("tree", "mountain")
        )
        pieces, whole = np.mean([each.max() for each in cuts]), np.mean(np.array(trees + mountains) > 0.5)
        print(f"{cut:18}{pieces:8.1f}{np.mean(trees):10.2f}{np.mean(mountains):14.2f}{whole:10.0%}{took:9.0f}")
    print(f"{len(trees)} trees and {len(mountains)} mountains in {len(cuts)} paintings")


def sketches() -> None:
    """The example sketches, filled by meaning and by colour. The segmenter then reads each collage back."""
    from botross.core.segmenter import Segmenter

    segmenter, guides = Segmenter.from_pretrained(), sorted((examples_folder() / "sketches").glob("*.png"))
    groups = np.arange(256)
    for first, *rest in (("sky", "cloud"), WATER):
        groups[[BRUSH_IDS[name] for name in rest]] = BRUSH_IDS[first]

    def agreement(collage: Collage, guide: Path) -> float:
        drawn = read_sketch(guide, BRUSHES)
        return (groups[segmenter.label(collage.image.resize(drawn.shape[::-1]))] == groups[drawn]).mean()

    cpu, wall = cold(partial(take_inventory, open_collection(GALLERY)))
    print(f"Labelling the gallery's 64 pictures: {cpu:.1f} CPU s, {wall:.1f} wall s")
    print(f"{'known collection':24}{'median s':>10}{'slowest s':>11}{'as drawn':>10}")
    for (name, folder), layout in product({"gallery": GALLERY, "paintings": PAINTINGS}.items(), get_args(Layout)):
        take_inventory(open_collection(folder))
        times, shares = [], []
        for seed, guide in enumerate(guides):
            start = time.process_time()
            collage = make_collage(folder, guide=guide, seed=seed, layout=layout)
            times.append(time.process_time() - start)
            shares.append(agreement(collage, guide))
        label = f"{name}, by {'meaning' if collage.from_sketch else 'colour'}"
        print(f"{label:24}{np.median(times):10.2f}{max(times):11.2f}{np.mean(shares):10.0%}")


def main(parts: list[str] | None = None) -> None:
    sections = {"speed": speed, "growth": growth, "figures": figures, "sketches": sketches}
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        for name in parts or sections:
            sections[name]()
            print()


if __name__ == "__main__":
    main(sys.argv[1:])

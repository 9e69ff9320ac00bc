"""The usual way to do each job, on the same inputs. Each imports what it needs in a process of its own."""

import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np

from benchmarks.suite import api
from benchmarks.suite.inputs import Inputs
from benchmarks.suite.meter import Cell, Result, attempt, measure, new_process
from botross.core.images import load_image

MOST_STEPS = 45
ESSAY_PIXELS = 18_000_000
"""The essay's collage stops once it has clustered this many pixels, and its time is scaled up to all its rounds."""


def cells(features: Sequence[str], wanted: Sequence[Inputs], warm_up: Inputs) -> Iterator[Cell]:
    with new_process() as call:
        for feature in features:
            if feature in BASELINES and (feature != "themes" or shutil.which("Rscript")):
                for inputs in wanted:
                    yield attempt(inputs.row(feature), partial(call, BASELINES[feature][1], inputs))


def _pix2pix(inputs: Inputs) -> Result:
    from benchmarks.plain import pix2pix
    from botross.core.runtime import best_device

    paint = pix2pix(best_device())
    paint(512, 256)

    def job() -> None:
        load_image(inputs.file("sketch"), max_side=512)
        paint(512, 256).save(inputs.output("pix2pix.png"))

    inputs.output("").mkdir(exist_ok=True)
    return measure(job)


def _colour_clusters(inputs: Inputs) -> Result:
    from sklearn.cluster import KMeans

    from botross.core.segmenter import CLASSES, MAX_SIDE

    def job() -> None:
        pixels = np.asarray(load_image(inputs.file("photo"), max_side=MAX_SIDE), np.float32)
        KMeans(len(CLASSES), random_state=0).fit(pixels.reshape(-1, 3))

    return measure(job)


def _lbfgs(inputs: Inputs) -> Result:
    from benchmarks.plain import lbfgs_losses
    from botross.core.runtime import best_device, to_tensor
    from botross.style.network import load_network
    from botross.style.options import StyleOptions
    from botross.style.transfer import Transfer

    if not (ours := inputs.output("style.png")).exists():
        api.job("style", inputs)()
    network = load_network(best_device(), plain=True)
    start = time.perf_counter()
    transfer = Transfer(inputs.file("photo"), inputs.file("style"), StyleOptions(size=inputs.scale.style_size))
    transfer.prepare(network.device)
    objective = transfer.objective(network, transfer.levels[-1])
    prepared = time.perf_counter() - start
    target = float(objective(to_tensor(load_image(ours)).to(network.device)))
    start = time.perf_counter()
    losses = lbfgs_losses(objective, to_tensor(transfer.photo).to(network.device))
    matched = any(loss <= target for loss in islice(losses, MOST_STEPS))
    return Result(prepared + time.perf_counter() - start, qualifier="" if matched else "over")


def _in_r(inputs: Inputs) -> Result:
    from benchmarks.themes import read_pixels, sweep_in_r

    return Result(sweep_in_r(read_pixels(inputs.collection))[0])


def _essay(inputs: Inputs) -> Result:
    from benchmarks.collage import ROUNDS, essay_collage

    size = inputs.scale.collage_size
    rounds = min(ESSAY_PIXELS // (size[0] * size[1]), ROUNDS)
    seconds = measure(partial(essay_collage, 1, [], inputs.collection, size, rounds)).seconds
    return Result(seconds * ROUNDS / rounds, qualifier="about" if rounds < ROUNDS else "")


BASELINES: dict[str, tuple[str, Callable[[Inputs], Result]]] = {
    "paint": ("pix2pix", _pix2pix),
    "blobify": ("k-means", _colour_clusters),
    "style": ("L-BFGS", _lbfgs),
    "themes": ("R", _in_r),
    "collage": ("the essay's", _essay),
}

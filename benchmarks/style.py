"""Style transfer: the default's time, its race against plain L-BFGS, and a large picture's memory.

python -m benchmarks.style [default] [race] [large] [--pair N] [--out FOLDER]

`default` (with regions and without) and `large` use the best device and every core. `race` counts CPU seconds on one
thread, and takes about ten minutes for each pair at 512 px; `--size` makes it shorter.
"""

import argparse
import resource
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import torch
from PIL import Image
from sklearn.datasets import load_sample_image

from benchmarks.plain import lbfgs_losses
from botross.core.images import ImageSource, save_image
from botross.core.runtime import best_device, to_tensor
from botross.core.segmenter import Segmenter
from botross.data.fetch import data_folder, is_fetched
from botross.style.network import StyleNetwork, load_network
from botross.style.options import StyleOptions
from botross.style.transfer import Transfer

PAIRS = (("tubingen", "starry_night_google"), ("tubingen", "the_scream"), ("golden_gate", "shipwreck"))
BASELINE_STEPS = 150
CPU = torch.device("cpu")


def pairs() -> Iterator[tuple[str, ImageSource, ImageSource]]:
    if not is_fetched():
        print("Using scikit-learn's sample photos; `botross data fetch` brings the usual pairs.")
        china, flower = (Image.fromarray(load_sample_image(name)) for name in ("china.jpg", "flower.jpg"))
        yield from [("china, flower", china, flower), ("flower, china", flower, china)]
        return
    for photo, style in PAIRS:
        yield f"{photo}, {style}", data_folder() / f"photos/{photo}.jpg", data_folder() / f"styles/{style}.jpg"


def timed(name: str, photo: ImageSource, style: ImageSource, options: StyleOptions, out: Path | None) -> None:
    start, cpu_start, first = time.perf_counter(), time.process_time(), 0.0
    transfer = Transfer(photo, style, options)
    for _ in transfer.previews():
        first = first or time.perf_counter() - start
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(
        f"{name:32}{options.size:5} px  preview {first:5.2f} s  done {seconds:6.2f} s  CPU {cpu_seconds:6.1f} s  "
        f"peak {peak:.1f} GB  {'whole' if transfer.regions is None else 'by region'}",
        flush=True,
    )
    if out:
        save_image(transfer.picture(), out / f"{name.replace(', ', '-')}-{options.size}-{options.regions}.png")


def race(name: str, photo: ImageSource, style: ImageSource, plain: StyleNetwork, size: int, out: Path | None) -> None:
    """Plain L-BFGS from the photo, and a transfer with much effort, until each has had the baseline's final loss.

    The two take turns, so that a busy moment slows both.
    """
    transfer = Transfer(photo, style, StyleOptions(size, regions=False, effort=10))
    *coarse, last = transfer.levels
    transfer.levels = [*coarse, replace(last, steps=BASELINE_STEPS)]

    def baseline() -> Iterator[float]:
        transfer.prepare(CPU)
        objective = transfer.objective(plain, last)
        yield from islice(lbfgs_losses(objective, to_tensor(transfer.photo)), BASELINE_STEPS + 1)

    def ours() -> Iterator[float]:
        for _ in islice(transfer.steps(CPU), sum(level.steps for level in coarse), None):
            yield float(transfer.loss)

    theirs, runner = clocked(baseline()), clocked(ours())
    curve: list[tuple[float, float]] = []
    own: list[tuple[float, float]] = []
    for step, point in enumerate(theirs):
        curve.append(point)
        if step % 2:
            own += islice(runner, 1)
    seconds, target = curve[-1][0], min(loss for _, loss in curve)
    while own[-1][1] > target and (more := next(runner, None)):
        own.append(more)
    step = next((step for step, (_, loss) in enumerate(own) if loss <= target), len(own) - 1)
    spent, loss = own[step]
    print(
        f"{name:32} baseline {target:.4f} in {seconds:.0f} s; ours {loss:.4f} in {spent:.0f} s, "
        f"{step + 1} full-size steps: {f'{seconds / spent:.2f}x' if loss <= target else 'not reached'}",
        flush=True,
    )
    if out:
        save_image(transfer.picture(), out / f"{name.replace(', ', '-')}-race.png")


def clocked(losses: Iterator[float]) -> Iterator[tuple[float, float]]:
    """Each loss with the CPU seconds that it and those before it took."""
    spent, start = 0.0, time.process_time()
    for loss in losses:
        spent += time.process_time() - start
        yield spent, loss
        start = time.process_time()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="default, race or large; only the first unless named")
    parser.add_argument("--out", type=Path, help="a folder for the pictures")
    parser.add_argument("--pair", type=int, help="only this pair, from 1")
    parser.add_argument("--size", type=int, default=512, help="of the race")
    arguments = parser.parse_args()
    parts, chosen = arguments.parts or ["default"], list(pairs())
    if arguments.pair:
        chosen = [chosen[arguments.pair - 1]]
    Segmenter.from_pretrained(load_network(best_device()).device)
    print(f"{best_device()}, {torch.get_num_threads()} threads, weights loaded. The first run also warms up.")
    if "default" in parts:
        for pair in chosen:
            for regions in (True, False):
                timed(*pair, StyleOptions(regions=regions), arguments.out)
    if "large" in parts:
        timed(*chosen[0], StyleOptions(size=2048), arguments.out)
    if "race" in parts:
        torch.set_num_threads(1)
        plain = load_network(CPU, plain=True)
        for pair in chosen:
            race(*pair, plain, arguments.size, arguments.out)


if __name__ == "__main__":
    main()

"""One picture from the painter beside one from the pix2pix U-Net: `python -m benchmarks.painter`."""

import statistics
import time
from collections.abc import Callable, Mapping
from functools import partial

import torch

from benchmarks.plain import pix2pix
from botross.painting.painter import Painter
from botross.sketches.compose import compose_sketch


def side_by_side(jobs: Mapping[str, Callable[[], object]], rounds: int = 9) -> dict[str, float]:
    """Median milliseconds, taking the jobs in turn so that a busy moment slows them all."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds + 2):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            times[name].append(1000 * (time.perf_counter() - start))
    return {name: statistics.median(values[2:]) for name, values in times.items()}


def main() -> None:
    painter = Painter.from_pretrained()
    baseline = pix2pix(painter.device)
    print(f"{painter.device}, {torch.get_num_threads()} threads")
    labels = compose_sketch(0)
    palette = painter.choose_palette(labels)
    jobs = {
        "full": partial(painter.render, labels, palette),
        "full and enlarged": partial(painter.paint, labels),
    }
    print("448 x 336: " + ", ".join(f"{name} {ms:.0f} ms" for name, ms in side_by_side(jobs).items()))
    for side in (256, 512):  # pix2pix takes only multiples of 256
        painter.generator.side = side
        labels = compose_sketch(0, (side, side))
        times = side_by_side(
            {"pix2pix": partial(baseline, side, side), "paint": partial(painter.paint, labels, scale=1)}
        )
        row = (f"{name} {ms:.0f} ms ({times['pix2pix'] / ms:.1f}x)" for name, ms in times.items())
        print(f"{side} x {side}: " + ", ".join(row))


if __name__ == "__main__":
    main()

"""Style transfer: the default's time, its race against plain L-BFGS, and a large picture's memory.

python -m benchmarks.style [default] [race] [large] [--out FOLDER]

`default` and `large` use the best device and every core. `race` counts CPU seconds on one thread, so other work on the
machine matters little. Its baseline takes minutes for each pair, so the curves are kept in the cache folder.
"""

import argparse
import json
import resource
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import torch
from PIL import Image
from sklearn.datasets import load_sample_image

from botross.core.files import cache_folder, written_whole
from botross.core.images import ImageSource, save_image
from botross.core.runtime import best_device, to_tensor
from botross.data.fetch import data_folder, is_fetched
from botross.style.network import StyleNetwork, load_network
from botross.style.options import StyleOptions
from botross.style.transfer import Transfer

PAIRS = (("tubingen", "starry_night_google"), ("tubingen", "the_scream"), ("golden_gate", "shipwreck"))
BASELINE_STEPS = 150
CPU = torch.device("cpu")

Curve = list[tuple[float, float]]
"""CPU seconds and the lowest loss so far, after each step."""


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
        f"loss {float(transfer.loss):.4f}  peak {peak:.1f} GB",
        flush=True,
    )
    if out:
        save_image(transfer.picture(), out / f"{name.replace(', ', '-')}-{options.size}.png")


def baseline(transfer: Transfer, network: StyleNetwork) -> Curve:
    """torch's L-BFGS from the photo, at full size, on torch's fp32 convolutions. Its pixels may leave 0..1."""
    start = time.process_time()
    objective = transfer.objective(network, transfer.levels[-1])
    pixels = to_tensor(transfer.photo).contiguous()
    paused = time.process_time()
    # The losses of two fixed pictures change with the pair and with any change to the objective.
    key = f"{objective(pixels):.4g}-{objective(pixels.flip(3) / 2):.4g}"
    file = cache_folder() / "benchmarks" / f"style-baseline-{key}.json"
    if file.exists():
        return json.loads(file.read_text())
    start += time.process_time() - paused
    curve: Curve = []
    optimiser = torch.optim.LBFGS([pixels.requires_grad_()], max_iter=BASELINE_STEPS + 1, tolerance_change=0)

    def evaluate() -> torch.Tensor:
        optimiser.zero_grad()
        loss = objective(pixels)
        curve.append((time.process_time() - start, min([loss.item(), *(low for _, low in curve[-1:])])))
        scaled = loss * pixels.numel()  # clear of the optimiser's absolute thresholds
        scaled.backward()
        return scaled

    optimiser.step(evaluate)
    with written_whole(file) as scratch:
        scratch.write_text(json.dumps(curve))
    return curve


def race(name: str, photo: ImageSource, style: ImageSource, plain: StyleNetwork) -> None:
    """Run the default, and let its last level go on until it matches the baseline's final loss."""
    transfer = Transfer(photo, style)
    curve = baseline(transfer, plain)
    seconds, target = curve[-1]
    *coarse, last = transfer.levels
    transfer.levels = [*coarse, replace(last, steps=BASELINE_STEPS)]
    print(f"{name}\n  baseline: loss {target:.4f} after {len(curve) - 1} steps, {seconds:.0f} s", flush=True)
    start = time.process_time()
    for step, _ in enumerate(transfer.steps(CPU), 1 - sum(level.steps for level in coarse)):
        spent, loss = time.process_time() - start, float(transfer.loss)
        matched = step >= last.steps and loss <= target
        if step == last.steps or matched or step == BASELINE_STEPS:
            theirs = next((when for when, low in curve if low <= loss), seconds)
            print(f"  {step:3} steps at full size: loss {loss:.4f}, {spent:.0f} s, {theirs / spent:.1f}x", flush=True)
        if matched:
            break


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="default, race or large; only the first unless named")
    parser.add_argument("--out", type=Path, help="a folder for the pictures")
    arguments = parser.parse_args()
    parts, chosen = arguments.parts or ["default"], list(pairs())
    load_network(best_device())
    print(f"{best_device()}, {torch.get_num_threads()} threads, weights loaded. The first run also warms up.")
    if "default" in parts:
        for pair in chosen:
            timed(*pair, StyleOptions(), arguments.out)
    if "large" in parts:
        timed(*chosen[0], StyleOptions(size=2048), arguments.out)
    if "race" in parts:
        torch.set_num_threads(1)
        plain = StyleNetwork(CPU, plain=True)
        for pair in chosen:
            race(*pair, plain)


if __name__ == "__main__":
    main()

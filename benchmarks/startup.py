"""`botross paint` beside a bare `import torch`, in turns, from launch to exit: `python -m benchmarks.startup`."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from botross.data.examples import list_examples

ROUNDS = 7


def seconds(*arguments: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> None:
    sketch = list_examples("sketches")[0].path
    with tempfile.TemporaryDirectory() as folder:
        paint = ("-m", "botross", "paint", sketch, "-o", Path(folder, "painting.png"))
        rounds = [(seconds("-c", "import torch"), seconds(*paint)) for _ in range(ROUNDS + 1)][1:]
    bare, painting = map(statistics.median, zip(*rounds, strict=True))
    ratios = sorted(ours / theirs for theirs, ours in rounds)
    print(f"import torch {bare:.2f} s, botross paint {painting:.2f} s")
    print(f"{statistics.median(ratios):.2f} times as long (from {ratios[0]:.2f} to {ratios[-1]:.2f})")


if __name__ == "__main__":
    main()

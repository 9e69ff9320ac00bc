"""Explore on the fetched paintings: its speed beside R and scikit-learn, in Chromium, and on 10,000 pictures.

python -m benchmarks.themes [sweep] [index] [browser] [large] [tags] [stability] [taste]
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from benchmarks.collage import empty_cache, timed
from benchmarks.stroke import running_app
from benchmarks.suite.commands import run_command
from benchmarks.suite.inputs import write_crops
from botross import find_themes
from botross.data.collection import open_collection
from botross.data.fetch import data_folder
from botross.themes.clustering.recommend import recommend
from botross.themes.clustering.sweep import sweep
from botross.themes.features import Vector, describe, read_pictures
from botross.themes.geometry import principal_components, sample_indices
from botross.themes.options import SWEEP
from botross.themes.search import index_styles
from botross.themes.taste import Choice, learn_scores, next_pair, taste_space

PAINTINGS = data_folder() / "paintings"

# From the slider's event to the frame after the one that shows the new themes.
SLIDE = """async (position) => {
  const slider = document.querySelector(".k input"), start = performance.now();
  slider.value = position;
  slider.dispatchEvent(new Event("input", { bubbles: true }));
  for (const _ of [0, 1]) await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""


def read_pixels(folder: Path) -> Vector:
    return np.stack([each.vector for each in read_pictures(open_collection(folder), "pixels")[0]])


def sweep_in_r(pixels: Vector) -> tuple[float, float]:
    """Its core-seconds, and how many mixtures it fitted."""
    with tempfile.NamedTemporaryFile() as table:
        np.savetxt(table.name, pixels, "%d")
        command = ["Rscript", str(Path(__file__).with_suffix(".R")), table.name]
        seconds, fits = map(float, subprocess.check_output(command, env=os.environ | {"OMP_NUM_THREADS": "1"}).split())
    return seconds, fits


def time_sweep() -> None:
    pixels = read_pixels(PAINTINGS)
    with threadpool_limits(1):
        start = time.process_time()
        points = principal_components(pixels)
        ours = [each for each in sweep(points, SWEEP) if each.method == "kmeans"]
        seconds = time.process_time() - start
        theirs = [KMeans(k, n_init=10, random_state=0).fit(points).inertia_ for k in SWEEP]
    ratios = np.divide([each.statistics["within.cluster.ss"] for each in ours], theirs)
    print(f"Sweep                      {seconds:.2f} core-seconds")
    print(f"Inertia over scikit-learn  {ratios.min():.4f} to {ratios.max():.4f}")
    if not shutil.which("Rscript"):
        print("The same in R              not run: it needs Rscript, fpc and mclust")
        return
    in_r, fits = sweep_in_r(pixels)
    print(f"The same in R              {in_r:.1f}, {in_r / seconds:.0f} times as many; {fits:.0f} mixtures fitted")


def time_index() -> None:
    describe(open_collection(PAINTINGS).pictures[0].load(), "style")  # loads the network
    with empty_cache(), threadpool_limits(1):
        first, again = (timed(lambda: index_styles(PAINTINGS))[0] for _ in range(2))
    print(f"The index of styles        {first:.0f} core-seconds, then {again:.1f} from the cache")


def time_browser() -> None:
    with running_app() as address, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(address)
        page.get_by_role("tab", name="Explore").click()
        page.locator(".themes li").first.wait_for(timeout=300_000)
        page.screenshot()  # waits for the map to be drawn, which is part of arriving and not of a change
        times = [page.evaluate(SLIDE, int(position)) for position in np.random.default_rng(0).permutation(len(SWEEP))]
    print(f"A change of k              median {np.median(times):.0f} ms, slowest {max(times):.0f} ms")


def time_large(count: int = 10_000) -> None:
    """The whole command, on JPEG crops of the paintings at their own size."""
    paintings = [picture.load() for picture in open_collection(PAINTINGS).pictures]
    with tempfile.TemporaryDirectory() as folder:
        write_crops(paintings, Path(folder), count, np.random.default_rng(0))
        result = run_command("cluster", folder, "-o", f"{folder}/out")
    print(f"{count:,} pictures            {result.seconds:.0f} s, {result.megabytes:,.0f} MB")


def measure_tags() -> None:
    for features in ("pixels", "style", "content"):
        analysis = find_themes(PAINTINGS, features=features, method="kmeans", k=10)
        assert analysis.tag_recovery
        recovery = analysis.tag_recovery
        some = ", ".join(f"{tag} {recovery.by_tag[tag]:.2f}" for tag in ("WINTER", "OCEAN", "MOUNTAIN", "CABIN"))
        print(f"Tags by {features:19}AUC {recovery.auc:.2f} ({some}), Rand index at k = 10 {recovery.agreement:.2f}")


def measure_stability(runs: int = 30) -> None:
    """Each run has another seed and leaves out another 5% of the paintings."""
    pixels = read_pixels(PAINTINGS)
    picks: Counter[str] = Counter()
    for seed in range(runs):
        points = principal_components(pixels[sample_indices(len(pixels), round(0.95 * len(pixels)), seed)])
        picks[str(recommend(list(sweep(points, SWEEP, seed))).clustering)] += 1
    print(f"Recommended in {runs} runs     {dict(picks)}")


def measure_taste(raters: int = 50) -> None:
    """Each simulated rater prefers whatever is closer in style to a painting of their own, and errs one time in ten."""
    index, random = index_styles(PAINTINGS), np.random.default_rng(0)
    points = taste_space(index)
    accuracies: dict[int, list[float]] = {5: [], 10: [], 20: [], 40: []}
    for favourite in random.permutation(len(points))[:raters]:
        liking = -np.linalg.norm(index.vectors - index.vectors[favourite], axis=1)
        choices: list[Choice] = []
        while len(choices) < max(accuracies):
            one, other = next_pair(points, choices, random)
            choices.append((one, other) if (liking[one] > liking[other]) == (random.random() > 0.1) else (other, one))
            if len(choices) in accuracies:
                unseen = np.setdiff1d(np.arange(len(points)), choices)
                scores, truth = learn_scores(points, choices)[unseen], liking[unseen]
                accuracies[len(choices)].append(np.mean((scores[:, None] > scores)[truth[:, None] > truth]))
    listed = ", ".join(f"{np.mean(each):.0%} after {count}" for count, each in accuracies.items())
    print(f"Simulated raters           unseen pairs ordered rightly: {listed}")


def main() -> None:
    parts = {
        "sweep": time_sweep,
        "index": time_index,
        "browser": time_browser,
        "large": time_large,
        "tags": measure_tags,
        "stability": measure_stability,
        "taste": measure_taste,
    }
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()

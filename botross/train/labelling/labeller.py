"""Labelling the fetched paintings with every brush, and fitting the segmenter's head that does it."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch.nn import functional
from tqdm.auto import tqdm

from botross.core.brushes import BRUSH_IDS, LEFT_OUT, Labels
from botross.core.errors import BotRossError
from botross.core.files import cache_folder
from botross.core.images import decode_image, load_image, save_image
from botross.core.segmenter import HEAD_FILE, Head, Segmenter, most_likely
from botross.data.catalogue import read_catalogue
from botross.data.split import TEST_SPLIT
from botross.train.labelling.evidence import OUTLINES_FILE, REFINEMENTS, Evidence, gather_evidence, to_public

Features = Mapping[str, torch.Tensor]


class Paintings:
    """The paintings in a folder laid out like the fetched data, with what is known about each."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.catalogue = read_catalogue(folder)
        self.names = sorted(path.name for path in (folder / "paintings").glob("*.png"))

    def picture(self, name: str) -> Image.Image:
        return load_image(self.folder / "paintings" / name)

    def public_labels(self, name: str) -> Labels | None:
        path = self.folder / "labels" / name
        return np.array(decode_image(path)) if path.exists() else None

    def evidence(self, name: str, size: tuple[int, int]) -> Evidence:
        return gather_evidence(name, size, self.catalogue[name].tags, self.public_labels(name))


def label_paintings(paintings: Paintings, features: Features | None = None) -> Path:
    """The cache folder of every painting's model-labelled map. Missing ones are made, about one a second."""
    version = hashlib.sha256(HEAD_FILE.read_bytes() + OUTLINES_FILE.read_bytes()).hexdigest()[:12]
    folder = cache_folder() / "model-labels" / version
    missing = [name for name in paintings.names if not _is_whole(folder / name)]
    for name in tqdm(missing, "Labelling paintings", disable=not missing):
        picture = paintings.picture(name)
        evidence = paintings.evidence(name, picture.size)
        probabilities = Segmenter.from_pretrained().probabilities(picture, features[name] if features else None)
        labels = most_likely((probabilities + 1e-6) * torch.from_numpy(evidence.allowed))
        labels = np.where(evidence.overlay, evidence.overlay, labels)
        labels[~evidence.kept] = LEFT_OUT
        save_image(Image.fromarray(labels), folder / name)
    return folder


def _is_whole(path: Path) -> bool:
    try:
        decode_image(path)
    except BotRossError:
        return False
    return True


def fit_head(paintings: Paintings, features: Features, epochs: int = 12, seed: int = 0) -> Head:
    """Fit on everything outside the test split. A pixel's loss is the improbability of all that it may be."""
    torch.manual_seed(seed)
    names = [name for name in paintings.names if name not in TEST_SPLIT]
    allowed, weights = _targets(paintings, names, features)
    head = Head()
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.05)
    batches = [batch for _ in range(epochs) for batch in torch.randperm(len(names)).split(4)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=len(batches), pct_start=0.1)
    for batch in tqdm(batches, "Fitting the head"):
        logits = head(torch.cat([features[names[index]] for index in batch]).float())
        surprise = logits.logsumexp(1) - logits.masked_fill(~allowed[batch], -1e4).logsumexp(1)
        optimiser.zero_grad()
        (surprise * weights[batch]).mean().backward()
        optimiser.step()
        schedule.step()
    return head.eval()


def accuracy_on_test_split(segmenter: Segmenter, paintings: Paintings, features: Features) -> dict[str, float]:
    """Pixel accuracy and mean IoU in the nine public classes, from the picture alone."""
    names = [name for name in paintings.names if name in TEST_SPLIT]
    truth = np.stack([np.asarray(paintings.public_labels(name)) for name in names])
    guesses = [segmenter.probabilities(paintings.picture(name), features[name]) for name in names]
    read = np.stack([to_public(most_likely(guess)) for guess in guesses])
    masks = [(truth == BRUSH_IDS[name], read == BRUSH_IDS[name]) for name in REFINEMENTS]
    overlaps = [(a & b).sum() / (a | b).sum() for a, b in masks if a.any()]
    return {"pixel_accuracy": float((truth == read).mean()), "mean_iou": float(np.mean(overlaps))}


def _targets(paintings: Paintings, names: Sequence[str], features: Features) -> tuple[torch.Tensor, torch.Tensor]:
    """The allowed classes (N, C, h, w) and the loss weights (N, h, w) at the head's resolution."""
    grids = []
    for name in names:
        evidence = paintings.evidence(name, paintings.picture(name).size)
        stacked = torch.from_numpy(np.concatenate([evidence.allowed, [evidence.drawn, evidence.kept]]))
        size = [2 * side for side in features[name].shape[2:]]
        grids.append(functional.interpolate(stacked[None].byte(), size, mode="nearest-exact").bool())
    grid = torch.cat(grids)
    allowed, drawn, kept = grid[:, :-2], grid[:, -2], grid[:, -1]
    # Our shapes are few, and they alone tell the finer brushes apart; the rarest count most.
    counts = (allowed & drawn[:, None]).sum((0, 2, 3)).clamp(min=1)
    rarity = (counts.max() / counts).sqrt().clamp(max=3)
    return allowed, kept * torch.where(drawn, 2 * rarity[allowed.byte().argmax(1)], 1.0)

"""How real, faithful, varied and original paintings are, as a network that takes no part in training sees them."""

from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image
from sklearn.linear_model import RidgeClassifier
from torch import Tensor
from torch.nn import functional

from botross.core.backbones import imagenet_normalise, timm_backbone
from botross.core.brushes import Labels
from botross.core.runtime import best_device, to_tensor

NETWORK = "timm/vit_small_patch16_224.dino"
_SIZE, _GRID = (448, 336), (28, 21)


class Evaluator:
    """Compares pictures with the `paintings` that a model was trained on, whose label maps are `labels`."""

    def __init__(self, paintings: Sequence[Image.Image], labels: Sequence[Labels]) -> None:
        self.device = best_device()
        self.network = timm_backbone(NETWORK, dynamic_img_size=True).to(self.device)
        self.scenes, patches = self.features(paintings)
        self.probe = RidgeClassifier(alpha=1e3).fit(patches.numpy(), _patch_ids(labels))

    @torch.no_grad()
    def features(self, pictures: Sequence[Image.Image]) -> tuple[Tensor, Tensor]:
        """A unit vector for each picture, and every patch's features."""
        scaled = (to_tensor(picture.resize(_SIZE, Image.Resampling.LANCZOS)).to(self.device) for picture in pictures)
        tokens = torch.cat([self.network.forward_features(imagenet_normalise(pixels)).cpu() for pixels in scaled])
        return functional.normalize(tokens[:, 0]), tokens[:, 1:].flatten(0, 1)

    def score(self, takes: Sequence[Sequence[Image.Image]], labels: Sequence[Labels]) -> dict[str, float]:
        """`takes` holds, for each seed, a picture for each of `labels`. Variety needs two seeds."""
        features = [self.features(pictures) for pictures in takes]
        drawn = _patch_ids(labels)
        scores = {
            "realism": np.mean([kernel_distance(scenes, self.scenes) for scenes, _ in features]),
            "layout": np.mean([self.probe.score(patches.numpy(), drawn) for _, patches in features]),
            "nearest": np.mean([(scenes @ self.scenes.T).amax(1).mean() for scenes, _ in features]),
        }
        if len(features) > 1:
            scores["variety"] = np.mean((1 - (features[0][0] * features[1][0]).sum(1)).numpy())
        return {name: round(float(value), 3) for name, value in scores.items()}

    def nearest(self, pictures: Sequence[Image.Image]) -> list[int]:
        """For each picture, the position of the training painting most like it."""
        return (self.features(pictures)[0] @ self.scenes.T).argmax(1).tolist()


def kernel_distance(a: Tensor, b: Tensor) -> float:
    """100 x the unbiased squared MMD between two sets of unit vectors, with a cubic kernel. Like sets give 0."""

    def within(rows: Tensor) -> Tensor:
        return ((rows @ rows.T + 1) ** 3)[~torch.eye(len(rows), dtype=torch.bool)].mean()

    return 100 * float(within(a) + within(b) - 2 * ((a @ b.T + 1) ** 3).mean())


def _patch_ids(labels: Sequence[Labels]) -> Labels:
    grids = [np.array(Image.fromarray(ids).resize(_GRID, Image.Resampling.NEAREST)) for ids in labels]
    return np.ravel(grids)

"""Compute the typical DINOv2 features of each of the segmenter's classes, by which Style recognises a landscape."""

import torch
from safetensors.torch import save_file
from torch.nn import functional

from botross.core.errors import exit_on_error
from botross.core.images import load_image
from botross.core.runtime import fast_precision
from botross.core.segmenter import CLASSES, Segmenter
from botross.data.fetch import fetch_data
from botross.style.regions import PATCHES, PROTOTYPES_FILE, patch_directions

EVERY = 7
"""Means settle quickly, so one painting in seven is enough."""


@torch.no_grad()
def main() -> None:
    segmenter, sums = Segmenter.from_pretrained(), []
    for path in sorted((fetch_data() / "paintings").glob("*.png"))[::EVERY]:
        with fast_precision(segmenter.device):
            features = segmenter.features(load_image(path), PATCHES).float()
        classes = functional.avg_pool2d(segmenter.head(features).softmax(1), 2)[0]
        sums.append(classes.flatten(1) @ patch_directions(features).flatten(1).T)
    prototypes = functional.normalize(torch.stack(sums).sum(0), dim=1).cpu()
    save_file({brush.name: row.clone() for brush, row in zip(CLASSES, prototypes, strict=True)}, PROTOTYPES_FILE)


if __name__ == "__main__":
    with exit_on_error():
        main()

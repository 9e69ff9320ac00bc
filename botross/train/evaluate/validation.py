"""A quick score for choosing among the snapshots of one run."""

from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from botross.core.brushes import LEFT_OUT, brush_indices
from botross.core.runtime import to_tensor
from botross.painting.conditioning import coverage_of
from botross.painting.painter import Painter
from botross.train.data.samples import Sample, fit_palette
from botross.train.gan.critic import shares_at
from botross.train.gan.loss import GanLoss

MAX_PICTURES = 16
ABOUT = "How far each brush's texture is from the real picture's, in the critic's features; lower is better."


@torch.no_grad()
def texture_distance(painter: Painter, samples: Sequence[Sample], gan_loss: GanLoss) -> float:
    """Paint each sample in its own colours, and compare the mean and spread of each brush's features with the real.

    Where a detail lies does not count, so blur scores badly, as it would not with a distance between pixels.
    """
    (height, width), brushes, distances = gan_loss.window, len(painter.brushes), []

    def quarters(picture: Image.Image, resample: Image.Resampling) -> Tensor:
        """The feature networks take only the size of the critic's window."""
        whole = to_tensor(picture.resize((2 * width, 2 * height), resample).convert("RGB")).to(painter.device)
        return torch.cat([quarter for half in whole.chunk(2, 2) for quarter in half.chunk(2, 3)])

    for seed, sample in enumerate(samples[:MAX_PICTURES]):
        indices = brush_indices(sample.labels, painter.brushes)
        painted = painter.render(sample.labels, fit_palette(sample.painting, indices, sample.kept, brushes), seed=seed)
        known = quarters(Image.fromarray(np.where(sample.kept, indices, np.uint8(LEFT_OUT))), Image.Resampling.NEAREST)
        coverage = coverage_of((255 * known[:, 0]).round(), brushes)
        weights = functional.normalize(coverage.sum((0, 2, 3)).sqrt(), 1, 0)  # the root favours small brushes
        # `forward` skips the compiled code, which is made for the training batch's size.
        pictures = painted, Image.fromarray(sample.painting)
        made, real = (gan_loss.extractor.forward(quarters(each, Image.Resampling.BICUBIC)) for each in pictures)
        for ours, theirs in zip(made, real, strict=True):
            distances.append(weights @ (_moments(ours, coverage) - _moments(theirs, coverage)).abs().mean(1))
    return round(float(torch.stack(distances).mean()), 4)


def _moments(features: Tensor, coverage: Tensor) -> Tensor:
    """(brushes, 2 x channels): the mean and the standard deviation of the features under each brush."""
    shares = shares_at(coverage, features)
    shares = shares / (shares.sum((0, 2, 3), keepdim=True) + 1e-6)
    mean, square = (torch.einsum("nkhw,nchw->kc", shares, each) for each in (features, features.square()))
    return torch.cat([mean, (square - mean.square()).clamp(min=0).sqrt()], 1)

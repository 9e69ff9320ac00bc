"""Training a baseline with the painter's loop."""

import math
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from botross.core.brushes import Labels
from botross.train.baselines.pix2pix import Pix2Pix, Pix2PixLoss
from botross.train.data.batches import Batches
from botross.train.gan.step import TrainStep
from botross.train.loop import Trainer
from botross.train.optimising import one_group
from botross.train.outputs import save_previews


class BaselineTrainer(Trainer):
    """Trains pix2pix, or its U-Net with the L1 loss alone. The weights are kept only in the checkpoint."""

    methods = ("pix2pix", "l1")

    def _batches(self, rank: int) -> Batches:
        return WholePictures(self.fitted, self.brushes, self.colourist, self.options, rank)

    def _train_step(self) -> TrainStep:
        loss = Pix2PixLoss(len(self.brushes), adversarial=self.options.method == "pix2pix")
        return TrainStep(self.accelerator, Pix2Pix(self.brushes), loss, (0.5, 0.999), one_group)

    def _preview(self) -> None:
        save_previews(self.run, cast(Pix2Pix, self.train_step.average).paint, self.data, self.step)
        self.scores[self.step] = math.nan  # there is no score, but the step spaces out the previews

    def _save_model(self) -> None:
        """A baseline is no painter, so it has no model folder."""

    def _finish(self) -> None:
        """A baseline has no enlarger."""


class WholePictures(Batches):
    """pix2pix sees whole pictures, with its paper's jitter: 256 pixels of 286, mirrored half of the time."""

    tinted = False  # it is not told the colours, so a tint would only be noise

    def _view(self, labels: Labels, rng: np.random.Generator) -> tuple[NDArray[Any], NDArray[Any]]:
        across, down = np.array(labels.shape[::-1]) / 286
        (left, top), side = rng.uniform(0, 30, 2), rng.choice([-1, 1])
        view = np.array([[side * across, 0, (left + 256 * (side < 0)) * across], [0, down, top * down]])
        return view, np.array([top / 286, (top + 256) / 286, side], np.float32)

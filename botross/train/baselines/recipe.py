"""How the training loop trains a baseline."""

from typing import Any, cast

import numpy as np
from accelerate import Accelerator
from numpy.typing import NDArray

from botross.core.brushes import Labels
from botross.painting.colours.palettes import Colourist
from botross.train.baselines.pix2pix import Pix2Pix, Pix2PixLoss
from botross.train.data.batches import Batches
from botross.train.data.samples import palette_bank
from botross.train.gan.step import TrainStep
from botross.train.optimising import one_group
from botross.train.outputs import save_previews
from botross.train.plan import Plan


class BaselineRecipe:
    """The `Recipe` of pix2pix, or of its U-Net with the L1 loss alone."""

    def __init__(self, plan: Plan, accelerator: Accelerator) -> None:
        self.plan, brushes = plan, plan.data.brushes
        loss = Pix2PixLoss(len(brushes), adversarial=plan.options.method == "pix2pix")
        self.train_step = TrainStep(accelerator, Pix2Pix(brushes), loss, (0.5, 0.999), one_group)

    def batches(self, rank: int) -> Batches:
        samples, brushes = self.plan.data.fitted, self.plan.data.brushes
        colourist = Colourist(brushes, *palette_bank(samples, brushes))
        return WholePictures(samples, brushes, colourist, self.plan.options, rank)

    def preview(self, step: int) -> None:
        save_previews(self.plan.run, cast(Pix2Pix, self.train_step.average).paint, self.plan.data, step)

    def save_model(self, folder: str, record: dict[str, Any]) -> None:
        """A baseline is no painter, so its weights are kept only in the checkpoint."""

    def finish(self) -> None:
        """A baseline has no enlarger."""


class WholePictures(Batches):
    """pix2pix sees whole pictures, with its paper's jitter: 256 pixels of 286, mirrored half of the time."""

    tinted = False  # it is not told the colours, so a tint would only be noise

    def _view(self, labels: Labels, rng: np.random.Generator) -> tuple[NDArray[Any], NDArray[Any]]:
        across, down = np.array(labels.shape[::-1]) / 286
        (left, top), side = rng.uniform(0, 30, 2), rng.choice([-1, 1])
        view = np.array([[side * across, 0, (left + 256 * (side < 0)) * across], [0, down, top * down]])
        return view, np.array([top / 286, (top + 256) / 286, side], np.float32)

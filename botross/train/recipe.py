"""What the training loop needs to know about a method, and the painter's own networks, batches and losses."""

from functools import partial
from typing import Any, Protocol

import numpy as np
import torch
from accelerate import Accelerator

from botross.core.brushes import is_landscape
from botross.painting.colours.layouts import Layout
from botross.painting.colours.palettes import Colourist, Palette
from botross.painting.enlarger import Enlarger
from botross.painting.generator import Generator
from botross.painting.painter import Painter
from botross.train import checkpoint, outputs
from botross.train.data.batches import Batches
from botross.train.data.curation import HIGHLIGHTS, VARIETY, curated_bank
from botross.train.data.samples import palette_bank
from botross.train.enlarging import train_enlarger
from botross.train.evaluate import validation
from botross.train.gan.exact import ExactLoss
from botross.train.gan.loss import GanLoss, real_pixels
from botross.train.gan.step import Objective, TrainStep
from botross.train.gan.tuning import AnchoredLoss, freeze_shapes
from botross.train.plan import Plan


class Recipe(Protocol):
    """One method of training: ours, or a baseline's."""

    train_step: TrainStep

    def batches(self, rank: int) -> Batches:
        """The batches of the process with this index, by step."""

    def preview(self, step: int) -> float | None:
        """Draw the previews of the averaged model, and return its validation score if the method has one."""

    def save_model(self, folder: str, record: dict[str, Any]) -> None:
        """Write the averaged model, with `record` as its `training.json`, in this folder of the run."""

    def finish(self) -> None:
        """Do whatever follows the last step."""


class PainterRecipe:
    def __init__(self, plan: Plan, accelerator: Accelerator) -> None:
        self.plan, self.device, options = plan, accelerator.device, plan.options
        self.bank, self.colourist = _colours(plan)
        self.enlarger = plan.template.enlarger if plan.template else Enlarger()

        # Every process standardises its critic's features on the same examples.
        batches = self.batches(rank=0)
        examples = torch.cat([real_pixels(batches[step]) for step in range(4)])
        self.gan_loss = GanLoss(options, self.colourist.names, examples.to(self.device))
        generator = self.generator(plan.start.generator if plan.start else None)
        objective: Objective = self.gan_loss
        if options.keep_shapes:
            freeze_shapes(generator)
            objective = AnchoredLoss(self.gan_loss, generator.to(self.device), options.anchor_weight)
        elif not is_landscape(plan.data.brushes):
            objective = ExactLoss(self.gan_loss)
        self.train_step = TrainStep(accelerator, generator, objective)
        if options.compile and self.device.type == "cuda":
            self.train_step.generator = torch.compile(self.train_step.generator, dynamic=False)
            self.gan_loss.extractor.compile(dynamic=False)

    def batches(self, rank: int) -> Batches:
        return Batches(self.plan.data.fitted, self.plan.data.brushes, self.colourist, self.plan.options, rank)

    def generator(self, like: torch.nn.Module | None, palettes: int = 1) -> Generator:
        """A new generator for this run, with the weights of `like`, and room for that many palettes."""
        options, template = self.plan.options, self.plan.template
        brushes = [(brush.name, brush.id, brush.colour) for brush in self.plan.data.brushes]
        settings: dict[str, Any] = {"brushes": brushes, "widths": options.widths, "blocks": options.blocks}
        settings |= {"side": options.side, "palettes": palettes}
        settings |= {"highlights": self.colourist.highlights, "variety": self.colourist.variety}
        inherited = template.generator.settings if template else {"tracing": not is_landscape(self.plan.data.brushes)}
        generator = Generator(**inherited | settings)
        if like:  # with other brushes, the layers that read the sketch may not fit, and start afresh
            own = generator.state_dict()
            fitting = {name: weight for name, weight in like.state_dict().items() if weight.shape == own[name].shape}
            checkpoint.restore_weights(generator, own | fitting)
        return generator

    def painter(self) -> Painter:
        """The averaged weights, with the palettes for the "auto" mood."""
        generator = self.generator(self.train_step.average, len(self.bank[0]))
        generator.palette_bank, generator.layout_bank = map(torch.from_numpy, self.bank)
        return Painter(generator, self.enlarger, self.device)

    def preview(self, step: int) -> float:
        painter, data = self.painter(), self.plan.data
        outputs.save_previews(self.plan.run, partial(painter.paint, scale=1), data, step)
        return validation.texture_distance(painter, data.held_out or data.fitted, self.gan_loss)

    def save_model(self, folder: str, record: dict[str, Any]) -> None:
        outputs.save_model(self.plan.run, self.painter(), record, folder)

    def finish(self) -> None:
        """Train the enlarger, unless it came trained with the start model or from an earlier end of this run."""
        plan = self.plan
        if not self.enlarger.correction.weight.any():
            train_enlarger(self.enlarger, plan.data.fitted, plan.options.enlarger_steps, self.device, plan.options.seed)
            outputs.share_enlarger(plan.run, self.enlarger)
        print(f"The model is in {plan.run / 'model'}.")


def _colours(plan: Plan) -> tuple[tuple[Palette, Layout], Colourist]:
    """The palettes and layouts that the model will carry, and the source of the colours that it trains on."""
    start, brushes = plan.start, plan.data.brushes
    usual = start.colourist.palettes.mean(0) if start and plan.keeps_brushes else None
    own = palette_bank(plan.data.fitted, brushes, usual)
    if not plan.options.retouch:  # anybody else's colours are left as they are
        if start and plan.options.keep_shapes:
            return own, Colourist(brushes, *own, start.generator.highlights, start.generator.variety)
        return own, Colourist(brushes, *own)
    curated = curated_bank(brushes, *own)
    palettes, layouts = (np.concatenate(both) for both in zip(curated, own, strict=True))
    return curated, Colourist(brushes, palettes, layouts, HIGHLIGHTS, VARIETY)

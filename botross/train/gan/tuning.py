"""Fine-tuning that changes how a painter paints, but not the shapes that it has learnt.

A few dozen pictures can teach a manner, but not what a pine or a cabin looks like. Left to a critic that has seen
so little, the generator forgets those within a few hundred steps.
"""

import copy
from dataclasses import dataclass

from torch import Tensor, nn
from torch.nn import functional

from botross.painting.generator import Generator, draw_noise
from botross.train.data.batches import Batch
from botross.train.gan.loss import ForwardPass, GanLoss
from botross.train.gan.step import Losses

_FINE_LAYERS = ("detail8", "from8", "detail4", "from4", "detail2", "to_pixels")


def freeze_shapes(generator: Generator) -> None:
    """Only the levels that see the sketch can decide what stands where, so leave just the others to train."""
    for name, layer in generator.named_children():
        layer.requires_grad_(name in _FINE_LAYERS)


@dataclass(frozen=True)
class AnchoredPass:
    forward: ForwardPass
    anchor: Tensor  # what the start model paints from the same inputs and noise


class AnchoredLoss:
    """`gan_loss`, plus a pull towards the pictures of the `start` model, without their fine detail.

    It replaces the losses that teach shapes from the real pictures: the one on features and the one on brushes.
    """

    def __init__(self, gan_loss: GanLoss, start: Generator, weight: float) -> None:
        self.gan_loss, self.critic, self.weight = gan_loss, gan_loss.critic, weight
        self.start = copy.deepcopy(start).requires_grad_(False)

    def play(self, generator: nn.Module, batch: Batch) -> AnchoredPass:
        inputs = batch.indices, batch.palette, batch.place, draw_noise(batch.indices)
        return AnchoredPass(self.gan_loss.judge(generator(*inputs), batch), self.start(*inputs))

    def critic_losses(self, critic: nn.Module, played: AnchoredPass) -> Losses:
        return self.gan_loss.critic_losses(critic, played.forward)

    def generator_losses(self, critic: nn.Module, played: AnchoredPass, adversarial_weight: Tensor) -> Losses:
        losses = self.gan_loss.generator_losses(critic, played.forward, adversarial_weight)
        drift = functional.avg_pool2d(played.forward.fake - played.anchor, 4).square().mean()
        kept = {name: loss for name, loss in losses.items() if name not in ("generator/features", "generator/brush")}
        return kept | {"generator/anchor": self.weight * drift}

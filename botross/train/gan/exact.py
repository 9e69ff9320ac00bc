"""The losses for somebody's own classes, whose label maps say exactly where each thing is.

Landscape sketches are loose, so there the critic leads and the generator invents the outlines. A window or a road
must stay where it was labelled, and a critic at full strength would scatter them.
"""

from torch import Tensor, nn
from torch.nn import functional

from botross.train.data.batches import Batch
from botross.train.gan.loss import ForwardPass, GanLoss
from botross.train.gan.step import Losses

_ADVERSARIAL_SHARE = 0.2
_PIXEL_WEIGHT = 40


class ExactLoss:
    """`gan_loss` with a weaker critic, plus pix2pix's L1 distance to the real picture. Every sketch is paired."""

    def __init__(self, gan_loss: GanLoss) -> None:
        self.gan_loss, self.critic = gan_loss, gan_loss.critic

    def play(self, generator: nn.Module, batch: Batch) -> ForwardPass:
        return self.gan_loss.play(generator, batch)

    def critic_losses(self, critic: nn.Module, played: ForwardPass) -> Losses:
        return self.gan_loss.critic_losses(critic, played)

    def generator_losses(self, critic: nn.Module, played: ForwardPass, adversarial_weight: Tensor) -> Losses:
        losses = self.gan_loss.generator_losses(critic, played, _ADVERSARIAL_SHARE * adversarial_weight)
        error = (played.fake - played.real) * played.batch.kept[:, None]
        # Averaging first spares the finest texture, whose place no label gives.
        return losses | {"generator/pixels": _PIXEL_WEIGHT * functional.avg_pool2d(error, 2).abs().mean()}

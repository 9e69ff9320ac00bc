"""The losses that the generator and the critic play for."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from botross.painting.conditioning import coverage_of
from botross.painting.filters import without_grid
from botross.train.data.batches import Batch
from botross.train.gan.critic import Critic, FeatureExtractor, shares_at
from botross.train.gan.fidelity import colour_error, inside_of, stray_error
from botross.train.options import TrainingOptions

Losses = dict[str, Tensor]
_GRID_WEIGHT = 10


@dataclass(frozen=True)
class ForwardPass:
    """One batch, painted and looked at: what both players' losses need."""

    batch: Batch
    real: Tensor
    fake: Tensor
    real_views: Sequence[Tensor]
    fake_views: Sequence[Tensor]
    real_coverage: Tensor  # of the part that was looked at; zero where the painting is left out
    fake_coverage: Tensor


def real_pixels(batch: Batch) -> Tensor:
    return batch.real.permute(0, 3, 1, 2) / 255


class GanLoss:
    def __init__(self, options: TrainingOptions, names: Sequence[str], examples: Tensor) -> None:
        self.options, self.names, self.brushes = options, names, len(names)
        # A little smaller than the crop, to shift about in, and a whole number of DINOv2's patches.
        unit = 14 if "dino" in options.backbones else 8
        self.window = [(length - 4) // unit * unit for length in options.crop[::-1]]
        self.extractor: nn.Module = FeatureExtractor(
            options.backbones, examples[..., : self.window[0], : self.window[1]]
        )
        self.critic: nn.Module = Critic(self.extractor, self.brushes)

    def play(self, generator: nn.Module, batch: Batch) -> ForwardPass:
        return self.judge(generator(batch.indices, batch.palette, batch.place), batch)

    def judge(self, fake: Tensor, batch: Batch) -> ForwardPass:
        real = real_pixels(batch)
        # The random shift keeps the generator from fitting its patterns to the critic's grid.
        rows, columns = (
            _shifted(whole, part, real.device) for whole, part in zip(real.shape[2:], self.window, strict=True)
        )
        kept = batch.kept[:, rows][:, :, columns][:, None]

        def look(pixels: Tensor) -> list[Tensor]:
            window = pixels.index_select(2, rows).index_select(3, columns)
            return self.extractor(torch.where(kept, window, 0.5).contiguous(memory_format=torch.channels_last))

        def coverage(indices: Tensor) -> Tensor:
            return coverage_of(
                indices[:, rows[::2] // 2][:, :, columns[::2] // 2].where(kept[:, 0, ::2, ::2], 255), self.brushes
            )

        with torch.no_grad():
            real_views = look(real)
        return ForwardPass(
            batch, real, fake, real_views, look(fake), coverage(batch.real_indices), coverage(batch.indices)
        )

    def critic_losses(self, critic: nn.Module, played: ForwardPass) -> Losses:
        count = len(played.real)
        views = [
            torch.cat([real, fake.detach()]) for real, fake in zip(played.real_views, played.fake_views, strict=True)
        ]
        scores, reading = critic(views)
        real = _verdicts([score[:count] for score in scores], played.real_coverage)
        fake = _verdicts([score[count:] for score in scores], played.fake_coverage)
        return {
            "critic/real": torch.stack([((1 - score).relu() * weight).mean() for score, weight in real]).sum(),
            "critic/fake": torch.stack([((1 + score).relu() * weight).mean() for score, weight in fake]).sum(),
            "critic/brush": _misreading(reading[:count], played.real_coverage),
        }

    def generator_losses(self, critic: nn.Module, played: ForwardPass, adversarial_weight: Tensor) -> Losses:
        scores, reading = critic(played.fake_views)
        verdicts = _verdicts(scores, played.fake_coverage)
        own = slice(self.options.paired)
        views = zip(played.real_views[1:], played.fake_views[1:], strict=True)
        features = [(fake[own] - real[own]).abs().mean(dtype=torch.float32) for real, fake in views]
        batch = played.batch
        colour = functional.avg_pool2d((played.fake[own] - played.real[own]) * batch.kept[own, None], 16).abs().mean()
        colour = colour + colour_error(played.fake, batch.indices, batch.palette, batch.place, batch.kept, self.names)
        realness = torch.stack([(score * weight).mean() for score, weight in verdicts]).sum()
        losses = {
            "generator/adversarial": -adversarial_weight * realness,
            "generator/colour": self.options.colour_weight * colour,
            "generator/grid": _GRID_WEIGHT * (played.fake - without_grid(played.fake)).abs().mean(),
        }
        if self.options.retouch and self.options.unpaired:
            parts = (played.fake, batch.indices, batch.palette, batch.place)
            fake, indices, palette, place = (part[self.options.paired :] for part in parts)
            losses["generator/stray"] = self.options.stray_weight * stray_error(
                fake, indices, palette, place, self.names
            )
        if features:
            losses["generator/features"] = self.options.feature_weight * torch.stack(features).sum()
            losses["generator/brush"] = self.options.brush_weight * _unrecognised(reading, played.fake_coverage)
        return losses


def _shifted(whole: int, part: int, device: torch.device) -> Tensor:
    """`part` positions in a row among `whole`. They often reach an end, or the picture's rim would go unjudged."""
    slack = whole - part
    return torch.randint(-slack // 2, slack * 3 // 2 + 1, (), device=device).clamp(0, slack) + torch.arange(
        part, device=device
    )


def _verdicts(scores: Sequence[Tensor], coverage: Tensor) -> list[tuple[Tensor, Tensor]]:
    """Each head's score for the brush that was drawn, and a weight that favours the rarer brushes."""
    rarity = (coverage.mean((0, 2, 3), keepdim=True) + 0.01).rsqrt()
    rarity = rarity / ((coverage * rarity).sum(1).mean() + 1e-3)
    verdicts = []
    for score in scores:
        shares = shares_at(coverage, score)
        verdicts.append((score[:, 0] + (score[:, 1:] * shares).sum(1), (shares * rarity).sum(1)))
    return verdicts


def _misreading(logits: Tensor, coverage: Tensor) -> Tensor:
    return -(shares_at(inside_of(coverage), logits) * logits.log_softmax(1)).sum(1).mean()


def _unrecognised(logits: Tensor, coverage: Tensor) -> Tensor:
    """The cross-entropy of what was drawn, with small things counting more. An even chance is recognition enough."""
    shares = shares_at(coverage, logits).square()
    weights = shares * (shares.mean((2, 3), keepdim=True) + 0.01).rsqrt()
    return (weights * (-logits.log_softmax(1) - 0.7).relu()).sum() / (weights.sum() + 1e-3)

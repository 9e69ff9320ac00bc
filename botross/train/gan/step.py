"""One update of the critic and the generator, and the state that it changes."""

import copy
from typing import Any, NamedTuple

import torch
from accelerate import Accelerator
from torch import nn

from botross.core.runtime import has_fast_bf16
from botross.train.baselines.pix2pix import Pix2PixLoss
from botross.train.data.batches import Batch
from botross.train.gan.loss import GanLoss, Losses
from botross.train.options import TrainingOptions

_EAGER_STEPS = 3  # before a CUDA graph is recorded: they compile, choose kernels and create the optimisers' state


class Settings(NamedTuple):
    generator_rate: float
    critic_rate: float
    adversarial_weight: float
    blend: float  # the share of the averaged weights that this step's replace


class Stepper:
    def __init__(
        self,
        accelerator: Accelerator,
        generator: nn.Module,
        gan_loss: GanLoss | Pix2PixLoss,
        options: TrainingOptions,
    ) -> None:
        self.accelerator, self.gan_loss, self.options = accelerator, gan_loss, options
        device = accelerator.device
        self.networks = [
            network.to(device).to(memory_format=torch.channels_last) for network in (generator, gan_loss.critic)
        ]
        cuda = device.type == "cuda"
        # Launching a step's thousands of small kernels takes longer than running them, unless they are replayed.
        self.replayable = cuda and accelerator.num_processes == 1
        self.graph: torch.cuda.CUDAGraph | None = None
        self.inputs: Batch | None = None
        self.losses: Losses = {}
        self.steps_taken = 0

        # A tensor, so that a replayed step sees the new values.
        self.settings = torch.zeros(len(Settings._fields), device=device)
        ours = options.method == "botross"
        groups = [
            by_fan_in(generator) if ours else {1.0: [*generator.parameters()]},
            {1.0: [*gan_loss.critic.parameters()]},
        ]
        self.factors = [torch.tensor([*group], device=device) for group in groups]
        self.rates = [torch.zeros_like(factors) for factors in self.factors]
        self.optimisers = [
            torch.optim.Adam(
                [{"params": weights, "lr": rate} for weights, rate in zip(group.values(), rates, strict=True)],
                betas=(0.0, 0.99) if ours else (0.5, 0.999),
                fused=True,
                capturable=cuda,
            )
            for group, rates in zip(groups, self.rates, strict=True)
        ]
        self.generator, self.critic = (accelerator.prepare_model(network) for network in self.networks)
        self.average = copy.deepcopy(generator).eval().requires_grad_(False)
        if cuda:
            torch.backends.cudnn.benchmark = True
            if options.compile and isinstance(gan_loss, GanLoss):
                self.generator = torch.compile(self.generator, dynamic=False)
                gan_loss.extractor.compile(dynamic=False)

    def __call__(self, batch: Batch, settings: Settings) -> Losses:
        """The losses last until the next call."""
        for index, value in enumerate(settings):
            self.settings[index].fill_(value)
        self.inputs = self.inputs or Batch(*(torch.empty_like(part, device=self.accelerator.device) for part in batch))
        for held, part in zip(self.inputs, batch, strict=True):
            held.copy_(part, non_blocking=True)
        if self.replayable:
            self._replay(self.inputs)
        else:
            self._update(self.inputs)
        self.steps_taken += 1
        return self.losses

    @property
    def is_warm(self) -> bool:
        """False while steps still include compiling, which does not count against the time budget."""
        return self.accelerator.device.type != "cuda" or self.steps_taken > _EAGER_STEPS + 1

    def state_dict(self) -> dict[str, Any]:
        return {name: part.state_dict() for name, part in self._parts().items()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        groups = [dict(group) for optimiser in self.optimisers for group in optimiser.param_groups]
        for name, part in self._parts().items():
            part.load_state_dict(state[name])
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group.update(groups.pop(0))  # our own rate tensors, and the settings for this device

    def _parts(self) -> dict[str, Any]:
        names = ("generator", "critic", "generator_optimiser", "critic_optimiser", "average")
        return dict(zip(names, (*self.networks, *self.optimisers, self.average), strict=True))

    def _replay(self, batch: Batch) -> None:
        if self.steps_taken == 0:
            self.stream = torch.cuda.Stream()
        if self.steps_taken < _EAGER_STEPS:
            self.stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self.stream):
                self._update(batch)
            torch.cuda.current_stream().wait_stream(self.stream)
            return
        if not self.graph:
            self.graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self.graph, stream=self.stream, capture_error_mode="thread_local"):
                self._update(batch)
        self.graph.replay()

    def _update(self, batch: Batch) -> None:
        device = self.accelerator.device
        generator, critic = self.networks
        *levels, adversarial_weight, blend = self.settings
        for rates, factors, level in zip(self.rates, self.factors, levels, strict=True):
            torch.mul(factors, level, out=rates)

        def precision() -> torch.autocast:
            return torch.autocast(device.type, torch.bfloat16, has_fast_bf16(device), cache_enabled=False)

        with precision():
            played = self.gan_loss.play(self.generator, batch)
            critic_losses = self.gan_loss.critic_losses(self.critic, played)
        self._descend(self.optimisers[1], critic_losses)
        critic.requires_grad_(False)
        with precision():
            generator_losses = self.gan_loss.generator_losses(critic, played, adversarial_weight)
        self._descend(self.optimisers[0], generator_losses)
        critic.requires_grad_(True)
        with torch.no_grad():
            averaged: list[torch.Tensor] = [*self.average.parameters()]
            change = torch._foreach_sub([*generator.parameters()], averaged)
            torch._foreach_mul_(change, blend)
            torch._foreach_add_(averaged, change)
        self.losses = {name: loss.detach() for name, loss in (critic_losses | generator_losses).items()}

    def _descend(self, optimiser: torch.optim.Optimizer, losses: Losses) -> None:
        if losses:
            self.accelerator.backward(torch.stack(list(losses.values())).sum())
            optimiser.step()
            optimiser.zero_grad()


def by_fan_in(network: nn.Module) -> dict[float, list[nn.Parameter]]:
    """Weights by their share of the learning rate, which is such that every layer changes at the same relative pace."""
    groups: dict[float, list[nn.Parameter]] = {}
    for weight in network.parameters():
        fan_in = weight[0].numel() if weight.ndim > 1 else 64
        groups.setdefault(fan_in**-0.5, []).append(weight)
    return groups

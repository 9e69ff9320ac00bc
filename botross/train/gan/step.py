"""One update of the critic and the generator, and the state that it changes."""

import copy
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Protocol

import torch
from accelerate import Accelerator
from torch import Tensor, nn

from botross.core.runtime import has_fast_bf16
from botross.train.optimising import by_fan_in, one_group, update_average

Losses = dict[str, Tensor]
_EAGER_STEPS = 3  # before a CUDA graph is recorded: they compile, choose kernels and create the optimisers' state


class Objective(Protocol):
    """A GAN's losses. `play` runs the generator on a batch, and both networks' losses are taken from its result."""

    critic: nn.Module

    def play(self, generator: nn.Module, batch: Any, /) -> Any: ...
    def critic_losses(self, critic: nn.Module, played: Any, /) -> Losses: ...
    def generator_losses(self, critic: nn.Module, played: Any, adversarial_weight: Tensor, /) -> Losses: ...


class Hyperparameters(NamedTuple):
    """The values that change from step to step."""

    generator_rate: float
    critic_rate: float
    adversarial_weight: float
    average_blend: float


class TrainStep:
    """Call it with a batch to train on. `groups` splits the generator's weights by their share of the learning rate."""

    def __init__(
        self,
        accelerator: Accelerator,
        generator: nn.Module,
        objective: Objective,
        betas: tuple[float, float] = (0.0, 0.99),
        groups: Callable[[Iterable[Tensor]], dict[float, list[Tensor]]] = by_fan_in,
    ) -> None:
        self.accelerator, self.objective = accelerator, objective
        device, cuda = accelerator.device, accelerator.device.type == "cuda"
        self.networks = [
            each.to(device).to(memory_format=torch.channels_last) for each in (generator, objective.critic)
        ]
        # Launching a step's thousands of small kernels takes longer than running them, so one GPU replays a CUDA graph.
        self.replayable = cuda and accelerator.num_processes == 1
        self.graph: torch.cuda.CUDAGraph | None = None
        self.inputs: Any = None
        self.losses: Losses = {}
        self.steps_taken = 0

        # The rates are tensors, so that a replayed step sees their new values.
        self.hyperparameters = torch.zeros(len(Hyperparameters._fields), device=device)
        grouped = groups(generator.parameters()), one_group(objective.critic.parameters())
        self.shares = [torch.tensor([*group], device=device) for group in grouped]
        self.rates = [torch.zeros_like(shares) for shares in self.shares]
        self.optimisers = [
            torch.optim.Adam(
                [{"params": weights, "lr": rate} for weights, rate in zip(group.values(), rates, strict=True)],
                betas=betas,
                fused=True,
                capturable=cuda,
            )
            for group, rates in zip(grouped, self.rates, strict=True)
        ]
        self.generator, self.critic = (accelerator.prepare_model(network) for network in self.networks)
        self.average = copy.deepcopy(generator).eval().requires_grad_(False)
        self.parts = {"generator": generator, "critic": objective.critic, "average": self.average}
        torch.backends.cudnn.benchmark = True

    def __call__(self, batch: Any, hyperparameters: Hyperparameters) -> Losses:
        """`batch` is a named tuple of tensors. The next call overwrites the losses."""
        for index, value in enumerate(hyperparameters):
            self.hyperparameters[index].fill_(value)
        self.inputs = self.inputs or batch._make(torch.empty_like(x, device=self.accelerator.device) for x in batch)
        for held, part in zip(self.inputs, batch, strict=True):
            held.copy_(part, non_blocking=True)
        if self.replayable:
            self._replay()
        else:
            self._update()
        self.steps_taken += 1
        return self.losses

    @property
    def is_warm(self) -> bool:
        """False while steps still include compiling, which does not count against the time budget."""
        return self.accelerator.device.type != "cuda" or self.steps_taken > _EAGER_STEPS + 1

    def _replay(self) -> None:
        if self.steps_taken == 0:
            self.stream = torch.cuda.Stream()
        if self.steps_taken < _EAGER_STEPS:
            self.stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self.stream):
                self._update()
            torch.cuda.current_stream().wait_stream(self.stream)
            return
        if not self.graph:
            self.graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self.graph, stream=self.stream, capture_error_mode="thread_local"):
                self._update()
        self.graph.replay()

    def _update(self) -> None:
        device = self.accelerator.device
        generator, critic = self.networks
        *levels, adversarial_weight, blend = self.hyperparameters
        for rates, shares, level in zip(self.rates, self.shares, levels, strict=True):
            torch.mul(shares, level, out=rates)

        def precision() -> torch.autocast:
            return torch.autocast(device.type, torch.bfloat16, has_fast_bf16(device), cache_enabled=False)

        with precision():
            played = self.objective.play(self.generator, self.inputs)
            critic_losses = self.objective.critic_losses(self.critic, played)
        self._descend(self.optimisers[1], critic_losses)
        critic.requires_grad_(False)
        with precision():
            generator_losses = self.objective.generator_losses(critic, played, adversarial_weight)
        self._descend(self.optimisers[0], generator_losses)
        critic.requires_grad_(True)
        update_average(self.average, generator, blend)
        self.losses = {name: loss.detach() for name, loss in (critic_losses | generator_losses).items()}

    def _descend(self, optimiser: torch.optim.Optimizer, losses: Losses) -> None:
        if losses:
            self.accelerator.backward(torch.stack(list(losses.values())).sum())
            optimiser.step()
            optimiser.zero_grad()

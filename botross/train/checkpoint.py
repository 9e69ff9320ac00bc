"""A run's resumable state, in one file that is replaced whole."""

import os
import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import chain
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from botross.core.brushes import BRUSHES, Brush
from botross.core.errors import BotRossError
from botross.core.files import written_whole
from botross.train.data.samples import Sample
from botross.train.gan.step import TrainStep
from botross.train.optimising import by_fan_in
from botross.train.schedule import Progress

FORMAT = 2  # format 1 has no origin, scores or brushes
FILE = "checkpoint.pt"
State = dict[str, Any]
_FORMAT_1_BRUSHES = BRUSHES[:18]


def write_state(file: Path, state: State) -> None:
    with written_whole(file) as scratch, scratch.open("wb") as stream:
        torch.save({"format": FORMAT, **state}, stream)
        stream.flush()
        os.fsync(stream.fileno())


def read_state(file: Path, *, lazily: bool = False) -> State:
    """The state in `file`, or none if there is no such file. `lazily`, tensors are read only when they are used."""
    try:
        state = torch.load(file, "cpu", weights_only=True, mmap=lazily) if file.exists() else {}
    except (RuntimeError, EOFError, OSError, UnpicklingError) as error:
        raise BotRossError(f"{file}: is damaged; restore it, or start again in another folder") from error
    if state and state["format"] > FORMAT:
        raise BotRossError(f"{file}: was saved by a newer Bot Ross; upgrade the package")
    return state


def resumable_state(run: Path, name: str) -> State:
    """The state in the file `name` of the folder `run`; none for a new run. Another run's model is never replaced."""
    state = read_state(run / name)
    if not state and (run / "model").exists():
        raise BotRossError(f"{run}: holds a model, but no {name} to go on from; choose another --output")
    return state


def saved_brushes(state: State) -> tuple[Brush, ...]:
    return tuple(Brush(**brush) for brush in state["brushes"]) if "brushes" in state else _FORMAT_1_BRUSHES


def describe_origin(samples: Sequence[Sample], start: nn.Module | None) -> dict[str, str]:
    """What a run is made from. Checksums of the contents let a data set or a model move without being refused."""
    pictures = _checksum(array for sample in samples for array in (sample.painting, sample.labels))
    weights = _checksum(weight.detach().cpu() for weight in start.parameters()) if start else None
    return {"data": f"{len(samples)} pairs with {pictures}", "start model": weights or "none"}


def refuse_other_run(run: Path, saved: Mapping[str, object], asked: Mapping[str, object]) -> None:
    """Raise if the run that was `saved` differs from the one that is `asked` for in anything that both record."""
    changed = [name for name in asked if saved.get(name, asked[name]) != asked[name]]
    if changed:
        differences = "; ".join(f"its {name}: {saved[name]}, but now {asked[name]}" for name in changed)
        raise BotRossError(f"{run}: holds another run ({differences}). Choose another --output, or resume it as it was")


def training_state(train_step: TrainStep, progress: Progress) -> State:
    """All that training changes: the networks, their optimisers and the progress."""
    state: State = {name: network.state_dict() for name, network in train_step.parts.items()}
    for name, optimiser in zip(train_step.parts, train_step.optimisers, strict=False):  # the average has none
        state[f"{name}_optimiser"] = optimiser.state_dict()
    return state | {"progress": {"step": progress.step, "seconds": progress.seconds}, "scores": progress.scores}


def restore_training(train_step: TrainStep, state: State) -> Progress:
    """Load what `training_state` gave."""
    for name, network in train_step.parts.items():
        restore_weights(network, state[name])
    for name, optimiser in zip(train_step.parts, train_step.optimisers, strict=False):
        restore_optimiser(optimiser, state[f"{name}_optimiser"], train_step.parts[name], state[name])
    scores = state.get("scores", {})
    return Progress(state["progress"]["step"], state["progress"]["seconds"], scores, max(scores, default=0))


def restore_weights(network: nn.Module, saved: Mapping[str, Tensor]) -> None:
    """The banks of palettes are left as they are: they come from the data, not from training."""
    names = [name for name in network.state_dict() if not name.endswith("_bank")]
    network.load_state_dict({name: saved[name] for name in names}, strict=False)


def restore_optimiser(optimiser: torch.optim.Optimizer, saved: State, network: nn.Module, weights: State) -> None:
    """Restore Adam's moments, but keep this run's rates. `weights` is the state of `network` saved with them."""
    moments = [saved["state"].get(index, {}) for group in saved["param_groups"] for index in group["params"]]
    own = network.state_dict()
    if retired := {id(weight) for name, weight in weights.items() if name not in own}:  # an older generator's layers
        order = chain(*by_fan_in(weight for name, weight in weights.items() if not name.endswith("_bank")).values())
        moments = [moment for moment, weight in zip(moments, order, strict=True) if id(weight) not in retired]
    for weight, moment in zip(chain(*(group["params"] for group in optimiser.param_groups)), moments, strict=True):
        optimiser.state[weight] = {name: value.to(weight.device) for name, value in moment.items()}


def _checksum(arrays: Iterable[ArrayLike]) -> str:
    return f"checksum {reduce(lambda total, array: zlib.crc32(np.asarray(array).tobytes(), total), arrays, 0):08x}"

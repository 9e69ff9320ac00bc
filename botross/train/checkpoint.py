"""A run's resumable state, in one file that is replaced whole."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch

from botross.core.errors import BotRossError
from botross.core.files import written_whole
from botross.train.gan.stepper import Stepper
from botross.train.options import TrainingOptions

FORMAT = 1
FILE = "checkpoint.pt"
_FIXED = ("method", "widths", "side", "backbones")


@dataclass
class Progress:
    """With the seed, `step` is also the random state: every step's batch and noise are derived from the two."""

    step: int = 0
    seconds: float = 0


def write_state(file: Path, state: dict[str, Any]) -> None:
    with written_whole(file) as scratch, scratch.open("wb") as stream:
        torch.save({"format": FORMAT, **state}, stream)
        stream.flush()
        os.fsync(stream.fileno())


def read_state(file: Path, *, lazily: bool = False) -> dict[str, Any]:
    """`lazily`, tensors are read only when they are used, and the file stays open."""
    try:
        state = torch.load(file, "cpu", weights_only=True, mmap=lazily)
    except (RuntimeError, EOFError, OSError, UnpicklingError) as error:
        raise BotRossError(f"{file}: is damaged; restore it, or delete it to start again") from error
    if state["format"] > FORMAT:
        raise BotRossError(f"{file}: was saved by a newer Bot Ross; upgrade the package")
    return state


def save_checkpoint(run: Path, stepper: Stepper, progress: Progress) -> None:
    write_state(run / FILE, {"options": asdict(stepper.options), "progress": asdict(progress), **stepper.state_dict()})


def load_checkpoint(run: Path, stepper: Stepper) -> Progress:
    """Restore `stepper` from the run's checkpoint, if it has one."""
    if not (run / FILE).exists():
        return Progress()
    state = read_state(run / FILE)
    saved = TrainingOptions(**state["options"])
    if changed := [name for name in _FIXED if getattr(saved, name) != getattr(stepper.options, name)]:
        raise BotRossError(f"{run}: holds a run with another {' and '.join(changed)}; use its preset or another folder")
    stepper.load_state_dict(state)
    return Progress(**state["progress"])

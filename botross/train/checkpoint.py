"""A run's resumable state, in one file that is replaced whole."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch

from botross.core.errors import BotRossError
from botross.core.files import written_whole
from botross.train.options import TrainingOptions
from botross.train.stepper import Stepper

FORMAT = 1
FILE = "checkpoint.pt"
_FIXED = ("method", "widths", "side", "backbones")


@dataclass
class Progress:
    """With the seed, `step` is also the random state: every step's batch and noise are derived from the two."""

    step: int = 0
    seconds: float = 0


def save_checkpoint(run: Path, stepper: Stepper, progress: Progress) -> None:
    state = {"format": FORMAT, "options": asdict(stepper.options), "progress": asdict(progress), **stepper.state_dict()}
    with written_whole(run / FILE) as scratch, scratch.open("wb") as file:
        torch.save(state, file)
        file.flush()
        os.fsync(file.fileno())


def read_checkpoint(run: Path) -> dict[str, Any]:
    try:
        state = torch.load(run / FILE, "cpu", weights_only=True)
    except (RuntimeError, EOFError, OSError, UnpicklingError) as error:
        raise BotRossError(f"{run / FILE}: is damaged; restore it, or delete it to start again") from error
    if state["format"] > FORMAT:
        raise BotRossError(f"{run / FILE}: was saved by a newer Bot Ross; upgrade the package")
    return state


def load_checkpoint(run: Path, stepper: Stepper) -> Progress:
    """Restore `stepper` from the run's checkpoint, if it has one."""
    if not (run / FILE).exists():
        return Progress()
    state = read_checkpoint(run)
    saved = TrainingOptions(**state["options"])
    if changed := [name for name in _FIXED if getattr(saved, name) != getattr(stepper.options, name)]:
        raise BotRossError(f"{run}: holds a run with another {' and '.join(changed)}; use its preset or another folder")
    stepper.load_state_dict(state)
    return Progress(**state["progress"])

"""Train the painter: `accelerate launch training/train_painter.py --preset gpu`. Run it again to resume."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import torch
import typer

from botross.core.errors import BotRossError, exit_on_error
from botross.painting.painter import Painter
from botross.publish.model import push_model
from botross.publish.upload import open_repo
from botross.train.baselines.trainer import BaselineTrainer
from botross.train.loop import Trainer
from botross.train.models import find_model
from botross.train.options import PRESETS, Method, Preset, TrainingOptions, for_method


def _flag(name: str, *names: str) -> Any:
    return typer.Option(*names, help=TrainingOptions.declared(name).help)


def main(
    output: Annotated[Path, typer.Option(help="The run's folder. A checkpoint there is resumed.")] = Path(
        "runs/painter"
    ),
    preset: Annotated[Preset | None, typer.Option(help="By default gpu where there is CUDA, otherwise cpu.")] = None,
    data: Annotated[
        str | None, typer.Option(help="A folder of pairs or a Hub id; by default the fetched data.")
    ] = None,
    start_from: Annotated[
        str | None, typer.Option(help="A model to fine-tune: a folder, a Hub id or 'bundled'.")
    ] = None,
    method: Annotated[Method, _flag("method")] = "botross",
    minutes: Annotated[float | None, _flag("minutes")] = None,
    steps: Annotated[int | None, _flag("steps")] = None,
    batch: Annotated[int | None, _flag("batch")] = None,
    seed: Annotated[int | None, _flag("seed")] = None,
    checkpoint_seconds: Annotated[float | None, _flag("checkpoint_seconds")] = None,
    compile: Annotated[bool | None, _flag("compile", "--compile/--no-compile")] = None,
    push_to_hub: Annotated[bool, typer.Option("--push_to_hub", help="Publish the model when it is trained.")] = False,
    hub_model_id: Annotated[str | None, typer.Option("--hub_model_id", help="Default: the run's name.")] = None,
    hub_private_repo: Annotated[bool, typer.Option("--hub_private_repo", help="Create it as private.")] = False,
) -> None:
    """Train the painter. Options that are not given come from the preset."""
    if method != "botross" and (push_to_hub or start_from):
        raise BotRossError(f"--method {method} trains a baseline, which takes neither --push_to_hub nor --start-from")
    options = for_method(PRESETS[preset or ("gpu" if torch.cuda.is_available() else "cpu")], method)
    given = {
        "minutes": minutes,
        "steps": steps,
        "batch": batch,
        "seed": seed,
        "checkpoint_seconds": checkpoint_seconds,
        "compile": compile,
    }
    options = replace(options, **{name: value for name, value in given.items() if value is not None})  # type: ignore[arg-type]
    start = Painter.from_pretrained(find_model(start_from), "cpu") if start_from else None
    # Every process checks the token, so that all stop together.
    repo = open_repo(hub_model_id or output.resolve().name, private=hub_private_repo) if push_to_hub else None
    trainer = (Trainer if method == "botross" else BaselineTrainer)(output, options, data, start)
    trainer.train()
    if repo and trainer.accelerator.is_main_process:
        push_model(repo, output / "model")
        typer.echo(f"Pushed to {repo.url}")


if __name__ == "__main__":
    with exit_on_error():
        typer.run(main)

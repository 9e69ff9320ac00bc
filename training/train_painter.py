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
from botross.train.loop import Trainer
from botross.train.models import find_model, public_name
from botross.train.options import PRESETS, Method, Preset, TrainingOptions, for_fine_tuning, for_method

_OUTPUT = Path("runs/painter")


def _flag(name: str, *names: str) -> Any:
    return typer.Option(*names, help=TrainingOptions.declared(name).help)


def main(
    output: Annotated[Path, typer.Option(help="The run's folder. A checkpoint there is resumed.")] = _OUTPUT,
    preset: Annotated[Preset | None, typer.Option(help="By default gpu where there is CUDA, otherwise cpu.")] = None,
    data: Annotated[str | None, typer.Option(help="A folder of pairs or a Hub id; else the fetched data.")] = None,
    classes: Annotated[Path | None, typer.Option(help="A CSV table of the labels' classes: name, id, colour.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Report on the data, and stop before training.")] = False,
    start_from: Annotated[str | None, typer.Option(help="A model to fine-tune: a folder, Hub id or 'bundled'.")] = None,
    keep_shapes: Annotated[bool | None, _flag("keep_shapes", "--keep-shapes/--no-keep-shapes")] = None,
    method: Annotated[Method, _flag("method")] = "botross",
    minutes: Annotated[float | None, _flag("minutes")] = None,
    steps: Annotated[int | None, _flag("steps")] = None,
    batch: Annotated[int | None, _flag("batch")] = None,
    learning_rate: Annotated[float | None, _flag("generator_rate")] = None,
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
    given: dict[str, Any] = {
        "keep_shapes": keep_shapes,
        "minutes": minutes,
        "steps": steps,
        "batch": batch,
        "generator_rate": learning_rate,
        "seed": seed,
        "checkpoint_seconds": checkpoint_seconds,
        "compile": compile,
    }
    options = for_fine_tuning(options) if start_from else options
    options = replace(options, **{name: value for name, value in given.items() if value is not None})
    start = Painter.from_pretrained(find_model(start_from), "cpu") if start_from else None
    # Every process checks the token, so that all stop together.
    pushes = push_to_hub and not check
    repo = open_repo(hub_model_id or output.resolve().name, private=hub_private_repo) if pushes else None
    trainer = Trainer(output, options, data, start, classes=classes, start_name=public_name(start_from or ""))
    if check:
        trainer.check()
        return
    trainer.train()
    if repo and trainer.accelerator.is_main_process:
        push_model(repo, output / "model")
        typer.echo(f"Pushed to {repo.url}")


if __name__ == "__main__":
    with exit_on_error():
        typer.run(main)

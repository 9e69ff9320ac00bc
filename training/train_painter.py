"""Train the painter: `accelerate launch training/train_painter.py --preset gpu`. Run it again to resume."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import torch
import typer

from botross.core.errors import BotRossError, exit_on_error
from botross.painting.painter import Painter
from botross.publish.model import push_model
from botross.publish.upload import open_repo
from botross.train.baselines.trainer import BaselineTrainer
from botross.train.loop import Trainer
from botross.train.models import find_model
from botross.train.options import PRESETS, Method, Preset, for_method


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
    method: Annotated[Method, typer.Option(help="pix2pix and l1 are the baselines.")] = "botross",
    minutes: Annotated[float | None, typer.Option(min=0.01, help="Time budget, over all resumes.")] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="Stop at this step, if time is left.")] = None,
    batch: Annotated[int | None, typer.Option(min=2, help="Pictures a step, for each process.")] = None,
    seed: Annotated[int | None, typer.Option(min=0)] = None,
    checkpoint_seconds: Annotated[float | None, typer.Option(min=0, help="Time between checkpoints.")] = None,
    compile: Annotated[bool | None, typer.Option("--compile/--no-compile", help="Use torch.compile on CUDA.")] = None,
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

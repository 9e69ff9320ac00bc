"""Polish a trained painter: `python training/polish_painter.py runs/painter`. Run it again to resume."""

from pathlib import Path
from typing import Annotated

import typer

from botross.core.errors import BotRossError, exit_on_error
from botross.core.files import refuse_overwriting
from botross.painting.painter import Painter
from botross.train.data.training_set import TrainingSet
from botross.train.models import find_model
from botross.train.options import PolishOptions
from botross.train.outputs import read_record
from botross.train.polish.polisher import Polisher

_OUTPUT = Path("runs/polished")


def main(
    model: Annotated[str, typer.Argument(help="A run, a model's folder, a Hub id or 'bundled'.")],
    output: Annotated[Path, typer.Option(help="The run's folder. A checkpoint there is resumed.")] = _OUTPUT,
    data: Annotated[str | None, typer.Option(help="The pairs it was trained on; by default the fetched data.")] = None,
    classes: Annotated[Path | None, typer.Option(help="The table of classes that training was given.")] = None,
    steps: Annotated[int, typer.Option(help=PolishOptions.declared("steps").help)] = PolishOptions.steps,
    seed: Annotated[int, typer.Option(help=PolishOptions.declared("seed").help)] = PolishOptions.seed,
) -> None:
    """Draw a painter's pictures towards the spread of the real paintings."""
    folder = find_model(model)
    start = Painter.from_pretrained(folder)
    refuse_overwriting([output / "model/generator/config.json"], [folder / "generator/config.json"])
    record = read_record(folder)
    pairs = TrainingSet.open(data, start.generator.side, start.brushes, classes)
    if tuple(pairs.brushes) != start.brushes:
        raise BotRossError(f"{data}: has other classes than the model's brushes")
    Polisher(output, start, pairs.fitted, PolishOptions(steps=steps, seed=seed), record).polish()


if __name__ == "__main__":
    with exit_on_error():
        typer.run(main)

"""Each feature through its Python function, once its imports and networks are loaded."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

import botross
from benchmarks.suite.inputs import Inputs
from benchmarks.suite.meter import Cell, Result, attempt, measure, new_process


def cells(features: Sequence[str], wanted: Sequence[Inputs], warm_up: Inputs) -> Iterator[Cell]:
    for feature in features:
        with new_process() as call:
            attempt(warm_up.row(feature), partial(call, _measured, feature, warm_up))
            for inputs in wanted:
                yield attempt(inputs.row(feature), partial(call, _measured, feature, inputs))


def _measured(feature: str, inputs: Inputs) -> Result:
    return measure(job(feature, inputs))


def job(feature: str, inputs: Inputs) -> Callable[[], object]:
    """From the input files to the output file."""
    photo, scale, out = inputs.file("photo"), inputs.scale, inputs.output(f"{feature}.png")
    out.parent.mkdir(exist_ok=True)
    if feature == "search":
        return partial(botross.find_themes(inputs.collection).search, photo)
    if feature == "sketch-collage":
        botross.make_collage(inputs.collection, guide=inputs.file("sketch"), seed=1)  # labels the collection
    return {
        "paint": lambda: _painter().paint(inputs.file("sketch"), scale=1).save(out),
        "blobify": lambda: botross.blobify(photo).save(out),
        "style": lambda: botross.stylize(photo, inputs.file("style"), size=scale.style_size).save(out),
        "themes": lambda: botross.find_themes(inputs.collection).save(inputs.output("themes")),
        "collage": lambda: botross.make_collage(inputs.collection, size=scale.collage_size).save(out),
        "sketch-collage": lambda: botross.make_collage(inputs.collection, guide=inputs.file("sketch")).save(out),
    }[feature]


@cache
def _painter() -> botross.Painter:
    return botross.Painter.from_pretrained()

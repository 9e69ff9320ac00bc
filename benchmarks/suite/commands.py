"""Each feature through its command, from the start of the process to its end."""

import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from functools import partial

from benchmarks.suite.inputs import Inputs
from benchmarks.suite.meter import PATIENCE, Cell, Result, attempt, measure

HELP_RUNS = 5


def cells(features: Sequence[str], wanted: Sequence[Inputs], warm_up: Inputs) -> Iterator[Cell]:
    yield attempt(("start", "`botross --help`"), _help)
    for feature in features:
        for inputs in wanted:
            yield attempt(inputs.row(feature), partial(_measured, feature, inputs))


def _measured(feature: str, inputs: Inputs) -> Result:
    if feature == "sketch-collage":
        run_command(*_arguments(feature, inputs), "--seed", 1)  # labels the collection
    return run_command(*_arguments(feature, inputs))


def _arguments(feature: str, inputs: Inputs) -> Sequence[object]:
    photo, scale, out = inputs.file("photo"), inputs.scale, ("-o", inputs.output("command.png"))
    arguments: dict[str, Sequence[object]] = {
        "paint": ("paint", inputs.file("sketch"), "--scale", 1, *out),
        "blobify": ("blobify", photo, *out),
        "style": ("stylize", photo, inputs.file("style"), "--size", scale.style_size, *out),
        "themes": ("cluster", inputs.collection, "-o", inputs.output("command")),
        "search": ("search", photo, inputs.collection),
        "collage": ("collage", inputs.collection, "--size", "{}x{}".format(*scale.collage_size), *out),
        "sketch-collage": ("collage", inputs.collection, "--guide", inputs.file("sketch"), *out),
    }
    return arguments[feature]


def _help() -> Result:
    return sorted((run_command("--help") for _ in range(HELP_RUNS)), key=lambda result: result.seconds)[HELP_RUNS // 2]


def run_command(*arguments: object) -> Result:
    command, start = [sys.executable, "-m", "botross", *map(str, arguments)], time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:

        def finish() -> None:
            printed, _ = process.communicate(timeout=PATIENCE)
            if process.returncode:
                raise RuntimeError(printed)

        try:
            return measure(finish, process.pid, since=start)
        finally:
            process.kill()

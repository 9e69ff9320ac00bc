"""Times every feature through the API, the command line and the browser, beside its baseline, and prints one table."""

import os
import secrets
import sys
import time
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from benchmarks.suite.baselines import BASELINES
from benchmarks.suite.inputs import FEATURES, LARGE, QUICK, SMALL, WARM_UP, Inputs, write_inputs
from benchmarks.suite.meter import Result, Row, new_process

COLUMNS = {
    "api": ("Python", "api"),
    "cli": ("Command", "commands"),
    "browser": ("Browser", "browser"),
    "baseline": ("Baseline", "baselines"),
}
"""Each interface's heading, and its module in `benchmarks.suite`."""

Table = dict[Row, dict[str, Result | None]]


def main(
    features: Annotated[str, typer.Option(help="Which rows, with commas between.")] = ",".join(FEATURES),
    interfaces: Annotated[str, typer.Option(help="Which columns, with commas between.")] = ",".join(COLUMNS),
    seed: Annotated[int | None, typer.Option(min=0, help="For the inputs. Default: a new one.")] = None,
    quick: Annotated[bool, typer.Option("--quick", help="One tiny input, only to see that it all runs.")] = False,
) -> None:
    """Time every feature beside its baseline, on inputs made from a seed. Exits with 1 if any job failed."""
    rows, columns = _chosen(features, FEATURES), _chosen(interfaces, list(COLUMNS))
    seed, start = secrets.randbelow(10**6) if seed is None else seed, time.perf_counter()
    table: Table = {}
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # pip compiles what it installs, so users never wait for that
    with TemporaryDirectory() as folder:
        warm_up, *wanted = (
            Inputs(each, Path(folder)) for each in ([WARM_UP, QUICK] if quick else [WARM_UP, SMALL, LARGE])
        )
        with new_process() as call:
            call(write_inputs, [warm_up, *wanted], seed, 3 if quick else 24)
        for column in columns:
            os.environ["BOTROSS_CACHE"] = f"{folder}/cache-{column}"
            try:
                for row, result in import_module(f"benchmarks.suite.{COLUMNS[column][1]}").cells(rows, wanted, warm_up):
                    table.setdefault(row, {})[column] = result
                    print(f"{column}, {', '.join(row)}: {_cell(result)}", file=sys.stderr)
            except Exception as error:  # such as a missing browser
                print(f"{column} failed: {type(error).__name__}: {error}", file=sys.stderr)
                for row in (inputs.row(feature) for feature in rows for inputs in wanted):
                    table.setdefault(row, {}).setdefault(column, None)
    print(markdown(table, columns))
    print(f"\nSeed {seed}; {(time.perf_counter() - start) / 60:.1f} minutes in all.")
    raise typer.Exit(any(None in results.values() for results in table.values()))


def markdown(table: Table, columns: Sequence[str]) -> str:
    lines = [["Feature", "Input", *(COLUMNS[column][0] for column in columns)], ["---"] * (2 + len(columns))]
    for row in sorted(table, key=lambda row: (*FEATURES, "start").index(row[0])):
        results = table[row]
        cells = {column: _cell(result) for column, result in results.items()}
        if results.get("baseline"):
            cells["baseline"] = _baseline(row[0], results)
        lines.append([*row, *(cells.get(column, "") for column in columns)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(result: Result | None) -> str:
    if result is None:
        return "failed"
    memory = f", {result.megabytes:,.0f} MB" if result.megabytes else ""
    return f"{result.qualifier} {result.seconds:.{2 if result.seconds < 1 else 1}f} s{memory}".strip()


def _baseline(feature: str, results: Mapping[str, Result | None]) -> str:
    theirs, ours = results["baseline"], results.get("api")
    assert theirs
    ratio = f" ({theirs.seconds / ours.seconds:.1f}x)" if ours else ""
    return f"{BASELINES[feature][0]}: {_cell(Result(theirs.seconds, None, theirs.qualifier))}{ratio}"


def _chosen(listed: str, choices: Sequence[str]) -> list[str]:
    names = {name.strip() for name in listed.split(",")}
    if unknown := names - set(choices):
        raise typer.BadParameter(f"{', '.join(sorted(unknown))}: choose from {', '.join(choices)}")
    return [name for name in choices if name in names]


if __name__ == "__main__":
    typer.run(main)

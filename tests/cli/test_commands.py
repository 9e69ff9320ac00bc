"""What holds for every command: its help, its defaults and its imports."""

import inspect
import subprocess
import sys

import pytest
from PIL import Image
from typer.main import get_command

import botross
from botross.cli.main import build_cli
from botross.themes.analysis import Analysis

COMMANDS = get_command(build_cli()).commands

# Runs commands in one new process, and after each prints the slow libraries imported so far.
SPY = """
import sys
from botross.cli.main import main
for line in sys.argv[1:]:
    try:
        main(line.split())
    except SystemExit as end:
        slow = {"numpy", "scipy", "sklearn", "torch", "gradio", "datasets"} & set(sys.modules)
        print("spied", "failed" if end.code else "ok", *sorted(slow))
"""


def leaves(commands):
    for command in commands.values():
        yield from leaves(command.commands) if hasattr(command, "commands") else [command]


def test_every_command_and_option_is_explained():
    unexplained = [
        (command.name, each.name)
        for command in leaves(COMMANDS)
        for each in (command, *command.params)
        if not each.help
    ]
    assert unexplained == []


@pytest.mark.parametrize(
    ("command", "function", "renamed"),
    [
        ("paint", lambda: botross.Painter.paint, {"colours": "colour"}),
        ("blobify", lambda: botross.blobify, {}),
        ("stylize", lambda: botross.stylize, {}),
        ("cluster", lambda: botross.find_themes, {}),
        ("search", lambda: Analysis.search, {}),
        ("taste", lambda: botross.rank_by_taste, {}),
        ("collage", lambda: botross.make_collage, {}),
    ],
)
def test_a_command_has_its_functions_options_and_defaults(command, function, renamed):
    flags = {each.name: each.default for each in COMMANDS[command].params}
    for name, parameter in inspect.signature(function()).parameters.items():
        assert name == "self" or parameter.annotation is not parameter.empty
        if parameter.default is not parameter.empty and name not in ("progress", "device", "index"):
            assert flags[renamed.get(name, name)] == parameter.default, name


def test_a_command_imports_only_what_it_needs(tmp_path):
    for number, colour in enumerate(("red", "green", "blue")):
        Image.new("RGB", (16, 12), colour).save(tmp_path / f"painting{number}.png")
    episodes = "".join(f"{number},A,1,{number}\n" for number in range(3))
    (tmp_path / "bob_ross_paintings.csv").write_text("painting_index,painting_title,season,episode\n" + episodes)
    (tmp_path / "elements-by-episode.csv").write_text("episode,title,lake,sun\nS1E0,A,1,0\nS1E1,A,0,1\nS1E2,A,1,1\n")
    expected = {
        "--help": "ok",
        **{f"{name} --help": "ok" for name in COMMANDS},
        "data fetch --from nowhere": "failed",
        "collage . -o .out/c.png --size 40x30 --guide painting0.png --layout random": "ok numpy",
        "cluster . -o .out": "ok numpy scipy",
        "cluster . -o .out --features tags": "ok numpy scipy",
        "examples check": "ok numpy scipy",
        "push space you/app --dry-run": "ok numpy scipy",
        "paint gone.png -o .out/p.png": "failed numpy scipy",
        "blobify gone.png -o .out/p.png": "failed numpy scipy",
    }
    printed = subprocess.check_output([sys.executable, "-c", SPY, *expected], cwd=tmp_path, text=True)
    spied = [line.removeprefix("spied ") for line in printed.splitlines() if line.startswith("spied ")]
    assert dict(zip(expected, spied, strict=True)) == expected

"""Gathers the commands, and turns a BotRossError into one line and a non-zero exit."""

import pkgutil
from contextlib import nullcontext
from importlib import import_module

import typer

import botross.cli
from botross.core import startup
from botross.core.errors import exit_on_error


def build_cli() -> typer.Typer:
    cli = typer.Typer(
        help=botross.__doc__,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for module in pkgutil.iter_modules(botross.cli.__path__, "botross.cli."):
        commands = getattr(import_module(module.name), "app", None)
        if commands:
            cli.add_typer(commands)
    return cli


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Without `arguments`, they are the process's own, and the process ends with the command."""
    startup.begin()
    with startup.quick_exit() if arguments is None else nullcontext(), exit_on_error():
        build_cli()(arguments, prog_name="botross")

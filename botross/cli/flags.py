"""Flags that several commands use."""

from typing import Annotated, Any

import typer

from botross.core.options import Options

ModelOption = Annotated[
    str | None,
    typer.Option(metavar="ID_OR_FOLDER", envvar="BOTROSS_MODEL", help="A painter to use instead of the bundled one."),
]


def flag(options: type[Options], name: str, *names: str, **settings: Any) -> Any:
    """The flag for a declared option, with its help and what it accepts. `options` checks the value."""
    option, accepts = options.declared(name), ""
    if option.limits:
        accepts = " From {} to {}.".format(*option.limits)
    elif option.choices and option.kind in (str, int):  # Typer lists the choices of a Literal itself
        accepts = f" One of {', '.join(map(str, option.choices))}."
    return typer.Option(*names, help=option.help + accepts, **settings)

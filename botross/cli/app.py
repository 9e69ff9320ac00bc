"""`botross app`."""

from typing import Annotated

import typer

from botross.cli.flags import ModelOption
from botross.core.errors import BotRossError
lazy from botross.ui.build import build_app, launch

app = typer.Typer()


@app.command("app")
def serve(
    host: Annotated[str, typer.Option(help="Address to listen on; 0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: the first free one from 7860.")] = None,
    model: ModelOption = None,
) -> None:
    """Start the web app."""
    demo = build_app(model=model)
    try:
        launch(demo, host=host, port=port)
    except OSError as error:
        raise BotRossError(f"cannot listen on {host}:{port or 7860}; choose another --host or --port") from error

"""The `botross` command. Each module here adds its commands through a Typer named `app`."""

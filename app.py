"""The entry point of the Hugging Face Space. `botross app` does the same, with options."""

import contextlib

from botross.core import startup
from botross.core.errors import exit_on_error

startup.begin()
# On ZeroGPU, `spaces` must be imported before torch. It is not installed elsewhere.
with contextlib.suppress(ModuleNotFoundError):
    import spaces  # noqa: F401

with exit_on_error():
    from botross.ui.build import build_app, launch

    demo = build_app()

if __name__ == "__main__":
    with exit_on_error():
        launch(demo)

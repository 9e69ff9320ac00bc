"""The entry point of the Hugging Face Space. `botross app` does the same, with options."""

import contextlib
import sys

# On ZeroGPU, `spaces` must be imported before torch. It is not installed elsewhere.
with contextlib.suppress(ModuleNotFoundError):
    import spaces  # noqa: F401

from botross.core.errors import BotRossError
from botross.ui.build import build_app, launch

try:
    demo = build_app()
except BotRossError as error:
    sys.exit(f"botross: {error}")

if __name__ == "__main__":
    launch(demo)

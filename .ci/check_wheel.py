"""Builds the wheel, installs it outside the checkout, and paints and serves the app from there.

With `--git`, pip installs the last commit from the checkout's git URL instead.
The dependencies are borrowed from the running environment, to spare a second copy of PyTorch.
"""

import os
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parents[1]
FIND_SKETCH = """
from botross.data.examples import list_examples
from botross.data.fetch import data_files
assert data_files()
print(list_examples("sketches")[0].path)
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        site = folder / "site"
        # PYTHONPATH comes before the editable install. Offline and with empty caches, only the wheel can serve.
        caches = {"BOTROSS_CACHE": str(folder / "cache"), "HF_HOME": str(folder / "hf"), "HF_HUB_OFFLINE": "1"}
        environment = os.environ | caches | {"PYTHONPATH": str(site), "PYTHONUNBUFFERED": "1"}
        options: dict[str, Any] = {"cwd": folder, "env": environment}
        pip = [sys.executable, "-m", "pip", "--quiet"]
        if "--git" in sys.argv[1:]:
            source = name = f"git+{CHECKOUT.as_uri()}"
        else:
            subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, CHECKOUT], check=True)
            (wheel,) = folder.glob("*.whl")
            source, name = str(wheel), f"{wheel.name} ({wheel.stat().st_size / 1e6:.1f} MB)"
        subprocess.run([*pip, "install", "--no-deps", "--target", site, source], check=True)

        sketch = Path(subprocess.check_output([sys.executable, "-c", FIND_SKETCH], text=True, **options).strip())
        assert sketch.is_relative_to(site), f"{sketch} is not the wheel's"
        subprocess.run([site / "bin/botross", "paint", sketch, "-o", "painting.png"], check=True, **options)
        assert (folder / "painting.png").stat().st_size

        log = folder / "app.log"
        with log.open("w") as output, subprocess.Popen([site / "bin/botross", "app"], stdout=output, **options) as app:
            try:
                with urllib.request.urlopen(wait_for_address(app, log), timeout=60) as page:
                    assert b"Bot Ross" in page.read()
            finally:
                app.terminate()
        print(f"{name} paints and serves the app")


def wait_for_address(app: subprocess.Popen[bytes], log: Path) -> str:
    deadline = time.monotonic() + 180
    while app.poll() is None and time.monotonic() < deadline:
        for word in log.read_text().split():
            if word.startswith("http://127.0.0.1:"):
                return word
        time.sleep(0.2)
    raise SystemExit(f"The app did not start:\n{log.read_text()}")


if __name__ == "__main__":
    main()

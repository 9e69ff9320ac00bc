import re
import subprocess
import sys
from importlib import import_module

from botross.publish.bundle import bundle
from botross.publish.model import model_files

MODULES = {
    "one": """
from math import floor
LIMIT = 1
def size(value): return floor(value) + LIMIT
def sum(values): return "ours"
""",
    "two": """
from dataclasses import dataclass
from math import ceil as floor
from botross.one import size as first_size, sum as total
LIMIT = 20
def size(value, LIMIT=LIMIT): return len("é") * floor(value) + LIMIT
@dataclass
class Sizes:
    size: int = LIMIT
    def all(self):
        from botross.three import third
        return first_size(0.5), size(0.5), size(0.5, LIMIT=300), self.size, total([]), sum([2]), third()
    def unwanted(self):
        import absent_library
        return absent_library.run()
""",
    "three": """
def third():
    size = 4000
    return size
""",
}


def test_modules_that_share_names_keep_their_meanings(tmp_path, monkeypatch):
    for name, source in MODULES.items():
        (tmp_path / f"{name}.py").write_text(source, "utf-8")
    monkeypatch.setattr("botross.__path__", [*import_module("botross").__path__, str(tmp_path)])
    original = import_module("botross.two").Sizes
    code, joined = bundle(original, ["Sizes.unwanted"]), {}
    exec(code, joined)
    assert joined["Sizes"]().all() == original().all() == (1, 21, 301, 20, "ours", 2, 4000)
    assert "botross" not in code
    assert "absent_library" not in code


def test_published_code_is_whole_and_valid_on_older_pythons(saved):
    code = model_files(None, saved)["pipeline.py"]
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--target-version=py312", "--select=F", "-"]
    checked = subprocess.run(command, input=code, capture_output=True)
    assert checked.returncode == 0, checked.stdout.decode()
    assert not re.search(rb"^\s*(from|import) botross", code, re.MULTILINE)

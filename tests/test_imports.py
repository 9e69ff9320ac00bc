"""The layers that docs/architecture.md describes."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = ["core", "data sketches", "painting style themes collage", "train", "ui publish", "cli"]
HEIGHTS = {package: height for height, layer in enumerate(LAYERS) for package in layer.split()}


@pytest.fixture(scope="module")
def imports():
    """All that each module imports, inside functions too. `from a import b` counts as both `a` and `a.b`."""
    found = {}
    for path in ROOT.glob("botross/*/**/*.py"):
        names = found[".".join(path.relative_to(ROOT).with_suffix("").parts)] = set()
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{path} has a relative import"
                names.update([node.module], (f"{node.module}.{alias.name}" for alias in node.names))
    return found


def package(module):
    return module.split(".")[1]


def test_a_package_imports_only_from_the_layers_below_it(imports):
    assert set(map(package, imports)) == set(HEIGHTS)
    upwards = [
        (module, other)
        for module, names in imports.items()
        for other in names & imports.keys()
        if package(other) != package(module) and HEIGHTS[package(other)] >= HEIGHTS[package(module)]
    ]
    assert upwards == []


def test_no_modules_import_each_other_in_a_circle(imports):
    assert set(TopologicalSorter(imports).static_order()) >= set(imports)  # a circle raises, and names its modules


@pytest.mark.parametrize(("library", "home"), [("gradio", "ui"), ("typer", "cli")])
def test_an_interfaces_library_stays_in_its_package(imports, library, home):
    assert {package(module) for module, names in imports.items() if library in names} == {home}

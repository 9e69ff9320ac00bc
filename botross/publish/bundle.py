"""Joining one of our classes and all that it uses into one file that runs without this package.

diffusers downloads one file of code for each part of a pipeline. Definitions are copied as they are written;
only the import lines change.
"""

import ast
import importlib
import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

OPTIONAL = {"cv2": "opencv-python-headless", "scipy": "scipy"}
"""Libraries that diffusers does not bring, with their names on PyPI."""


class LazyModule:
    """A library that diffusers does not bring, imported on first use. Plain sketches are painted without it."""

    def __init__(self, module: str, package: str) -> None:
        self.module, self.package = module, package

    def __getattr__(self, name: str) -> Any:
        try:
            return getattr(importlib.import_module(self.module), name)
        except ModuleNotFoundError:
            raise ImportError(f"This sketch needs another library: pip install {self.package}") from None


@dataclass(frozen=True)
class _Statement:
    """What gives a top-level name its meaning."""

    text: str
    uses: tuple[tuple[str, str], ...] = ()  # (module, name)
    is_import: bool = False


def bundle(definition: type) -> str:
    """The source of a file that defines this class, with our own code inlined and nothing that it does not use."""
    meanings: dict[str, _Statement] = {}
    needed: dict[_Statement, None] = {}  # each after those that it uses

    def visit(module: str, name: str) -> None:
        statement = _top_level(module).get(name)
        if statement is None or meanings.get(name) == statement:  # a builtin or a local, or done
            return
        if statement.text and meanings.setdefault(name, statement) != statement:
            raise ValueError(f"{module}.{name} clashes with another {name} in the exported code; rename one")
        for used in statement.uses:
            visit(*used)
        needed[statement] = None

    visit(definition.__module__, definition.__name__)
    heading = f'"""{definition.__name__} and all that it uses, copied from the source of Bot Ross (MIT licence)."""'
    imports = sorted(statement.text for statement in needed if statement.is_import)
    definitions = [statement.text for statement in needed if statement.text and not statement.is_import]
    return "\n\n\n".join([heading, "\n".join(imports), *definitions]) + "\n"


@cache
def _top_level(module: str) -> dict[str, _Statement]:
    """The names that `module` defines or imports. Bare calls, such as registering a plug-in, are left out."""
    source = inspect.getsource(importlib.import_module(module))
    lines = source.splitlines()
    statements: dict[str, _Statement] = {}
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            statements.update(_imports(node))
            continue
        names = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
        start = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
        uses = tuple((module, each.id) for each in names if isinstance(each.ctx, ast.Load))
        statement = _Statement("\n".join(lines[start - 1 : node.end_lineno]), uses)
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            statements[node.name] = statement
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            defined = [each.id for target in targets for each in ast.walk(target) if isinstance(each, ast.Name)]
            statements.update(dict.fromkeys(defined, statement))
    return statements


def _imports(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, _Statement]]:
    origin = node.module if isinstance(node, ast.ImportFrom) else None
    for alias in node.names:
        name = alias.asname or alias.name.partition(".")[0]
        path = f"{origin}.{alias.name}" if origin else alias.name
        library = path.partition(".")[0]
        if origin and library == "botross":
            yield name, _Statement("", ((origin, alias.name),))
        elif library in OPTIONAL:
            yield name, _Statement(f'{name} = LazyModule("{path}", "{OPTIONAL[library]}")', ((__name__, "LazyModule"),))
        else:
            prefix = f"from {origin} " if origin else ""
            yield name, _Statement(f"{prefix}import {ast.unparse(alias)}", is_import=True)

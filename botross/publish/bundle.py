"""Joining one of our classes and all that it uses into one file that runs without this package.

diffusers downloads one file of code for each part of a pipeline. Definitions are copied as they are written, but for
the import lines. Where two modules use one name for different things, the second gets its module's name as a suffix.
"""

import ast
import builtins
import importlib
import inspect
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeGuard

OPTIONAL = {"cv2": "opencv-python-headless", "scipy": "scipy"}
"""Libraries that diffusers does not bring, with their names on PyPI."""


class LazyModule:
    """A library that diffusers does not bring. It is imported on first use, since not every call needs it."""

    def __init__(self, module: str, package: str) -> None:
        self.module, self.package = module, package

    def __getattr__(self, name: str) -> Any:
        try:
            return getattr(importlib.import_module(self.module), name)
        except ModuleNotFoundError:
            raise ImportError(f"This call needs another library: pip install {self.package}") from None


@dataclass(frozen=True)
class _Import:
    """A name that a module imports: `module` itself, or its `attribute`."""

    module: str
    attribute: str | None = None

    def source(self, name: str) -> str:
        library = self.module.partition(".")[0]
        if library in OPTIONAL:
            path = ".".join(filter(None, (self.module, self.attribute)))
            return f'{name} = LazyModule("{path}", "{OPTIONAL[library]}")'
        line = f"from {self.module} import {self.attribute}" if self.attribute else f"import {self.module}"
        return line if name == (self.attribute or library) else f"{line} as {name}"


def bundle(definition: type, without: Collection[str] = ()) -> str:
    """The source of a file that defines this class, with our own code inlined and nothing that it does not use.

    `without` names methods to leave out, like "Painter.save_pretrained", along with whatever only they use.
    """
    names: dict[Any, str] = {}  # the name in the file, for each _Import and each (statement, name) that it defines
    imports: list[str] = []
    definitions: dict[ast.stmt, str] = {}
    started: set[ast.stmt] = set()

    def name_for(key: Any, name: str, module: str) -> str:
        while key not in names:
            if name in names.values() or hasattr(builtins, name):
                name += "_" + module.rpartition(".")[2]
            else:
                names[key] = name
        return names[key]

    def include(module: str, name: str) -> str:
        """Add what `name` means in `module`, and return its name in the file."""
        meaning = _top_level(module).get(name)
        if meaning is None:  # a builtin
            return name
        if isinstance(meaning, _Import):
            if meaning.module.partition(".")[0] == "botross" and meaning.attribute:
                return include(meaning.module, meaning.attribute)
            imports.append(meaning.source(name_for(meaning, name, module)))
            return names[meaning]
        if meaning not in started:
            started.add(meaning)
            own = {each: name_for((meaning, each), each, module) for each in _defined_by(meaning)}
            dropped = [node for node in ast.walk(meaning) if _is_dropped(meaning, node, without)]
            skipped = {line for node in dropped for line in _lines_of(node)}
            used = [node.id for node in _global_names(meaning) if node.lineno not in skipped]
            renames = {each: include(module, each) for each in used if each not in own} | own
            definitions[meaning] = _rewritten(module, meaning, renames, skipped)  # after all that it uses
        return names[meaning, name]

    include(definition.__module__, definition.__name__)
    lazy = sorted({line for line in imports if "LazyModule(" in line})
    heading = f'"""{definition.__name__} and all that it uses, copied from the source of Bot Ross (MIT licence)."""'
    eager = {*imports, *(["import importlib", "from typing import Any"] if lazy else [])} - set(lazy)
    preamble = [inspect.getsource(LazyModule).rstrip(), "\n".join(lazy)] if lazy else []
    return "\n\n\n".join([heading, "\n".join(sorted(eager)), *preamble, *definitions.values()]) + "\n"


@cache
def _source(module: str) -> str:
    return inspect.getsource(importlib.import_module(module))


@cache
def _top_level(module: str) -> dict[str, ast.stmt | _Import]:
    """The names that `module` defines or imports. Bare calls, such as setting a warning filter, are left out."""
    tree = ast.parse(_source(module))
    meanings: dict[str, ast.stmt | _Import] = {}
    for node in ast.walk(tree):  # also finds the imports inside functions
        if isinstance(node, ast.Import):
            meanings |= {each.asname or each.name.partition(".")[0]: _Import(each.name) for each in node.names}
        elif isinstance(node, ast.ImportFrom):
            meanings |= {each.asname or each.name: _Import(node.module or "", each.name) for each in node.names}
    return meanings | {name: statement for statement in tree.body for name in _defined_by(statement)}


def _defined_by(statement: ast.stmt) -> Iterator[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            yield name
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target) | ast.TypeAlias(name=target):
            yield from (node.id for node in ast.walk(target) if isinstance(node, ast.Name))


def _is_dropped(statement: ast.stmt, node: ast.AST, without: Collection[str]) -> bool:
    """Imports move to the top of the file, and the methods in `without` go altogether."""
    if isinstance(statement, ast.ClassDef) and isinstance(node, ast.FunctionDef):
        return f"{statement.name}.{node.name}" in without
    return isinstance(node, ast.Import | ast.ImportFrom)


def _lines_of(node: Any) -> range:
    return range(min(each.lineno for each in [node, *getattr(node, "decorator_list", [])]), node.end_lineno + 1)


def _rewritten(module: str, statement: ast.stmt, renames: Mapping[str, str], skipped: Collection[int]) -> str:
    """The statement's source, less the `skipped` lines."""
    lines = dict(enumerate(_source(module).encode().splitlines(), 1))  # ast counts columns in bytes
    for node in sorted(_global_names(statement), key=lambda node: -node.col_offset):
        line, new = lines[node.lineno], renames.get(node.id, node.id).encode()
        lines[node.lineno] = line[: node.col_offset] + new + line[node.end_col_offset :]
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        old, new = (f" {name}".encode() for name in (statement.name, renames[statement.name]))
        lines[statement.lineno] = lines[statement.lineno].replace(old, new, 1)
    return b"\n".join(lines[number] for number in _lines_of(statement) if number not in skipped).decode()


def _global_names(node: ast.AST, local: frozenset[str] = frozenset()) -> Iterator[ast.Name]:
    """Each use of a name in `node`, but for the parameters and variables of functions and the fields of classes."""
    if isinstance(node, ast.Name) and node.id not in local:
        yield node
    inner = local
    body: list[Any] = []
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        body = node.body if isinstance(node.body, list) else [node.body]
        inner |= {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
        inner |= {each.id for part in body for each in ast.walk(part) if _is_stored(each)}
    for child in ast.iter_child_nodes(node):
        if isinstance(node, ast.ClassDef) and isinstance(child, ast.Assign | ast.AnnAssign):
            yield from (name for name in _global_names(child, local) if not _is_stored(name))
        else:
            yield from _global_names(child, inner if child in body else local)


def _is_stored(node: ast.AST) -> TypeGuard[ast.Name]:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)

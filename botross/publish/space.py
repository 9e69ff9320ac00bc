"""Deploying the app as a Space."""

from pathlib import Path
from typing import get_args

import huggingface_hub

import botross
from botross.core.errors import BotRossError
from botross.core.hub import hub_errors, split_hub_id
from botross.data.examples import Kind, list_examples
from botross.publish.upload import Files, Repo, open_repo

CHECKOUT = Path(botross.__file__).parents[1]
ZERO_GPU = "zero-a10g"

_TOP_FILES = ("app.py", "README.md", "requirements.txt", "LICENSE")
_PACKAGE_FILES = (
    *(f"**/*.{suffix}" for suffix in ("py", "typed", "js", "css", "html", "md", "svg", "jpg", "webp", "safetensors")),
    *("ui/**/*.json", "painting/weights/**/*.json", "data/checksums.txt", "train/labelling/outlines.txt"),
)


def space_files(checkout: Path = CHECKOUT) -> Files:
    """All that a Space gets. Nothing else in the checkout is looked at: no runs, data, caches or `.env`."""
    paths = [checkout / name for name in _TOP_FILES]
    if missing := [path.name for path in paths if not path.is_file()]:
        raise BotRossError(f"{checkout}: has no {', '.join(missing)}; push a Space from a clone of the repository")
    for pattern in _PACKAGE_FILES:
        paths += (checkout / "botross").glob(pattern)
    for kind in get_args(Kind):
        for example in list_examples(kind, checkout / "examples"):
            paths += example.path, example.path.with_suffix(".toml")
    files = {path.relative_to(checkout).as_posix(): path for path in sorted(paths)}
    return {name: path for name, path in files.items() if "/." not in name}


def space_variables(model: str | None, dataset: str | None) -> dict[str, str]:
    """The Space's environment. It cannot see this machine's folders, so both must be Hub ids."""
    variables = {name: value for name, value in (("BOTROSS_MODEL", model), ("BOTROSS_DATASET", dataset)) if value}
    for value in variables.values():
        if Path(value).is_dir() or not split_hub_id(value):
            raise BotRossError(f"{value}: a Space needs a Hub id like owner/name or owner/name@revision; push it first")
    return variables


def check_hardware(hardware: str | None) -> None:
    names = [flavour.value for flavour in huggingface_hub.SpaceHardware]
    if hardware and hardware not in names:
        raise BotRossError(f"{hardware}: is no Space hardware; choose from {', '.join(names)}")


def push_space(
    repo_id: str, files: Files, variables: dict[str, str], *, hardware: str | None = None, private: bool = False
) -> Repo:
    """A new Space gets ZeroGPU unless `hardware` is given. An existing one keeps the settings that are not given."""
    repo = open_repo(repo_id, "space", private=private, space_sdk="gradio", space_hardware=hardware or ZERO_GPU)
    repo.upload(files, replacing=("botross/*", "examples/*"))
    api = huggingface_hub.HfApi()
    with hub_errors(f"{repo.id}: the files are up, but its settings could not be changed"):
        for name, value in variables.items():
            api.add_space_variable(repo.id, name, value)
        if hardware:
            api.request_space_hardware(repo.id, huggingface_hub.SpaceHardware(hardware))
    return repo

"""`botross push`: publishing on the Hugging Face Hub."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from botross.core.errors import BotRossError
lazy from botross.core.hub import split_hub_id
lazy from botross.publish.dataset import dataset_files
lazy from botross.publish.model import model_files
lazy from botross.publish.space import check_hardware, push_space, space_files, space_variables
lazy from botross.publish.upload import Files, Repo, open_repo

app = typer.Typer(name="push", help="Publish a model, the paired data set or the app on the Hub.", no_args_is_help=True)


def checked_id(repo: str | None) -> str | None:
    if repo is not None and split_hub_id(repo) != (repo, None):
        raise BotRossError(f"{repo}: is not a repository id like owner/name")
    return repo


Source = Annotated[str | None, typer.Option("--model", metavar="ID_OR_FOLDER", help="Default: the bundled model.")]
Licence = Annotated[
    str | None,
    typer.Option("--licence", "--license", help="The weights' licence. Default: mit if bundled, else unknown."),
]
RepoId = Annotated[str, typer.Argument(metavar="REPO", callback=checked_id, help="As owner/name; created if need be.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="List what would be uploaded; upload and create nothing.")]
Private = Annotated[bool, typer.Option("--private", help="Create it as private, and refuse a public one.")]


@app.command()
def model(
    repo: RepoId,
    source: Source = None,
    licence: Licence = None,
    private: Private = False,
    dry_run: DryRun = False,
) -> None:
    """Publish a painter with its card, and with the code that lets plain diffusers run it."""
    files = model_files(repo, source, licence)
    _push(repo, files, dry_run, lambda: open_repo(repo, private=private).upload(files))


@app.command()
def dataset(
    repo: RepoId,
    source: Annotated[
        str | None, typer.Option("--data", metavar="ID_OR_FOLDER", help="Default: the fetched public data.")
    ] = None,
    public: Annotated[bool, typer.Option("--public", help="Create it as public, if you have the right to.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Publish the pairs of paintings and label maps. They are private unless --public is given."""
    files = dataset_files(repo, source)
    _push(repo, files, dry_run, lambda: open_repo(repo, "dataset", private=not public).upload(files, ["data/*"]))


@app.command()
def space(
    repo: RepoId,
    model: Annotated[str | None, typer.Option(metavar="ID[@REV]", help="Sets BOTROSS_MODEL.")] = None,
    dataset: Annotated[str | None, typer.Option(metavar="ID[@REV]", help="Sets BOTROSS_DATASET.")] = None,
    hardware: Annotated[str | None, typer.Option(help="Such as cpu-basic. A new Space gets ZeroGPU.")] = None,
    private: Private = False,
    dry_run: DryRun = False,
) -> None:
    """Deploy the app in this checkout as a Space. Settings that are not given stay as they are."""
    check_hardware(hardware)
    files, variables = space_files(), space_variables(model, dataset)
    _push(repo, files, dry_run, lambda: push_space(repo, files, variables, hardware=hardware, private=private))
    for name, value in (variables | ({"hardware": hardware} if hardware else {})).items():
        typer.echo(f"{name}={value}")
    if variables:
        typer.echo("To read a private repository, the Space needs a read token as its secret HF_TOKEN.", err=True)


def _push(repo_id: str, files: Files, dry_run: bool, push: Callable[[], Repo]) -> None:
    sizes = {name: file.stat().st_size if isinstance(file, Path) else len(file) for name, file in files.items()}
    amount = f"{len(sizes)} files ({sum(sizes.values()) / 1e6:.1f} MB)"
    if dry_run:
        for name, size in sizes.items():
            typer.echo(f"{size:>12,}  {name}")
        typer.echo(f"Dry run: {amount} would go to {repo_id}")
    else:
        repo = push()
        typer.echo(f"Pushed {amount} to {repo.url} ({'private' if repo.private else 'public'})")

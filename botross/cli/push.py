"""`botross push`: publishing on the Hugging Face Hub."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from botross.hub.upload import Files, Repo

app = typer.Typer(name="push", help="Publish a model, the paired data set or the app on the Hub.", no_args_is_help=True)

RepoId = Annotated[str, typer.Argument(metavar="REPO", help="The repository, as owner/name. It is created if need be.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="List what would be uploaded; upload and create nothing.")]
Private = Annotated[bool, typer.Option("--private", help="Create it as private, and refuse a public one.")]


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
    from botross.hub.space import check_hardware, push_space, space_files, space_variables

    check_hardware(hardware)
    files, variables = space_files(), space_variables(model, dataset)
    _push(repo, files, dry_run, lambda: push_space(repo, files, variables, hardware=hardware, private=private))
    for name, value in (variables | ({"hardware": hardware} if hardware else {})).items():
        typer.echo(f"{name}={value}")
    if variables:
        typer.echo("To read a private repository, the Space needs a read token as its secret HF_TOKEN.", err=True)


def _push(repo_id: str, files: "Files", dry_run: bool, push: Callable[[], "Repo"]) -> None:
    from botross.hub.upload import check_repo_id

    check_repo_id(repo_id)
    sizes = {name: file.stat().st_size if isinstance(file, Path) else len(file) for name, file in files.items()}
    amount = f"{len(sizes)} files ({sum(sizes.values()) / 1e6:.1f} MB)"
    if dry_run:
        for name, size in sizes.items():
            typer.echo(f"{size:>12,}  {name}")
        typer.echo(f"Dry run: {amount} would go to {repo_id}")
    else:
        repo = push()
        typer.echo(f"Pushed {amount} to {repo.url} ({'private' if repo.private else 'public'})")

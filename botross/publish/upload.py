"""Sending a set of files to a Hub repository in one commit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal, Self

import huggingface_hub

from botross.core.errors import BotRossError
from botross.core.hub import hub_errors

RepoKind = Literal["model", "dataset", "space"]
Files = Mapping[str, Path | bytes]
"""By path in the repository: a local file, or the contents."""


@dataclass(frozen=True)
class Repo:
    """A repository that exists and that the user's token may write to. `open_repo` makes sure of both."""

    id: str
    kind: RepoKind
    url: str
    private: bool

    def upload(self, files: Files, replacing: Sequence[str] = ()) -> Self:
        """Commit all of `files` or none. Other remote files go only if they match a pattern in `replacing`."""
        api = huggingface_hub.HfApi()
        with hub_errors(f"{self.id}: the upload failed, and can be tried again"):
            stale = [
                huggingface_hub.CommitOperationDelete(name)
                for name in api.list_repo_files(self.id, repo_type=self.kind)
                if name not in files and any(fnmatchcase(name, pattern) for pattern in replacing)
            ]
            fresh = [huggingface_hub.CommitOperationAdd(name, file) for name, file in files.items()]
            # Not upload_folder, which may split the files over several commits.
            api.create_commit(self.id, [*stale, *fresh], repo_type=self.kind, commit_message="Upload with Bot Ross")
        return self


def open_repo(repo_id: str, kind: RepoKind = "model", *, private: bool = False, **if_new: Any) -> Repo:
    """Create the repository if need be, and check the token and write access. Call it before slow work.

    An existing repository keeps its visibility, but a public one is refused when `private` is asked for.
    `if_new` goes to `create_repo`.
    """
    if not huggingface_hub.get_token():
        raise BotRossError("Pushing needs a Hub token with write access: run `hf auth login`, or set HF_TOKEN")
    api = huggingface_hub.HfApi()
    with hub_errors(f"{repo_id}: cannot be pushed to"):
        url = api.create_repo(repo_id, repo_type=kind, private=private, exist_ok=True, **if_new)
        # create_repo ignores a refusal if the repository exists and can be read, so check write access too.
        api.auth_check(url.repo_id, repo_type=kind, write=True)
        repo = Repo(url.repo_id, kind, str(url), bool(api.repo_info(url.repo_id, repo_type=kind).private))
    if private and not repo.private:
        raise BotRossError(f"{repo.id}: is public, and this push is private; nothing was uploaded")
    return repo

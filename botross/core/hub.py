"""Turning a folder or a Hub id into a local folder, and the Hub's failures into plain messages."""

import math
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path
from typing import Any

import huggingface_hub  # loads its parts on first use

from botross.core.errors import BotRossError

# Configuration and tensors only: nothing that could be run or unpickled is downloaded.
MODEL_FILES = ["*.safetensors", "*.json"]
DATASET_FILES = ["*.parquet", "classes.csv"]

_HUB_ID = re.compile(r"(?P<repo>\w[\w.-]*/\w[\w.-]*)(@(?P<revision>\S+))?", re.ASCII)
_ADVICE = {
    401: "it does not exist, or it needs a valid token (run `hf auth login`, or set HF_TOKEN)",
    404: "the Hub has no such repository or revision, or your token cannot see it",
}


def model_folder(model: str | Path) -> Path:
    """A folder as it is, or `owner/name[@revision]` from the Hub; from the cache when the Hub is down."""
    return _local_folder(model, "model", MODEL_FILES)


def dataset_folder(dataset: str | Path) -> Path:
    """Like `model_folder`, for a data set. One from the Hub has its splits in `data/SPLIT-*.parquet`."""
    return _local_folder(dataset, "dataset", DATASET_FILES)


def split_hub_id(text: str) -> tuple[str, str | None] | None:
    """The repository and revision in `owner/name[@revision]`; None for anything else."""
    match = _HUB_ID.fullmatch(text)
    return (match["repo"], match["revision"]) if match else None


def seconds_to_wait(headers: Mapping[str, str]) -> int | None:
    """How long a server asks us to wait, in `Retry-After` (seconds or a date) or in the Hub's `RateLimit`."""
    asked = headers.get("Retry-After", "").strip()
    if asked.isdecimal():
        return int(asked)
    if date := parsedate_tz(asked):
        return max(0, math.ceil(mktime_tz(date) - time.time()))
    limit = huggingface_hub.utils.parse_ratelimit_headers(headers)
    return limit.reset_in_seconds if limit else None


@contextmanager
def hub_errors(failure: str) -> Iterator[None]:
    """Report whatever the Hub client raises in the block as "`failure`: cause"."""
    try:
        yield
    except BotRossError:
        raise
    except Exception as error:  # the client raises its own, its HTTP library's and the system's errors
        raise BotRossError(f"{failure}: {_cause(error)}") from error


def _local_folder(source: str | Path, kind: str, files: list[str]) -> Path:
    folder = Path(source).expanduser()
    if str(source) and folder.is_dir():
        return folder
    hub_id = split_hub_id(str(source))
    if not hub_id:
        raise BotRossError(f"{source}: is neither a folder nor a Hub id like owner/name or owner/name@revision")
    with hub_errors(f"{source}: is not a folder, and no such {kind} could be loaded from the Hub or its cache"):
        repo, revision = hub_id
        folder = Path(huggingface_hub.snapshot_download(repo, repo_type=kind, revision=revision, allow_patterns=files))
        if not folder.is_dir():
            raise BotRossError(f"{source}: has no {files[0]} files")
        _repair(folder, repo, kind)
    return folder


def _repair(snapshot: Path, repo: str, kind: str) -> None:
    """Download again each file of the wrong size. The Hub's client trusts whatever lies in its cache."""
    where: dict[str, Any] = {"repo_type": kind, "revision": snapshot.name}
    with suppress(huggingface_hub.errors.CachedRepoTreeNotFoundError):  # cached by an older client, and offline
        for file in huggingface_hub.get_cached_repo_tree(repo, **where):
            if (snapshot / file.path).exists() and (snapshot / file.path).stat().st_size != file.size:
                huggingface_hub.hf_hub_download(repo, file.path, force_download=True, **where)


def _cause(error: BaseException) -> str:
    """The Hub's answer, with the reason that it gave, if one lies behind `error`; otherwise the error at the root."""
    response = getattr(error, "response", None)
    if response is None or response.status_code < 400:
        if error.__cause__:
            return _cause(error.__cause__)
        return f"{' '.join(str(error).split()) or 'no answer'} ({type(error).__name__})"
    status = response.status_code
    advice = _ADVICE.get(status, "the Hub is down; try again later" if status >= 500 else "the Hub refused")
    if status == 429:
        wait = seconds_to_wait(response.headers)
        advice = f"the Hub is limiting your requests; try again {f'in {wait} seconds' if wait else 'later'}"
    reason = " ".join((getattr(error, "server_message", None) or response.reason_phrase).split())
    return f"{advice} ({status}: {reason})"

"""VGG-16's convolutions. They are the first 59 MB of a file of 553 MB on the Hub, and only those are downloaded."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

import huggingface_hub
import torch
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status, http_stream_backoff

from botross.core.backbones import VGG, WEIGHTS_FILE
from botross.core.errors import BotRossError
from botross.core.files import written_whole
from botross.core.hub import hub_errors

REVISION = "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f"
PART_BYTES = 58_861_562
PART_SHA256 = "d7d175e1efcf3c245e9f8f2dd2643071784a0867e18e7ace320ddc2836fae3ff"


def vgg_weights() -> dict[str, torch.Tensor]:
    """The tensors "features.N.weight" and "features.N.bias". Once they are cached, no request is made."""
    for path in _cached_files():
        with suppress(OSError), path.open("rb") as file:
            if _is_intact(part := file.read(PART_BYTES)):
                return _tensors(part)
    part = _download()
    # A cache that cannot be written costs only another download.
    with suppress(BotRossError), written_whole(_part_file()) as scratch:
        scratch.write_bytes(part)
    return _tensors(part)


def is_vgg_downloaded() -> bool:
    return bool(_cached_files())


def _part_file() -> Path:
    return Path(huggingface_hub.constants.HF_ASSETS_CACHE) / "botross" / "vgg16-convolutions.part"


def _cached_files() -> list[Path]:
    """Our part, and the whole file if it is in the Hub's cache."""
    whole = (huggingface_hub.try_to_load_from_cache(VGG, WEIGHTS_FILE, revision=each) for each in (REVISION, "main"))
    return [path for path in (_part_file(), *(Path(each) for each in whole if isinstance(each, str))) if path.is_file()]


def _download() -> bytes:
    url, part = huggingface_hub.hf_hub_url(VGG, WEIGHTS_FILE, revision=REVISION), bytearray()
    headers = build_hf_headers() | {"Range": f"bytes=0-{PART_BYTES - 1}"}
    failure = f"The pretrained network {VGG} could not be downloaded"
    timeout = huggingface_hub.constants.HF_HUB_DOWNLOAD_TIMEOUT
    with hub_errors(failure), http_stream_backoff("GET", url, headers=headers, timeout=timeout, max_retries=2) as reply:
        hf_raise_for_status(reply)
        for chunk in reply.iter_bytes():
            part += chunk
            if len(part) >= PART_BYTES:  # a mirror may ignore the range
                break
    if not _is_intact(content := bytes(part[:PART_BYTES])):
        raise BotRossError(f"{failure}: what arrived does not match its checksum")
    return content


def _is_intact(part: bytes) -> bool:
    return hashlib.sha256(part).hexdigest() == PART_SHA256


def _tensors(part: bytes) -> dict[str, torch.Tensor]:
    """The format is a length, a JSON header and raw values. Its own library refuses a file that is cut short."""
    start = 8 + int.from_bytes(part[:8], "little")
    tensors = {}
    for name, entry in json.loads(part[8:start]).items():
        if name.startswith("features."):
            first, end = (start + offset for offset in entry["data_offsets"])
            tensors[name] = torch.frombuffer(bytearray(part[first:end]), dtype=torch.float32).view(entry["shape"])
    return tensors

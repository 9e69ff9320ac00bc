import torch
from safetensors.torch import save

from botross.core import backbones


def test_cached_weights_that_are_cut_short_are_fetched_again(tmp_path, monkeypatch):
    whole, file = save({"weight": torch.arange(9.0)}), tmp_path / "model.safetensors"
    file.write_bytes(whole[:-5])

    def download(*_, force_download, **__):
        if force_download:
            file.write_bytes(whole)
        return str(file)

    monkeypatch.setattr(backbones, "hf_hub_download", download)
    assert backbones.pretrained_weights("owner/name")["weight"].tolist() == list(range(9))

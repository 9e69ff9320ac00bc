"""Polishing a trained painter on whole pictures, made just as users get them. One CPU core is enough."""

import copy
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from tqdm.auto import trange

from botross.core.brushes import brush_indices, is_landscape
from botross.core.errors import BotRossError
from botross.painting.colours.layouts import layout_of
from botross.painting.colours.palettes import CANDIDATES
from botross.painting.conditioning import whole_canvas
from botross.painting.generator import draw_noise
from botross.painting.painter import Painter
from botross.train import checkpoint
from botross.train.data.coarsen import bent, coarsen, with_plain_brushes
from botross.train.data.samples import Sample
from botross.train.gan.fidelity import colour_error
from botross.train.optimising import average_blend, by_fan_in, rate_share, update_average
from botross.train.options import PolishOptions
from botross.train.outputs import read_record, save_model
from botross.train.polish.matching import FeatureNetworks, RunningStatistics, Summary, matching_loss, summarise

FILE = "polish.pt"
_MOSTLY_KEPT = 0.93  # a signature can be painted out, but not a frame
_COLOUR_SLACK = 0.04


class Polisher:
    """Polishes `start` in the folder `run`, going on from its checkpoint. `record` is the model's `training.json`."""

    def __init__(
        self, run: Path, start: Painter, samples: Sequence[Sample], options: PolishOptions, record: dict[str, Any]
    ) -> None:
        self.run, self.painter, self.options, self.record = run, start, options, record
        self.samples = [sample for sample in samples if sample.kept.mean() > _MOSTLY_KEPT]
        if not self.samples:
            raise BotRossError("Polishing needs paintings without frames or other large parts that are left out")
        self.size = start.native_size(4 / 3)
        self.features = FeatureNetworks(*self.size[::-1]).to(start.device)
        self.generator = copy.deepcopy(start.generator).requires_grad_()
        groups = [
            {"params": weights, "share": share} for share, weights in by_fan_in(self.generator.parameters()).items()
        ]
        self.optimiser = torch.optim.Adam(groups, betas=(0.8, 0.99), fused=True)
        self.origin = checkpoint.describe_origin(self.samples, start.generator)
        self.paintings: dict[int, Summary] = {}
        self.made, self.real = RunningStatistics(self._painting(0)), RunningStatistics(self._painting(0))
        self.networks = nn.ModuleList([self.generator, start.generator, self.made, self.real])
        if state := checkpoint.resumable_state(run, FILE):
            # A checkpoint of format 1 has no origin, but the record beside it was copied from its start model.
            facts = {name: record.get(name) for name in ("steps", "seconds", "pairs")}
            checkpoint.refuse_other_run(run, state.get("origin") or read_record(run / "model"), self.origin | facts)
            checkpoint.restore_weights(self.networks, state["networks"])
            weights = {name[2:]: weight for name, weight in state["networks"].items() if name.startswith("0.")}
            checkpoint.restore_optimiser(self.optimiser, state["optimiser"], self.generator, weights)

    def polish(self) -> None:
        """Go on to the last step. `start` holds the averaged weights, and `run / "model"` follows it."""
        first, saved_at = int(self.made.count), time.monotonic()
        for step in trange(first, self.options.steps, initial=first, total=self.options.steps, desc="Polishing"):
            self._step(step)
            if time.monotonic() - saved_at >= self.options.checkpoint_seconds:
                self._save()
                saved_at = time.monotonic()
        self._save()

    def _step(self, step: int) -> None:
        rng, options = np.random.default_rng([self.options.seed, step]), self.options
        noise = torch.Generator().manual_seed(int(rng.integers(2**32)))
        index, learnt = int(rng.integers(len(self.samples))), step - options.watch
        indices, palette = self._sketch(self.samples[index], rng)
        with torch.set_grad_enabled(learnt >= 0):
            pixels = self.generator(indices, palette, noise=draw_noise(indices, noise))
            excess = pixels - pixels.clamp(0, 1)
            scenes, patches = self.features(pixels - excess.detach(), rng)
        if learnt >= 0:
            kept = torch.ones_like(pixels[:, 0])
            colour = colour_error(pixels, indices, palette, whole_canvas(indices), kept, self.generator.names)
            loss = matching_loss(scenes, patches, self.made, self.real) + (colour - _COLOUR_SLACK).relu()
            (loss + excess.abs().mean()).backward()
            self._descend(rate_share(learnt, 20, step / options.steps), average_blend(learnt, 0.99))
        self.made.add(summarise(scenes, patches))
        self.real.add(self._painting(index))

    def _descend(self, level: float, blend: float) -> None:
        nn.utils.clip_grad_norm_(self.generator.parameters(), 30, error_if_nonfinite=True)
        for group in self.optimiser.param_groups:
            group["lr"] = level * self.options.rate * group["share"]
        self.optimiser.step()
        self.optimiser.zero_grad()
        update_average(self.painter.generator, self.generator, blend)

    def _sketch(self, sample: Sample, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """A layout like the sample's, but not the one that the generator may have memorised, and its "auto" colours."""
        half = (self.size[0] // 2, self.size[1] // 2)
        labels = bent(sample.labels[:, :: rng.choice([-1, 1])], rng)
        labels = cv2.resize(labels, half, interpolation=cv2.INTER_NEAREST).astype(np.uint8)
        if is_landscape(self.painter.brushes):
            labels = coarsen(with_plain_brushes(labels, rng) if rng.random() < 0.6 else labels, rng)
        indices = brush_indices(labels, self.painter.brushes)
        layout = layout_of(indices, len(self.painter.brushes))
        palette = self.painter.colourist.for_layout(layout, int(rng.integers(CANDIDATES)))
        return torch.tensor(indices[None]).to(self.painter.device), torch.tensor(palette[None]).to(self.painter.device)

    def _painting(self, index: int) -> Summary:
        if index not in self.paintings:
            sample = self.samples[index]
            clean = cv2.inpaint(sample.painting, (~sample.kept).view(np.uint8), 3, cv2.INPAINT_TELEA)
            pixels = torch.from_numpy(cv2.resize(clean, self.size, interpolation=cv2.INTER_LANCZOS4))[None]
            seen = self.features(pixels.to(self.painter.device).permute(0, 3, 1, 2) / 255, np.random.default_rng(index))
            self.paintings[index] = summarise(*seen)
        return self.paintings[index]

    def _save(self) -> None:
        state = {"networks": self.networks.state_dict(), "optimiser": self.optimiser.state_dict()}
        checkpoint.write_state(self.run / FILE, state | {"origin": self.origin})
        record = {name: value for name, value in self.record.items() if name not in ("scores", "validation")}
        save_model(self.run, self.painter, record | {"polish": asdict(self.options) | {"steps": int(self.made.count)}})

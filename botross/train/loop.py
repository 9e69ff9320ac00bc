"""The training run: its set-up, schedule, logs and checkpoints."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import broadcast
from PIL import Image
from torch.utils.data import DataLoader, Dataset
from tqdm.auto import tqdm

from botross.core.brushes import BRUSHES, Labels
from botross.core.errors import BotRossError
from botross.core.files import PARTIAL
from botross.painting.colours.palettes import Colourist
from botross.painting.enlarger import Enlarger
from botross.painting.generator import Generator
from botross.painting.painter import Painter
from botross.train import checkpoint
from botross.train.data.batches import Batches
from botross.train.data.samples import Sample, load_samples, palette_bank
from botross.train.enlarging import train_enlarger
from botross.train.gan.loss import GanLoss, real_pixels
from botross.train.gan.step import Hyperparameters, TrainStep
from botross.train.optimising import average_blend, rate_share
from botross.train.options import TrainingOptions
from botross.train.outputs import read_record, save_model, save_previews

Data = str | Path | Sequence[Sample] | None
_LOG_EVERY = 50


class Trainer:
    """Trains a painter in the folder `run`, going on from its checkpoint if it has one.

    `data` is what `load_pairs` takes, or samples that are ready. `start` is a model to fine-tune.
    """

    methods: tuple[str, ...] = ("botross",)

    def __init__(self, run: Path, options: TrainingOptions, data: Data = None, start: Painter | None = None) -> None:
        if options.method not in self.methods:
            raise BotRossError(f"{type(self).__name__} does not train by the method {options.method}")
        state = checkpoint.read_state(run / checkpoint.FILE)
        saved = Painter.from_pretrained(run / "model", "cpu") if state and (run / "model").exists() else None
        self.run, self.start, self.template = run, start, saved or start
        if start:
            options = replace(options, side=start.generator.side)
        if self.template:
            options = replace(options, widths=self.template.generator.widths)
        self.options, self.brushes = options, self.template.brushes if self.template else BRUSHES
        self.accelerator = Accelerator(log_with="tensorboard", project_dir=run)
        samples = self._load(data) if isinstance(data, str | Path | None) else data
        self.fitted = [sample for sample in samples if not sample.is_held_out] or samples
        self.previewed = sorted(samples, key=lambda sample: not sample.is_held_out)[:4]
        self.colourist = Colourist(self.brushes, *palette_bank(self.fitted, self.brushes))
        self.origin = checkpoint.describe_origin(self.fitted, start.generator if start else None)
        if state:
            fixed = {name: getattr(options, name) for name in ("method", "side", "backbones")}
            was = read_record(run / "model") | state["options"] | state.get("origin", {})
            checkpoint.refuse_other_run(run, was, fixed | self.origin | {"pairs": len(self.fitted)})

        torch.manual_seed(options.seed)
        self.enlarger = self.template.enlarger if self.template else Enlarger()
        self.train_step = self._train_step()
        self.step, self.seconds = 0, 0.0  # each step's batch and noise derive from the seed and `step` alone
        if state:
            self._restore(state)

    def train(self) -> None:
        """Train to the end. The averaged model is in `run / "model"` from the first checkpoint on."""
        accelerator = self.accelerator
        devices = f"{accelerator.num_processes} x {accelerator.device.type}"
        accelerator.print(f"{len(self.fitted)} pairs, {devices}, from step {self.step}")
        if accelerator.is_main_process:
            for leftover in self.run.glob(f"{PARTIAL}*"):
                shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
        accelerator.init_trackers("logs", {name: str(value) for name, value in asdict(self.options).items()})
        if self._done() < 1:
            self._take_steps()
            self._save()
        else:
            accelerator.print("This run has used its budget. To go on, give more --minutes or --steps.")
        if accelerator.is_main_process:
            self._finish()
        accelerator.wait_for_everyone()
        accelerator.end_training()

    def _load(self, data: str | Path | None) -> list[Sample]:
        from botross.train.data.pairs import load_pairs  # so that ready samples need no `datasets`

        with self.accelerator.main_process_first():
            return load_samples(load_pairs(data, self.brushes)["train"], self.options.side)

    def _take_steps(self) -> None:
        accelerator, options = self.accelerator, self.options
        on_gpu = accelerator.device.type == "cuda"
        workers = min(14, ((os.cpu_count() or 1) - 1) // accelerator.num_processes) if on_gpu else 0
        loader = batch_loader(self._batches(accelerator.process_index), range(self.step, options.steps), workers)
        shape = "{desc}{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
        done, saved_at, clock = self._done(), self.seconds, time.monotonic()
        with tqdm(total=1, initial=done, bar_format=shape, disable=not accelerator.is_main_process) as bar:
            for batch in loader:
                seeds = np.random.SeedSequence([options.seed, accelerator.process_index, self.step])
                torch.manual_seed(int(seeds.generate_state(1)[0]))
                losses = self.train_step(batch, self._schedule(done))
                self.step += 1
                now = time.monotonic()
                self.seconds += (now - clock) * self.train_step.is_warm
                clock, done = now, self._done()

                bar.set_description(f"step {self.step}", refresh=False)
                bar.update(done - bar.n)
                if self.step % _LOG_EVERY == 1:
                    values = {name: loss.item() for name, loss in losses.items()}
                    accelerator.log(values, self.step)
                    bar.set_postfix_str(" ".join(f"{name.split('/')[1]} {value:.2f}" for name, value in values.items()))
                if done >= 1:
                    break
                if self.seconds - saved_at >= options.checkpoint_seconds:
                    saved_at = self.seconds
                    self._save()
                elif self.step in (30, 100, 300, 1000, 3000):  # pictures change fastest at the start
                    self._save_previews()

    def _done(self) -> float:
        """The share of the run that is over, by the main process's clock so that all processes stop together."""
        done = min(max(self.step / self.options.steps, self.seconds / 60 / self.options.minutes), 1)
        if self.accelerator.num_processes == 1:
            return done
        return float(broadcast(torch.tensor(done, dtype=torch.float32, device=self.accelerator.device)))

    def _schedule(self, done: float) -> Hyperparameters:
        options, share = self.options, rate_share(self.step, min(40, self.options.steps / 4), done)
        # A new critic must learn to judge before a trained generator follows it.
        waiting = self.start is not None and done < 0.05
        # A new generator learns the colours first; the critic's gradient would drown them.
        adversarial = 1 if self.start else min(self.step / 400, 1) ** 3
        rates = (not waiting) * share * options.generator_rate, share * options.critic_rate
        return Hyperparameters(*rates, adversarial, average_blend(self.step, options.average))

    def _batches(self, rank: int) -> Dataset[Any]:
        return Batches(self.fitted, self.brushes, self.colourist, self.options, rank)

    def _generator(self, like: torch.nn.Module | None, palettes: int = 1) -> Generator:
        brushes = [(brush.name, brush.id, brush.colour) for brush in self.brushes]
        settings = self.template.generator.settings if self.template else {"widths": self.options.widths}
        generator = Generator(**settings | {"brushes": brushes, "side": self.options.side, "palettes": palettes})
        if like:
            checkpoint.restore_weights(generator, like.state_dict())
        return generator

    def _train_step(self) -> TrainStep:
        # Every process standardises its critic's features on the same examples.
        batches = self._batches(rank=0)
        examples = torch.cat([real_pixels(batches[step]) for step in range(4)])
        gan_loss = GanLoss(self.options, len(self.brushes), examples.to(self.accelerator.device))
        step = TrainStep(self.accelerator, self._generator(self.start.generator if self.start else None), gan_loss)
        if self.options.compile and self.accelerator.device.type == "cuda":
            step.generator = torch.compile(step.generator, dynamic=False)
            gan_loss.extractor.compile(dynamic=False)
        return step

    def _painter(self) -> Painter:
        generator = self._generator(self.train_step.average, len(self.fitted))
        generator.palette_bank = torch.from_numpy(self.colourist.palettes)
        generator.layout_bank = torch.from_numpy(self.colourist.layouts)
        return Painter(generator, self.enlarger, self.accelerator.device)

    def _painting_function(self) -> Callable[[Labels], Image.Image]:
        return partial(self._painter().paint, scale=1)

    def _restore(self, state: checkpoint.State) -> None:
        parts = self.train_step.parts
        for name, network in parts.items():
            checkpoint.restore_weights(network, state[name])
        for name, optimiser in zip(parts, self.train_step.optimisers, strict=False):
            checkpoint.restore_optimiser(optimiser, state[f"{name}_optimiser"], parts[name], state[name])
        self.step, self.seconds = state["progress"]["step"], state["progress"]["seconds"]

    def _save(self) -> None:
        if not self.accelerator.is_main_process:
            return
        parts, optimisers = self.train_step.parts, self.train_step.optimisers
        if not all(weight.isfinite().all() for weight in self.train_step.average.parameters()):
            raise BotRossError(f"{self.run}: diverged by step {self.step}; the last checkpoint is kept")
        self._save_model()  # first, so that the model is never older than the checkpoint
        state = {name: network.state_dict() for name, network in parts.items()}
        state |= {f"{name}_optimiser": each.state_dict() for name, each in zip(parts, optimisers, strict=False)}
        state |= {"options": asdict(self.options), "progress": {"step": self.step, "seconds": self.seconds}}
        checkpoint.write_state(self.run / checkpoint.FILE, state | {"origin": self.origin})
        self._save_previews()

    def _save_previews(self) -> None:
        if self.accelerator.is_main_process:
            save_previews(self.run, self._painting_function(), self.previewed, self.step)

    def _save_model(self) -> None:
        device, processes = self.accelerator.device, self.accelerator.num_processes
        name = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type
        record = {"steps": self.step, "seconds": round(self.seconds), "pairs": len(self.fitted)}
        machine = {"processes": processes, "device": name}
        save_model(self.run, self._painter(), {**record, **machine, "options": asdict(self.options)})

    def _finish(self) -> None:
        """Train the enlarger, unless it came trained with the start model or from an earlier end of this run."""
        if not self.enlarger.correction.weight.any():
            options = self.options
            train_enlarger(self.enlarger, self.fitted, options.enlarger_steps, self.accelerator.device, options.seed)
            self._save_model()


def batch_loader(batches: Dataset[Any], steps: range, workers: int) -> DataLoader[Any]:
    """Forked workers share the samples' memory. Python's default way to start them would copy it into each."""
    context = "fork" if workers and sys.platform == "linux" else None
    pinned = bool(workers) and torch.cuda.is_available()
    return DataLoader(
        batches, None, sampler=steps, num_workers=workers, pin_memory=pinned, multiprocessing_context=context
    )

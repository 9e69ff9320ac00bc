"""The training run: its set-up, schedule and logs."""

import os
import shutil
import time
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import broadcast
from tqdm.auto import tqdm

from botross.core.brushes import BRUSHES
from botross.core.errors import BotRossError
from botross.core.files import PARTIAL
from botross.painting.colours.palettes import Colourist
from botross.painting.enlarger import Enlarger
from botross.painting.generator import Generator
from botross.painting.painter import Painter
from botross.train.baselines.pix2pix import Pix2Pix, Pix2PixLoss
from botross.train.checkpoint import load_checkpoint, save_checkpoint
from botross.train.data.batches import Batches
from botross.train.data.pairs import load_pairs
from botross.train.data.samples import load_samples, palette_bank
from botross.train.enlarging import train_enlarger
from botross.train.gan.loss import GanLoss, real_pixels
from botross.train.gan.stepper import Settings, Stepper
from botross.train.options import TrainingOptions
from botross.train.outputs import save_model, save_previews

_LOG_EVERY = 50


class Trainer:
    """Trains in the folder `run`, going on from its checkpoint if it has one. `start` is a model to fine-tune."""

    def __init__(
        self, run: Path, options: TrainingOptions, data: str | Path | None = None, start: Painter | None = None
    ) -> None:
        if start:
            options = replace(options, widths=tuple(start.generator.config.widths), side=start.generator.config.side)
        self.run, self.options, self.start = run, options, start
        self.brushes = start.brushes if start else BRUSHES
        self.accelerator = Accelerator(log_with="tensorboard", project_dir=run)
        with self.accelerator.main_process_first():
            samples = load_samples(load_pairs(data, self.brushes)["train"], options.side)
        self.fitted = [sample for sample in samples if not sample.is_held_out] or samples
        self.previewed = sorted(samples, key=lambda sample: not sample.is_held_out)[:4]
        self.colourist = Colourist(self.brushes, *palette_bank(self.fitted, self.brushes))

        torch.manual_seed(options.seed)
        self.enlarger = start.enlarger if start else Enlarger()
        self.stepper = self._stepper()
        self.progress = load_checkpoint(run, self.stepper)

    def train(self) -> None:
        """Train to the end. The averaged model is in `run / "model"` from the first checkpoint on."""
        accelerator = self.accelerator
        accelerator.print(
            f"{len(self.fitted)} pairs, {accelerator.num_processes} x {accelerator.device.type}, "
            f"from step {self.progress.step}"
        )
        if accelerator.is_main_process:
            for leftover in self.run.glob(f"{PARTIAL}*"):
                shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
        accelerator.init_trackers("logs", {name: str(value) for name, value in asdict(self.options).items()})
        self._take_steps()
        self._save()
        if accelerator.is_main_process and self.options.method == "botross" and not self.start:
            train_enlarger(
                self.enlarger, self.fitted, self.options.enlarger_steps, accelerator.device, self.options.seed
            )
            self._save_model()
        accelerator.wait_for_everyone()
        accelerator.end_training()

    def _take_steps(self) -> None:
        accelerator, options, progress = self.accelerator, self.options, self.progress
        on_gpu = accelerator.device.type == "cuda"
        loader = torch.utils.data.DataLoader(
            self._batches(accelerator.process_index),
            batch_size=None,
            sampler=range(progress.step, options.steps),
            num_workers=min(14, ((os.cpu_count() or 1) - 1) // accelerator.num_processes) if on_gpu else 0,
            pin_memory=on_gpu,
        )
        shape = "{desc}{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
        done, saved_at, clock = self._done(), progress.seconds, time.monotonic()
        with tqdm(total=1, initial=done, bar_format=shape, disable=not accelerator.is_main_process) as bar:
            for batch in loader:
                if done >= 1:
                    break
                seeds = np.random.SeedSequence([options.seed, accelerator.process_index, progress.step])
                torch.manual_seed(int(seeds.generate_state(1)[0]))
                losses = self.stepper(batch, self._schedule(done))
                progress.step += 1
                now = time.monotonic()
                progress.seconds += (now - clock) * self.stepper.is_warm
                clock, done = now, self._done()

                bar.set_description(f"step {progress.step}", refresh=False)
                bar.update(done - bar.n)
                if progress.step % _LOG_EVERY == 1:
                    values = {name: loss.item() for name, loss in losses.items()}
                    accelerator.log(values, progress.step)
                    bar.set_postfix_str(" ".join(f"{name.split('/')[1]} {value:.2f}" for name, value in values.items()))
                if progress.seconds - saved_at >= options.checkpoint_seconds:
                    saved_at = progress.seconds
                    self._save()
                elif progress.step in (30, 100, 300, 1000, 3000):  # pictures change fastest at the start
                    self._save_previews()

    def _done(self) -> float:
        """The share of the run that is over, by the main process's clock so that all stop together."""
        done = min(max(self.progress.step / self.options.steps, self.progress.seconds / 60 / self.options.minutes), 1)
        if self.accelerator.num_processes == 1:
            return done
        return float(broadcast(torch.tensor(done, dtype=torch.float32, device=self.accelerator.device)))

    def _schedule(self, done: float) -> Settings:
        """Rates warm up, hold for half of the run, then fall."""
        step, options = self.progress.step, self.options
        level = min((step + 1) / min(40, options.steps / 4), 1, max(2 * (1 - done), 0.05))
        # A new critic must learn to judge before a trained generator listens to it.
        waiting = self.start is not None and done < 0.05
        blend = max(1 - options.average, 8 / (step + 8))
        # A new generator learns the colours first; the critic's gradient would drown them.
        adversarial = 1 if self.start else min(step / 400, 1) ** 3
        return Settings((not waiting) * level * options.generator_rate, level * options.critic_rate, adversarial, blend)

    def _batches(self, rank: int) -> Batches:
        return Batches(self.fitted, self.brushes, self.colourist, self.options, rank)

    def _generator(self, like: torch.nn.Module | None, palettes: int = 1) -> Generator:
        brushes = [(brush.name, brush.id, brush.colour) for brush in self.brushes]
        generator = Generator(brushes, self.options.widths, self.options.side, palettes)
        if like:
            generator.load_state_dict(dict(like.named_parameters()), strict=False)
        return generator

    def _stepper(self) -> Stepper:
        options, brushes = self.options, len(self.brushes)
        if options.method != "botross":
            baseline = Pix2PixLoss(brushes, adversarial=options.method == "pix2pix")
            return Stepper(self.accelerator, Pix2Pix(self.brushes), baseline, options)
        # Every process standardises its critic's features on the same examples.
        batches = self._batches(rank=0)
        examples = torch.cat([real_pixels(batches[step]) for step in range(4)])
        gan_loss = GanLoss(options, brushes, examples.to(self.accelerator.device))
        return Stepper(
            self.accelerator, self._generator(self.start.generator if self.start else None), gan_loss, options
        )

    def _painter(self) -> Painter:
        generator = self._generator(self.stepper.average, len(self.fitted))
        generator.palette_bank = torch.from_numpy(self.colourist.palettes)
        generator.layout_bank = torch.from_numpy(self.colourist.layouts)
        return Painter(generator, self.enlarger, self.accelerator.device)

    def _save(self) -> None:
        if not self.accelerator.is_main_process:
            return
        if not all(weight.isfinite().all() for weight in self.stepper.average.parameters()):
            raise BotRossError(f"{self.run}: diverged by step {self.progress.step}; the last checkpoint is kept")
        save_checkpoint(self.run, self.stepper, self.progress)
        self._save_previews()
        if self.options.method == "botross":
            self._save_model()

    def _save_previews(self) -> None:
        if self.accelerator.is_main_process:
            average = self.stepper.average
            paint = average.paint if isinstance(average, Pix2Pix) else partial(self._painter().paint, scale=1)
            save_previews(self.run, paint, self.previewed, self.progress.step)

    def _save_model(self) -> None:
        device, processes = self.accelerator.device, self.accelerator.num_processes
        name = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type
        facts = {"pairs": len(self.fitted), "processes": processes, "device": name}
        progress = {"steps": self.progress.step, "seconds": round(self.progress.seconds)}
        save_model(self.run, self._painter(), {**progress, **facts, "options": asdict(self.options)})

"""The training run: its set-up, schedule, logs and checkpoints."""

import os
import shutil
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import broadcast
from torch.utils.data import DataLoader, Dataset
from tqdm.auto import tqdm

from botross.core.brushes import BRUSHES, is_landscape
from botross.core.errors import BotRossError
from botross.core.files import PARTIAL
from botross.painting.colours.layouts import Layout
from botross.painting.colours.palettes import Colourist, Palette
from botross.painting.enlarger import Enlarger
from botross.painting.generator import Generator
from botross.painting.painter import Painter
from botross.train import checkpoint, outputs
from botross.train.data.batches import Batches
from botross.train.data.curation import HIGHLIGHTS, curated_bank
from botross.train.data.retouch import all_retouched
from botross.train.data.samples import Sample, palette_bank
from botross.train.data.training_set import LEAST_HELD_OUT, TrainingSet, hold_out
from botross.train.enlarging import train_enlarger
from botross.train.evaluate import validation
from botross.train.gan.loss import GanLoss, real_pixels
from botross.train.gan.step import Hyperparameters, Objective, TrainStep
from botross.train.gan.tuning import AnchoredLoss, freeze_shapes
from botross.train.optimising import average_blend, rate_share
from botross.train.options import TrainingOptions

Data = str | Path | TrainingSet | Sequence[Sample] | None
_LOG_EVERY = 50
_FIRST_PREVIEWS = (30, 100, 300, 1000, 3000)  # pictures change fastest at the start
_PREVIEW_GAP = 1.25  # after those, each is this many times as far into the run, so a long run cannot fill the disk


class Trainer:
    """Trains a painter in the folder `run`, going on from its checkpoint if it has one.

    `data` and `classes` are what `load_pairs` takes; `data` may also be ready samples, at the scale of `options.side`.
    `start` is a model to fine-tune, and `start_name` is what the model's card calls it.
    """

    methods: tuple[str, ...] = ("botross",)
    clock = staticmethod(time.monotonic)

    def __init__(
        self,
        run: Path,
        options: TrainingOptions,
        data: Data = None,
        start: Painter | None = None,
        *,
        classes: Path | None = None,
        start_name: str = outputs.LOCAL_MODEL,
    ) -> None:
        if options.method not in self.methods:
            raise BotRossError(f"{type(self).__name__} does not train by the method {options.method}")
        state = checkpoint.resumable_state(run, checkpoint.FILE)
        saved = Painter.from_pretrained(run / "model", "cpu") if (run / "model").exists() else None
        self.run, self.start, self.start_name, self.template = run, start, start_name, saved or start
        if start:
            options = replace(options, side=start.generator.side)
        if self.template:
            options = replace(options, widths=self.template.generator.widths, blocks=self.template.generator.blocks)
        if state:  # a run that version 0.1 began has no retouching
            options = replace(options, retouch=state["options"].get("retouch", False))
        elif data is None and options.method == "botross":
            options = replace(options, retouch=True)
        self.least_held_out = state.get("least_held_out", 0) if state else LEAST_HELD_OUT  # version 0.1 had no least
        self.accelerator = Accelerator(log_with="tensorboard", project_dir=run)
        self.data = self._open(data, options.side, classes, state)
        self.brushes = tuple(self.data.brushes)
        self.knows_brushes = start is not None and self.brushes == start.brushes
        self.options = replace(options, keep_shapes=options.keep_shapes and self.knows_brushes)
        self.origin = checkpoint.describe_origin(self.data.fitted, start.generator if start else None)
        self.origin["number of classes"] = str(len(self.brushes))
        if state:
            fixed = {name: getattr(options, name) for name in ("method", "side", "backbones")}
            was = outputs.read_record(run / "model") | state["options"] | state.get("origin", {})
            checkpoint.refuse_other_run(run, was, fixed | self.origin | {"pairs": len(self.data.fitted)})
        if options.retouch:
            self.data = replace(
                self.data, fitted=all_retouched(self.data.fitted), held_out=all_retouched(self.data.held_out)
            )
        self.fitted = self.data.fitted
        self.bank, self.colourist = self._colours()

        torch.manual_seed(options.seed)
        self.enlarger = self.template.enlarger if self.template else Enlarger()
        self.train_step = self._train_step()
        self.step, self.seconds = 0, 0.0  # each step's batch and noise derive from the seed and `step` alone
        self.scores: dict[int, float] = {}  # the validation score at each preview's step
        if state:
            self._restore(state)

    def check(self) -> None:
        """Print what each class covers, and write the sheet of overlays."""
        if self.accelerator.is_main_process:
            print(self.data.report(self.run))
        if self.start and not self.knows_brushes:
            self.accelerator.print("These are not the start model's brushes, so all layers train and no shape is kept.")

    def train(self) -> None:
        """Train to the end. The averaged model is in `run / "model"` from the first checkpoint on."""
        accelerator = self.accelerator
        if not self.step:
            self.check()
        devices = f"{accelerator.num_processes} x {accelerator.device.type}"
        accelerator.print(f"{len(self.fitted)} pairs, {devices}, from step {self.step}")
        if accelerator.is_main_process:
            for leftover in self.run.glob(f"{PARTIAL}*"):
                shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
        accelerator.init_trackers("logs", {name: str(value) for name, value in asdict(self.options).items()})
        if self._done() < 1:
            self._take_steps()
        else:
            accelerator.print("This run has used its budget. To go on, give more --minutes or --steps.")
        if accelerator.is_main_process:
            if outputs.read_record(self.run / "model").get("steps") != self.step:  # killed after its last checkpoint
                self._save_model()
            self._finish()
        accelerator.wait_for_everyone()
        accelerator.end_training()

    def _open(self, data: Data, side: int, classes: Path | None, state: checkpoint.State) -> TrainingSet:
        if isinstance(data, TrainingSet):
            return data
        if not isinstance(data, str | Path | None):
            return TrainingSet(*hold_out(data), self.template.brushes if self.template else BRUSHES)
        # A run goes on with the landscape brushes that it began with, even if this version has more.
        began = checkpoint.saved_brushes(state) if state else ()
        brushes = began if began and is_landscape(began) else self.start.brushes if self.start else None
        with self.accelerator.main_process_first():
            return TrainingSet.open(data, side, brushes, classes, self.least_held_out)

    def _colours(self) -> tuple[tuple[Palette, Layout], Colourist]:
        """The palettes and layouts that the model will carry, and the source of the colours that it trains on."""
        usual = self.start.colourist.palettes.mean(0) if self.start and self.knows_brushes else None
        own = palette_bank(self.fitted, self.brushes, usual)
        if not self.options.retouch:  # anybody else's colours are left as they are
            highlights = self.start.generator.highlights if self.start and self.options.keep_shapes else 1
            return own, Colourist(self.brushes, *own, highlights)
        curated = curated_bank(self.brushes, *own)
        palettes, layouts = (np.concatenate(both) for both in zip(curated, own, strict=True))
        return curated, Colourist(self.brushes, palettes, layouts, HIGHLIGHTS)

    def _take_steps(self) -> None:
        accelerator, options = self.accelerator, self.options
        on_gpu = accelerator.device.type == "cuda"
        workers = min(14, ((os.cpu_count() or 1) - 1) // accelerator.num_processes) if on_gpu else 0
        loader = batch_loader(self._batches(accelerator.process_index), range(self.step, options.steps), workers)
        shape = "{desc}{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
        done, saved_at, clock = self._done(), self.seconds, self.clock()
        with tqdm(total=1, initial=done, bar_format=shape, disable=not accelerator.is_main_process) as bar:
            for batch in loader:
                seeds = np.random.SeedSequence([options.seed, accelerator.process_index, self.step])
                torch.manual_seed(int(seeds.generate_state(1)[0]))
                losses = self.train_step(batch, self._schedule(done))
                self.step += 1
                if self.step % _LOG_EVERY == 1:
                    values = {name: loss.item() for name, loss in losses.items()}
                    accelerator.log(values, self.step)
                    bar.set_postfix_str(" ".join(f"{name.split('/')[1]} {value:.2f}" for name, value in values.items()))
                self.seconds += (self.clock() - clock) * self.train_step.is_warm
                done = self._done()
                bar.set_description(f"step {self.step}", refresh=False)
                bar.update(done - bar.n)

                saves = done >= 1 or self.seconds - saved_at >= options.checkpoint_seconds
                is_due = saves and self.step >= _PREVIEW_GAP * max(self.scores, default=0)
                if accelerator.is_main_process and (is_due or done >= 1 or self.step in _FIRST_PREVIEWS):
                    self._preview()
                if accelerator.is_main_process and saves:
                    saved_at = self.seconds
                    self._save()
                if done >= 1:
                    break
                clock = self.clock()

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
        adversarial = 1 if self.start else min(max(self.step / 400, 4 * done), 1) ** 3
        rates = (not waiting) * share * options.generator_rate, share * options.critic_rate
        return Hyperparameters(*rates, adversarial, average_blend(self.step, options.average))

    def _batches(self, rank: int) -> Dataset[Any]:
        return Batches(self.fitted, self.brushes, self.colourist, self.options, rank)

    def _generator(self, like: torch.nn.Module | None, palettes: int = 1) -> Generator:
        brushes = [(brush.name, brush.id, brush.colour) for brush in self.brushes]
        options, inherited = self.options, self.template.generator.settings if self.template else {}
        settings: dict[str, Any] = {"brushes": brushes, "widths": options.widths, "blocks": options.blocks}
        settings |= {"side": options.side, "palettes": palettes, "highlights": self.colourist.highlights}
        generator = Generator(**inherited | settings)
        if like:  # with other brushes, the layers that read the sketch may not fit, and start afresh
            own = generator.state_dict()
            fitting = {name: weight for name, weight in like.state_dict().items() if weight.shape == own[name].shape}
            checkpoint.restore_weights(generator, own | fitting)
        return generator

    def _train_step(self) -> TrainStep:
        # Every process standardises its critic's features on the same examples.
        batches, device = self._batches(rank=0), self.accelerator.device
        examples = torch.cat([real_pixels(batches[step]) for step in range(4)])
        self.gan_loss = GanLoss(self.options, self.colourist.names, examples.to(device))
        generator = self._generator(self.start.generator if self.start else None)
        objective: Objective = self.gan_loss
        if self.options.keep_shapes:
            freeze_shapes(generator)
            objective = AnchoredLoss(self.gan_loss, generator.to(device), self.options.anchor_weight)
        step = TrainStep(self.accelerator, generator, objective)
        if self.options.compile and device.type == "cuda":
            step.generator = torch.compile(step.generator, dynamic=False)
            self.gan_loss.extractor.compile(dynamic=False)
        return step

    def _painter(self) -> Painter:
        generator = self._generator(self.train_step.average, len(self.bank[0]))
        generator.palette_bank, generator.layout_bank = map(torch.from_numpy, self.bank)
        return Painter(generator, self.enlarger, self.accelerator.device)

    def _restore(self, state: checkpoint.State) -> None:
        parts = self.train_step.parts
        for name, network in parts.items():
            checkpoint.restore_weights(network, state[name])
        for name, optimiser in zip(parts, self.train_step.optimisers, strict=False):
            checkpoint.restore_optimiser(optimiser, state[f"{name}_optimiser"], parts[name], state[name])
        self.step, self.seconds = state["progress"]["step"], state["progress"]["seconds"]
        self.scores = state.get("scores", {})

    def _save(self) -> None:
        parts, optimisers = self.train_step.parts, self.train_step.optimisers
        self._refuse_divergence()
        state: checkpoint.State = {name: network.state_dict() for name, network in parts.items()}
        state |= {f"{name}_optimiser": each.state_dict() for name, each in zip(parts, optimisers, strict=False)}
        state |= {"options": asdict(self.options), "progress": {"step": self.step, "seconds": self.seconds}}
        state |= {"origin": self.origin, "scores": self.scores, "brushes": [*map(asdict, self.brushes)]}
        checkpoint.write_state(self.run / checkpoint.FILE, state | {"least_held_out": self.least_held_out})
        self._save_model()

    def _refuse_divergence(self) -> None:
        if not all(weight.isfinite().all() for weight in self.train_step.average.parameters()):
            raise BotRossError(f"{self.run}: diverged by step {self.step}; the last checkpoint is kept")

    def _preview(self) -> None:
        """Draw the previews, score the model and keep a snapshot of it."""
        self._refuse_divergence()
        painter = self._painter()
        outputs.save_previews(self.run, partial(painter.paint, scale=1), self.data, self.step)
        score = validation.texture_distance(painter, self.data.held_out or self.fitted, self.gan_loss)
        is_best = score <= min(self.scores.values(), default=score)
        self.scores[self.step] = score
        self.accelerator.log({"validation/texture_distance": score}, self.step)
        tqdm.write(f"step {self.step}: {self._scored_on()} score {score:.4f}{', the best so far' * is_best}")
        for folder in [f"snapshots/{self.step:07}", *["best"] * is_best]:
            outputs.save_model(self.run, painter, self._record(), folder)

    def _scored_on(self) -> str:
        return "validation" if self.data.held_out else "training"

    def _save_model(self) -> None:
        outputs.save_model(self.run, self._painter(), self._record())

    def _record(self) -> dict[str, Any]:
        device = self.accelerator.device
        name = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type
        record: dict[str, Any] = {"steps": self.step, "seconds": round(self.seconds), "pairs": len(self.fitted)}
        record |= {"processes": self.accelerator.num_processes, "device": name}
        if self.start:
            record["start_from"] = self.start_name
        if self.step in self.scores and self.data.held_out:
            record["validation"] = {"about": validation.ABOUT, "score": self.scores[self.step], "step": self.step}
        return record | {"options": asdict(self.options)}

    def _finish(self) -> None:
        """Train the enlarger, unless it came trained with the start model or from an earlier end of this run."""
        if not self.enlarger.correction.weight.any():
            options = self.options
            train_enlarger(self.enlarger, self.fitted, options.enlarger_steps, self.accelerator.device, options.seed)
            outputs.share_enlarger(self.run, self.enlarger)
        print(f"The model is in {self.run / 'model'}.")
        if self.scores and (best := min(self.scores, key=self.scores.__getitem__)) != self.step:
            print(f"Step {best} had the best {self._scored_on()} score. That model is in {self.run / 'best'}.")


def batch_loader(batches: Dataset[Any], steps: range, workers: int) -> DataLoader[Any]:
    """Forked workers share the samples' memory. Python's default way to start them would copy it into each."""
    context = "fork" if workers and sys.platform == "linux" else None
    pinned = bool(workers) and torch.cuda.is_available()
    return DataLoader(
        batches, None, sampler=steps, num_workers=workers, pin_memory=pinned, multiprocessing_context=context
    )

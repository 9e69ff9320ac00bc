"""The training loop: it takes steps, and previews and saves the model between them."""

import os
import shutil
import sys
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import broadcast
from torch.utils.data import DataLoader, Dataset
from tqdm.auto import tqdm

from botross.core.errors import BotRossError
from botross.core.files import PARTIAL
from botross.painting.painter import Painter
from botross.train import checkpoint
from botross.train.baselines.recipe import BaselineRecipe
from botross.train.evaluate import validation
from botross.train.options import TrainingOptions
from botross.train.outputs import LOCAL_MODEL, read_record
from botross.train.plan import Data, plan_run
from botross.train.recipe import PainterRecipe, Recipe
from botross.train.schedule import Progress, hyperparameters

_LOG_EVERY = 50


class Trainer:
    """Trains in the folder `run`, going on from its checkpoint if it has one.

    `data` and `classes` are what `load_pairs` takes; `data` may also be ready samples, at the scale of `options.side`.
    `start` is a model to fine-tune, and `start_name` is what the model's card calls it.
    """

    clock = staticmethod(time.monotonic)

    def __init__(
        self,
        run: Path,
        options: TrainingOptions,
        data: Data = None,
        start: Painter | None = None,
        *,
        classes: Path | None = None,
        start_name: str = LOCAL_MODEL,
    ) -> None:
        state = checkpoint.resumable_state(run, checkpoint.FILE)
        self.accelerator = Accelerator(log_with="tensorboard", project_dir=run)
        self.plan = plan_run(run, options, data, start, classes, state)
        self.run, self.options, self.start_name = run, self.plan.options, start_name
        torch.manual_seed(options.seed)
        kind = PainterRecipe if options.method == "botross" else BaselineRecipe
        self.recipe: Recipe = kind(self.plan, self.accelerator)
        self.progress = checkpoint.restore_training(self.recipe.train_step, state) if state else Progress()

    def check(self) -> None:
        """Print what each class covers, and write the sheet of overlays."""
        if self.accelerator.is_main_process:
            print(self.plan.data.report(self.run))
        if self.plan.start and not self.plan.keeps_brushes:
            self.accelerator.print("These are not the start model's brushes, so all layers train and no shape is kept.")

    def train(self) -> None:
        """Train to the end. The averaged model is in `run / "model"` from the first checkpoint on."""
        accelerator, progress = self.accelerator, self.progress
        if not progress.step:
            self.check()
        devices = f"{accelerator.num_processes} x {accelerator.device.type}"
        accelerator.print(f"{len(self.plan.data.fitted)} pairs, {devices}, from step {progress.step}")
        if accelerator.is_main_process:
            for leftover in self.run.glob(f"{PARTIAL}*"):
                shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
        accelerator.init_trackers("logs", {name: str(value) for name, value in asdict(self.options).items()})
        if self._done() < 1:
            self._take_steps()
        else:
            accelerator.print("This run has used its budget. To go on, give more --minutes or --steps.")
        if accelerator.is_main_process:
            if read_record(self.run / "model").get("steps") != progress.step:  # killed after its last checkpoint
                self._save_model("model")
            self.recipe.finish()
            if progress.best_step not in (None, progress.step):
                print(f"Step {progress.best_step} had the best score. That model is in {self.run / 'best'}.")
        accelerator.wait_for_everyone()
        accelerator.end_training()

    def _take_steps(self) -> None:
        accelerator, options, progress = self.accelerator, self.options, self.progress
        train_step = self.recipe.train_step
        rank, on_gpu = accelerator.process_index, accelerator.device.type == "cuda"
        workers = min(14, ((os.cpu_count() or 1) - 1) // accelerator.num_processes) if on_gpu else 0
        loader = batch_loader(self.recipe.batches(rank), range(progress.step, options.steps), workers)
        shape = "{desc}{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
        done, saved_at, clock = self._done(), progress.seconds, self.clock()
        with tqdm(total=1, initial=done, bar_format=shape, disable=not accelerator.is_main_process) as bar:
            for batch in loader:
                # The batch and the noise derive from the seed and the step alone, so a resumed run gets the same.
                torch.manual_seed(int(np.random.SeedSequence([options.seed, rank, progress.step]).generate_state(1)[0]))
                losses = train_step(batch, hyperparameters(options, progress.step, done, self.plan.start is not None))
                progress.step += 1
                if progress.step % _LOG_EVERY == 1:
                    values = {name: loss.item() for name, loss in losses.items()}
                    accelerator.log(values, progress.step)
                    bar.set_postfix_str(" ".join(f"{name.split('/')[1]} {value:.2f}" for name, value in values.items()))
                progress.seconds += (self.clock() - clock) * train_step.is_warm
                done = self._done()
                bar.set_description(f"step {progress.step}", refresh=False)
                bar.update(done - bar.n)

                saves = done >= 1 or progress.seconds - saved_at >= options.checkpoint_seconds
                if accelerator.is_main_process and (done >= 1 or progress.is_preview_due(saves)):
                    self._preview()
                if accelerator.is_main_process and saves:
                    saved_at = progress.seconds
                    self._save()
                if done >= 1:
                    break
                clock = self.clock()

    def _done(self) -> float:
        """The share of the run that is over, by the main process's clock so that all processes stop together."""
        done = self.progress.share_done(self.options)
        if self.accelerator.num_processes == 1:
            return done
        return float(broadcast(torch.tensor(done, dtype=torch.float32, device=self.accelerator.device)))

    def _preview(self) -> None:
        """Draw the previews, score the model and keep a snapshot of it."""
        self._refuse_divergence()
        step = self.progress.previewed = self.progress.step
        if (score := self.recipe.preview(step)) is None:
            return
        self.progress.scores[step] = score
        is_best, split = self.progress.best_step == step, "validation" if self.plan.data.held_out else "training"
        self.accelerator.log({"validation/texture_distance": score}, step)
        tqdm.write(f"step {step}: {split} score {score:.4f}{', the best so far' * is_best}")
        for folder in [f"snapshots/{step:07}", *["best"] * is_best]:
            self._save_model(folder)

    def _save(self) -> None:
        self._refuse_divergence()
        state = checkpoint.training_state(self.recipe.train_step, self.progress) | self.plan.state()
        checkpoint.write_state(self.run / checkpoint.FILE, state)
        self._save_model("model")

    def _save_model(self, folder: str) -> None:
        """With the facts of its training so far, for its card."""
        plan, progress, device = self.plan, self.progress, self.accelerator.device
        name = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type
        record: dict[str, Any] = {"steps": progress.step, "seconds": round(progress.seconds)}
        record |= {"pairs": len(plan.data.fitted), "processes": self.accelerator.num_processes, "device": name}
        if plan.start:
            record["start_from"] = self.start_name
        if plan.data.held_out and (score := progress.scores.get(progress.step)) is not None:
            record["validation"] = {"about": validation.ABOUT, "score": score, "step": progress.step}
        self.recipe.save_model(folder, record | {"options": asdict(self.options)})

    def _refuse_divergence(self) -> None:
        if not all(weight.isfinite().all() for weight in self.recipe.train_step.average.parameters()):
            raise BotRossError(f"{self.run}: diverged by step {self.progress.step}; the last checkpoint is kept")


def batch_loader(batches: Dataset[Any], steps: range, workers: int) -> DataLoader[Any]:
    """Forked workers share the samples' memory. Python's default way to start them would copy it into each."""
    context = "fork" if workers and sys.platform == "linux" else None
    pinned = bool(workers) and torch.cuda.is_available()
    return DataLoader(
        batches, None, sampler=steps, num_workers=workers, pin_memory=pinned, multiprocessing_context=context
    )

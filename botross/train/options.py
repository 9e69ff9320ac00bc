"""What a training run can be told, and the presets."""

from dataclasses import dataclass, replace
from typing import Literal

from botross.core.options import SEEDS, Options, option

Method = Literal["botross", "pix2pix", "l1"]
Preset = Literal["smoke", "cpu", "gpu"]


@dataclass(frozen=True)
class TrainingOptions(Options):
    """A run ends at `steps` or after `minutes` of training, whichever comes first."""

    method: Method = option("botross", "pix2pix and l1 are the baselines.")
    steps: int = option(10_000_000, "Stop at this step, if time is left.", (1, 10**9))
    minutes: float = option(30, "The time budget, over all resumes.", (0.01, 10**6))
    seed: int = option(0, "Another seed is another run.", SEEDS)
    batch: int = option(16, "Pictures a step, for each process.", (1, 4096))
    unpaired: float = 0.5  # the share of a batch's sketches that have no painting
    crop: tuple[int, int] = (320, 256)
    side: int = 388  # paintings are scaled to the area of a square with this side
    widths: tuple[int, ...] = (48, 96, 128, 192, 288)
    blocks: tuple[tuple[int, ...], ...] | None = None  # this and `widths` are as in `Generator`
    backbones: tuple[str, ...] = ("vgg", "dino")  # the frozen networks whose features the critic judges
    generator_rate: float = option(8e-3, "The generator's learning rate.", (0, 1))  # over the root of a layer's fan-in
    critic_rate: float = 8e-4
    feature_weight: float = 1.0
    colour_weight: float = 12.0
    brush_weight: float = 1.0
    stray_weight: float = 30.0  # only with `retouch`
    retouch: bool = False  # mend the scans' flaws, and follow our taste; always on for the fetched paintings
    keep_shapes: bool = option(False, "In fine-tuning, learn only a new manner, and keep the start model's shapes.")
    anchor_weight: float = 300.0  # with `keep_shapes`, the pull towards the start model's pictures
    average: float = 0.999  # the decay of the weights' moving average
    enlarger_steps: int = 3000
    checkpoint_seconds: float = option(120, "The time between checkpoints.", (0, 10**6))
    compile: bool = option(True, "Use torch.compile on CUDA.")

    @property
    def paired(self) -> int:
        return self.batch - int(self.unpaired * self.batch)


@dataclass(frozen=True)
class PolishOptions(Options):
    steps: int = option(900, "Each step paints one whole picture.", (1, 10**9))
    watch: int = 24  # the first steps only gather feature statistics
    rate: float = 3e-4  # divided by the square root of each layer's fan-in
    seed: int = option(0, "Another seed is another run.", SEEDS)
    checkpoint_seconds: float = 120


PRESETS: dict[Preset, TrainingOptions] = {
    "smoke": TrainingOptions(
        steps=12,
        batch=2,
        crop=(64, 48),
        side=84,
        widths=(8, 8, 16, 16, 16),
        backbones=(),
        enlarger_steps=2,
        compile=False,
    ),
    "cpu": TrainingOptions(
        minutes=120,
        batch=4,
        unpaired=0.25,
        crop=(160, 128),
        side=249,
        widths=(24, 48, 96, 128, 192),
        backbones=("resnet",),
        feature_weight=2.0,
        average=0.996,
        enlarger_steps=400,
        compile=False,
    ),
    "gpu": TrainingOptions(
        widths=(32, 64, 128, 192, 288),
        blocks=((96,), (160, 160), (96, 96, 96, 96), (64, 64), (64, 64), (48, 48), (32,)),
    ),
}


def for_fine_tuning(options: TrainingOptions) -> TrainingOptions:
    """`options` for going on from a trained model, with a few pictures: ten minutes on a CPU, less on a GPU."""
    return replace(options, keep_shapes=True, generator_rate=3e-3, minutes=min(options.minutes / 12, 10), average=0.99)


def for_method(options: TrainingOptions, method: Method) -> TrainingOptions:
    """`options` for our own method, or with the size and rates of the pix2pix paper for a baseline."""
    if method == "botross":
        return options
    return replace(options, method=method, unpaired=0, crop=(256, 256), side=388, generator_rate=2e-4, critic_rate=2e-4)

"""How far a run has come, and what follows from that: its learning rates, and when a preview is due."""

from dataclasses import dataclass, field

from botross.train.gan.step import Hyperparameters
from botross.train.optimising import average_blend, rate_share
from botross.train.options import TrainingOptions

_FIRST_PREVIEWS = (30, 100, 300, 1000, 3000)  # pictures change fastest at the start
_PREVIEW_GAP = 1.25  # after those, each is this many times as far into the run, so a long run cannot fill the disk
_CRITIC_ALONE = 0.05  # of a fine-tuning run: a new critic must learn to judge before a trained generator follows it


@dataclass
class Progress:
    step: int = 0
    seconds: float = 0
    scores: dict[int, float] = field(default_factory=dict)  # the validation score at each preview's step
    previewed: int = 0  # the step of the last preview

    def share_done(self, options: TrainingOptions) -> float:
        return min(max(self.step / options.steps, self.seconds / 60 / options.minutes), 1)

    def is_preview_due(self, at_checkpoint: bool) -> bool:
        return self.step in _FIRST_PREVIEWS or (at_checkpoint and self.step >= _PREVIEW_GAP * self.previewed)

    @property
    def best_step(self) -> int | None:
        """Of equal scores, the latest is best."""
        return min(reversed(self.scores), key=self.scores.__getitem__, default=None)


def hyperparameters(options: TrainingOptions, step: int, done: float, is_fine_tuning: bool) -> Hyperparameters:
    """The values for `step`, when the share `done` of the run is over."""
    share = rate_share(step, min(40, options.steps / 4), done)
    waiting = is_fine_tuning and done < _CRITIC_ALONE
    # A new generator learns the colours first; the critic's gradient would drown them.
    adversarial = 1 if is_fine_tuning else min(max(step / 400, 4 * done), 1) ** 3
    rates = (not waiting) * share * options.generator_rate, share * options.critic_rate
    return Hyperparameters(*rates, adversarial, average_blend(step, options.average))

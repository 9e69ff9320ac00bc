"""L-BFGS for pixels.

Unlike torch's, it keeps pixels within 0..1, takes back a bad step, yields after every step, and reads no value
back from the device.
"""

from collections import deque
from collections.abc import Callable, Iterator

import torch

FIRST_STEP = 0.02
LONGEST_STEP = 0.1
"""Root-mean-square changes of the pixels."""
STEP_SCALE = 2.0
"""Multiplies the usual estimate of the inverse curvature, which a few steep directions make too small."""
MEMORY = 40
MEMORY_BYTES = 2**28
TINY = 1e-20

Loss = Callable[[torch.Tensor], torch.Tensor]
Preconditioner = Callable[[torch.Tensor], torch.Tensor]
_Pair = tuple[torch.Tensor, torch.Tensor, torch.Tensor]


def descend(
    loss_of: Loss, pixels: torch.Tensor, precondition: Preconditioner = torch.clone
) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    """Yield the best pixels so far and their loss after each evaluation of `loss_of`, without end.

    `precondition` is the first guess at the inverse curvature, up to a factor. It must be linear and symmetric.
    """
    history: deque[_Pair] = deque(maxlen=min(MEMORY, max(3, MEMORY_BYTES // (2 * pixels.nbytes))))
    loss, gradient_of = _evaluate(loss_of, pixels)
    yield pixels, loss
    gradient, step_limit = gradient_of(), torch.full_like(loss, FIRST_STEP)
    scale = step_limit / _rms(precondition(gradient))
    while True:
        free = torch.where(gradient > 0, pixels > 0, pixels < 1)
        direction = _direction(gradient * free, history, scale, precondition) * free
        length = torch.minimum(_rms(direction), step_limit)
        trial = (pixels - direction * (length / _rms(direction))).clamp(0, 1)
        trial_loss, gradient_of = _evaluate(loss_of, trial)
        better = trial_loss < loss
        step = trial - pixels
        pixels, loss = torch.where(better, trial, pixels), torch.where(better, trial_loss, loss)
        yield pixels, loss

        trial_gradient = gradient_of()
        change = (trial_gradient - gradient) * free
        curvature = _dot(step, change)
        convex = curvature > TINY
        history.append((step, change, torch.where(convex, 1 / curvature, 0)))
        scale = torch.where(convex, STEP_SCALE * curvature / _dot(change, precondition(change)), scale)

        # A step that fails is taken back, but its curvature is kept.
        step_limit = torch.where(better, LONGEST_STEP, length / 2)
        gradient = torch.where(better, trial_gradient, gradient)


def blur_colours(gradient: torch.Tensor) -> torch.Tensor:
    """A preconditioner. VGG's gradient is full of coloured speckle, which a short descent would never clean up."""
    grey = gradient.mean(1, keepdim=True)
    colours = torch.nn.functional.pad(gradient - grey, [1] * 4, "replicate")
    colours = (colours[..., 2:] + colours[..., :-2]).add_(colours[..., 1:-1], alpha=2)
    colours = (colours[..., 2:, :] + colours[..., :-2, :]).add_(colours[..., 1:-1, :], alpha=2)
    return grey.add(colours, alpha=1 / 16)


def _evaluate(loss_of: Loss, pixels: torch.Tensor) -> tuple[torch.Tensor, Callable[[], torch.Tensor]]:
    """The loss, and a function for its gradient, which is half of the work and which the last step does not need."""
    with torch.enable_grad():
        loss = loss_of(pixels := pixels.detach().requires_grad_())
    return loss.detach(), lambda: torch.autograd.grad(loss, pixels)[0].contiguous()


def _direction(
    gradient: torch.Tensor, history: deque[_Pair], scale: torch.Tensor, precondition: Preconditioner
) -> torch.Tensor:
    """The two-loop recursion: the estimated inverse Hessian times `gradient`, which it overwrites."""
    amounts = []
    for step, change, inverse in reversed(history):
        amounts.append(inverse * _dot(step, gradient))
        gradient.addcmul_(change, amounts[-1], value=-1)
    gradient = precondition(gradient).mul_(scale)
    for step, change, inverse in history:
        gradient.addcmul_(step, amounts.pop() - inverse * _dot(change, gradient))
    return gradient


def _dot(first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
    return first.flatten() @ second.flatten()


def _rms(values: torch.Tensor) -> torch.Tensor:
    return values.norm() / values.numel() ** 0.5 + TINY

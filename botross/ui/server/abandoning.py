"""Stopping a network in the middle of its work, once nobody waits for the result."""

from collections.abc import Callable, Mapping, Sequence
from threading import Event
from typing import Any

from torch.overrides import TorchFunctionMode


class AbandonedError(Exception):
    pass


class StopWhenSet(TorchFunctionMode):
    """Within it, this thread's next convolution raises `AbandonedError` once `abandoned` is set."""

    def __init__(self, abandoned: Event) -> None:
        self.abandoned = abandoned

    def __torch_function__(
        self, operation: Callable[..., Any], _: Any, args: Sequence[Any] = (), kwargs: Mapping[str, Any] | None = None
    ) -> Any:
        # Other operations must go through: they include those that restore torch's settings on the way out.
        if operation.__name__ == "conv2d" and self.abandoned.is_set():
            raise AbandonedError
        return operation(*args, **kwargs or {})

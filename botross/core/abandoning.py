"""Stopping work midway, once nobody waits for its result."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import Any

from torch.overrides import TorchFunctionMode

_abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)


class AbandonedError(Exception):
    pass


@contextmanager
def stopping_when(abandoned: Event) -> Iterator[None]:
    """Once the event is set, this thread's next convolution or call of `stop_if_abandoned` raises `AbandonedError`."""
    token = _abandoned.set(abandoned)
    try:
        with _CheckBeforeConvolutions():
            yield
    finally:
        _abandoned.reset(token)


def stop_if_abandoned() -> None:
    if (abandoned := _abandoned.get()) and abandoned.is_set():
        raise AbandonedError


class _CheckBeforeConvolutions(TorchFunctionMode):
    def __torch_function__(
        self, operation: Callable[..., Any], _: Any, args: Sequence[Any] = (), kwargs: Mapping[str, Any] | None = None
    ) -> Any:
        # Other operations must go through: they include those that restore torch's settings on the way out.
        if operation.__name__ == "conv2d":
            stop_if_abandoned()
        return operation(*args, **kwargs or {})

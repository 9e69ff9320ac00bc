"""Showing a BotRossError to the visitor. Gradio hides the text of any exception but its own."""

import functools
import html
import inspect
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, cast

import gradio as gr

from botross.core.errors import BotRossError
from botross.ui.server.uploads import for_visitor


def toast_text(error: BotRossError) -> str:
    """Gradio shows a message as HTML, and it may quote a file name."""
    return html.escape(for_visitor(error), quote=False)


@contextmanager
def shown_to_visitor() -> Iterator[None]:
    try:
        yield
    except BotRossError as error:
        raise gr.Error(toast_text(error), print_exception=False) from None


def friendly[Handler: Callable[..., Any]](handler: Handler) -> Handler:
    """Decorate an event handler, plain or generator, so that the visitor sees a BotRossError's message."""
    return run_within(shown_to_visitor, handler)


def run_within[Handler: Callable[..., Any]](
    context: Callable[[], AbstractContextManager[None]],
    handler: Handler,
    after_yield: Callable[[], None] = lambda: None,
) -> Handler:
    """`handler`, run inside `context()`. A generator stays a generator, which is how Gradio knows to stream it."""

    def call(*args: Any, **kwargs: Any) -> Any:
        with context():
            return handler(*args, **kwargs)

    def iterate(*args: Any, **kwargs: Any) -> Iterator[Any]:
        with context():
            for step in handler(*args, **kwargs):
                yield step
                after_yield()

    return cast(Handler, functools.wraps(handler)(iterate if inspect.isgeneratorfunction(handler) else call))

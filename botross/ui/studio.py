"""What the tabs share: the painter, error messages, uploads, and passing pictures to one another.

A tab is a module `botross.ui.<name>_tab` whose `build(studio)` lays it out inside its `gr.Tab`:

    def build(studio: Studio) -> None:
        intro("One sentence on what this tab does.")
        photo = picture_input("Photo", value=example)
        result, go = gr.Image(interactive=False, type="filepath", image_mode=None), gr.Button("Go")
        studio.receive(photo)        # pictures sent from other tabs land here
        studio.send_buttons(result)  # one button for each other tab
        gr.on([studio.arrival, go.click], friendly(work), photo, result, concurrency_id=HEAVY_JOBS)
"""

import functools
import html
import inspect
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import gradio as gr
from gradio.components import Component
from gradio.utils import get_upload_folder
from PIL import Image

from botross.core.errors import BotRossError
from botross.core.images import ImageSource, decode_image, load_image

if TYPE_CHECKING:
    from botross.painting.painter import Painter

HEAVY_JOBS = "heavy"
"""The `concurrency_id` of every job that takes seconds, so that one runs at a time and strokes stay quick."""

MAX_SHOWN_SIDE = 2048
"""Pictures are shrunk to this when they are sent to another tab or converted for the browser."""

_BROWSERS_CANNOT_SHOW = {".heic", ".heif", ".hif", ".tif", ".tiff"}

Handler = TypeVar("Handler", bound=Callable[..., Any])
Trigger = Callable[..., Any]
"""An event listener such as `button.click`."""


@dataclass(frozen=True)
class _Route:
    trigger: Trigger
    to: str
    get_picture: Callable[[Any], ImageSource | None]
    source: Component
    button: gr.Button | None = None


class Studio:
    """One per app. `build_app` hands it to each tab in turn."""

    def __init__(self, tabs: Sequence[str], model: str | None = None) -> None:
        self.tabs = tuple(tabs)
        self.model = model
        self._painter: Painter | None = None
        self._loading = threading.Lock()
        self._current = ""
        self._arrivals: dict[str, gr.State] = {}
        self._inboxes: dict[str, tuple[Component, Callable[[Image.Image], Any], str]] = {}
        self._routes: list[_Route] = []

    @property
    def painter(self) -> "Painter":
        """Loaded on first use. Do not touch it while building a tab: importing torch takes seconds."""
        with self._loading:
            if self._painter is None:
                from botross.painting.painter import Painter

                self._painter = Painter.from_pretrained(self.model)
            return self._painter

    @property
    def arrival(self) -> Trigger:
        """Fires on a visitor's first look at this tab, and again after each picture that is sent to it."""
        return self._arrivals[self._current].change

    def receive(
        self,
        inbox: Component,
        convert: Callable[[Image.Image], Any] = lambda picture: picture,
        anchor: str = "masthead",
    ) -> None:
        """Make `convert(picture)` the value of `inbox` whenever another tab sends this one a picture.

        The page then scrolls to the element whose id is `anchor`.
        """
        self._inboxes[self._current] = (inbox, convert, anchor)

    def send(
        self, trigger: Trigger, to: str, source: Component, get_picture: Callable[[Any], ImageSource | None]
    ) -> None:
        """On `trigger`, hand `get_picture(value of source)` to the tab `to` and show that tab."""
        self._routes.append(_Route(trigger, to, get_picture, source))

    def send_buttons(
        self, source: Component, get_picture: Callable[[Any], ImageSource | None] = lambda value: value
    ) -> None:
        """A row of buttons that send the picture in `source` to each other tab that receives pictures."""
        with gr.Row(elem_classes="send-row"):
            for to in self.tabs:
                if to != self._current:
                    button = gr.Button(f"Send to {to.title()}", size="sm", min_width=90)
                    self._routes.append(_Route(button.click, to, get_picture, source, button))

    @contextmanager
    def tab(self, name: str, app: gr.Blocks) -> Iterator[None]:
        """Open the tab `name`; what is built inside the block belongs to it."""
        self._current = name
        with gr.Tab(name.title(), id=name, elem_id=name) as tab:
            arrivals = self._arrivals[name] = gr.State(0)
            # A State's `change` fires only if the value differs, so later looks start nothing.
            look = app.load if name == self.tabs[0] else tab.select
            look(lambda count: max(count, 1), arrivals, arrivals, concurrency_limit=None, api_visibility="private")
            yield

    def connect(self, tabs: gr.Tabs) -> None:
        """Wire senders to receivers, once every tab exists."""
        for route in self._routes:
            if route.to in self._inboxes:
                self._connect(route, tabs)
            elif route.button:
                route.button.visible = False

    def _connect(self, route: _Route, tabs: gr.Tabs) -> None:
        inbox, convert, anchor = self._inboxes[route.to]
        arrivals = self._arrivals[route.to]

        @friendly
        def deliver(value: Any, count: int) -> tuple[Any, int, gr.Tabs]:
            picture = route.get_picture(value)
            if picture is None:
                raise BotRossError("There is no picture to send yet.")
            return convert(load_image(picture, max_side=MAX_SHOWN_SIDE)), count + 1, gr.Tabs(selected=route.to)

        delivered = route.trigger(
            deliver,
            [route.source, arrivals],
            [inbox, arrivals, tabs],
            show_progress="minimal",
            show_progress_on=route.source,
            api_visibility="private",
        )
        scroll = f"document.getElementById('{anchor}')?.scrollIntoView()"
        delivered.success(None, js=f"() => {{ setTimeout(() => {scroll}, 300); }}")  # once the tab is laid out


def for_visitor(error: BotRossError) -> str:
    """The error's text, with an upload called by its own name rather than by its place on the server."""
    return re.sub(re.escape(str(Path(get_upload_folder()).resolve())) + r"[/\\]\w+[/\\]", "", str(error))


@contextmanager
def _shown_to_visitor() -> Iterator[None]:
    try:
        yield
    except BotRossError as error:
        # Gradio shows the message as HTML, and it may quote a file name.
        raise gr.Error(html.escape(for_visitor(error), quote=False), print_exception=False) from None


def friendly(handler: Handler) -> Handler:
    """Decorate an event handler, plain or generator, so that the visitor sees a BotRossError's message."""

    def call(*args: Any, **kwargs: Any) -> Any:
        with _shown_to_visitor():
            return handler(*args, **kwargs)

    def iterate(*args: Any, **kwargs: Any) -> Iterator[Any]:
        with _shown_to_visitor():
            yield from handler(*args, **kwargs)

    return cast(Handler, functools.wraps(handler)(iterate if inspect.isgeneratorfunction(handler) else call))


def uploaded_file(path: str) -> Path:
    """`path` if it lies among the uploads. For paths that reach us without passing through a Gradio component."""
    file = Path(path).resolve()
    if not file.is_relative_to(Path(get_upload_folder()).resolve()):
        raise BotRossError("That file was not uploaded here.")
    return file


def intro(sentence: str) -> None:
    """The line at the top of a tab that says what it does."""
    gr.Markdown(sentence, elem_classes="intro")


def picture_input(label: str, **options: Any) -> gr.Image:
    """A `gr.Image` whose handlers get the path of the file as uploaded (or None), to read with `load_image`.

    A file that cannot be read is named and dropped on upload. HEIC and TIFF, which most browsers cannot show,
    are swapped for what `load_image` makes of them.
    """
    picture = gr.Image(label=label, type="filepath", image_mode=None, format="png", sources=["upload"], **options)

    @friendly
    def check(upload: dict[str, Any]) -> Any:
        file = uploaded_file(upload["path"])
        if file.suffix.lower() in _BROWSERS_CANNOT_SHOW:
            return load_image(file, max_side=MAX_SHOWN_SIDE)
        decode_image(file, min_side=64)
        return gr.skip()

    # Gradio's own preprocessing would fail on a bad file first, and without a message.
    checked = picture.upload(check, picture, picture, preprocess=False, api_visibility="private")
    checked.failure(lambda: None, None, picture, api_visibility="private")
    return picture

"""What the tabs share: the painter, and passing pictures to one another.

A tab is a module `botross.ui.<name>.tab` whose `build(studio)` lays it out inside its `gr.Tab`:

    def build(studio: Studio) -> None:
        intro("One sentence on what this tab does.")
        photo = picture_input("Photo", value=example).box
        result, go = gr.Image(interactive=False, type="filepath", image_mode=None), gr.Button("Go")
        studio.receive(photo)                # every tab takes pictures from the others
        studio.send_buttons(result, result)  # one button for each other tab
        gr.on([studio.arrival, go.click], job(work), photo, result, concurrency_id=PICTURE_QUEUE)
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import gradio as gr
from gradio.components import Component
from PIL import Image
from starlette.routing import Route

from botross.core.brushes import Brush
from botross.core.errors import BotRossError
from botross.core.images import ImageSource, load_image
from botross.painting.bundled import bundled_brushes
from botross.ui.server.jobs import job
from botross.ui.server.limits import PICTURE_QUEUE
from botross.ui.server.uploads import saved_picture

if TYPE_CHECKING:
    from botross.painting.painter import Painter

QUIET: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden"}
"""Options for an event that is hidden from the API and shows no progress."""

MAX_SHOWN_SIDE = 2048
"""Pictures are shrunk to this when they are sent to another tab or converted for the browser."""

Trigger = Callable[..., Any]
"""An event listener such as `button.click`."""


_as_file = partial(saved_picture, name="sent.png")


@dataclass(frozen=True)
class _Delivery:
    trigger: Trigger
    to: str
    get_picture: Callable[..., ImageSource | None]
    inputs: Sequence[Component]
    shown: Component


@dataclass(frozen=True)
class ThemeOffer:
    """On `trigger`, a later tab takes the collection that `theme` holds, and is shown."""

    trigger: Trigger
    theme: gr.State


class Studio:
    """One per app. `build_app` hands it to each tab in turn."""

    def __init__(self, tabs: Sequence[str], model: str | None = None) -> None:
        self.tabs = tuple(tabs)
        self.model = model
        # Gradio's menu takes in tabs that do not fit before the font loads, and then leaves them no room to return.
        self.strip = gr.Tabs(elem_id="tabs", overflow_behavior="wrap", render=False)
        self.current = ""
        """The tab that is being built."""
        self.theme_offer: ThemeOffer | None = None
        self.http_routes: list[Route] = []
        """What a tab's own script calls, apart from Gradio's events."""
        self.fetches: gr.State | None = None
        """Changes when the visitor has fetched the paintings, in whichever tab."""
        self._painter: Painter | None = None
        self._loading = threading.Lock()
        # Inside a tab, a State that changed before the tab was first shown would fire `change` again when it is.
        self._arrivals = {name: gr.State(0) for name in self.tabs}
        self._inboxes: dict[str, tuple[Component, Callable[[Image.Image], Any]]] = {}
        self._deliveries: list[_Delivery] = []

    @property
    def painter(self) -> "Painter":
        """Loaded on first use. Do not touch it while building a tab: importing torch takes seconds."""
        with self._loading:
            if self._painter is None:
                from botross.painting.painter import Painter

                self._painter = Painter.from_pretrained(self.model)
            return self._painter

    @property
    def brushes(self) -> Sequence[Brush]:
        """The painter's. The bundled one's are read from its config, so that the page need not wait for torch."""
        return self.painter.brushes if self.model else bundled_brushes()

    @property
    def arrival(self) -> Trigger:
        """Fires on a visitor's first look at this tab, and again after each picture that is sent to it."""
        return self._arrivals[self.current].change

    def receive(self, inbox: Component, convert: Callable[[Image.Image], Any] = _as_file) -> None:
        """Make `convert(picture)` the value of `inbox` whenever another tab sends this one a picture."""
        self._inboxes[self.current] = (inbox, convert)

    @property
    def others(self) -> list[str]:
        """The tabs that this one can send a picture to."""
        return [name for name in self.tabs if name != self.current]

    def send_events(
        self, page: gr.HTML, inputs: Sequence[Component], get_picture: Callable[..., ImageSource | None]
    ) -> None:
        """When the script of `page` triggers one of `event_names`, hand `get_picture(*inputs)` to that tab."""
        for to, event in self.event_names.items():
            self._deliveries.append(_Delivery(getattr(page, event), to, get_picture, inputs, page))

    @property
    def event_names(self) -> dict[str, str]:
        """By tab. Gradio knows a script's events by finding their names in its text."""
        return {name: f"to_{name}" for name in self.others}

    def send_buttons(self, file: Component, shown: Component) -> None:
        """A row of buttons that send the picture in `file` to each other tab. The wait shows on `shown`."""
        with gr.Row(elem_classes="send-row"):
            for to in self.others:
                button = gr.Button(f"Send to {to.title()}", size="sm", min_width=90)
                self._deliveries.append(_Delivery(button.click, to, lambda path: path, [file], shown))

    @contextmanager
    def tab(self, name: str, app: gr.Blocks) -> Iterator[None]:
        """Open the tab `name`; what is built inside the block belongs to it."""
        self.current = name
        with gr.Tab(name.title(), id=name, elem_id=name) as tab:
            arrivals = self._arrivals[name]
            # A State's `change` fires only if the value differs, so later looks start nothing.
            look = app.load if name == self.tabs[0] else tab.select
            look(lambda count: max(count, 1), arrivals, arrivals, concurrency_limit=None, api_visibility="private")
            yield

    def connect(self) -> None:
        """Wire senders to receivers, once every tab exists."""
        for delivery in self._deliveries:
            self._connect(delivery)

    def _connect(self, delivery: _Delivery) -> None:
        inbox, convert = self._inboxes[delivery.to]
        arrivals = self._arrivals[delivery.to]

        @job
        def deliver(count: int, *values: Any) -> tuple[Any, int, gr.Tabs]:
            picture = delivery.get_picture(*values)
            if picture is None:
                raise BotRossError("There is no picture to send yet.")
            return convert(load_image(picture, max_side=MAX_SHOWN_SIDE)), count + 1, gr.Tabs(selected=delivery.to)

        delivered = delivery.trigger(
            deliver,
            [arrivals, *delivery.inputs],
            [inbox, arrivals, self.strip],
            show_progress="minimal",
            show_progress_on=delivery.shown,
            concurrency_id=PICTURE_QUEUE,
            api_visibility="private",
        )
        # Once the tab is laid out. In a Space it is the body that scrolls, which `scrollTo` would not move.
        scroll = "() => { setTimeout(() => document.getElementById('masthead').scrollIntoView(), 300); }"
        delivered.success(None, js=scroll, **QUIET)


def intro(sentence: str) -> None:
    """The line at the top of a tab that says what it does."""
    gr.Markdown(sentence, elem_classes="intro")

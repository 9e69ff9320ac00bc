"""Answers the pad. It keeps nothing about a visitor: each request brings its sketch, seed and palette."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image
from pydantic import TypeAdapter, ValidationError

from botross.core.brushes import BRUSHES, Labels, draw_labels
from botross.core.errors import BotRossError
from botross.core.images import ImageSource, data_url, load_image
from botross.data.examples import list_examples
from botross.painting.sketches.reading import NotASketchError, read_sketch
from botross.ui.paint.pad_messages import Message, PaintRequest, PaletteRequest, Take, pack_sketch
from botross.ui.self_painted import OPENING_SCENE
from botross.ui.server.limits import BusyError
from botross.ui.server.scheduler import Kind, Scheduler
from botross.ui.server.uploads import for_visitor, uploaded_file
from botross.ui.shared.studio import Studio

MOOD_PICTURE_SIDE = 128
SWATCH_BRUSHES = ("sky", "mountain", "leafy", "grass")


class PadServer:
    def __init__(self, studio: Studio) -> None:
        self.studio = studio
        # The bundled painter has the standard brushes, so the page need not wait for it to load.
        self.brushes = studio.painter.brushes if studio.model else BRUSHES
        examples = sorted(list_examples("sketches"), key=lambda scene: scene.path.stem != OPENING_SCENE)
        self.scenes = [(scene.title, read_sketch(scene.path, self.brushes)) for scene in examples]
        self._scheduler = Scheduler()
        self._actions: dict[str, tuple[Kind, Any, Callable[[Any], Any]]] = {
            "palette": ("quick", PaletteRequest, self._palette),
            "scene": ("quick", int, lambda index: pack_sketch(self.scenes[index % len(self.scenes)][1])),
            "surprise": ("quick", Take, self._surprise),
            "moods": ("quick", Take, self._moods),
            "paint": ("stroke", PaintRequest, lambda request: data_url(self.render(request))),
            "preview": ("preview", PaintRequest, lambda request: data_url(self.render(request))),
            "download": ("file", PaintRequest, lambda request: data_url(self.enlarged(request), "png")),
            "sketch": ("file", str, lambda path: pack_sketch(read_sketch(uploaded_file(path), self.brushes))),
            "photo": ("file", str, lambda path: pack_sketch(self._blobify(uploaded_file(path)))),
            "mood": ("file", str, _mood_picture),
        }

    async def answer(self, sent: Any) -> dict[str, Any]:
        """A `Message` -> `{result}` or `{error, busy}`. Gradio would not pass an exception on to the page."""
        try:
            message = Message.model_validate(sent)
            if message.action not in self._actions:
                raise BotRossError("The pad has no such action.")
            kind, form, act = self._actions[message.action]

            def work() -> Any:
                return act(TypeAdapter(form).validate_python(message.request))

            return {"result": await self._scheduler.run(kind, work, message.visitor)}
        except ValidationError as error:
            return {"error": f"The request is not valid: {error.errors()[0]['msg']}."}
        except NotASketchError:
            return {"error": "That looks like a photograph, not a sketch. Use “Start from a photo”."}
        except BotRossError as error:
            return {"error": for_visitor(error), "busy": isinstance(error, BusyError)}

    def render(self, request: PaintRequest) -> Image.Image:
        if len(request.palette) != len(self.brushes):
            raise BotRossError("The palette does not match this painter's brushes.")
        labels, palette = request.sketch.labels(self.brushes), np.array(request.palette, np.float32)
        return self.studio.painter.render(labels, palette, seed=request.seed)

    def enlarged(self, request: PaintRequest) -> Image.Image:
        return self.studio.painter.enlarge(self.render(request))

    def sketch_of(self, picture: ImageSource) -> Labels:
        """The picture itself if it is a sketch; otherwise what the segmenter sees in it."""
        try:
            return read_sketch(picture, self.brushes)
        except BotRossError:
            return self._blobify(picture)

    def _blobify(self, picture: ImageSource) -> Labels:
        from botross.core.segmenter import blobify

        # By way of colours, so that a painter with other brushes gets its nearest ones.
        return read_sketch(blobify(picture), self.brushes)

    def _palette(self, request: PaletteRequest) -> list[Any]:
        mood = request.picture or request.mood
        labels = request.sketch.labels(self.brushes)
        palette = self.studio.painter.choose_palette(labels, mood=mood, seed=request.seed, colours=request.colours)
        return palette.tolist()

    def _surprise(self, take: Take) -> dict[str, Any]:
        from botross.painting.sketches.compose import compose_sketch

        labels = compose_sketch(take.seed, size=(take.sketch.width, take.sketch.height))
        return pack_sketch(read_sketch(draw_labels(labels), self.brushes))

    def _moods(self, take: Take) -> dict[str, list[Any]]:
        """Each mood's name, with a few of its colours for its button."""
        painter, labels = self.studio.painter, take.sketch.labels(self.brushes)
        rows = [row for row, brush in enumerate(self.brushes) if brush.name in SWATCH_BRUSHES]
        return {
            mood: painter.choose_palette(labels, mood=mood, seed=take.seed)[rows].mean(axis=1).tolist()
            for mood in painter.moods
        }


def _mood_picture(path: str) -> str:
    """Small enough for the page to keep, and to send back with each request for a palette."""
    return data_url(load_image(uploaded_file(path), max_side=MOOD_PICTURE_SIDE), "png")

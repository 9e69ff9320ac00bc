"""Answers the pad, at POST /gradio_api/pad/ACTION. It keeps nothing about a visitor: each request brings its work."""

import asyncio
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from pydantic import TypeAdapter, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from botross.core.brushes import Labels, is_landscape
from botross.core.errors import BotRossError
from botross.core.images import ImageSource, data_url, load_image, save_image
from botross.data.examples import list_examples
from botross.painting.colours.palettes import Palette
from botross.sketches.interpreting import interpret_sketch
from botross.sketches.reading import NotASketchError, read_sketch
from botross.ui.paint.pad_messages import (
    CANVAS,
    DownloadRequest,
    Look,
    ReplayRequest,
    Surprise,
    Work,
    on_canvas,
    pack_sketch,
)
from botross.ui.self_painted import OPENING_SCENE
from botross.ui.server.limits import BusyError
from botross.ui.server.scheduler import Kind, Scheduler
from botross.ui.server.uploads import for_visitor, uploaded_file
from botross.ui.shared.studio import Studio

MOOD_PICTURE_SIDE = 128
SAMPLE_SCENES = 4
SHARP_SCALE = 4
SHORT_LINE, LONG_LINE = 2, 5  # visitors who wait for a picture
SWATCH_BRUSHES = ("sky", "mountain", "leafy", "grass")
MEDIA_TYPES = {"png": "image/png", "jpg": "image/jpeg", "mp4": "video/mp4", "webm": "video/webm"}


class PadServer:
    def __init__(self, studio: Studio) -> None:
        self.studio = studio
        self.brushes = studio.brushes
        self.scenes = self._starter_scenes()
        self.route = Route("/gradio_api/pad/{action}", self._serve, methods=["POST"])
        self._scheduler = Scheduler()
        actions: dict[str, tuple[Kind, Any, Callable[[Any], Any]]] = {
            "scene": ("quick", int, self._scene),
            "surprise": ("quick", Surprise, self._surprise),
            "moods": ("quick", None, self._moods),
            "paint": ("stroke", Work, lambda work: self._live_picture(work, self._affordable_zoom())),
            "full": ("full", Work, self._live_picture),
            "preview": ("preview", Work, self._live_picture),
            "sharp": ("sharp", Work, self._sharp_picture),
            "share": ("file", Work, self._sharp_picture),
            "download": ("file", DownloadRequest, self._download),
            "replay": ("replay", ReplayRequest, self._replay),
            "read-start": ("file", str, lambda path: self.read(uploaded_file(path))),
            "read-mood": ("file", str, _mood_picture),
        }
        self._actions = {name: (kind, TypeAdapter(form), act) for name, (kind, form, act) in actions.items()}

    async def answer(self, action: str, body: bytes, visitor: str) -> Response:
        """JSON or a file. A refusal is `{error}`, with status 429 if it may be tried again."""
        try:
            if action not in self._actions:
                raise BotRossError("The pad has no such action.")
            kind, form, act = self._actions[action]
            result = await self._scheduler.run(kind, lambda: act(form.validate_json(body)), visitor)
        except ValidationError as error:
            return JSONResponse({"error": f"The request is not valid: {error.errors()[0]['msg']}."}, 400)
        except BotRossError as error:
            return JSONResponse({"error": for_visitor(error)}, 429 if isinstance(error, BusyError) else 400)
        return result if isinstance(result, Response) else JSONResponse(result)

    def paint(self, work: Work, scale: int) -> Image.Image:
        painter, labels, seed = self.studio.painter, work.labels(self.brushes), work.look.seed
        picture = painter.render(labels, self._palettes(labels, work.look)[1], seed=seed)
        return painter.at_scale(picture, labels, scale, seed=seed)

    def read(self, picture: ImageSource) -> dict[str, Any]:
        """A sketch, a drawing or a photo as the pad's sketch, and whether that is a guess."""
        try:
            labels, guessed = interpret_sketch(picture, self.brushes)
        except NotASketchError:
            if not is_landscape(self.brushes):
                raise
            from botross.core.segmenter import blobify

            # By way of colours, so that a painter that lacks some brushes gets its nearest ones.
            labels, guessed = read_sketch(blobify(picture), self.brushes), True
        return {"sketch": pack_sketch(on_canvas(labels)), "guessed": guessed}

    async def _serve(self, request: Request) -> Response:
        answering = self.answer(
            request.path_params["action"], await request.body(), request.headers.get("x-visitor", "")
        )
        # The body has been read, so all that can still be received is that the visitor has hung up.
        reply, left = asyncio.create_task(answering), asyncio.ensure_future(request.receive())
        done, unfinished = await asyncio.wait([reply, left], return_when=asyncio.FIRST_COMPLETED)
        for task in unfinished:
            task.cancel()
        return reply.result() if reply in done else Response(status_code=204)

    def _palettes(self, labels: Labels, look: Look) -> tuple[Palette, Palette]:
        """The take's own palette, and the same with the visitor's colours."""
        painter, rows = self.studio.painter, look.palette or [None] * len(self.brushes)
        if len(rows) != len(self.brushes):
            raise BotRossError("The palette does not match this painter's brushes.")
        if None in rows:
            chosen = painter.choose_palette(labels, mood=look.picture or look.mood, seed=look.seed)
            rows = [held or new for held, new in zip(rows, chosen, strict=True)]
        palette = np.array(rows, np.float32)
        return palette, painter.colourist.recoloured(palette, look.colours).clip(0, 1)

    def _affordable_zoom(self) -> float:
        """The more visitors wait, the smaller and quicker the draft that answers a stroke."""
        if self._scheduler.count_waiting("stroke") >= LONG_LINE:
            return 0.3
        return 0.5 if self._scheduler.count_waiting("stroke", "full") >= SHORT_LINE else 1

    def _live_picture(self, work: Work, zoom: float = 1) -> dict[str, Any]:
        labels = work.labels(self.brushes)
        held, coloured = self._palettes(labels, work.look)
        picture = self.studio.painter.render(labels, coloured, seed=work.look.seed, zoom=zoom)
        understood = pack_sketch(labels) if work.marks else None
        return {"picture": data_url(picture), "understood": understood, "palette": held.tolist(), "zoom": zoom}

    def _sharp_picture(self, work: Work) -> Response:
        return _file_response("jpg", partial(save_image, self.paint(work, SHARP_SCALE)))

    def _download(self, request: DownloadRequest) -> Response:
        return _file_response(request.format, partial(save_image, self.paint(request, request.scale)))

    def _replay(self, request: ReplayRequest) -> Response:
        painter, labels = self.studio.painter, request.labels(self.brushes)
        from botross.painting.replay.clip import make_replay

        replay = make_replay(
            painter, labels, self._palettes(labels, request.look)[1], seed=request.look.seed, scale=SHARP_SCALE
        )
        return _file_response(request.format, replay.save)

    def _starter_scenes(self) -> list[tuple[str, Labels]]:
        """Their titles and sketches. The pad opens on the first."""
        if not is_landscape(self.brushes):
            return [(f"Sample {seed + 1}", self._sample(seed, CANVAS)) for seed in range(SAMPLE_SCENES)]
        examples = sorted(list_examples("sketches"), key=lambda scene: scene.path.stem != OPENING_SCENE)
        return [(scene.title, on_canvas(read_sketch(scene.path, self.brushes))) for scene in examples]

    def _sample(self, seed: int, size: tuple[int, int]) -> Labels:
        painter = self.studio.painter
        from botross.painting.samples import sample_sketch

        return on_canvas(sample_sketch(painter, seed, size))

    def _scene(self, index: int) -> dict[str, Any]:
        return {"sketch": pack_sketch(self.scenes[index % len(self.scenes)][1])}

    def _surprise(self, request: Surprise) -> dict[str, Any]:
        return {"sketch": pack_sketch(self._sample(request.seed, (request.width, request.height)))}

    def _moods(self, _: None) -> dict[str, list[Any]]:
        """Each mood's name, with a few of its colours for its button."""
        painter, labels = self.studio.painter, self.scenes[0][1]
        rows = [row for row, brush in enumerate(self.brushes) if brush.name in SWATCH_BRUSHES] or [0, -1]
        return {mood: painter.choose_palette(labels, mood=mood)[rows].mean(axis=1).tolist() for mood in painter.moods}


def _file_response(suffix: str, save: Callable[[Path], None]) -> Response:
    with tempfile.TemporaryDirectory() as folder:
        save(file := Path(folder, f"painting.{suffix}"))
        return Response(file.read_bytes(), media_type=MEDIA_TYPES[suffix])


def _mood_picture(path: str) -> str:
    """Small enough for the page to keep, and to send back with each request."""
    return data_url(load_image(uploaded_file(path), max_side=MOOD_PICTURE_SIDE), "png")

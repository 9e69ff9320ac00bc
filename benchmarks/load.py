"""Many visitors drawing at once, while one more runs style transfers and another makes collages.

python -m benchmarks.load [--seconds 120] [--visitors 40] [--alone]

It starts the app on loopback and talks to it as the pad's script does. A stroke is timed from its end to the first
picture that shows it, so a "busy" answer only lengthens the wait. That picture may be a draft, so the wait for the full
one is timed too, whenever the visitor looks for long. It fails on any error, or a picture gone astray.
"""

import asyncio
import base64
import contextlib
import csv
import io
import json
import math
import os
import random
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import httpx
import numpy as np
import psutil
import typer
from gradio_client import Client, handle_file
from PIL import Image

from benchmarks.stroke import running_app
from botross.core.brushes import BRUSH_IDS, draw_labels
from botross.core.images import load_image
from botross.painting.colours.moods import MOODS
from botross.painting.painter import Painter
from botross.sketches.compose import compose_sketch
from botross.ui.paint.pad_messages import CANVAS, Sketch, Work, on_canvas, pack_sketch
from botross.ui.server.scheduler import OPTIONAL

PREVIEW_SECONDS, REFUSED_PREVIEW_SECONDS, PAUSE_SECONDS = 0.4, 3, 2  # as in easel.js
KEPT_STROKES = 4
STROKE_BRUSHES = ("cloud", "pine", "leafy", "bush", "rock", "cabin", "lake", "path")
STROKE, BETWEEN, LOOK = (0.3, 1.2), (0.3, 1.5), (3, 6)
"""Ranges of seconds: a stroke, the gap before the next one, and the longer look that follows one in five."""
FILE_SECONDS = 20
"""In place of the app's half hour, so that a short run shows the files level off."""
SAMPLES = 12
CHECKED_PICTURES = 200


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    seconds: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    errors: list[str] = field(default_factory=list)

    def check(self, what: str, own: bool) -> None:
        self.counts[f"{what} checked"] += 1
        if not own:
            self.errors.append(f"{what}: one was not the visitor's own")


@dataclass(frozen=True, eq=False)
class Wanted:
    marks: list[dict[str, Any]]
    is_preview: bool = False
    since: float = field(default_factory=time.monotonic)


class Visitor:
    """A hand that draws, and the requests that the `Easel` in easel.js makes for it."""

    def __init__(self, number: int, http: httpx.AsyncClient, tally: Tally) -> None:
        self.http, self.tally = http, tally
        self.chance, self.scene = random.Random(number), on_canvas(compose_sketch(number, size=CANVAS))
        self.sketch = pack_sketch(self.scene)
        self.look: dict[str, Any] = {"seed": number, "mood": list(MOODS)[number % len(MOODS)]}
        self.wanted = self.asked = Wanted([])
        self.answered: list[tuple[dict[str, Any], dict[str, Any]]] = []  # requests for pictures, and their replies
        self.unanswered: list[float] = []
        self.painting = False
        self.preview: asyncio.Task[httpx.Response] | None = None
        self.replacing: asyncio.Task[None] | None = None
        self.full_at = math.inf  # when the latest stroke's full picture came
        self.tasks: set[asyncio.Task[None]] = set()

    async def arrive(self) -> None:
        reply = (await self.ask("paint", self.work(self.wanted))).json()
        self.look["palette"] = reply["palette"]
        await self.ask("moods", None)

    async def draw(self, until: float) -> None:
        await asyncio.sleep(self.chance.uniform(0, 2))
        while time.monotonic() < until:
            # Only the latest strokes are kept, so that the pictures can still be told apart by their scenes.
            earlier, brush = self.wanted.marks[1 - KEPT_STROKES :], self.chance.choice(STROKE_BRUSHES)
            points = [[self.chance.randrange(side) for side in CANVAS]]
            for _ in range(round(self.chance.uniform(*STROKE) / 0.1)):
                points = [*points, [at + self.chance.randint(-20, 20) for at in points[-1]]]
                marks = [*earlier, {"brush": BRUSH_IDS[brush], "width": 16, "points": points}]
                self.update(Wanted(marks, is_preview=True))
                await asyncio.sleep(0.1)
            self.update(Wanted(marks))
            self.unanswered.append(self.wanted.since)
            looking = self.chance.random() < 0.2
            await asyncio.sleep(self.chance.uniform(*(LOOK if looking else BETWEEN)))
            if looking:
                self.tally.seconds["full picture"].append(self.full_at - self.wanted.since)
            if looking and self.chance.random() < 0.2:
                self.start(self.upload())
        while self.unanswered and self.tasks:
            await asyncio.sleep(0.1)
        self.tally.seconds["stroke"] += [math.inf] * len(self.unanswered)

    async def upload(self) -> None:
        """Everyone's file has the same name."""
        draw_labels(self.scene).save(file := io.BytesIO(), "PNG")
        (path,) = (await self.http.post("/upload", files={"files": ("sketch.png", file.getvalue())})).json()
        read = Sketch(**(await self.ask("read-start", path)).json()["sketch"]).unpack()
        self.tally.check("uploads", (read == self.scene).mean() > 0.9)

    def work(self, wanted: Wanted) -> dict[str, Any]:
        return {"sketch": self.sketch, "marks": wanted.marks, "look": self.look}

    def update(self, wanted: Wanted) -> None:
        self.wanted, self.full_at = wanted, math.inf
        if self.replacing:
            self.replacing.cancel()
        if self.preview and not wanted.is_preview:
            self.preview.cancel()
        self.start(self.catch_up())

    async def catch_up(self) -> None:
        if self.painting or self.wanted is self.asked:
            return
        self.painting = True
        while (job := self.wanted) is not self.asked:
            request = asyncio.create_task(self.ask("preview" if job.is_preview else "paint", self.work(job)))
            self.asked, self.preview = job, request if job.is_preview else None
            await asyncio.wait([request])
            if request.cancelled():
                continue
            if (response := request.result()).is_success:
                self.answered.append((self.work(job), response.json()))
                self.tally.seconds["stroke"] += [time.monotonic() - at for at in self.unanswered if at <= job.since]
                self.unanswered = [at for at in self.unanswered if at > job.since]
            rested = time.monotonic() + (PREVIEW_SECONDS if response.is_success else REFUSED_PREVIEW_SECONDS)
            while self.wanted.is_preview and time.monotonic() < rested:
                await asyncio.sleep(0.03)
        self.painting = False
        if not job.is_preview and response.json()["zoom"] < 1:
            self.replacing = asyncio.current_task()
            self.answered.append((self.work(job), (await self.ask("full", self.work(job))).json()))
            self.replacing = None
        self.full_at = time.monotonic()
        await asyncio.sleep(PAUSE_SECONDS)
        if self.wanted is job and not job.is_preview:
            await self.ask("sharp", self.work(job))

    async def ask(self, action: str, request: Any) -> httpx.Response:
        """A busy server is asked again, unless the pad can do without the answer."""
        while (response := await self.http.post(f"/pad/{action}", content=json.dumps(request))).status_code == 429:
            self.tally.counts[f"busy answers to {action}"] += 1
            if action in OPTIONAL:
                return response
            await asyncio.sleep(self.chance.uniform(0.5, 1.5))
        self.tally.counts[f"replies to {action}"] += 1
        return response.raise_for_status()

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        def finished(task: asyncio.Task[None]) -> None:
            self.tasks.remove(task)
            if not task.cancelled() and task.exception():
                self.tally.errors.append(repr(task.exception()))

        self.tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(finished)


def colours(picture: Image.Image) -> Any:
    return np.asarray(picture.resize((16, 12), Image.Resampling.BOX), float)


def check_pictures(visitors: list[Visitor], tally: Tally) -> None:
    """Paint some of the requests again here, and compare. Each visitor has a scene and colours of their own."""
    painter = Painter.from_pretrained(os.environ.get("BOTROSS_MODEL") or None)
    answered = [each for visitor in visitors for each in visitor.answered]
    tally.counts.update(f"pictures at zoom {reply['zoom']}" for _, reply in answered)
    for request, reply in answered[:: math.ceil(len(answered) / CHECKED_PICTURES)]:
        work = Work(**request)
        labels, palette = work.labels(painter.brushes), np.array(work.look.palette, np.float32)
        own = painter.render(labels, palette, seed=work.look.seed, zoom=reply["zoom"])
        sent = load_image(base64.b64decode(reply["picture"].split(",")[1]))
        tally.check("pictures", np.abs(colours(sent) - colours(own)).mean() < 2)


def make_pictures(folder: Path, round_: int, count: int) -> list[Path]:
    """New to the server in each round, so that no cache helps it."""
    files = [folder / f"{round_}-{count}-{number}.jpg" for number in range(count)]
    for number, file in enumerate(files):
        sketch = np.asarray(draw_labels(compose_sketch(100 * round_ + number, size=(640, 480))))
        grain = np.random.default_rng(number).integers(-20, 20, sketch.shape, np.int16)
        Image.fromarray((sketch + grain).clip(0, 255).astype(np.uint8)).save(file)
    return files


def stylize(client: Client, folder: Path, round_: int) -> tuple[Any, Callable[[Any], bool]]:
    photo, style = make_pictures(folder, round_, 2)

    def is_own(result: str) -> bool:
        """Its colours follow the photo's."""
        return np.corrcoef([colours(load_image(file)).ravel() for file in (photo, result)])[0, 1] > 0.5

    return client.submit(handle_file(photo), [handle_file(style)], api_name="/stylize"), is_own


def make_collage(client: Client, folder: Path, round_: int) -> tuple[Any, Callable[[Any], bool]]:
    files = make_pictures(folder, round_, 14)

    def is_own(result: tuple[str, ...]) -> bool:
        _, *rows = csv.reader(Path(result[2]).read_text("utf-8-sig").splitlines())
        return bool(rows) and all({file.name for file in files} & set(row) for row in rows)

    return client.submit([handle_file(file) for file in files], api_name="/make_collage"), is_own


def repeat(submit: Callable[..., Any], client: Client, folder: Path, until: float, tally: Tally) -> None:
    """One job after another, with a look at each result. The last one is seen through."""
    while (started := time.monotonic()) < until:
        job, is_own = submit(client, folder, len(tally.seconds[submit.__name__]))
        tally.check(f"{submit.__name__} results", is_own(job.result()))
        tally.seconds[submit.__name__].append(time.monotonic() - started)
        time.sleep(max(0, min(LOOK[1], until - time.monotonic())))


async def watch(server: psutil.Process, temporary: Path, seconds: float) -> None:
    print("seconds  app's cores  memory MB  temporary files and folders  their MB")
    for sample in range(SAMPLES + 1):
        await asyncio.sleep(seconds / SAMPLES if sample else 0)
        sizes = []
        for path in (Path(parent, name) for parent, folders, files in os.walk(temporary) for name in folders + files):
            with contextlib.suppress(FileNotFoundError):  # the app has just deleted it
                sizes.append(path.stat().st_size if path.is_file() else 0)
        cores, memory = server.cpu_percent() / 100, server.memory_info().rss / 2**20
        moment = sample * seconds / SAMPLES
        print(f"{moment:7.0f}  {cores:11.2f}  {memory:9.0f}  {len(sizes):27}  {sum(sizes) / 2**20:8.1f}")


async def visit(address: str, count: int, seconds: float, alone: bool, folder: Path, temporary: Path) -> Tally:
    tally, (server,) = Tally(), psutil.Process().children()
    jobs = () if alone else (stylize, make_collage)
    clients = {job: Client(address, verbose=False, download_files=folder) for job in jobs}
    # A browser of their own for each. The server closes a connection after five idle seconds.
    options: dict[str, Any] = {"timeout": 120, "verify": False, "limits": httpx.Limits(keepalive_expiry=3)}
    browsers = [
        httpx.AsyncClient(
            base_url=f"{address}/gradio_api", headers={"X-Visitor": str(number)}, trust_env=False, **options
        )
        for number in range(count)
    ]
    visitors = [Visitor(number, browser, tally) for number, browser in enumerate(browsers)]
    await asyncio.gather(*(visitor.arrive() for visitor in visitors))
    until = time.monotonic() + seconds
    outcomes = await asyncio.gather(
        watch(server, temporary, seconds),
        *(visitor.draw(until) for visitor in visitors),
        *(asyncio.to_thread(repeat, job, client, folder, until, tally) for job, client in clients.items()),
        return_exceptions=True,
    )
    tally.errors += [repr(outcome) for outcome in outcomes if outcome]
    check_pictures(visitors, tally)
    return tally


def main(
    seconds: Annotated[int, typer.Option(min=1, max=4 * 3600, help="How long they draw.")] = 120,
    visitors: Annotated[int, typer.Option(min=1, max=100, help="How many draw.")] = 40,
    alone: Annotated[bool, typer.Option("--alone", help="Run no style transfers or collages meanwhile.")] = False,
) -> None:
    with TemporaryDirectory() as folder, TemporaryDirectory() as temporary, TemporaryDirectory() as cache:
        places = {"TMPDIR": temporary, "GRADIO_TEMP_DIR": temporary, "BOTROSS_CACHE": cache}
        with running_app(**places, BOTROSS_FILE_SECONDS=str(FILE_SECONDS)) as address:
            tally = asyncio.run(visit(address, visitors, seconds, alone, Path(folder), Path(temporary)))
    print("\nseconds        count  median     95%    most")
    for name, times in sorted(tally.seconds.items()):
        figures = np.percentile(times or [math.nan], [50, 95, 100], method="higher")
        print(f"{name:13}  {len(times):5}", *(f"{figure:7.2f}" for figure in figures))
    tally.counts.update({"errors": len(tally.errors)})
    print("", *(f"{count:6}  {name}" for name, count in sorted(tally.counts.items())), sep="\n")
    sys.exit("\n".join(sorted(set(tally.errors))) or None)


if __name__ == "__main__":
    typer.run(main)

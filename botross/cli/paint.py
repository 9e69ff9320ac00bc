"""`botross paint`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import botross
from botross.cli.flags import ModelOption, flag
from botross.cli.progress import progress_bar
from botross.cli.targets import picture_targets
from botross.core.errors import BotRossError
from botross.painting.options import PaintOptions
lazy from botross.core.animation import animation_format
lazy from botross.core.files import refuse_overwriting, written_together
lazy from botross.core.images import save_image, software_tag
lazy from botross.painting.bundled import bundled_brushes
lazy from botross.sketches.interpreting import interpret_sketch

app = typer.Typer()
_MARK = "Bot Ross painting"


@app.command()
def paint(
    sketches: Annotated[
        list[Path], typer.Argument(metavar="SKETCH...", help="Sketches, drawings, or grey maps of brush ids.")
    ],
    out: Annotated[
        Path, typer.Option("--out", "-o", help="A .png, .jpg or .webp file; for several sketches, a folder.")
    ],
    seed: Annotated[int, flag(PaintOptions, "seed")] = PaintOptions.seed,
    mood: Annotated[str, flag(PaintOptions, "mood", metavar="NAME")] = PaintOptions.mood,
    mood_from: Annotated[Path | None, typer.Option(metavar="PICTURE", help="Take the mood of this picture.")] = None,
    colour: Annotated[
        list[str] | None, typer.Option(metavar="BRUSH=COLOUR", help="Such as sky=orange or lake=#204060. Repeatable.")
    ] = None,
    scale: Annotated[int, flag(PaintOptions, "scale")] = PaintOptions.scale,
    replay: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write a clip of it being painted: .mp4, .gif, .webp or .webm."),
    ] = None,
    model: ModelOption = None,
) -> None:
    """Paint landscapes from sketches."""
    PaintOptions(seed, mood, scale)  # refuses a bad value before torch is loaded
    if mood_from and mood != "auto":
        raise BotRossError("give --mood or --mood-from, not both")
    colours = dict(_split_colour(text) for text in colour or [])
    moods = [mood_from] if mood_from else []
    targets = picture_targets(sketches, out, _MARK, moods)
    if replay:
        if len(sketches) > 1:
            raise BotRossError("--replay takes one sketch at a time")
        animation_format(replay)
        refuse_overwriting([*targets, replay], [*sketches, *moods])

    # The bundled painter's brushes are in its config, so a bad sketch is refused without waiting for torch.
    painter = botross.Painter.from_pretrained(model) if model else None
    brushes = painter.brushes if painter else bundled_brushes()
    readings = [interpret_sketch(path, brushes) for path in sketches]
    for path, reading in zip(sketches, readings, strict=True):
        if reading.guessed:
            things = ", ".join(brush.name for brush in brushes if brush.id in reading.labels)
            typer.echo(f"{path}: is not in brush colours, so its things were guessed: {things}", err=True)
    painter = painter or botross.Painter.from_pretrained()

    options: dict[str, Any] = {"seed": seed, "mood": mood_from or mood, "colours": colours, "scale": scale}
    if replay:
        clip = botross.make_replay(painter, readings[0].labels, **options)
        with written_together() as staged:
            save_image(clip.painting, staged(targets[0]), software_tag(_MARK))
            clip.save(staged(replay))
        typer.echo(f"Wrote {targets[0]} and {replay}")
        return
    for (labels, _), target in zip(readings, progress_bar(targets, "Painting"), strict=True):
        save_image(painter.paint(labels, **options), target, software_tag(_MARK))
    typer.echo(f"Wrote {targets[0]}" if len(targets) == 1 else f"Wrote {len(targets)} paintings to {out}")


def _split_colour(text: str) -> tuple[str, str]:
    brush, _, colour = (part.strip() for part in text.partition("="))
    if not brush or not colour:
        raise BotRossError(f"--colour {text}: write BRUSH=COLOUR, such as sky=orange")
    return brush, colour

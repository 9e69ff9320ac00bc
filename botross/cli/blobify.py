"""`botross blobify`."""

from pathlib import Path
from typing import Annotated

import typer

from botross.cli.progress import progress_bar
from botross.cli.targets import picture_targets
lazy from botross.core.brushes import BRUSHES, draw_labels
lazy from botross.core.files import refuse_foreign, refuse_overwriting
lazy from botross.core.images import is_made_by, load_image, output_format, save_image, shrink, software_tag
lazy from botross.core.segmenter import MAX_SIDE, UNSURE, Segmenter
lazy from botross.data.folders import SKETCH_MARK
lazy from botross.train.sheets import OVERLAY_SIDE, overlay_sheet

app = typer.Typer()
_SHOWN = 60
_SHEET_HELP = "Where to draw the labels over the pictures, to check them. For a folder OUT, it is OUT-overlays.jpg."


@app.command()
def blobify(
    pictures: Annotated[list[Path], typer.Argument(metavar="PICTURE...", help="Photos or paintings of landscapes.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="A .png file; for several pictures, a folder.")],
    sheet: Annotated[Path | None, typer.Option(help=_SHEET_HELP)] = None,
) -> None:
    """Turn pictures into sketches, to paint again or to train on, and say which of them are doubtful."""
    mark = software_tag(SKETCH_MARK)
    targets = picture_targets(pictures, out, SKETCH_MARK)
    if not sheet and targets != [out]:
        # Beside the folder, where training will not take it for a label map.
        sheet = out / "overlays.jpg" if out.name in ("", "..") else out.with_name(f"{out.name}-overlays.jpg")
        refuse_foreign([sheet], lambda path: is_made_by(path, SKETCH_MARK))
    if sheet:
        output_format(sheet)
        refuse_overwriting([*targets, sheet], pictures)
    for path in pictures:  # a bad one is refused before anything is written
        load_image(path, max_side=64)

    readings = []
    for path, target in zip(pictures, progress_bar(targets, "Reading"), strict=True):
        picture = load_image(path, max_side=MAX_SIDE)
        labels, confidence = Segmenter.from_pretrained().label_with_confidence(picture)
        save_image(draw_labels(labels), target, mark)
        readings.append((confidence, path, shrink(picture, OVERLAY_SIDE), labels[::2, ::2].copy()))
    readings.sort(key=lambda reading: reading[0])

    typer.echo(f"Wrote {targets[0]}" if len(targets) == 1 else f"Wrote {len(targets)} sketches to {out}")
    if unsure := [f"{path} ({sure:.0%} sure)" for sure, path, *_ in readings if sure < UNSURE]:
        typer.echo(
            "\n  ".join([f"Unsure of {len(unsure)} of {len(pictures)}. Expect wrong labels in:", *unsure]), err=True
        )
    if sheet:
        overlays = [(f"{path.name}, {sure:.0%} sure", picture, ids) for sure, path, picture, ids in readings[:_SHOWN]]
        save_image(overlay_sheet(overlays, BRUSHES), sheet, mark)
        typer.echo(f"Check the labels in {sheet}, which has the least sure first.")

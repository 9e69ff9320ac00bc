"""All that a run learns from, split into training and validation, and a report for checking it beforehand."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image

from botross.core.brushes import BRUSHES, LEFT_OUT, Brush
from botross.core.images import save_image
from botross.train.data.classes import TABLE, LabelClass, write_classes
from botross.train.data.samples import Sample, load_samples
from botross.train.sheets import overlay_sheet

LEAST_HELD_OUT = 2
_SHOWN = 24
_FEW_PAIRS = 3


@dataclass(frozen=True)
class TrainingSet:
    fitted: Sequence[Sample]
    held_out: Sequence[Sample]
    brushes: Sequence[Brush] = BRUSHES
    test: Sequence[Sample] = ()
    found_classes: Sequence[LabelClass] = ()

    @classmethod
    def open(
        cls,
        source: str | Path | None,
        side: int,
        brushes: Sequence[Brush] | None = None,
        classes: Path | None = None,
        least_held_out: int = LEAST_HELD_OUT,
    ) -> Self:
        """What `load_pairs` reads, scaled to the area of a `side` square. The data's own validation split is used."""
        from botross.train.data.pairs import load_pairs  # so that samples that are ready need no `datasets`

        pairs = load_pairs(source, brushes, classes)
        splits = {split: load_samples(rows, side, pairs.brushes) for split, rows in pairs.items()}
        train = splits["train"]
        parts = (train, splits["validation"]) if "validation" in splits else hold_out(train, least_held_out)
        return cls(*parts, pairs.brushes, splits.get("test", ()), pairs.found_classes)

    def report(self, run: Path) -> str:
        """Write a sheet of overlays in the folder `run`, and return a table of what each class covers."""
        shown = self.fitted[:: -(-len(self.fitted) // _SHOWN)]
        overlays = [
            (each.name, Image.fromarray(each.painting), np.where(each.kept, each.labels, LEFT_OUT)) for each in shown
        ]
        save_image(overlay_sheet(overlays, self.brushes), run / "data.jpg")

        counts = np.stack([np.bincount(each.labels[each.kept], minlength=256) for each in self.fitted])
        width = max(len(brush.name) for brush in (*self.brushes, Brush("class", 0, "")))
        lines = [f"{'class':{width}}   id  colour   pixels  pairs"]
        for brush in self.brushes:
            share, pairs = counts[:, brush.id].sum() / counts.sum(), np.count_nonzero(counts[:, brush.id])
            remark = "  absent" if not pairs else "  rare" if pairs < min(_FEW_PAIRS, len(self.fitted)) else ""
            lines.append(f"{brush.name:{width}}  {brush.id:3}  {brush.colour}  {share:6.1%}  {pairs:5}{remark}")
        lines.append(f"{len(self.fitted)} pairs to train on and {len(self.held_out)} for validation.")
        lines.append(f"Check the labels in {run / 'data.jpg'}.")
        if self.found_classes:
            if not (run / TABLE).exists():  # it may have been edited
                write_classes(run / TABLE, self.found_classes)
            lines.append(f"The classes were found in the labels. To name them, edit {run / TABLE} and give --classes.")
        return "\n".join(lines)


def hold_out(samples: Sequence[Sample], least: int = LEAST_HELD_OUT) -> tuple[list[Sample], list[Sample]]:
    """Pairs to train on, and about one in twenty for validation. Of ten pairs or more, `least` are held out.

    The choice depends on the names alone, so adding pairs to a set of some size moves none.
    """
    remainders = [zlib.crc32(sample.name.rsplit(".", 1)[0].encode()) % 20 for sample in samples]
    count = max(remainders.count(0), least * (len(samples) >= 10))
    chosen = set(np.argsort(remainders, kind="stable")[:count].tolist() if count < len(samples) else ())
    return [each for index, each in enumerate(samples) if index not in chosen], [
        samples[each] for each in sorted(chosen)
    ]

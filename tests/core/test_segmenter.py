import numpy as np
import pytest
from PIL import Image

from botross import Painter
from botross.cli.main import main
from botross.core.brushes import BRUSHES
from botross.core.segmenter import Segmenter
from botross.data.examples import list_examples
from botross.sketches.reading import read_sketch


def test_blobify_reads_a_painting_back_as_the_sketch_it_was_painted_from(tmp_path):
    sketch = next(example.path for example in list_examples("sketches") if example.path.stem == "winter-cabin")
    Painter.from_pretrained().paint(sketch, mood="winter", scale=1).save(tmp_path / "painting.png")
    with pytest.raises(SystemExit) as ended:
        main(["blobify", str(tmp_path / "painting.png"), "-o", str(tmp_path / "sketch.png")])
    assert ended.value.code == 0
    assert (read_sketch(tmp_path / "sketch.png", BRUSHES) == read_sketch(sketch, BRUSHES)).mean() > 0.6


def test_blobify_names_the_pictures_that_it_is_unsure_of_and_draws_overlays(tmp_path, capsys):
    sketch = next(example.path for example in list_examples("sketches") if example.path.stem == "mountain-lake")
    Painter.from_pretrained().paint(sketch, scale=1).save(tmp_path / "lake.png")
    blocks = np.random.default_rng(0).integers(0, 256, (12, 16, 3), np.uint8)
    Image.fromarray(blocks).resize((448, 336), Image.Resampling.NEAREST).save(tmp_path / "tiles.png")
    with pytest.raises(SystemExit):
        main(["blobify", str(tmp_path / "lake.png"), str(tmp_path / "tiles.png"), "-o", str(tmp_path / "labels")])
    warning = capsys.readouterr().err
    assert "tiles.png" in warning and "lake.png" not in warning
    assert Image.open(tmp_path / "labels-overlays.jpg").size == (1209, 225)


@pytest.mark.parametrize(("size", "expected"), [((1, 1), (1, 1)), ((3000, 30), (10, 1024))])
def test_extreme_shapes_get_a_map_of_brushes_in_their_shape(size, expected):
    labels = Segmenter.from_pretrained().label(Image.new("LA", size, (90, 200)))
    assert labels.shape == expected
    assert np.isin(labels, [brush.id for brush in BRUSHES]).all()

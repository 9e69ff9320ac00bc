import numpy as np
import pytest
from PIL import Image

from botross.core.brushes import LEFT_OUT, draw_labels
from botross.core.errors import BotRossError
from botross.sketches.compose import compose_sketch
from botross.train.data.pairs import load_pairs
from botross.train.data.samples import load_samples


def test_labels_come_back_exactly_and_the_test_split_is_kept_apart(pairs_folder):
    for part in ("paintings", "labels"):
        (pairs_folder / part / "view5.png").rename(pairs_folder / part / "painting13.png")
    pairs = load_pairs(pairs_folder)
    assert list(pairs["test"]["name"]) == ["painting13.png"]
    assert list(pairs["train"]["name"]) == [f"view{index}.png" for index in range(5)]
    assert np.array_equal(pairs["train"][2]["label"], compose_sketch(2, (96, 72)))


def test_a_sketch_in_brush_colours_is_a_label_map_and_a_jpeg_a_painting(pairs_folder):
    draw_labels(compose_sketch(0, (96, 72))).save(pairs_folder / "labels" / "view0.png")
    Image.open(pairs_folder / "paintings" / "view0.png").save(pairs_folder / "paintings" / "view0.JPG")
    (pairs_folder / "paintings" / "view0.png").unlink()
    (pairs_folder / "paintings" / "._view0.JPG").write_bytes(b"resource fork")
    assert np.array_equal(load_pairs(pairs_folder)["train"][0]["label"], compose_sketch(0, (96, 72)))


def test_every_problem_is_named_at_once(pairs_folder):
    labels, paintings = pairs_folder / "labels", pairs_folder / "paintings"
    (labels / "view0.png").unlink()
    (paintings / "view1.png").unlink()
    Image.new("L", (96, 72), 9).save(labels / "view2.png")
    Image.new("L", (50, 40), 0).save(labels / "view3.png")
    (paintings / "view4.png").write_bytes(b"")
    with pytest.raises(BotRossError) as caught:
        load_pairs(pairs_folder)
    lines = str(caught.value).splitlines()
    for name, cause in [
        ("view0", "has no label map"),
        ("view1", "has no painting"),
        ("view2", "[9]"),
        ("view3", "is 50 x 40, but its painting is 96 x 72"),
        ("view3", "[0]"),
        ("view4", "is empty"),
    ]:
        assert any(name in line and cause in line for line in lines), (name, cause)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_a_map_in_foreign_colours_is_refused_and_they_are_named(pairs_folder, mode):
    colours = np.uint8([[(128, 64, 128), (70, 130, 180), (0, 0, 142)]])
    label = Image.fromarray(colours).resize((96, 72), Image.Resampling.NEAREST)
    label.convert(mode, palette=Image.Palette.ADAPTIVE).save(pairs_folder / "labels" / "view0.png")
    with pytest.raises(BotRossError, match="#00008e, #4682b4, #804080"):
        load_pairs(pairs_folder)


def test_without_data_the_error_says_how_to_get_it():
    with pytest.raises(BotRossError, match="botross data fetch"):
        load_pairs()


def test_what_is_left_out_is_masked_and_filled_from_around_it(pairs_folder):
    labels = np.full((72, 96), 3, np.uint8)
    labels[60:, :20] = LEFT_OUT
    Image.fromarray(labels).save(pairs_folder / "labels" / "view0.png")
    sample = load_samples(load_pairs(pairs_folder)["train"], side=83)[0]
    assert np.array_equal(sample.kept, labels == 3)
    assert (sample.labels == 3).all()

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from botross.cli.examples import redraw
from botross.core.brushes import BRUSH_IDS, draw_labels
from botross.core.errors import BotRossError
from botross.data.examples import Example, add_example, check_examples, list_examples

CREDIT = 'author = "A Painter"\nlicence = "CC0-1.0"\n'
LOCATED = Image.Exif()
LOCATED[ExifTags.Base.Orientation] = 6
LOCATED[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (48.0, 31.0, 0.0)}


def test_the_shipped_examples_are_in_order():
    assert check_examples(redraw) == []
    assert list_examples("sketches")


def test_a_phone_photo_is_turned_shrunk_stripped_and_credited(botross, tmp_path):
    photo, folder = tmp_path / "my_lake.JPG", tmp_path / "examples"
    Image.new("RGB", (4000, 3000), "teal").save(photo, exif=LOCATED, xmp=b"<gps>48</gps>", comment="at home")
    command = ["examples", "add", photo, "--kind", "photos", "--author", "Me", "--license", "CC0", "--folder", folder]
    with pytest.raises(SystemExit, match="share and change"):
        botross(*command, "--licence", "All rights reserved")
    botross(*command)
    stored = folder / "photos/my-lake.jpg"
    assert list_examples("photos", folder) == [Example(stored, "My lake", "Me", "CC0")]
    with Image.open(stored) as image:
        assert image.size == (768, 1024)
    assert not any(mark in stored.read_bytes() for mark in (b"Exif", b"<gps>", b"at home"))
    assert "in order" in botross("examples", "check", "--folder", folder)
    with pytest.raises(SystemExit, match="exists already"):
        botross(*command)


def test_a_sketch_is_stored_in_exact_brush_colours(tmp_path):
    labels = np.full((96, 128), BRUSH_IDS["sky"], np.uint8)
    labels[48:] = BRUSH_IDS["lake"]
    draw_labels(labels).save(tmp_path / "lake.jpg", quality=70)
    example = add_example(tmp_path / "lake.jpg", "sketches", redraw, author="Me", licence="CC0", folder=tmp_path)
    with Image.open(example.path) as image:
        assert {colour for _, colour in image.getcolors()} == {colour for _, colour in draw_labels(labels).getcolors()}


@given(text=st.text(st.characters(categories="LNPS", max_codepoint=0x2FFF)).map(lambda text: f'a "../\\{text}'))
def test_any_credit_comes_back_as_typed_and_stays_in_its_folder(tmp_path_factory, text):
    folder = tmp_path_factory.mktemp("examples")
    Image.new("RGB", (8, 8)).save(folder / "in.png")
    example = add_example(
        folder / "in.png", "styles", redraw, author=text, licence="CC BY-SA 4.0", title=text, folder=folder
    )
    assert example.path.parent == folder / "styles"
    assert example.title == example.author == " ".join(text.split())


@pytest.mark.parametrize(("contents", "author", "cause"), [(b"", "Me", "is empty"), (b"", " ", "needs its author")])
def test_a_refused_example_leaves_nothing(tmp_path, contents, author, cause):
    (tmp_path / "in.png").write_bytes(contents)
    with pytest.raises(BotRossError, match=cause):
        add_example(tmp_path / "in.png", "photos", redraw, author=author, licence="CC0", folder=tmp_path / "examples")
    assert not (tmp_path / "examples").exists()


@pytest.mark.parametrize(
    ("name", "size", "options", "credit", "problem", "listed"),
    [
        ("photos/a.jpg", 64, {}, CREDIT, None, True),
        ("photos/a.jpg", 64, {}, None, "has no credit", False),
        ("photos/a.jpg", 64, {}, 'author = "Me"', "needs a line licence", False),
        *(
            ("photos/a.jpg", 64, {}, CREDIT.replace("CC0-1.0", licence), "share and change", True)
            for licence in ("All rights reserved", "CC-BY-NC-4.0", "CC BY-ND 4.0", "not CC0")
        ),
        ("photos/a.jpg", 64, {}, "author: Me", "cannot be read as TOML", False),
        ("photos/a.jpg", 64, {"exif": LOCATED}, CREDIT, "where it was taken", True),
        ("photos/a.webp", 64, {"xmp": b"<gps/>"}, CREDIT, "where it was taken", True),
        ("styles/a.jpg", 1100, {}, CREDIT, "is larger than", True),
        ("styles/a.tif", 64, {}, CREDIT, "every browser", True),
        ("styles/a.pdf", 64, {}, None, "neither a picture nor", False),
        ("sketches/a.png", 64, {}, CREDIT, "looks like a photograph", True),
    ],
)
def test_a_dropped_in_picture_is_listed_if_credited_and_checked(tmp_path, name, size, options, credit, problem, listed):
    path = tmp_path / name
    path.parent.mkdir()
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (64, size, 3), np.uint8)).save(path, **options)
    if credit:
        path.with_suffix(".toml").write_text(credit)
    assert [problem in line for line in check_examples(redraw, tmp_path)] == [True] * bool(problem)
    assert [example.path for example in list_examples(path.parent.name, tmp_path)] == [path] * listed

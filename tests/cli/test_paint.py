import numpy as np
import pytest
from PIL import Image, ImageSequence

from botross import Painter
from botross.cli.main import main
from botross.core.images import load_image


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels = Image.fromarray(np.repeat(np.uint8([3, 17, 10]), 20 * 80).reshape(60, 80))
    for name in ("a.png", "b.v2.png", "a.bmp"):
        labels.save(name)
    Image.new("RGB", (20, 20), "#c04010").save("rust.jpg")
    (tmp_path / "empty.png").touch()
    return tmp_path


def paint(arguments):
    """The exit code, or the line that the command fails with."""
    with pytest.raises(SystemExit) as ended:
        main(["paint", *arguments.split()])
    return ended.value.code


def test_one_sketch_gives_what_the_library_gives(folder):
    assert paint("a.png -o out.png --seed 3 --mood-from rust.jpg --colour sky=teal") == 0
    expected = Painter.from_pretrained().paint("a.png", seed=3, mood=load_image("rust.jpg"), colours={"sky": "teal"})
    assert load_image("out.png").tobytes() == expected.tobytes()


def test_a_replay_lasts_about_ten_seconds_and_ends_on_the_painting(folder):
    assert paint("a.png -o out.png --scale 1 --mood dawn --replay out.gif") == 0
    assert load_image("out.png").tobytes() == Painter.from_pretrained().paint("a.png", scale=1, mood="dawn").tobytes()
    with Image.open("out.gif") as clip:
        assert 9000 < sum(frame.info["duration"] for frame in ImageSequence.Iterator(clip)) < 11000
        assert np.abs(np.asarray(clip.convert("RGB"), int) - load_image("out.png")).mean() < 6


def test_several_sketches_keep_their_names_and_the_seed_decides(folder):
    assert paint("a.png b.v2.png -o out --scale 1") == paint("a.png -o other --scale 1 --seed 1") == 0
    assert sorted(path.name for path in (folder / "out").iterdir()) == ["a.png", "b.v2.png"]
    assert load_image("out/a.png") == load_image("out/b.v2.png") != load_image("other/a.png")


def test_in_a_folder_only_an_earlier_painting_is_replaced(folder):
    before = (folder / "a.png").read_bytes()
    assert "a.png: exists" in paint("a.bmp -o .")
    assert (folder / "a.png").read_bytes() == before
    assert paint("a.bmp -o out --scale 1") == paint("a.bmp -o out") == 0
    assert load_image("out/a.png").width > 800
    with pytest.raises(SystemExit, match="did not make it"):
        main(["blobify", "a.bmp", "-o", "out"])
    (folder / "out/a.png").chmod(0o444)
    assert "read-only" in paint("a.bmp -o out/a.png")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("a.png empty.png -o out", "empty.png: is empty"),
        ("a.png gone.png -o out", "gone.png: No such file"),
        ("a.png a.bmp -o out", "both be written"),
        ("a.png b.v2.png -o .", "is also an input"),
        ("a.png -o rust.jpg --mood-from rust.jpg", "is also an input"),
        ("a.png b.v2.png -o out.png", "must be a folder"),
        ("a.png b.v2.png -o a.bmp", "a.bmp is not a folder"),
        ("a.png -o out.txt", "must end in"),
        ("a.png -o out.png --mood gloomy", "gloomy"),
        ("a.png -o out.png --mood night --mood-from rust.jpg", "not both"),
        ("a.png -o out.png --colour sky", "BRUSH=COLOUR"),
        ("a.png -o out.png --colour moon=red", "moon"),
        ("a.png -o out.png --colour sky=reddish", "reddish"),
        ("a.png -o out.png --scale 50", "scale"),
        ("a.png -o out.png --replay out.avi", "must end in one of .mp4"),
        ("a.png -o out.webp --replay out.webp", "both be written"),
        ("a.png b.v2.png -o out --replay out.gif", "one sketch"),
    ],
)
def test_a_mistake_gets_one_line_and_no_output(folder, arguments, cause):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    message = paint(arguments)
    assert cause in message
    assert "\n" not in message
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_the_command_says_which_sketch_it_guessed_at(folder, capsys):
    drawing = Image.new("RGB", (80, 60), "#00a2e8")
    drawing.paste("#22b14c", (0, 40, 80, 60))
    drawing.save("drawing.png")
    assert paint("a.png drawing.png -o out --scale 1") == 0
    assert capsys.readouterr().err == "drawing.png: is not in brush colours, so its things were guessed: sky, grass\n"

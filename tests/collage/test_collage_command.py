import subprocess
import sys

import pytest
from PIL import Image

from botross import make_collage
from botross.cli.main import main
from botross.data.collection import open_collection


def run(*arguments):
    """The exit status, or the message that the command ends with."""
    with pytest.raises(SystemExit) as end:
        main(["collage", *map(str, arguments)])
    return end.value.code


def test_the_command_matches_the_api_without_heavy_imports(folder, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "botross", "collage", folder, "-o", tmp_path / "c.png"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert "cv2" in imported
    assert not {"torch", "sklearn", "scipy", "gradio"} & set(imported)
    assert Image.open(tmp_path / "c.png").tobytes() == make_collage(folder).image.tobytes()


def test_options_extras_and_skipped_files(folder, tmp_path, capsys):
    (folder / "notes.png").write_text("not a picture")
    options = {"seed": 3, "cut": "colours", "layout": "random", "piece_size": "large", "edges": "feathered"}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    extras = ["--animation", tmp_path / "c.gif", "--sources", tmp_path / "c.csv"]
    assert run(folder, "-o", tmp_path / "c.png", "--size", "80X50", *flags, *extras) == 0
    expected = make_collage(folder, size=(80, 50), **options)
    assert Image.open(tmp_path / "c.png").tobytes() == expected.image.tobytes()
    assert Image.open(tmp_path / "c.gif").n_frames > 2
    assert len((tmp_path / "c.csv").read_text().splitlines()) == 1 + len(expected.shares())
    assert "Skipped notes.png: is not a readable picture" in capsys.readouterr().err


def test_collages_saved_among_their_sources_are_not_cut_up(folder):
    sources, first = open_collection(folder).files, make_collage(folder, size=(40, 30)).image.tobytes()
    for out, animation in [("c.png", "a.gif"), ("c.jpg", "a.webp"), ("c.webp", "a.gif"), ("c.png", "a.webp")]:
        assert run(folder, "-o", folder / out, "--animation", folder / animation, "--size=40x30") == 0
    assert open_collection(folder).files == sources
    assert Image.open(folder / "c.png").tobytes() == first


def test_one_theme(folder, tmp_path, capsys):
    (folder / "scene1.png").rename(folder / "-one\u0301.png")  # as macOS spells it
    table = tmp_path / "assignments.csv"
    table.write_text(
        "\ufefffile;cluster;title\r\n-oné.png;2;Dusk\r\nscene2.png;1;Dawn\r\ngone.png;3;Noon\r\nÃ©.png;2;Dusk\r\n",
        encoding="utf-8",
    )
    common = [folder, "-o", tmp_path / "c.png", "--size=40x30", "--sources", tmp_path / "c.csv", "--assignments", table]
    for theme in ("2", "dusk"):
        assert run(*common, "--theme", theme) == 0
        assert (tmp_path / "c.csv").read_text("utf-8").split()[1:] == ["'-one\u0301.png,1.0"]
    printed = capsys.readouterr()
    assert "Skipped Ã©.png: is named in" in printed.err
    assert "1 of 1 pictures, with 1 skipped" in printed.out
    assert "only: 1 Dawn; 2 Dusk; 3 Noon" in run(*common, "--theme", "night")
    assert "no file of the theme" in run(*common, "--theme", "noon")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("scenes -o scenes/scene0.png", "is also an input"),
        ("scenes -o c.webp --animation c.webp", "both be written here"),
        ("scenes -o c.png --sources scenes", "It is a folder"),
        ("scenes -o c.txt", "must end in"),
        ("scenes -o c.png --animation c.avi", "must end in one of .mp4"),
        ("scenes -o c.png --size big", "WIDTHxHEIGHT"),
        ("scenes -o c.png --size 5000x10", "from 1 to 4096"),
        ("scenes -o c.png --guide gone.jpg", "gone.jpg"),
        ("scenes -o c.png --theme 1", "together"),
        ("nowhere -o c.png", "not a folder"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(folder, monkeypatch, arguments, cause):
    monkeypatch.chdir(folder.parent)
    before = {path: path.stat().st_mtime_ns for path in folder.parent.rglob("*")}
    assert cause in run(*arguments.split())
    assert {path: path.stat().st_mtime_ns for path in folder.parent.rglob("*")} == before

import codecs
import csv
import io
import os
import re
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from PIL import Image, ImageDraw

from botross import BotRossError, find_themes
from botross.cli.main import main
from botross.data.collection import Collection, Picture
from botross.data.reading import MAX_PICTURES
from botross.themes import analysis as explore
from botross.themes import features
from botross.themes.clustering.statistics import STATISTICS
from botross.themes.options import METHODS
from botross.themes.page.view import explorer_page
from botross.themes.titles import find_traits, make_titles


def read_rows(path):
    return list(csv.DictReader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))


def flat(*colours):
    return [Image.new("RGB", (8, 6), colour) for colour in colours]


def scenes_by_theme(analysis, scenes):
    return {
        each.title: {scenes[analysis.collection.pictures[at].name] for at in each.members} for each in analysis.themes
    }


@pytest.fixture(scope="module")
def analysis(tagged):
    return find_themes(tagged[0])


def test_it_recommends_the_planted_k_and_every_method_finds_the_scenes(analysis, tagged):
    assert [(each.method, each.k) for each in analysis.clusterings] == [(m, k) for k in range(4, 26) for m in METHODS]
    assert analysis.clustering.k == 4
    for method in METHODS:
        assert [len(found) for found in scenes_by_theme(analysis.choose(method, 4), tagged[1]).values()] == [1] * 4


def test_titles_come_from_tags_and_otherwise_from_colour(analysis, tagged):
    titles = {scene: title for title, (scene,) in scenes_by_theme(analysis, tagged[1]).items()}
    assert "winter mountains" in titles["snow"]
    assert "night seascapes" in titles["night"]
    untagged = find_themes(analysis.collection.files, k=4)
    titles = {scene: title for title, (scene,) in scenes_by_theme(untagged, tagged[1]).items()}
    assert "dark blue" in titles["night"]
    assert "green" in titles["wood"]


def test_a_light_border_is_named():
    oval = Image.new("RGB", (60, 40), "white")
    ImageDraw.Draw(oval).ellipse((3, 3, 57, 37), "navy")
    assert "light borders" in find_themes([oval, *flat("navy", "#000090")], k=2).themes[1].title


@given(arrays(np.uint8, (9, 1, 1, 3)))
def test_no_two_titles_are_alike(colours):
    assert len(set(make_titles(find_traits(np.tile(colours, (1, 40, 60, 1)), {}), np.arange(9)))) == 9


def test_a_theme_has_its_mean_picture_and_its_most_typical_member_first():
    greys = find_themes(flat("#000", "#505050", "#282828", "#0a0a0a", "#fff", "#fafafa"), k=2).themes[0]
    assert greys.members == (2, 3, 0, 1)
    assert greys.average.getpixel((5, 5)) == (32, 32, 32)


def test_tags_can_be_clustered_and_their_recovery_is_measured(analysis, tagged):
    by_tags = find_themes(tagged[0], features="tags", k=4)
    assert [len(found) for found in scenes_by_theme(by_tags, tagged[1]).values()] == [1] * 4
    assert analysis.tag_recovery.auc > 0.95
    assert analysis.tag_recovery.agreement == 1
    with pytest.raises(BotRossError, match="has no tags"):
        find_themes(flat("red", "blue"), features="tags")


@pytest.mark.parametrize(
    ("colours", "k", "found"),
    [
        ("red", None, 1),
        ("red red red", 2, 1),
        ("red blue", None, 2),
        ("red blue navy", None, 2),
        ("red blue navy", 9, 3),
    ],
)
@pytest.mark.parametrize("method", METHODS)
def test_tiny_collections_bound_k(colours, k, found, method, tmp_path):
    analysis = find_themes(flat(*colours.split()), method=method, k=k)
    analysis.save(tmp_path)
    assert len(analysis.themes) == len(list((tmp_path / "averages").iterdir())) == found
    assert bool(analysis.notes) == bool(k)


@pytest.mark.parametrize(
    "options", [{"k": 0}, {"k": 2.5}, {"k": 101}, {"method": "x"}, {"features": None}, {"seed": -1}]
)
def test_bad_options_are_named(options):
    with pytest.raises(BotRossError, match=f"^{next(iter(options))}: must be"):
        find_themes(flat("red"), **options)


def test_too_many_pictures_are_refused_unread():
    with pytest.raises(BotRossError, match="the limit is"):
        find_themes(Collection("Many", (Picture("a", b""),) * (MAX_PICTURES + 1)))


def test_renaming_keeps_titles_distinct(analysis):
    assert analysis.rename({2: " Mine "}).themes[1].title == "Mine"
    for titles in ({2: analysis.themes[0].title.upper()}, {5: "x"}, {1: " "}):
        with pytest.raises(BotRossError):
            analysis.rename(titles)


def test_the_page_links_only_to_the_web(analysis):
    videos = {each["video"] for each in explorer_page(analysis)["pictures"]}
    assert videos == {"", "https://www.youtube.com/watch?v=abc"}


def test_a_large_collection_maps_a_sample_and_says_so(tagged, monkeypatch):
    monkeypatch.setattr(explore, "MAP_PICTURES", 7)
    monkeypatch.setattr("botross.themes.findings.SAMPLE", 30)
    page = explorer_page(find_themes(tagged[0]))
    assert len(page["pictures"]) == 7
    assert sum(theme["size"] for theme in page["clusterings"]["kmeans 9"]) == 40
    assert "sample of 7 is shown" in page["html"]
    assert "estimated from a sample" in page["html"]


def test_the_command_survives_a_messy_folder(small, capsys):
    odd = ["bob's (1).jpg", "=1+1.png", "<img src=x>.png", "sub/é, 山.PNG", "line\nbreak.png", os.fsdecode(b"\xff.png")]
    (small / "sub").mkdir()
    for name in odd:
        shutil.copy(small / "painting0.png", small / name)
    (small / "empty.jpg").touch()
    (small / "cut.png").write_bytes((small / "painting1.png").read_bytes()[:200])
    out = small / "out"
    for k in ("6", "4"):  # the second run must not read or keep the first one's averages
        with pytest.raises(SystemExit, match="0"):
            main(["cluster", str(small), "-o", str(out), "--k", k, "--rename", "1=@</script><b>"])

    assert re.findall(r"Skipped (\S+):", capsys.readouterr().err) == ["cut.png", "empty.jpg"] * 2
    assert (out / "assignments.csv").read_bytes().startswith(codecs.BOM_UTF8)  # Excel needs it to read accents
    rows = read_rows(out / "assignments.csv")
    assert len(rows) == 14
    copies = {row["file"] for row in rows if (row["cluster"], row["title"]) == ("1", "'@</script><b>")}
    assert copies >= {"bob's (1).jpg", "'=1+1.png", "sub/é, 山.PNG", "line\nbreak.png", "\\xff.png"}
    statistics = read_rows(out / "statistics.csv")
    assert list(statistics[0]) == ["method", "k", *STATISTICS]
    assert {(row["method"], int(row["k"])) for row in statistics} == {(m, k) for m in METHODS for k in range(2, 9)}
    assert len(list((out / "averages").iterdir())) == 4
    report = (out / "report.html").read_text()
    assert "&lt;img src=x&gt;.png" in report
    assert "<img src=x>" not in report
    assert report.count("</script>") == 1


@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
@pytest.mark.parametrize("kind", ["pixels", "style"])
def test_no_odd_picture_ends_a_run(kind, small):
    Image.new("RGB", (3000, 1), "red").save(small / "thread.png")
    (small / "gone.png").symlink_to(small / "nowhere")
    (small / "drive").symlink_to(small / "unmounted")
    random = np.random.default_rng(0)
    for suffix in ("png", "jpg", "webp", "gif", "tiff", "bmp"):
        Image.open(small / "painting0.png").save(file := small / f"damaged.{suffix}")
        damaged = np.fromfile(file, np.uint8)
        damaged[random.integers(24, 120, 6)] = random.integers(256, size=6)
        damaged.tofile(file)
    analysis = find_themes(small, features=kind, k=2)
    assert len(analysis.collection) + len(analysis.skipped) == 17
    assert {"drive/: No such file or directory", "gone.png: No such file or directory"} <= set(analysis.skipped)


def test_saving_never_overwrites_an_input(small, tmp_path):
    find_themes(small, k=3).save(tmp_path)
    with pytest.raises(BotRossError, match="is also an input"):
        find_themes(tmp_path / "averages").save(tmp_path)


@pytest.mark.parametrize("name", ["report.html", "statistics.csv", "assignments.csv"])
def test_saving_never_replaces_somebodys_own_file(name, analysis, tmp_path):
    (tmp_path / name).write_text("Mine")
    with pytest.raises(BotRossError, match=f"{name}: exists, and this command did not make it"):
        analysis.save(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["Mine"]


def test_a_failed_save_leaves_the_earlier_run_as_it_was(small, tmp_path):
    analysis, out = find_themes(small, k=3), tmp_path / "out"
    analysis.save(out)
    (out / "report.html").unlink()
    (out / "report.html").mkdir()
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    with pytest.raises(BotRossError, match=r"report\.html: cannot be written"):
        analysis.choose(k=2).save(out)
    assert {path: path.read_bytes() for path in out.rglob("*") if path.is_file()} == before


def test_a_painting_that_the_tag_table_leaves_out_is_not_clustered_as_having_none(tagged, tmp_path):
    copy = shutil.copytree(tagged[0].parent, tmp_path / "copy")
    table = copy / "elements-by-episode.csv"
    table.write_text("\n".join(table.read_text().splitlines()[:-1]))
    assert find_themes(copy / "paintings", features="tags").skipped == ("painting39.png: has no tags",)


@pytest.mark.parametrize("kind", ["style", "content"])
def test_networks_group_the_scenes_and_their_cache_heals(kind, small, tmp_path, monkeypatch):
    monkeypatch.setenv("BOTROSS_CACHE", str(tmp_path / "cache"))
    described, describe = [], features.describe
    monkeypatch.setattr(features, "describe", lambda *arguments: described.append(1) or describe(*arguments))
    first = find_themes(small, features=kind, k=4)
    assert sorted(sorted(theme.members) for theme in first.themes) == [[0, 4], [1, 5], [2, 6], [3, 7]]

    entry = next((tmp_path / "cache").rglob("*.npy"))
    entry.write_bytes(entry.read_bytes()[:300])
    np.testing.assert_allclose(find_themes(small, features=kind).points, first.points, atol=1e-5)
    assert len(described) == 9
    shutil.copy(small / "painting1.png", small / "painting0.png")
    assert sorted(find_themes(small, features=kind, k=4).themes[0].members) == [0, 1, 5]


def test_search_finds_a_mirrored_pictures_kin(small):
    query = Image.open(small / "painting2.png").transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    theme, closest = find_themes(small, k=4).search(query, 2)
    assert closest == [2, 6]
    assert sorted(theme.members) == [2, 6]


def test_the_search_command_needs_no_cache_and_a_changed_collection_is_refused(small, capsys, monkeypatch):
    monkeypatch.setenv("BOTROSS_CACHE", str(small / "painting0.png"))  # cannot be written
    with pytest.raises(SystemExit, match="0"):
        main(["search", str(small / "painting2.png"), str(small), "--count", "2"])
    assert capsys.readouterr().out.splitlines()[1:] == ["painting2.png", "painting6.png"]
    analysis = find_themes(small)
    (small / "painting1.png").unlink()
    with pytest.raises(BotRossError, match=r"has changed.*painting1\.png"):
        analysis.search(small / "painting2.png")

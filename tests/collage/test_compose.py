import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

from botross import BotRossError, make_collage
from botross.collage import sources
from botross.collage.compose import SOURCE_COUNTS
from botross.collage.exploded import show_cut
from botross.collage.pasting import PAPER
from botross.collage.sources import fit

SMALL = (120, 90)
ESSAY = {"cut": "colours", "layout": "random", "edges": "hard"}
sides = st.integers(1, 90) | st.integers(280, 420)
recipes = st.fixed_dictionaries(
    {
        "size": st.tuples(sides, sides),
        "seed": st.integers(0, 2**32 - 1),
        "cut": st.sampled_from(["shapes", "colours"]),
        "layout": st.sampled_from(["landscape", "random"]),
        "piece_size": st.sampled_from(["small", "medium", "large"]),
    }
)


def check_record(collage):
    """Every piece is connected, and every pixel is its source's pixel."""
    pixels = np.asarray(collage.image)
    height, width = collage.piece_map.shape
    fitted = {each: fit(each.picture, (width, height)) for each in {piece.source for piece in collage.pieces}}
    for index, piece in enumerate(collage.pieces):
        assert ndimage.label(piece.mask)[1] == 1
        rows, columns = np.nonzero(collage.piece_map == index)
        down, across = np.round(np.multiply(piece.shift, (height, width)) / piece.mask.shape).astype(int)
        source = fitted[piece.source][(rows + down).clip(0, height - 1), (columns + across).clip(0, width - 1)]
        assert (pixels[rows, columns] == source).all()
        if len(rows):
            picture, (x, y) = collage.source_at(columns[0], rows[0])
            assert picture is piece.source.picture
            assert (fitted[piece.source][y, x] == pixels[rows[0], columns[0]]).all()
    assert collage.piece_map.max() < len(collage.pieces)
    assert sum(collage.shares().values()) == pytest.approx(1)


@given(recipe=recipes, shapes=st.lists(st.tuples(st.integers(1, 160), st.integers(1, 160)), min_size=1, max_size=5))
def test_hard_pieces_are_connected_and_come_from_the_named_source(draw_scene, recipe, shapes):
    collage = make_collage([draw_scene(seed, shape) for seed, shape in enumerate(shapes)], edges="hard", **recipe)
    assert collage.image.size == recipe["size"]
    assert all(piece.shift == (0, 0) for piece in collage.pieces)
    check_record(collage)


@pytest.mark.parametrize("size", [(1, 1), (3, 200), SMALL, (500, 333)])
def test_so_do_guided_pieces(folder, draw_scene, size):
    check_record(
        make_collage(folder, size=size, guide=draw_scene(99), layout="random", edges="hard", piece_size="large")
    )


@given(recipe=recipes, count=st.integers(1, 4), edges=st.sampled_from(["hard", "feathered"]))
def test_flat_sources_leave_no_hole(recipe, count, edges):
    flats = [Image.new("RGB", (30, 20), (200, 40 * number, 0)) for number in range(count)]
    assert make_collage(flats, edges=edges, **recipe).image.getextrema()[0] == (200, 200)


@given(recipe=recipes)
def test_torn_edges_work_at_any_size(draw_scene, recipe):
    assert make_collage([draw_scene(seed) for seed in range(3)], **recipe).image.size == recipe["size"]


def test_one_source_comes_back_as_it_was(draw_scene):
    assert make_collage([draw_scene(0)], size=SMALL, **ESSAY).image.tobytes() == draw_scene(0).tobytes()


def test_each_random_piece_covers_something_new_until_none_can(folder):
    first, *pieces = make_collage(folder, size=SMALL, **ESSAY).pieces
    covered = np.logical_or.accumulate([piece.mask for piece in pieces]).sum((1, 2))
    assert first.mask.all()
    assert (np.diff(covered) > 0).all()
    assert covered[-1] == np.any([piece.source.regions for piece in pieces], 0).sum()


def test_a_landscape_has_one_sky_above_several_layers_of_land(folder):
    for seed in range(4):
        collage = make_collage(folder, size=SMALL, seed=seed)
        assert len({collage.source_at(x, 2)[0].name for x in range(120)}) == 1
        assert len(collage.shares()) >= 4
        assert max(collage.shares().values()) < 0.6


def test_a_landscape_leaves_out_framed_pictures(folder):
    framed = Image.new("RGB", SMALL, "white")
    framed.paste(Image.open(folder / "scene0.png").resize((90, 66)), (15, 12))
    framed.save(folder / "framed.png")
    assert not any("framed.png" in make_collage(folder, size=SMALL, seed=seed).shares() for seed in range(8))


def test_a_guide_is_rebuilt_in_its_own_shape(folder, draw_scene):
    guide = draw_scene(3).rotate(90, expand=True)

    def error(**options):
        return np.abs(np.asarray(make_collage(folder, size=guide.size, edges="hard", **options).image, int) - guide)

    assert error(guide=guide, layout="random").mean() < error().mean() / 3
    counts = [
        len(make_collage(folder, size=SMALL, guide=guide, layout="random", piece_size=each).pieces)
        for each in ("small", "large")
    ]
    assert counts[0] > 3 * counts[1]
    assert make_collage(folder, guide=guide, layout="random", piece_size="large").image.size == (675, 900)


def test_edges_change_only_the_seams(folder):
    hard, feathered, torn = (make_collage(folder, size=(400, 300), edges=e) for e in ("hard", "feathered", "torn"))
    far = ndimage.morphological_gradient(hard.piece_map, 15) == 0
    for other, grain in ((feathered, 0), (torn, 6)):
        change = np.abs(np.asarray(other.image, int) - hard.image).max(2)
        assert change[far].max() <= grain < change[~far].mean()


@pytest.mark.parametrize("options", [{}, ESSAY, {"guide": Image.radial_gradient("L"), "piece_size": "large"}])
def test_the_seed_decides_whatever_the_cache_holds(folder, options):
    cold, warm, other = (make_collage(folder, size=SMALL, seed=seed, **options).image.tobytes() for seed in (5, 5, 6))
    assert cold == warm != other


def test_a_larger_size_is_the_same_collage(folder):
    small, large = (make_collage(folder, size=size).shares() for size in ((400, 300), (1200, 900)))
    assert large == pytest.approx(small, abs=0.005)


def test_the_cache_is_used_rebuilt_when_cut_short_or_stale_and_bounded(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("BOTROSS_CACHE", str(tmp_path / "cache"))
    cuts, cut_picture = [], sources.cut_picture
    monkeypatch.setattr(sources, "cut_picture", lambda *given: cuts.append(1) or cut_picture(*given))
    first = make_collage(folder, size=SMALL).image.tobytes()
    for length, entry in zip((0, 40, 5000), (tmp_path / "cache/collage").iterdir(), strict=False):
        entry.write_bytes(entry.read_bytes()[:length])
    assert make_collage(folder, size=SMALL).image.tobytes() == first
    assert len(cuts) == 8 + 3
    Image.new("RGB", SMALL).save(folder / "scene0.png")
    monkeypatch.setattr(sources, "MAX_CACHED", 4)
    make_collage(folder, size=SMALL)
    assert (len(cuts), len(list((tmp_path / "cache/collage").iterdir()))) == (8 + 3 + 1, 4)


def test_uploads_leave_nothing_in_the_cache(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("BOTROSS_CACHE", str(tmp_path / "cache"))
    uploaded = make_collage(sorted(folder.iterdir()), size=SMALL)
    show_cut(uploaded.pieces[0].source.picture, SMALL)
    assert not (tmp_path / "cache").exists()
    assert uploaded.image == make_collage(folder, size=SMALL).image


def test_a_cache_that_cannot_be_written_changes_nothing(folder, monkeypatch):
    expected = make_collage(folder, size=SMALL).image.tobytes()
    monkeypatch.setenv("BOTROSS_CACHE", str(folder / "scene0.png"))
    assert make_collage(folder, size=SMALL).image.tobytes() == expected


def test_a_large_collection_is_only_sampled(folder):
    steps = []
    make_collage([folder / "scene0.png"] * 500, size=(40, 30), progress=lambda *step: steps.append(step))
    assert steps == [("Cutting", done + 1, SOURCE_COUNTS["shapes"]) for done in range(SOURCE_COUNTS["shapes"])]


def test_odd_files_are_used_and_unreadable_ones_listed(tmp_path, draw_scene):
    draw_scene(0).convert("L").save(tmp_path / "bob's (1).jpg")
    draw_scene(1).convert("RGBA").save(tmp_path / "alpha.png")
    draw_scene(2).convert("CMYK").save(tmp_path / "print.tif")
    (tmp_path / "empty.jpg").touch()
    collage = make_collage(tmp_path, size=SMALL, guide=draw_scene(0), layout="random", piece_size="large")
    assert collage.skipped == ["empty.jpg: is empty"]
    assert set(collage.shares()) == {"bob's (1).jpg", "alpha.png", "print.tif"}
    with pytest.raises(BotRossError, match=r"none of its pictures can be read \(empty.jpg: is empty"):
        make_collage([tmp_path / "empty.jpg"])


@pytest.mark.parametrize(
    "options",
    [{"size": (4097, 10)}, {"size": (0, 10)}, {"size": (9.5, 9)}, {"size": 512}, {"seed": -1}, {"edges": "wavy"}],
)
def test_a_bad_option_is_named(folder, options):
    with pytest.raises(BotRossError, match=f"^{next(iter(options))}: "):
        make_collage(folder, **options)


def test_a_spot_outside_the_collage_is_refused(folder):
    with pytest.raises(BotRossError, match="outside"):
        make_collage(folder, size=SMALL).source_at(-1, 0)


@pytest.mark.parametrize("name", ["a.gif", "a.webp"])
def test_the_animation_runs_from_bare_paper_to_the_collage(folder, tmp_path, name):
    collage = make_collage(folder, size=SMALL, edges="hard")
    frames = collage.build_up()
    bare = [(np.asarray(frame) == PAPER).all(2).mean() for frame in frames]
    assert (bare[0], bare[-1]) == (1, 0)
    assert (np.diff(bare) < 0).all()
    collage.save_animation(tmp_path / name)
    with Image.open(tmp_path / name) as animation:
        assert np.abs(np.asarray(animation.convert("RGB"), int) - PAPER).max() < 8
        animation.seek(len(frames) - 1)
        assert np.abs(np.asarray(animation.convert("RGB"), int) - collage.image).mean() < 8


def test_the_list_of_sources_keeps_names_as_text(folder, tmp_path):
    make_collage([(folder / "scene0.png").rename(folder / "=1+1,é.png")], size=SMALL).save_sources(tmp_path / "s.csv")
    rows = list(csv.reader((tmp_path / "s.csv").read_text("utf-8-sig").splitlines()))
    assert rows == [["file", "share"], ["'=1+1,é.png", "1.0"]]

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from botross import make_replay
from botross.core.brushes import BRUSH_IDS, BRUSHES, Brush, draw_labels
from botross.painting.painter import Painter
from botross.painting.replay.blending import with_wash
from botross.painting.replay.clip import FRAMES
from botross.painting.replay.frames import PRIMER
from botross.painting.replay.stages import STAGES, plan_stages, sketch_after

FOREIGN = [Brush(f"class {number}", number, f"#{number * 8:02x}4080") for number in range(30)]


class FlatPainter(Painter):
    """Paints each brush in its own colour, so that a frame shows which things are there."""

    def __init__(self, brushes=BRUSHES):
        self.brushes = brushes

    def choose_palette(self, labels, **options):
        return np.zeros((len(self.brushes), 2, 3))

    def render(self, labels, palette, *, seed=0):
        return draw_labels(labels, self.brushes)

    def enlarge(self, picture):
        return picture.resize((2 * picture.width, 2 * picture.height), Image.Resampling.NEAREST)


def lakeside():
    labels = np.full((240, 320), BRUSH_IDS["sky"], np.uint8)
    labels[80:140], labels[140:], labels[200:] = BRUSH_IDS["mountain"], BRUSH_IDS["lake"], BRUSH_IDS["grass"]
    labels[10:230, 60:120] = BRUSH_IDS["pine"]
    labels[170:230, 200:280] = BRUSH_IDS["cabin"]
    return labels


def test_things_arrive_from_back_to_front_and_what_a_tree_hides_is_painted_first():
    frames = np.array(list(make_replay(FlatPainter(), lakeside(), scale=1).frames()))
    assert np.abs(frames[0].astype(int) - PRIMER).max() < 8

    def arrival(name, x, y):
        """The first of three frames in a row in which this pixel has the brush's colour."""
        colour = next(brush.rgb for brush in BRUSHES if brush.name == name)
        shows = np.abs(frames[:, y, x].astype(int) - colour).max(1) < 12
        return np.flatnonzero(np.convolve(np.append(shows, [True] * 2), [1] * 3, "valid") == 3)[0]

    behind_the_pine = [("sky", 90, 30), ("mountain", 90, 110), ("lake", 90, 170), ("grass", 90, 220)]
    times = [arrival(*each) for each in (*behind_the_pine, ("pine", 90, 110), ("cabin", 240, 200))]
    assert (np.diff(times) > 5).all()
    assert np.abs(frames[times[0], 225].astype(int) - PRIMER).mean() < 8  # The ground is still bare canvas.
    assert (np.abs(np.diff(frames[:, ::4, ::4].astype(int), axis=0)).max(3) > 30).mean((1, 2)).max() < 0.3


@settings(max_examples=6)
@given(st.sampled_from([BRUSHES, FOREIGN]), st.integers(1, 5), st.integers(1, 50), st.integers(0, 2**32 - 1))
def test_any_sketch_with_anyones_brushes_ends_on_exactly_the_painting(brushes, cells, height, seed):
    ids = np.random.default_rng(seed).choice([brush.id for brush in brushes], (cells, cells)).astype(np.uint8)
    labels = np.asarray(Image.fromarray(ids).resize((40, height), Image.Resampling.NEAREST))
    replay = pickle.loads(pickle.dumps(make_replay(FlatPainter(brushes), labels, seed=seed)))
    frames = list(replay.frames())
    assert len(frames) == FRAMES
    assert frames[-1].tobytes() == replay.painting.tobytes()


@given(st.sampled_from([BRUSHES, FOREIGN, [*BRUSHES[1:6], *FOREIGN[:3]]]), st.integers(0, 2**32 - 1))
def test_each_brush_has_one_stage_and_stays_once_it_is_painted(brushes, seed):
    rng = np.random.default_rng(seed)
    labels = rng.choice([brush.id for brush in brushes], rng.integers(1, 9, 2)).astype(np.uint8)
    stages, ids = plan_stages(labels, brushes), {brush.name: brush.id for brush in brushes}
    assert sorted(ids[name] for stage in stages for name in stage.brushes) == np.unique(labels).tolist()
    for count in range(1, len(stages) + 1):
        sketch, depth = sketch_after(labels, stages, count, brushes)
        done = np.isin(labels, [ids[name] for stage in stages[:count] for name in stage.brushes])
        assert (sketch[done] == labels[done]).all()
    assert (sketch == labels).all()
    assert depth == len(labels)


def test_every_brush_has_its_own_place_in_the_order():
    assert sorted(name for stage in STAGES for name in stage.brushes) == sorted(BRUSH_IDS)


def test_a_wash_is_level_however_little_of_it_the_painting_shows():
    render, area = np.full((60, 200, 3), 100, np.uint8), np.ones((60, 200), bool)
    visible = np.zeros_like(area)
    visible[:, :30] = True
    assert np.abs(with_wash(render, area, render + 100, visible).mean(0) - 200).max() < 10


@pytest.mark.parametrize("shape", [(700, 3), (3, 700)])
def test_a_thin_painting_can_be_shrunk_to_a_single_row(shape):
    replay = make_replay(FlatPainter(), np.resize(lakeside()[:, 0], shape), scale=1)
    assert {min(frame.size) for frame in replay.frames(max_side=20)} == {1}


def test_unknown_brushes_are_painted_from_the_top_down_with_backdrops_first():
    labels = np.uint8([[7, 7, 7, 1], [2, 2, 2, 2], [5, 5, 5, 5]])
    assert [stage.brushes for stage in plan_stages(labels, FOREIGN)] == [(f"class {n}",) for n in (7, 2, 5, 1)]


@pytest.mark.parametrize(("max_side", "size"), [(1920, (80, 60)), (50, (50, 38))])
def test_a_large_paintings_clip_ends_on_it_at_scale_2_or_less(max_side, size):
    replay = make_replay(FlatPainter(), lakeside()[::8, ::8], scale=4)
    assert replay.painting.size == (160, 120)
    *_, last = replay.frames(max_side)
    assert last.tobytes() == replay.painting.resize(size, Image.Resampling.LANCZOS).tobytes()

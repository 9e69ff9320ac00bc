import pickle
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from botross import BotRossError, style_distance, stylize
from botross.cli.main import main
from botross.style.colour import match_colours
from botross.style.mask import read_mask
from botross.style.options import StyleOptions
from botross.style.schedule import plan
from botross.style.transfer import Transfer

QUICK = {"size": 64, "effort": 0.1, "regions": False}


def gap(first, second):
    return np.abs(np.asarray(first, float) - np.asarray(second, float)).mean()


def run(photo, styles, **options):
    transfer = Transfer(photo, styles, StyleOptions(**QUICK | options))
    losses = [float(transfer.loss) for _ in transfer.steps()]
    assert np.isfinite(losses).all()
    assert np.mean(transfer.picture()) > 10
    return transfer.picture(), losses


def test_the_loss_falls_and_the_style_comes_closer(photo, style):
    picture, losses = run(photo, style, effort=0.45)
    assert picture.size == (64, 32)
    assert losses[9] < 0.6 * losses[0]
    small = style.reduce(3)
    assert style_distance(picture, small) < 0.9 * style_distance(photo.reduce(3), small)


def test_coarse_to_fine_previews_have_the_final_size_and_end_with_the_result(photo, style):
    transfer = pickle.loads(pickle.dumps(Transfer(photo, style, StyleOptions(size=192, effort=0.1))))
    previews = list(transfer.previews())
    assert len(transfer.levels) == 2
    assert {picture.size for _, picture in previews} == {(192, 96)}
    assert previews[0][0] < previews[-1][0] == 1
    assert previews[-1][1] == transfer.picture()


def test_the_papers_method_starts_from_noise_at_full_size(photo, style):
    transfer = Transfer(photo, style, StyleOptions(size=64, method="paper"))
    steps = transfer.steps()
    next(steps)
    first = float(transfer.loss)
    assert abs(np.corrcoef(np.ravel(transfer.picture()), np.ravel(transfer.photo))[0, 1]) < 0.1
    list(islice(steps, 8))
    assert transfer.loss < 0.7 * first


def test_strength_runs_from_the_photo_itself(photo, style):
    original = Transfer(photo, style, StyleOptions(**QUICK)).photo
    gaps = [gap(stylize(photo, style, strength=strength, **QUICK), original) for strength in (0, 0.5, 2)]
    assert 0 == gaps[0] < gaps[1] < gaps[2]
    assert stylize(photo, style, strength=0, method="paper", **QUICK) == original
    assert gap(stylize(photo, style, strength=0.05, method="paper", **QUICK), original) < 8


def test_the_seed_and_the_stroke_size_decide_the_picture(photo, style):
    first, again, *others = (
        run(photo, style, **options)[0]
        for options in ({}, {}, {"seed": 2**32 - 1}, {"stroke_size": 0.5}, {"stroke_size": 2})
    )
    assert gap(first, again) < 0.1
    assert all(gap(first, other) > 1 for other in others)


def test_keep_colours_keeps_them(photo, style):
    picture, _ = run(photo, style, keep_colours=True)
    hues, original = (np.asarray(each.convert("YCbCr"))[..., 1:] for each in (picture, photo.resize(picture.size)))
    assert gap(hues, original) < 2


def test_a_blend_follows_its_weights(photo):
    red, blue = (Image.new("RGB", (32, 32), colour) for colour in ("#c03030", "#3030c0"))
    means = [np.mean(stylize(photo, [red, blue], weights=shares, **QUICK), (0, 1)) for shares in ([3, 1], [0, 5])]
    assert means[0][0] > means[0][2] + 20
    assert means[1][2] > means[1][0] + 80


def test_only_the_masked_part_is_painted(photo, style):
    mask = Image.new("1", (64, 32))
    mask.paste(1, (0, 0, 32, 32))
    painted, original = (
        np.asarray(stylize(photo, style, mask=mask, **QUICK)),
        Transfer(photo, style, StyleOptions(64)).photo,
    )
    assert gap(painted[:, 32:], np.asarray(original)[:, 32:]) == 0
    assert gap(painted[:, :32], np.asarray(original)[:, :32]) > 20


@pytest.mark.parametrize("ink", ["black", "white"])
def test_a_mask_with_transparency_marks_its_opaque_part(ink):
    mask = Image.new("RGBA", (2, 1))
    mask.paste(ink, (0, 0, 1, 1))
    assert read_mask(mask, (2, 1)).tobytes() == b"\xff\x00"


@pytest.mark.parametrize(
    ("mode", "inks", "expected"),
    [
        ("RGB", ["#800000", "#008000", "#e0e0c0"], [255, 255, 255]),
        ("RGB", ["blue"], [255]),
        ("L", [1, 2, 20], [255, 255, 255]),
        ("RGBA", ["#ff000080"], [255]),
        ("L", [100, 255], [100, 255]),
    ],
)
def test_a_mark_is_painted_in_full_unless_it_is_a_grey_beside_white(mode, inks, expected):
    mask = Image.new(mode, (len(inks) + 1, 1))
    for column, ink in enumerate(inks, 1):
        mask.paste(ink, (column, 0, column + 1, 1))
    assert list(read_mask(mask, mask.size).tobytes()) == [0, *expected]


def test_a_dark_red_mask_may_be_a_jpeg(tmp_path):
    mask = Image.new("RGB", (128, 128))
    ImageDraw.Draw(mask).circle((64, 64), 45, "#800000")
    mask.save(tmp_path / "mask.jpg")
    levels = np.asarray(read_mask(tmp_path / "mask.jpg", mask.size))
    assert levels[48:80, 48:80].min() > 245
    assert levels[:16, :16].max() < 10


AWKWARD = {
    "grey": lambda picture: picture.convert("L"),
    "transparent": lambda picture: Image.merge("RGBA", [*picture.split(), picture.convert("L")]),
    "flat": lambda picture: Image.new("RGB", picture.size, "#808080"),
    "one pixel": lambda picture: picture.resize((1, 1)),
    "sliver": lambda picture: picture.resize((3000, 2)),
    "huge": lambda picture: picture.resize((4000, 3000), Image.Resampling.NEAREST),
}


@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_pictures_give_no_nan_and_no_black(photo, style, kind):
    run(AWKWARD[kind](photo), style, keep_colours=kind == "grey")
    run(photo, AWKWARD[kind](style), keep_colours=kind == "grey", strength=2)


@pytest.mark.parametrize("kind", ["flat", "one pixel", "sliver"])
def test_awkward_pictures_pass_the_segmenter_and_the_thinning(photo, kind):
    run(photo, AWKWARD[kind](photo), size=192, regions=True)


@given(st.integers(64, 2048 * 2048), st.sampled_from(StyleOptions.declared("effort").limits))
def test_every_plan_climbs_to_the_full_area(area, effort):
    levels = plan(area, StyleOptions(effort=effort))
    areas = [level.area for level in levels]
    assert areas == sorted(set(areas))
    assert areas[-1] == area
    assert min(level.steps for level in levels) >= 2


def test_matched_colours_have_the_models_mean_and_covariance():
    random = np.random.default_rng(0)
    picture, model = (
        Image.fromarray((mean + random.uniform(-50, 50, (128, 128, 3)) @ mixing).astype(np.uint8))
        for mean, mixing in ((100, np.eye(3)), ([150, 120, 90], [[1, 0.5, 0], [0, 0.8, 0], [0.2, 0, 0.6]]))
    )
    matched, expected = (np.reshape(each, (-1, 3)) for each in (match_colours(picture, model), model))
    np.testing.assert_allclose(matched.mean(0), expected.mean(0), atol=1)
    np.testing.assert_allclose(np.cov(matched.T), np.cov(expected.T), atol=30)


def test_style_distance_ignores_size_and_layout(photo, style):
    apart = style_distance(photo, style)
    rearranged = Image.fromarray(np.roll(photo, photo.width // 2, axis=1)).resize((576, 288), Image.Resampling.LANCZOS)
    assert 0 < style_distance(photo, rearranged) < 0.4 * apart <= 0.4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 4096}, "size: must be a whole number from 64 to 2048"),
        ({"size": 100.5}, "size: must be a whole"),
        ({"strength": float("nan")}, "strength"),
        ({"method": "slow"}, "one of fast, paper"),
        ({"weights": [1, 2]}, "one for each style"),
        ({"weights": [0]}, "not all 0"),
        ({"weights": ["1"]}, "must be numbers"),
        ({"styles": []}, "from 1 to 8"),
        ({"styles": "missing.png"}, "missing.png: No such file"),
        ({"mask": Image.new("L", (20, 10))}, "The mask: is all black"),
        ({"mask": Image.new("RGB", (20, 10), "red")}, "has no black part"),
        ({"mask": Image.new("L", (10, 20), 255)}, "not the photo's shape"),
    ],
)
def test_bad_input_is_named(photo, style, options, message):
    with pytest.raises(BotRossError, match=message):
        stylize(photo, **{"styles": style} | options)


def test_more_effort_goes_to_the_sizes_whose_strokes_are_kept():
    assert [level.steps for level in plan(512 * 384, StyleOptions(effort=7))] == [44, 32, 63]
    assert [level.steps for level in plan(256 * 192, StyleOptions(effort=2))] == [44, 32]
    assert [level.thinned for level in plan(512 * 384, StyleOptions())] == [False, True, True]
    assert not any(level.thinned for level in plan(512 * 384, StyleOptions(effort=3)))


def test_a_run_resumes_from_a_preview(photo, style):
    first, second = (Transfer(photo, style, StyleOptions(size=192, effort=0.1, regions=False)) for _ in range(2))
    steps = first.steps()
    *_, done = islice(steps, first.levels[0].steps + 1)
    preview = first.picture()
    assert list(second.steps(resume=(done, preview))) == list(steps)
    assert gap(second.picture(), first.picture()) < 0.2 * gap(first.photo, first.picture())


@pytest.fixture
def command(photo, style, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    photo.save("photo.png")
    style.save("style.png")

    def call(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(["stylize", "photo.png", "style.png", "--size", "64", "--effort", "0.1", "--no-regions", *arguments])
        return ended.value.code

    return call


def test_the_command_paints_what_the_function_does(command, photo, style):
    assert command("photo.png", "-w", "3", "-w", "1", "-o", "out.png") == 0
    with Image.open("out.png") as written:
        assert gap(written, stylize(photo, [style, photo], weights=[3, 1], **QUICK)) < 0.1
    assert "is also an input" in command("-o", "style.png")


def test_a_cut_out_keeps_its_transparency_or_lies_on_white(command, photo):
    cut_out = Image.new("RGBA", photo.size)
    cut_out.paste(photo.crop((96, 0, 192, 96)), (96, 0))
    cut_out.save("photo.png")
    for name, background in [("out.png", 0), ("out.webp", 0), ("out.jpg", 255)]:
        assert command("-o", name) == 0
        with Image.open(name) as written:
            assert written.getpixel((2, 2))[-1] == background
            assert written.convert("RGBA").getpixel((60, 2))[3] == 255


def test_ctrl_c_saves_the_picture_so_far(command, monkeypatch, photo):
    def interrupted(transfer, steps=Transfer.steps):
        yield from islice(steps(transfer), 2)
        raise KeyboardInterrupt

    monkeypatch.setattr(Transfer, "steps", interrupted)
    assert command("-o", "out.png") == 130
    with Image.open("out.png") as written:
        assert gap(written, photo.resize(written.size)) > 20

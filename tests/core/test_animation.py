import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

from botross.core.animation import save_animation

COLOURS = [(240, 236, 228), (200, 30, 40), (20, 160, 60), (30, 60, 190)]


def save(path, size=(48, 32)):
    save_animation((Image.new("RGB", size, colour) for colour in COLOURS), path, frame_ms=40, last_frame_ms=400)


@pytest.mark.parametrize(("name", "codec"), [("a.MP4", "h264"), ("a.webm", "vp9")])
def test_a_video_has_even_sides_true_colours_and_a_held_last_frame(tmp_path, name, codec):
    save(tmp_path / name, (47, 31))
    with av.open(tmp_path / name) as video:
        frames = list(video.decode(video=0))
        assert video.streams.video[0].cctx.name == codec
    assert {(frame.width, frame.height, frame.format.name) for frame in frames} == {(48, 32, "yuv420p")}
    assert np.diff([frame.time for frame in frames]) == pytest.approx([0.04] * 12)
    shown = [frame.to_image().getpixel((20, 20)) for frame in frames]
    assert np.abs(np.subtract(shown, COLOURS + COLOURS[-1:] * 9)).max() <= 5


def test_an_mp4_can_play_before_all_of_it_has_arrived(tmp_path):
    save(tmp_path / "a.mp4")
    contents = (tmp_path / "a.mp4").read_bytes()
    assert contents.index(b"moov") < contents.index(b"mdat")


@pytest.mark.parametrize("name", ["a.gif", "a.webp"])
def test_an_animated_picture_keeps_its_colours_and_times_and_loops(tmp_path, name):
    save(tmp_path / name)
    with Image.open(tmp_path / name) as animation:
        assert animation.info["loop"] == 0
        frames = [frame.convert("RGB") for frame in ImageSequence.Iterator(animation)]
    assert [frame.info["duration"] for frame in frames] == [40, 40, 40, 400]
    assert np.abs(np.mean(frames, (1, 2)) - COLOURS).max() <= 5


def test_a_failure_halfway_leaves_no_file(tmp_path):
    def frames():
        yield Image.new("RGB", (16, 16))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        save_animation(frames(), tmp_path / "a.mp4", frame_ms=40, last_frame_ms=40)
    assert not list(tmp_path.iterdir())

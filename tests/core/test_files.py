import errno
import os

import pytest

from botross.core.errors import BotRossError
from botross.core.files import cache_folder, refuse_overwriting, written_together, written_whole


def test_the_cache_follows_the_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("BOTROSS_CACHE", str(tmp_path))
    assert cache_folder() == tmp_path


def test_a_file_is_replaced_only_once_the_new_one_is_whole(tmp_path):
    target = tmp_path / "a.txt"
    target.write_text("old")
    with written_whole(target) as scratch:
        scratch.write_text("new")
        assert target.read_text() == "old"
    assert target.read_text() == "new"
    assert list(tmp_path.iterdir()) == [target]


@pytest.mark.parametrize("make", ["touch", "mkdir"])
def test_an_interruption_leaves_nothing(tmp_path, make):
    with pytest.raises(KeyboardInterrupt), written_whole(tmp_path / "a") as scratch:
        getattr(scratch, make)()
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(BotRossError, match=r"a\.txt: cannot be written"), written_whole(tmp_path / "file" / "a.txt"):
        pass


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_an_input_is_recognised_under_another_name(tmp_path, link):
    source, alias = tmp_path / "a.png", tmp_path / "b.png"
    source.touch()
    refuse_overwriting([alias], [source])
    getattr(alias, link)(source)
    with pytest.raises(BotRossError, match="is also an input"):
        refuse_overwriting([alias], [source])


def test_outputs_that_differ_only_in_case_are_refused(tmp_path):
    with pytest.raises(BotRossError, match="both be written"):
        refuse_overwriting([tmp_path / "a.png", tmp_path / "A.png"], [])


def test_a_link_is_written_through_and_a_pipe_is_left_alone(tmp_path):
    (tmp_path / "link").symlink_to("real")
    with written_whole(tmp_path / "link") as scratch:
        scratch.write_text("new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "new"
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(BotRossError, match="not a regular file"), written_whole(tmp_path / "pipe") as scratch:
        scratch.touch()
    assert (tmp_path / "pipe").is_fifo()


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (".", "It is a folder"),
        ("file/new/a.png", "file is not a folder"),
        ("a" * 300, "too long"),
        ("new/" + "a" * 300, "too long"),
    ],
)
def test_an_output_that_cannot_be_written_is_refused_beforehand(tmp_path, output, cause):
    (tmp_path / "file").touch()
    with pytest.raises(BotRossError, match=cause):
        refuse_overwriting([tmp_path / output], [])


def test_files_written_together_all_stay_as_they_were_if_one_fails(tmp_path):
    (tmp_path / "a.txt").write_text("old")
    with pytest.raises(BotRossError, match=r"/b\.txt: cannot be written \(No space"), written_together() as staged:
        staged(tmp_path / "a.txt").write_text("new")
        with written_whole(staged(tmp_path / "b.txt")):
            raise OSError(errno.ENOSPC, "No space left on device")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.txt": "old"}

import pytest

from botross.core.errors import BotRossError
from botross.core.files import cache_folder, refuse_overwriting, written_whole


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

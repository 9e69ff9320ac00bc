import io
import os

import pyarrow as pa
import pytest
from PIL import Image
from pyarrow.parquet import write_table

from botross import BotRossError
from botross.core.animation import save_animation
from botross.core.images import save_image, software_tag
from botross.data.collection import open_collection
from botross.data.folders import COLLAGE_MARK, SKETCH_MARK


def png(colour):
    Image.new("RGB", (4, 3), colour).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def names(collection):
    return [picture.name for picture in collection.pictures]


def test_a_folder_is_listed_without_being_read(tmp_path):
    for name in (
        "b.JPG",
        "a/b.png",
        "notes.txt",
        "._b.jpg",
        ".git/c.png",
        "@eaDir/b.jpg",
        "#recycle/d.png",
        "averages/theme-001.png",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    collection = open_collection(tmp_path)
    assert names(collection) == ["a/b.png", "b.JPG"]
    with pytest.raises(BotRossError, match=r"^a/b\.png: is empty"):
        collection.pictures[0].load()


def test_what_we_made_of_a_folders_pictures_counts_only_if_it_is_alone(tmp_path):
    noise = Image.effect_noise((64, 48), 60).convert("RGB")
    for suffix in ("png", "jpg", "webp"):
        save_image(noise, tmp_path / f"collage.{suffix}", software_tag(COLLAGE_MARK))
    save_image(noise, tmp_path / "sketch.png", software_tag(SKETCH_MARK))
    for suffix in ("gif", "webp"):
        save_animation([noise, noise.rotate(180)], tmp_path / f"replay.{suffix}", frame_ms=40, last_frame_ms=40)
    assert len(open_collection(tmp_path)) == 6
    save_image(noise, tmp_path / "painting.png", software_tag("Bot Ross painting"))
    assert names(open_collection(tmp_path)) == ["painting.png"]


def test_linked_folders_are_read_once_and_the_rest_are_named(tmp_path):
    for name in ("own/z/a.png", "own/@me/c.png", "own/locked/d.png", "far/b.png", "stranger.png"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    for link, target in {"own/far": "far", "own/again": "own/z", "far/loop": "own", "own/up": "."}.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    (tmp_path / "own/locked").chmod(0)
    locked = not os.access(tmp_path / "own/locked", os.R_OK)  # root reads anything
    collection = open_collection(tmp_path / "own")
    (tmp_path / "own/locked").chmod(0o700)
    assert names(collection) == ["@me/c.png", "far/b.png", *["locked/d.png"] * (not locked), "z/a.png"]
    up = "up/: is a link to a folder that holds this one"
    assert collection.skipped == (*["locked/: Permission denied"] * locked, up)


def test_an_empty_or_missing_folder_is_named(tmp_path):
    with pytest.raises(BotRossError, match="holds no pictures"):
        open_collection(tmp_path)
    with pytest.raises(BotRossError, match="gone: is not a folder"):
        open_collection(tmp_path / "gone")


def test_a_list_gets_unique_names():
    assert names(open_collection(["x/a.png", "y/a.png", png("red")])) == ["a.png", "a (2).png", "picture 3"]


def test_the_key_follows_the_files(tmp_path):
    (tmp_path / "a.png").write_bytes(png("red"))
    before = open_collection(tmp_path).key
    assert open_collection(tmp_path).key == before
    (tmp_path / "a.png").write_bytes(png("red") + b" ")
    assert open_collection(tmp_path).key != before


def test_a_data_set_brings_its_names_and_tags_and_its_cache_heals(tmp_path):
    (tmp_path / "private.png").write_bytes(png("blue"))
    cells = [{"bytes": png("red"), "path": None}, {"bytes": None, "path": str(tmp_path / "private.png")}]
    columns = {"name": ["../a.png", None], "painting": cells, "title": ["Dawn", None], "tags": [["lake"], []]}
    write_table(pa.table(columns), tmp_path / "train.parquet")
    open_collection(f"hf:{tmp_path}").files[0].write_bytes(b"cut")

    collection = open_collection(f"hf:{tmp_path}")
    assert names(collection) == ["../a.png", "private.png"]
    assert {file.parent for file in collection.files} == {collection.folder}
    assert collection.pictures[0].load().getpixel((0, 0)) == (255, 0, 0)
    assert {name: each.tags for name, each in collection.read_episodes().items()} == {"../a.png": {"LAKE"}}
    with pytest.raises(BotRossError, match="is empty"):
        collection.pictures[1].load()


def test_a_data_set_without_pictures_is_named(tmp_path):
    write_table(pa.table({"text": ["a"]}), tmp_path / "train.parquet")
    with pytest.raises(BotRossError, match="no column of pictures"):
        open_collection(f"hf:{tmp_path}")

"""Unpacking the pictures of a data set, as `datasets` stores them in Parquet, into files."""

import hashlib
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from botross.core.errors import BotRossError
from botross.core.files import cache_folder, written_whole
from botross.core.hub import dataset_folder
from botross.data.catalogue import Episode


def unpack_dataset(dataset: str) -> tuple[Path, dict[Path, str], dict[Path, Episode]]:
    """The folder of unpacked pictures, each file's name in the data set, and the episodes of those that have one.

    With no Parquet files there is nothing to unpack, and the folder is the data set's own.
    """
    source = dataset_folder(dataset)
    tables = sorted(source.rglob("*.parquet"))
    if not tables:
        return source, {}, {}
    version = repr([(table.resolve(), table.stat().st_size, table.stat().st_mtime_ns) for table in tables])
    folder = cache_folder() / "datasets" / hashlib.sha256(version.encode()).hexdigest()[:32]
    names: dict[Path, str] = {}
    episodes = {}
    for table in tables:
        try:
            with ParquetFile(table) as rows:
                column = _picture_column(rows.schema_arrow, dataset)
                for row in (row for batch in rows.iter_batches(32) for row in batch.to_pylist()):
                    cell, file = row[column] or {}, folder / f"{len(names):06}"
                    contents = cell.get("bytes") or b""  # never `path`, which could name any file on this machine
                    if not file.exists() or file.stat().st_size != len(contents):
                        with written_whole(file) as scratch:
                            scratch.write_bytes(contents)
                    names[file] = str(row.get("name") or Path(cell.get("path") or file).name)
                    if isinstance(row.get("title"), str):
                        episodes[file] = _episode(row)
        except (pa.ArrowException, OSError) as error:
            raise BotRossError(f"{dataset}: {table.name} is not a readable Parquet file ({error})") from error
    return folder, names, episodes


def _picture_column(schema: pa.Schema, dataset: str) -> str:
    for column in schema:
        if pa.types.is_struct(column.type) and column.type.get_field_index("bytes") >= 0:
            return column.name
    raise BotRossError(f"{dataset}: has no column of pictures")


def _episode(row: dict[str, Any]) -> Episode:
    season, episode = (value if isinstance(value := row.get(name), int) else 0 for name in ("season", "episode"))
    tags = row["tags"] if isinstance(row.get("tags"), list) else ()
    return Episode(row["title"], season, episode, video="", paints=(), tags=frozenset(str(tag).upper() for tag in tags))

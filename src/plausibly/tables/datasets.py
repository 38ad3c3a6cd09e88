"""A data set: a folder of Parquet files, perhaps in folders such as region=north."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from plausibly.errors import PlausiblyError
from plausibly.files import StrPath

# Empty and hidden, so that readers of the data set pass over it.
_OUR_MARK = ".plausibly"
_PARQUET_SUFFIXES = (".parquet", ".pq", ".parq")
_NULL_KEY = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class Part:
    """One file, its name within its data set, and the columns that its folders' names give it."""

    path: Path
    name: Path
    keys: dict[str, str | None] = field(default_factory=dict)


def find_parts(inputs: Sequence[StrPath]) -> list[Part]:
    """The files that are named, and the Parquet files in the folders that are named."""
    parts: list[Part] = []
    for path in map(Path, inputs):
        parts += _parts_in(path) if path.is_dir() else [Part(path, Path(path.name))]
    seen: set[Path] = set()
    for part in parts:
        if part.path.resolve() in seen:
            raise PlausiblyError(f"{part.path} is named twice, which would double its rows.")
        seen.add(part.path.resolve())
    return parts


def _parts_in(folder: Path) -> list[Part]:
    def refuse(error: OSError) -> None:
        raise PlausiblyError(f"Cannot read {error.filename}: {error.strerror}.")

    parts = []
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        folders[:] = [name for name in folders if not _is_hidden(name) or "=" in name]
        for path in (Path(parent, name) for name in files if not _is_hidden(name)):
            if path.suffix.lower() in _PARQUET_SUFFIXES or not path.suffix:
                name = path.relative_to(folder)
                pairs = (step.split("=", 1) for step in name.parent.parts if "=" in step)
                keys = {unquote(key): None if value == _NULL_KEY else unquote(value) for key, value in pairs}
                parts.append(Part(path, name, keys))
    if not parts:
        raise PlausiblyError(f"{folder} holds no Parquet files. For other formats, name the files themselves.")
    return sorted(parts, key=lambda part: _natural_order(part.name))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "_"))


def _natural_order(name: Path) -> str:
    """part.2 before part.10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), name.as_posix())


def refuse_to_nest(output: StrPath, inputs: Sequence[StrPath]) -> None:
    """Stop if the output would replace an input, or become part of one."""
    target = Path(output).resolve()
    for source in inputs:
        path = Path(source).resolve()
        if path.is_relative_to(target) or target.is_relative_to(path):
            raise PlausiblyError(f"{output} overlaps the input {source}. Choose another name for the output.")


@contextmanager
def scratch_folder(output: StrPath) -> Iterator[Path]:
    """A hidden folder beside the output, removed even while other processes write in it."""
    try:
        folder = Path(tempfile.mkdtemp(prefix=".plausibly-", dir=Path(output).resolve().parent))
        try:
            # mkdtemp shuts out other users, and workers may run as one.
            shutil.copymode(folder.parent, folder)
            yield folder
        finally:
            with suppress(OSError):
                folder = folder.rename(f"{folder}-done")
            shutil.rmtree(folder, ignore_errors=True)
    except OSError as error:
        raise PlausiblyError(f"Cannot write {output}: {error.strerror or error}.") from None


@contextmanager
def atomic_dataset(output: StrPath) -> Iterator[Path]:
    """Give a folder to fill, which becomes `output` only if the block succeeds."""
    target = Path(output).resolve()
    with scratch_folder(output) as scratch:
        _refuse_to_lose(target, output)
        fresh, earlier = scratch / "new", scratch / "earlier"
        fresh.mkdir()
        yield fresh
        (fresh / _OUR_MARK).touch()
        _refuse_to_lose(target, output)
        try:
            if target.exists():
                target.rename(earlier)
            fresh.rename(target)
        finally:
            if earlier.exists() and not target.exists():
                earlier.rename(target)


def _refuse_to_lose(target: Path, output: StrPath) -> None:
    """Only a data set that we wrote, with nothing added since, is replaced."""
    if not target.exists() or (target.is_dir() and not any(target.iterdir())):
        return
    mark = target / _OUR_MARK
    if not mark.is_file() or any(
        path.is_file()
        and path != mark
        and (path.suffix != ".parquet" or path.stat().st_mtime > mark.stat().st_mtime + 2)
        for path in target.rglob("*")
    ):
        raise PlausiblyError(
            f"{output} already exists, and holds more than an earlier output. Remove it, or choose another name."
        )

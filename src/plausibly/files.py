"""Reading text, and writing files that appear whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from plausibly.errors import PlausiblyError

StrPath = str | os.PathLike[str]

# Unrestricted detection misreads short GBK files. With cp1252 on offer, so it does a few Chinese words amid English.
RULES_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030")
TABLE_ENCODINGS = (*RULES_ENCODINGS, "cp1252")


def detect_encoding(data: bytes, among: Iterable[str] = TABLE_ENCODINGS) -> str:
    """Which of some encodings the bytes are in."""
    import chardet

    return (
        chardet.detect(data, include_encodings=among, max_bytes=len(data) + 1, no_match_encoding="gb18030")["encoding"]
        or "utf-8"
    )


def decode(data: bytes, source: str, encoding: str | None = None, among: Iterable[str] = TABLE_ENCODINGS) -> str:
    """The text in `data`, without a byte-order mark. `source` names it in an error."""
    try:
        return data.decode(encoding or detect_encoding(data, among)).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise PlausiblyError(
            f"{source} cannot be read as text ({error}). Save it as UTF-8, or name its encoding with --encoding."
        ) from None


def read_bytes(path: StrPath, limit: int) -> bytes:
    """A whole file of at most `limit` bytes."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise PlausiblyError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > limit:
        raise PlausiblyError(f"{path} is larger than the limit of {limit // 10**6} MB.")
    return data


def refuse_to_replace(output: StrPath, inputs: Iterable[StrPath]) -> None:
    """Stop if `output` is one of a command's own inputs."""
    for source in inputs:
        if Path(output).exists() and Path(source).exists() and Path(output).samefile(source):
            raise PlausiblyError(f"{output} is also an input. Choose another name for the output.")


@contextmanager
def atomic_output(path: StrPath, inputs: Iterable[StrPath] = ()) -> Iterator[Path]:
    """Give a scratch path to write, and move it to `path` only if the block succeeds."""
    refuse_to_replace(path, inputs)
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise PlausiblyError(f"Cannot write {path}: it is not an ordinary file. Give a file name.")
    # Named before it is made, so that no interrupt can come between making it and removing it.
    scratch = target.parent / f".plausibly-{os.urandom(6).hex()}" / target.name
    try:
        scratch.parent.mkdir()
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        raise PlausiblyError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        shutil.rmtree(scratch.parent, ignore_errors=True)


def write_text(path: StrPath, text: str, inputs: Iterable[StrPath] = ()) -> None:
    """Write UTF-8 text atomically, with its line ends as they are."""
    with atomic_output(path, inputs) as scratch:
        scratch.write_bytes(text.encode())

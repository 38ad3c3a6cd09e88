"""Appending blocks to CSV, TSV, JSON Lines and Parquet files."""

import codecs
import csv
import io
import json
import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
from polars.io.plugins import register_io_source

from plausibly.tables.blocks import Block, rows_in_a_block
from plausibly.tables.columns import as_text
from plausibly.tables.values import FORMULA_START, defused

Write = Callable[[Block], None]


@dataclass(frozen=True)
class Columns:
    """What a writer must know before the first block."""

    schema: pl.Schema
    header: list[str]
    """The names to show where the format allows empty and repeated ones."""
    composed: frozenset[str] = frozenset()
    """The columns that we made, whose text must never start a spreadsheet formula."""
    untyped: frozenset[str] = frozenset()
    """The columns that are text only because they came from CSV."""


@contextmanager
def delimited_sink(path: Path, columns: Columns, separator: str) -> Iterator[Write]:
    """UTF-8, with the byte-order mark that Excel needs if the table starts with more than ASCII."""
    names = zip(columns.schema, columns.header, strict=True)
    line = io.StringIO()
    csv.writer(line, delimiter=separator).writerow(
        defused(shown) if name in columns.composed else shown for name, shown in names
    )
    header = line.getvalue().removesuffix("\r\n").encode() + b"\n"
    with path.open("wb") as file:

        def append(data: bytes) -> None:
            if file.tell() == 0:
                file.write(header if header.isascii() and data.isascii() else codecs.BOM_UTF8 + header)
            file.write(data)

        def write(block: Block) -> None:
            frame = pl.DataFrame([_for_csv(column, column.name in columns.composed) for column in block.frame])
            data = io.BytesIO()
            frame.write_csv(data, include_header=False, separator=separator)
            append(data.getvalue())

        yield write
        append(b"")


def _for_csv(column: pl.Series, composed: bool) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration):
        return as_text(column)
    if column.dtype == pl.Time or (isinstance(column.dtype, pl.Datetime) and column.dtype.time_zone is None):
        # As a spreadsheet writes them and reads them back, with a fraction of a second only where there is one.
        return column.dt.to_string("%T%.f" if column.dtype == pl.Time else "%F %T%.f")
    if not composed or column.dtype != pl.String:
        return column
    risky = column.str.contains(FORMULA_START) & ~column.cast(pl.Float64, strict=False).is_finite().fill_null(False)
    return ("'" + column).zip_with(risky.fill_null(False), column).alias(column.name) if risky.any() else column


@contextmanager
def jsonl_sink(path: Path, columns: Columns) -> Iterator[Write]:
    """One object a line."""
    with path.open("wb") as file:

        def write(block: Block) -> None:
            frame = block.frame.with_columns(as_text(c) for c in block.frame if _holds_bytes(c.dtype))
            if not block.originals:
                data = io.BytesIO()
                frame.write_ndjson(data)
                file.write(data.getbuffer())
                return
            values = [block.originals.get(column.name) or column.to_list() for column in frame]
            for row in zip(*values, strict=True):
                record = dict(zip(columns.schema, map(_finite, row), strict=True))
                file.write(json.dumps(record, ensure_ascii=False, separators=(",", ":"), default=str).encode())
                file.write(b"\n")

        yield write


def _holds_bytes(dtype: Any) -> bool:
    """JSON has no bytes, and Polars panics at them, at any depth."""
    if isinstance(dtype, pl.Struct):
        return any(_holds_bytes(field.dtype) for field in dtype.fields)
    return _holds_bytes(dtype.inner) if dtype.is_nested() else dtype == pl.Binary


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and value - value != 0 else value


@contextmanager
def parquet_sink(path: Path, columns: Columns) -> Iterator[Write]:
    """Polars pulls the blocks in another thread, which leaves this one free to answer Ctrl-C."""
    waiting: queue.Queue[pl.DataFrame | None] = queue.Queue(maxsize=2)
    abandoned = threading.Event()

    def frames(*_: object) -> Iterator[pl.DataFrame]:
        while not abandoned.is_set():
            with suppress(queue.Empty):
                if (frame := waiting.get(timeout=0.05)) is None:
                    return
                yield frame

    rows = register_io_source(frames, schema=columns.schema)
    with ThreadPoolExecutor(1) as pool:
        try:
            # Zstandard takes three times as long over full-precision floats, to save a tenth of the bytes.
            group = rows_in_a_block(len(columns.schema) // 2)
            sinking = pool.submit(rows.sink_parquet, path, compression="snappy", row_group_size=group)

            def hand_over(frame: pl.DataFrame | None) -> None:
                while not sinking.done():
                    with suppress(queue.Full):
                        return waiting.put(frame, timeout=0.05)
                sinking.result()
                return None

            yield lambda block: hand_over(block.frame)
            hand_over(None)
            sinking.result()
        finally:
            # However this ends, the other thread must not be left waiting.
            abandoned.set()

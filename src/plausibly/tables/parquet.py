"""Streaming a Parquet file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from plausibly.errors import PlausiblyError
from plausibly.files import StrPath
from plausibly.tables.blocks import Block, Table, rows_in_a_block
from plausibly.tables.layout import ReadOptions
from plausibly.tables.numbers import NumberStyle

_SAMPLE_ROWS = 1000
_BLOCKS_A_READ = 4


def scan(source: Path | BinaryIO) -> pl.LazyFrame:
    """Exactly this one file, whatever signs its name holds."""
    return pl.scan_parquet(source, glob=False, hive_partitioning=False, low_memory=True)


@contextmanager
def parquet_errors(source: str) -> Iterator[None]:
    """Turn a failure to read into a message."""
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        reason = str(error).partition("\n")[0]
        raise PlausiblyError(f"{source} cannot be read as Parquet ({reason}).") from None


class ParquetTable(Table):
    """A Parquet file, whose columns keep their types."""

    def __init__(self, path: StrPath, options: ReadOptions) -> None:
        self._rows = scan(Path(path).absolute())
        with parquet_errors(str(path)):
            self._height: int = self._rows.select(pl.len()).collect().item()
            sample = self._rows.head(_SAMPLE_ROWS).collect()
        texts = (cell for column in sample if column.dtype == pl.String for cell in column.drop_nulls())
        super().__init__(str(path), sample.columns, NumberStyle.of(texts, "", options.decimal))
        self.columns, self.schema = sample.columns, sample.schema

    def blocks_with_faults(self) -> Iterator[Block]:
        done, size = 0, rows_in_a_block(len(self.columns))
        # Slices, because Polars' own batches read hundreds of megabytes ahead.
        for start in range(0, self._height, _BLOCKS_A_READ * size):
            with parquet_errors(self.source):
                rows = self._rows.slice(start, _BLOCKS_A_READ * size).collect()
            for frame in rows.iter_slices(size):
                numbers = np.arange(done + 1, done + 1 + frame.height, dtype=np.int64)
                done += frame.height
                yield Block(frame, numbers, done / self._height)

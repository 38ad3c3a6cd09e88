"""The options of every command that reads a table."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from plausibly.tables.layout import ReadOptions


def table_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add --sheet, --encoding and --decimal. The command receives them as `reading: ReadOptions`."""

    @click.option("--sheet", metavar="NAME", help="The workbook's sheet, by name or number.")
    @click.option("--encoding", metavar="NAME", help="The table's encoding, if it is not detected.")
    @click.option(
        "--decimal",
        type=click.Choice(["point", "comma"]),
        help="The decimal mark, for numbers such as 1,234 that could be read two ways.",
    )
    @wraps(command)
    def with_options(*args: Any, sheet: str | None, encoding: str | None, decimal: str | None, **kw: Any) -> Any:
        return command(*args, reading=ReadOptions(sheet, encoding, decimal), **kw)

    return with_options

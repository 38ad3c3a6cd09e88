"""JSON Lines: one object a line."""

import json
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from plausibly.errors import PlausiblyError
from plausibly.spelling import quoted


def json_records(chunks: Iterable[bytes], source: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number and object."""
    decode = json.JSONDecoder(object_pairs_hook=_without_repeats).decode
    lines = (line for chunk in chunks for line in chunk.splitlines())
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = decode(line.decode())
            if b"\\ud" in line.lower():
                # Half of a surrogate pair is not text, and could not be written again.
                json.dumps(record, ensure_ascii=False).encode()
        except (ValueError, RecursionError) as error:
            raise PlausiblyError(
                f"{source}, row {number}: this is not JSON ({getattr(error, 'msg', error)}). "
                "JSON Lines has one whole object on each line."
            ) from None
        if not isinstance(record, dict):
            raise PlausiblyError(f'{source}, row {number}: each line must be one object, such as {{"fever": true}}.')
        yield number, record


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        keys = sorted(key for key, _ in pairs)
        repeated = next(key for key, following in pairwise(keys) if key == following)
        raise ValueError(f"the key {quoted(repeated)} appears twice")
    return record

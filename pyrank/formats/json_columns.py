"""Read a block of JSON Lines by column, with Arrow, which makes no objects and frees the GIL."""

import numpy as np
import orjson
import pyarrow
import pyarrow.json

from pyrank.formats.ids import ID_KEYS
from pyrank.formats.reader import Column


def read_columns(block: bytes, line_ends: np.ndarray) -> dict[str, Column] | None:
    """Give None unless each line is one object of strings, with an id and the first one's keys.

    Whatever is refused here is read line by line, which knows the slips and names the faults.
    """
    line_starts = np.append(0, line_ends[line_ends < len(block) - 1] + 1)
    if (np.frombuffer(block, np.uint8)[line_starts] != ord("{")).any():
        return None
    try:
        first = orjson.loads(block[: line_ends[0]] if len(line_ends) else block)
        if set(map(type, first.values())) != {str} or first.keys().isdisjoint(ID_KEYS):
            return None
        table = pyarrow.json.read_json(
            pyarrow.BufferReader(block),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(block) + 1),
            pyarrow.json.ParseOptions(
                pyarrow.schema([(name, pyarrow.string()) for name in first]),
                unexpected_field_behavior="error",
            ),
        )
        table.validate(full=True)
    except (orjson.JSONDecodeError, pyarrow.ArrowException):
        return None
    if len(table) != len(line_starts) or any(column.null_count for column in table.columns):
        return None
    return dict(zip(first, map(_as_column, table.columns), strict=True))


def _as_column(chunks: pyarrow.ChunkedArray) -> Column:
    (strings,) = chunks.chunks
    _, starts, data = strings.buffers()
    return np.frombuffer(data or b"", np.uint8), np.frombuffer(starts, np.uint32, len(strings) + 1)

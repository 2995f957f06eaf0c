"""CIFF's Protocol Buffers messages, each after its size, read and written as arrays."""

from itertools import count
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from pyrank.arrays import Ints
from pyrank.errors import missing_extra

try:
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
    from google.protobuf.message import DecodeError
except ImportError as error:
    raise missing_extra("CIFF", "ciff") from error

_READ_AT_ONCE = 1 << 24

# Fields are numbered from 1, in this order.
_SCHEMA = {
    "Header": "int32 version, int32 num_postings_lists, int32 num_docs, "
    "int32 total_postings_lists, int32 total_docs, int64 total_terms_in_collection, "
    "double average_doclength, string description",
    "Posting": "int32 docid, int32 tf",
    "PostingsList": "string term, int64 df, int64 cf, repeated Posting postings",
    "DocRecord": "int32 docid, string collection_docid, int32 doclength",
    # A parser merges the repeats of a single message, and joins their repeated fields. Read in
    # this shape, a list's postings arrive as two columns, with no Python object for each.
    "Columns": "repeated int32 docid, repeated int32 tf",
    "ColumnarList": "string term, int64 df, int64 cf, Columns postings",
}


def _message_classes() -> list[Any]:
    kinds = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="ciff.proto", syntax="proto3")
    for name, fields in _SCHEMA.items():
        message = file.message_type.add(name=name)
        for number, declaration in enumerate(fields.split(", "), 1):
            *repeated, kind, field_name = declaration.split()
            label = kinds.LABEL_REPEATED if repeated else kinds.LABEL_OPTIONAL
            field = message.field.add(name=field_name, number=number, label=label)
            if kind in _SCHEMA:
                field.type, field.type_name = kinds.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = getattr(kinds, f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return [message_factory.GetMessageClass(pool.FindMessageTypeByName(name)) for name in _SCHEMA]


Header, _, PostingsList, DocRecord, _, _ColumnarList = _message_classes()


def _read_sized(stream: IO[bytes]) -> bytes:
    size = 0
    for shift in count(0, 7):
        byte = stream.read(1)
        if not byte or shift > 28:
            raise ValueError("a message has no proper size" if byte else "it ends too soon")
        size |= (byte[0] & 127) << shift
        if byte[0] < 128:
            break
    # A damaged size must not be allocated all at once.
    pieces = []
    while size and (piece := stream.read(min(size, _READ_AT_ONCE))):
        pieces.append(piece)
        size -= len(piece)
    if size:
        raise ValueError("it ends too soon")
    return b"".join(pieces)


def _parse(kind: Any, content: bytes) -> Any:
    try:
        return kind.FromString(content)
    except DecodeError:
        raise ValueError("a message cannot be decoded") from None


def read_message(stream: IO[bytes], kind: Any) -> Any:
    """Read the next message. Raises `ValueError` if there is none."""
    return _parse(kind, _read_sized(stream))


def read_postings(stream: IO[bytes]) -> tuple[str, int, list[int], list[int]]:
    """Read the next list: its term, its df, the gaps between its documents, and their counts."""
    content = _read_sized(stream)
    read = _parse(_ColumnarList, content)
    gaps, counts = read.postings.docid[:], read.postings.tf[:]
    if not len(gaps) == len(counts) == read.df:
        # A zero is not written, so the columns may be out of step. It is usually document 0's gap.
        postings = _parse(PostingsList, content).postings
        if len(postings) == len(counts) == len(gaps) + 1 and postings[0].docid == 0:
            gaps.insert(0, 0)
        else:
            gaps, counts = [each.docid for each in postings], [each.tf for each in postings]
    return read.term, read.df, gaps, counts


def write_message(stream: IO[bytes], message: Any, more_fields: bytes = b"") -> None:
    content = message.SerializeToString()
    size, prefix = len(content) + len(more_fields), bytearray()
    while size >= 128:
        prefix.append(size & 127 | 128)
        size >>= 7
    stream.write(bytes([*prefix, size]) + content + more_fields)


def encode_postings(gaps: Ints, counts: Ints) -> tuple[bytes, Ints]:
    """Give postings as `postings` fields, end to end, and where each one ends."""
    # Each row is laid out at its longest: a tag and a size, then a tag and five bytes, twice.
    rows = np.zeros((len(gaps), 14), np.uint8)
    is_used = np.ones(rows.shape, bool)
    for column, tag, numbers in ((2, 1 << 3, gaps), (8, 2 << 3, counts)):
        rows[:, column], is_used[:, column] = tag, numbers > 0
        for byte in range(5):
            rest: NDArray[Any] = numbers >> 7 * byte
            rows[:, column + 1 + byte] = rest & 127 | (rest >= 128) << 7
            is_used[:, column + 1 + byte] = rest > 0
    sizes = is_used.sum(axis=1)
    rows[:, 0], rows[:, 1] = 4 << 3 | 2, sizes - 2
    return rows[is_used].tobytes(), np.cumsum(sizes)

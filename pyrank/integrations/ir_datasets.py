"""Test collections from ir_datasets, by their id."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from pyrank.errors import InputError, missing_extra
from pyrank.formats import Collection, load_collection

__all__ = ["DatasetDocuments", "load_dataset"]

# The other attributes of a document are addresses, authors and raw markup.
_TEXT_FIELDS = ("title", "abstract", "text", "body")


def load_dataset(id: str, *, topic_field: str = "title") -> Collection:
    """The data set with this id, such as `beir/scifact/test`. ir_datasets downloads it once."""
    dataset = _open(id, "docs", "queries", "qrels")
    try:
        topics = [_topic(query) for query in dataset.queries_iter()]
        judgments = [(row.query_id, row.doc_id, row.relevance) for row in dataset.qrels_iter()]
    except (OSError, RuntimeError) as error:
        raise _unreadable(id, error) from error
    collection = load_collection(
        docs=DatasetDocuments(id), topics=topics, qrels=judgments, topic_field=topic_field
    )
    return replace(collection, name=id)


@dataclass(frozen=True)
class DatasetDocuments:
    """The documents of a data set, streamed afresh on each pass. It needs no judgments."""

    id: str

    def __iter__(self) -> Iterator[dict[str, str]]:
        dataset = _open(self.id, "docs")
        try:
            yield from map(_document, dataset.docs_iter())
        except (OSError, RuntimeError) as error:
            raise _unreadable(self.id, error) from error


def _open(id: str, *parts: str) -> Any:
    try:
        import ir_datasets
    except ImportError:
        raise missing_extra("Reading a data set by its id", "ir-datasets") from None
    try:
        dataset = ir_datasets.load(id)
    except KeyError:
        raise InputError(f"ir_datasets has no data set {id!r}") from None
    if missing := [part for part in parts if not dataset.has(part)]:
        subsets = [name for name in ir_datasets.registry if name.startswith(f"{id}/")]
        advice = f". Try one of its subsets: {', '.join(subsets[:10])}" if subsets else ""
        raise InputError(f"the data set {id!r} has no {' or '.join(missing)}{advice}")
    return dataset


def _document(record: Any) -> dict[str, str]:
    values = {name: getattr(record, name, None) for name in _TEXT_FIELDS}
    fields = {name: value for name, value in values.items() if isinstance(value, str)}
    if fields.keys() <= {"title"} and hasattr(record, "default_text"):
        fields = {"text": record.default_text()}
    if not fields:
        raise InputError(f"document {record.doc_id!r} has no text; it has {record._fields}")
    return {"id": record.doc_id, **fields}


def _topic(query: Any) -> dict[str, Any]:
    parts: dict[str, Any] = query._asdict()
    if hasattr(query, "default_text") and not parts.keys() & {"title", "query", "text"}:
        parts["text"] = query.default_text()
    return parts


def _unreadable(id: str, error: Exception) -> InputError:
    return InputError(f"ir_datasets could not fetch or read {id!r}: {error}")

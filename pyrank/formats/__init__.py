"""Corpora, topics, judgments and runs, in and out."""

from pyrank.formats.collection import Collection
from pyrank.formats.corpus import Corpus
from pyrank.formats.ids import ID_KEYS, document_id
from pyrank.formats.judgments import read_judgments
from pyrank.formats.lineup import line_up
from pyrank.formats.loading import load_collection
from pyrank.formats.runs import read_run, write_run
from pyrank.formats.tables import is_table
from pyrank.formats.topics import read_topics

__all__ = [
    "ID_KEYS",
    "Collection",
    "Corpus",
    "document_id",
    "is_table",
    "line_up",
    "load_collection",
    "read_judgments",
    "read_run",
    "read_topics",
    "write_run",
]

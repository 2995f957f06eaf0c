"""What can be indexed, and where in it a refused document stands."""

import os
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from pyrank.errors import DuplicateIdError, InputError
from pyrank.formats import Corpus, document_id, is_table
from pyrank.index.builder import DocumentError


def as_documents(source: Any) -> Iterable[Any]:
    """Read a path or a table as a `Corpus`. Any other iterable holds the documents itself."""
    if isinstance(source, Corpus):
        return source
    if isinstance(source, str | os.PathLike) or is_table(source):
        return Corpus(source)
    if isinstance(source, list | tuple) and source and isinstance(source[0], os.PathLike):
        return Corpus(list(source))
    if isinstance(source, Mapping) or not isinstance(source, Iterable):
        raise InputError(
            f"documents must be a list or other iterable, or a path, not a {type(source).__name__}"
        )
    return source


def locate_error(source: Iterable[Any], error: InputError, first_position: int) -> InputError:
    """Put the file and line in front of an error, which takes reading the source again."""
    cause = error.cause if isinstance(error, DocumentError) else error
    if not isinstance(source, Corpus):
        return cause
    positions = [error.position] if isinstance(error, DocumentError) else []
    if isinstance(cause, DuplicateIdError):
        numbered = enumerate(source)
        same = (n for n, doc in numbered if document_id(doc, first_position + n) == cause.id)
        positions = list(islice(same, 2))
    places = " and ".join(map(source.locate, positions))
    return type(cause)(f"{places}: {cause}") if places else cause

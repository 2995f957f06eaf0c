"""Add, update and delete documents, and commit all the changes at once."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from types import TracebackType
from typing import Any, Self

import numpy as np

from pyrank.analysis import Analyzer
from pyrank.errors import DuplicateIdError, InputError, LimitError, PyrankError
from pyrank.formats import ID_KEYS, document_id
from pyrank.index.array_file import is_own_file, write_arrays
from pyrank.index.batch import as_mapping
from pyrank.index.builder import DEFAULT_MEMORY_MB, DocumentError, SegmentBuilder, repeated_id
from pyrank.index.commit import COMMIT_FILE, Commit, SegmentInfo, decode_commit, publish
from pyrank.index.directory import Directory
from pyrank.index.merging import choose_merge
from pyrank.index.segment import Segment
from pyrank.index.sources import as_documents, locate_error
from pyrank.index.statistics import CollectionStatisticsIndexer
from pyrank.index.strings import encode_key
from pyrank.limits import MAX_FIELDS


class IndexWriter:
    """Holds the index's lock until it commits or rolls back. Use it from one thread, in `with`."""

    def __init__(
        self,
        directory: Directory,
        start_from: Callable[[], tuple[Commit, Analyzer]],
        *,
        memory_mb: float = DEFAULT_MEMORY_MB,
        threads: int | None = None,
    ) -> None:
        self.directory = directory
        self._unlock: Callable[[], None] | None = directory.lock()
        try:
            start, self.analyzer = start_from()
            self.settings = start.settings
            self.documents_added = start.documents_added
            self.statistics_indexer = CollectionStatisticsIndexer(start.totals)
            self._segments = [Segment(directory, info) for info in start.segments]
            self._deleted: dict[Segment, set[int]] = {}
            self._wants_full_merge = False
            self._failure: BaseException | None = None
            self._new_builder = lambda on_segment: SegmentBuilder(
                directory,
                self.settings,
                self.analyzer,
                on_segment,
                memory_mb=memory_mb,
                threads=threads,
            )
            self.builder = self._new_builder(self.add_segment)
            self._clear_leftovers()
        except BaseException:
            self._unlock()
            raise

    def add(self, document: Any) -> str:
        """Add a document whose id is new, and give that id."""
        return self._put(document, is_update=False)

    def update(self, document: Any) -> str:
        """Replace the document that has this one's id, or add it if there is none."""
        if not any(key in as_mapping(document) for key in ID_KEYS):
            raise InputError("a document needs an id to update another")
        return self._put(document, is_update=True)

    def _put(self, document: Any, is_update: bool) -> str:
        self._check_usable()
        fields = as_mapping(document)
        id = document_id(fields, self.documents_added)
        old = self._find(id)
        if old and not is_update:
            raise DuplicateIdError(f"the id {id!r} is already in the index; update replaces it")
        self.builder.add(id, fields, replace=is_update)
        if old:
            self._deleted.setdefault(old[0], set()).add(old[1])
        self.documents_added += 1
        self.builder.make_room()
        return id

    def add_all(self, documents: Any, progress: Callable[[int], None] | None = None) -> int:
        """Add an iterable, file or folder of documents, and give their count.

        If this fails, the writer can only roll back. `progress` is told the count so far.
        """
        self._check_usable()
        source = as_documents(documents)
        try:
            count = self.builder.add_all(source, self.documents_added, progress)
            # Ids are checked against other segments in bulk, as each new one is written.
            self.builder.flush()
        except BaseException as error:
            self._failure = error
            if isinstance(error, DocumentError | DuplicateIdError):
                raise locate_error(source, error, self.documents_added) from None
            raise
        self.documents_added += count
        return count

    def delete(self, id: str) -> bool:
        """Delete the document that has this id. Gives whether there was one."""
        self._check_usable()
        id = document_id({"id": id}, 0)
        if old := self._find(id):
            self._deleted.setdefault(old[0], set()).add(old[1])
        return self.builder.discard(encode_key(id)) or old is not None

    def merge(self) -> None:
        """On commit, merge into as few segments as the memory budget allows."""
        self._wants_full_merge = True

    def add_segment(self, info: SegmentInfo) -> None:
        """Take in a segment that a `SegmentBuilder` wrote into this index's directory."""
        new = Segment(self.directory, info)
        for old in self._segments:
            clashes = set(old.find_all(new.sorted_ids).tolist()) - self._deleted.get(old, set())
            if clashes:
                raise repeated_id(old.ids(np.array([max(clashes)]))[0])
        self.statistics_indexer.add(new.field_lengths())
        self._segments.append(new)

    def _find(self, id: str) -> tuple[Segment, int] | None:
        for segment in self._segments:
            doc = segment.find(id)
            if doc is not None and doc not in self._deleted.get(segment, ()):
                return segment, doc
        return None

    def commit(self) -> None:
        """Make the changes durable and visible in one step, and close the writer."""
        try:
            self._check_usable()
            self.builder.flush()
            self._apply_deletions()
            self._merge_segments()
            totals = self.statistics_indexer.totals
            if len(totals.total_terms) > MAX_FIELDS:
                raise LimitError(f"the index would pass the limit of {MAX_FIELDS:,} fields")
            infos = [segment.info for segment in self._segments]
            publish(self.directory, Commit(self.settings, infos, totals, self.documents_added))
        finally:
            self.rollback()

    def _apply_deletions(self) -> None:
        for segment, chosen in self._deleted.items():
            docs = np.array(sorted(chosen))
            self.statistics_indexer.remove(segment.field_lengths(docs))
            place = self._segments.index(segment)
            count = segment.info.deleted_count + len(docs)
            if count == segment.doc_count:
                del self._segments[place]
                continue
            deleted = ~segment.is_live(np.arange(segment.doc_count))
            deleted[docs] = True
            file = write_arrays(self.directory, "deleted", {"deleted": np.packbits(deleted)})
            info = replace(segment.info, deleted_file=file, deleted_count=count)
            self._segments[place] = Segment(self.directory, info)

    def _merge_segments(self) -> None:
        merger = self._new_builder(
            lambda info: self._segments.append(Segment(self.directory, info))
        )
        try:
            while group := choose_merge(
                [segment.info for segment in self._segments], merger.fits, self._wants_full_merge
            ):
                for segment in [segment for segment in self._segments if segment.info in group]:
                    merger.add_segment(segment)
                    self._segments.remove(segment)
                merger.flush()
        finally:
            merger.close()

    def rollback(self) -> None:
        """Drop whatever is not committed, and close the writer."""
        if self._unlock:
            unlock, self._unlock = self._unlock, None
            try:
                self.builder.close()
                self._segments, self._deleted = [], {}
                self._clear_leftovers()
            finally:
                unlock()

    def _clear_leftovers(self) -> None:
        """Remove pyrank's own files that the commit does not name. A later writer tries again."""
        with suppress(OSError, PyrankError):
            names = self.directory.names()
            unused = set(filter(is_own_file, names))
            if COMMIT_FILE in names:
                unused -= decode_commit(self.directory.read(COMMIT_FILE), COMMIT_FILE).file_names
            if unused:
                # The commit that no longer needs them must be durable before they go.
                self.directory.sync()
            for name in unused:
                self.directory.remove(name)

    def _check_usable(self) -> None:
        if self._unlock is None:
            raise PyrankError("this writer is closed; ask the index for a new one")
        if self._failure:
            raise PyrankError("nothing was committed, because add_all failed") from self._failure

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if error is None and self._unlock:
            self.commit()
        else:
            self.rollback()

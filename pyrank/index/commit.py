"""The commit: one small file that names an index's segments and holds its statistics."""

import json
from dataclasses import asdict, dataclass
from typing import Any

import xxhash

from pyrank.errors import CorruptIndexError, InputError
from pyrank.index.array_file import FileInfo, Section, is_own_file, new_file_name
from pyrank.index.directory import Directory
from pyrank.index.statistics import Totals

FORMAT_VERSION = 1
COMMIT_FILE = "pyrank.commit"


@dataclass(frozen=True)
class Settings:
    """What was chosen when the index was built. A custom analyzer has no name."""

    analyzer: str | None
    fields: list[str] | None
    positions: bool
    store: bool


@dataclass(frozen=True)
class SegmentInfo:
    file: FileInfo
    doc_count: int
    fields: list[str]
    value_names: list[str]
    # What building the segment again would take, which decides whether it can be merged.
    memory_bytes: int
    deleted_file: FileInfo | None = None
    deleted_count: int = 0

    @property
    def files(self) -> list[FileInfo]:
        return [self.file, self.deleted_file] if self.deleted_file else [self.file]


@dataclass(frozen=True)
class Commit:
    settings: Settings
    segments: list[SegmentInfo]
    totals: Totals
    # A document with no id takes this number.
    documents_added: int = 0

    @property
    def file_names(self) -> set[str]:
        return {file.name for segment in self.segments for file in segment.files}

    def encode(self) -> bytes:
        content = json.dumps({"format": FORMAT_VERSION} | asdict(self)).encode()
        return content + b"\n" + _checksum_line(content)


def decode_commit(encoded: bytes, path: str) -> Commit:
    content, _, checksum = encoded.partition(b"\n")
    if checksum != _checksum_line(content):
        raise CorruptIndexError(f"{path} is damaged: wrong checksum")
    try:
        saved = json.loads(content)
        version = saved["format"]
        if version == FORMAT_VERSION:
            return Commit(
                Settings(**saved["settings"]),
                [_segment_info(segment) for segment in saved["segments"]],
                Totals(**saved["totals"]),
                saved["documents_added"],
            )
    except (KeyError, TypeError, ValueError) as error:
        raise CorruptIndexError(f"{path} is damaged: {error!r}") from None
    raise InputError(f"{path} has format {version}; this pyrank reads format {FORMAT_VERSION}")


def publish(directory: Directory, commit: Commit) -> None:
    """Make a commit the index's own. Until the rename, the index is exactly the old commit."""
    pending = new_file_name("pending")
    directory.write(pending, [commit.encode()])
    directory.sync()
    directory.rename(pending, COMMIT_FILE)
    directory.sync()


def _checksum_line(content: bytes) -> bytes:
    return xxhash.xxh3_64_hexdigest(content).encode() + b"\n"


def _segment_info(saved: dict[str, Any]) -> SegmentInfo:
    files = {key: _file_info(**saved[key]) for key in ("file", "deleted_file") if saved[key]}
    return SegmentInfo(**saved | files)


def _file_info(name: str, size: int, sections: dict[str, list[Any]]) -> FileInfo:
    if not is_own_file(name):
        raise ValueError(f"{name} is not the name of an index file")
    return FileInfo(name, size, {key: Section(*section) for key, section in sections.items()})

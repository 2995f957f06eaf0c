"""`pyrank import-ciff` and `pyrank export-ciff`."""

from pathlib import Path
from typing import Annotated

import typer

from pyrank.cli.arguments import IndexArgument, NewIndexOption, OverwriteOption, counted
from pyrank.cli.console import note, progress
from pyrank.cli.options import split_names


def import_ciff(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A CIFF file, gzipped or not.")],
    out: NewIndexOption,
    analyzer: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For queries.  [default: the file's own, or english]"),
    ] = None,
    partial: Annotated[
        bool, typer.Option("--partial", help="Accept a file that has only some queries' terms.")
    ] = False,
    overwrite: OverwriteOption = False,
) -> None:
    """Make an index of another engine's CIFF export."""
    from pyrank.integrations import ciff

    with progress("Importing"):
        index = ciff.import_ciff(file, out, analyzer=analyzer, partial=partial, overwrite=overwrite)
    note(f"Imported {counted(len(index), 'document')} into {out}.")


def export_ciff(
    folder: IndexArgument,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Gzipped if it ends in .gz.")],
    fields: Annotated[
        str | None, typer.Option(metavar="A,B", help="Export only these text fields.")
    ] = None,
) -> None:
    """Write an index as CIFF, for other engines."""
    from pyrank.index import inspect_index
    from pyrank.integrations import ciff

    reader = inspect_index(folder)
    with progress("Exporting"):
        ciff.export_ciff(reader, file, fields=split_names(fields) or None)
    note(f"Exported {counted(len(reader), 'document')} to {file}.")

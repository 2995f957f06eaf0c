"""Options that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from pyrank import __version__
from pyrank.cli.console import output

if TYPE_CHECKING:
    from concurrent.futures import Executor


def _print_version(wanted: bool) -> None:
    if wanted:
        output(f"pyrank {__version__}")
        raise typer.Exit


VersionOption = Annotated[
    bool,
    typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version."),
]
ModelOption = Annotated[
    str,
    typer.Option(
        "--model",
        "-m",
        metavar="M",
        help="A model, as in bm25:k1=0.9,b=0.4 or my_models.py:Pivoted.",
    ),
]
AnalyzerOption = Annotated[
    str | None, typer.Option("--analyzer", metavar="NAME", help="The analyzer.  [default: english]")
]
FieldsOption = Annotated[
    str | None, typer.Option("--fields", metavar="A,B", help="Index only these text fields.")
]
EncodingOption = Annotated[
    str, typer.Option("--encoding", metavar="NAME", help="The encoding of the input files.")
]
TopicFieldOption = Annotated[
    str,
    typer.Option(
        "--topic-field", metavar="PART", help="Of TREC topics: title, description or narrative."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
SchedulerOption = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Spread the work over a Dask cluster."),
]


def split_names(names: str | None) -> list[str] | None:
    """Read a comma-separated option such as `--fields`."""
    return None if names is None else [name.strip() for name in names.split(",") if name.strip()]


@contextmanager
def cluster(address: str | None) -> Iterator["Executor | None"]:
    """The executor that `--scheduler` asks for, or None to work on this machine."""
    if address is None:
        yield None
        return

    from pyrank.integrations.dask import connect

    with connect(address) as executor:
        yield executor

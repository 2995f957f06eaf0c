import json
import re
from pathlib import Path
from typing import NamedTuple

import pytest

from pyrank.cli import main


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command in a folder that holds four documents as trees.jsonl."""
    monkeypatch.chdir(tmp_path)
    texts = ["oak elm", "oak fir", "ash yew", "box bay"]
    lines = [json.dumps({"id": f"d{n}", "text": text}) for n, text in enumerate(texts, 1)]
    Path("trees.jsonl").write_text("\n".join(lines))

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        # Whether a command has to compile depends on the tests that ran before it.
        return Outcome(stop.value.code, out, re.sub(r"Compiling the kernels.*\n", "", err))

    return run


@pytest.fixture
def indexed(cli):
    """As `cli`, with those documents indexed in the folder trees."""
    assert cli("index", "trees.jsonl", "--out", "trees").code == 0
    return cli

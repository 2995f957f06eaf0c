"""Extension proven from outside: a separate package, installed and then used by another process."""

import ast
import json
import math
import os
import subprocess
import sys
from pathlib import Path

import pytest

import pyrank

PACKAGE = Path(__file__).parent / "package"

USE = """
import json
from pyrank import BooleanQuery, Index, IndexSearcher, TermQuery, load_model
from pyrank.testing import check_query, check_similarity
from pyrank_near.near import NearQuery

check_similarity(load_model("pivoted"))
check_query(NearQuery("oak", "elm", 3))
texts = ["oak elm pad pad", "oak pad elm fir", "oak pad pad elm", "fir pad pad pad"]
searcher = IndexSearcher(Index.build(texts), load_model("pivoted:slope=0.3"))
query = BooleanQuery(must=[NearQuery("oak", "elm", 2)], should=[TermQuery("fir")])
print(json.dumps({hit.id: hit.score for hit in searcher.search(query)}))
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Install the package into a folder of its own, and give a way to run Python with it."""
    folder = tmp_path_factory.mktemp("extension")
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir"]
    install = [sys.executable, "-m", "pip", "install", *options, "--target", folder / "site"]
    subprocess.run([*install, PACKAGE], check=True)

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(folder / "site")}
        command = [sys.executable, *arguments]
        done = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def test_it_passes_the_kit_and_nests_in_a_boolean_query(python):
    assert python("-c", USE) == pytest.approx({"0": 1, "1": 1 / 2 + math.log(5 / 2)})


def test_compare_finds_its_model_by_name(python, tmp_path):
    docs, topics, qrels = (tmp_path / name for name in ("docs.jsonl", "topics.tsv", "qrels.txt"))
    docs.write_text('{"id": "a", "text": "oak oak"}\n{"id": "b", "text": "oak elm"}\n')
    topics.write_text("1\toak\n")
    qrels.write_text("1 0 b 1\n")
    files = ["--docs", docs, "--topics", topics, "--qrels", qrels]
    rows = python(
        "-m", "pyrank", "compare", *files, "--model", "pivoted", "--measure", "RR", "--json"
    )
    assert [(row["model"], row["RR"]) for row in rows] == [("pivoted", 0.5)]


def test_it_is_short_and_uses_only_public_names():
    model, query = (
        (PACKAGE / "pyrank_near" / name).read_text() for name in ("pivoted.py", "near.py")
    )
    assert len(model[model.index("@dataclass") :].splitlines()) <= 10
    assert len(query.splitlines()) <= 50
    for node in ast.walk(ast.parse(model + query)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("pyrank"):
            assert node.module == "pyrank"
            assert {alias.name for alias in node.names} <= set(pyrank.__all__)
        assert not (isinstance(node, ast.Attribute) and node.attr.startswith("_"))

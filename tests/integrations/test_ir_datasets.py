import sys
import uuid

import pytest

from pyrank.errors import InputError, MissingExtraError
from pyrank.integrations.ir_datasets import DatasetDocuments, load_dataset


@pytest.fixture
def register(tmp_path, monkeypatch):
    monkeypatch.setenv("IR_DATASETS_HOME", str(tmp_path / "home"))
    ir_datasets = pytest.importorskip("ir_datasets")
    files = {
        "docs_tsv": "007\tan oak\n8\tan elm\n",
        "queries_tsv": "1\toak\n2\tnot judged\n",
        "qrels_trec": "1 0 007 2\n1 0 8 0\n",
    }

    def register(*parts):
        for part in parts or files:
            (tmp_path / part).write_text(files[part])
        id = f"local-{uuid.uuid4()}"
        paths = {part: str(tmp_path / part) for part in parts or files}
        ir_datasets.registry.register(id, ir_datasets.create_dataset(**paths))
        return id

    return register


def test_a_local_data_set_becomes_a_collection(register):
    id = register()
    collection = load_dataset(id)
    documents = [{"id": "007", "text": "an oak"}, {"id": "8", "text": "an elm"}]
    assert list(collection.documents) == list(collection.documents) == documents
    assert collection.name == id
    assert collection.topics == {"1": "oak"}
    assert collection.judgments == {"1": {"007": 2, "8": 0}}


def test_documents_alone_can_be_read_but_are_no_collection(register):
    id = register("docs_tsv")
    assert len(list(DatasetDocuments(id))) == 2
    with pytest.raises(InputError, match="has no queries or qrels"):
        load_dataset(id)


def test_an_unknown_id_is_named(register):
    with pytest.raises(InputError, match="no data set 'no-such-thing'"):
        load_dataset("no-such-thing")


def test_a_lost_file_is_a_clear_error(register, tmp_path):
    id = register()
    (tmp_path / "queries_tsv").unlink()
    with pytest.raises(InputError, match="could not fetch or read"):
        load_dataset(id)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "ir_datasets", None)
    with pytest.raises(MissingExtraError, match=r"\[ir-datasets\]"):
        load_dataset("vaswani")

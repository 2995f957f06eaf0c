"""Loading a model by name, from a file, from a module and from an entry point."""

import subprocess
import sys

import cloudpickle
import pytest

from pyrank.errors import InputError
from pyrank.models import available_models, load_model
from pyrank.similarities import BM25, BM25F, BM25Plus, JelinekMercer

SOURCE = """\
from __future__ import annotations
from dataclasses import dataclass
import numpy as np
from pyrank import Similarity, parameter

def damp(tf):
    return np.sqrt(tf)

@dataclass(frozen=True)
class Rooted(Similarity):
    scale: float = parameter(1.0, low=0, high=10)

    def score(self, tf, length, term, collection):
        return self.scale * damp(tf)

class Unfinished(Similarity):
    pass
"""


@pytest.fixture
def model_file(tmp_path):
    path = tmp_path / "my models=1" / "mine.py"
    path.parent.mkdir()
    path.write_text(SOURCE)
    return path


def python(code, stdin=b""):
    done = subprocess.run([sys.executable, "-c", code], input=stdin, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().strip()


@pytest.mark.parametrize(
    ("spec", "model"),
    [
        ("bm25", BM25()),
        (" BM25: k1 = 0.9, b=.4, ", BM25(0.9, 0.4)),
        ("bm25:k3=none", BM25()),
        ("bm25+:delta=5e-1", BM25Plus(delta=0.5)),
        ("bm25f:weights.title=3,b.title=0.5", BM25F({"title": 3}, {"title": 0.5})),
        ("bm25f:weights.dc:title=3", BM25F({"dc:title": 3})),
        ("jelinek-mercer:lambda=0.7", JelinekMercer(0.7)),
        ("pyrank:BM25:k1=2", BM25(k1=2)),
        (BM25(k1=2), BM25(k1=2)),
    ],
)
def test_specs(spec, model):
    assert load_model(spec) == model


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("bm52", "no model 'bm52'. The models are bm25, bm25f"),
        ("", "no model ''"),
        ("bm25:k_one=2", "no parameter 'k_one'. Its parameters are k1, b, k3"),
        ("bm25:b.title=1", r"no parameter 'b\.title'"),
        ("bm25f:weight.title=2", r"weights\.FIELD"),
        ("dph:c=1", "It has none"),
        ("bm25:b=1.5", "from 0 to 1"),
        ("bm25:k1=nan", "at least 0"),
        ("bm25:k1", "expected parameter=value, not 'k1'"),
        ("bm25:k1=0,9", "expected parameter=value, not '9'"),
        ("bm25:k1=1,k1=2", "sets k1 twice"),
        ("tfidf:weighting=xyz", r"as in lnc\.ltc"),
        ("mine.py", r"mine\.py:MyModel"),
        ("no_such_file.py:Mine", r"cannot read the model file no_such_file\.py"),
        ("no_such_module:Mine", r"For a file, write no_such_module\.py:Mine"),
        ("math:pi", "no subclass of Similarity named 'pi'"),
        (BM25, r"an object such as BM25\(\)"),
    ],
)
def test_a_bad_spec_names_its_cause(spec, message):
    with pytest.raises(InputError, match=message):
        load_model(spec)


def test_a_model_in_a_file(model_file):
    model = load_model(f"{model_file}:Rooted:scale=3")
    assert model.score(4.0, None, None, None) == 6
    assert (model.spec, model.label) == (f"{model_file}:Rooted:scale=3", "rooted:scale=3")
    assert load_model(model.spec) == model


def test_an_edited_file_is_read_again(model_file):
    load_model(f"{model_file}:Rooted")
    model_file.write_text(SOURCE.replace("sqrt", "log2"))
    assert load_model(f"{model_file}:Rooted").score(8.0, None, None, None) == 3


def test_a_file_may_import_its_neighbour(model_file):
    (model_file.parent / "neighbouring_models.py").write_text(SOURCE)
    model_file.write_text("from neighbouring_models import Rooted")
    assert load_model(f"{model_file}:Rooted").name == "rooted"
    assert str(model_file.parent) not in sys.path


def test_faults_in_a_file_are_located(model_file):
    with pytest.raises(InputError, match="Its models are Rooted"):
        load_model(f"{model_file}:Routed")
    with pytest.raises(InputError, match="Unfinished must define score"):
        load_model(f"{model_file}:Unfinished")
    for broken, message in [("\n1 / 0", "line 2: ZeroDivisionError"), ("\n\ndef", "line 3")]:
        model_file.write_text(broken)
        with pytest.raises(InputError, match=message):
            load_model(f"{model_file}:Rooted")


def test_a_model_reaches_a_worker_that_lacks_its_file(model_file):
    model = load_model(f"{model_file}:Rooted:scale=3")
    sent = cloudpickle.dumps(model)
    model_file.unlink()
    code = (
        "import pickle, sys; model = pickle.load(sys.stdin.buffer);"
        "print(model.score(4.0, 0, 0, 0), model.with_parameters({'scale': 2}).label, model.spec)"
    )
    assert python(code, sent) == f"6.0 rooted:scale=2 {model.spec}"


def test_modules_and_entry_points(tmp_path, monkeypatch):
    (tmp_path / "installed_models.py").write_text(SOURCE)
    info = tmp_path / "installed_models-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: installed-models\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[pyrank.models]\nroot = installed_models:Rooted\nbm25 = installed_models:Rooted\n"
        "broken = installed_models:Gone\n"
    )
    monkeypatch.syspath_prepend(tmp_path)

    assert load_model("installed_models:Rooted:scale=2") == load_model("root:scale=2")
    assert load_model("root:scale=2").spec == "root:scale=2"
    with pytest.warns(UserWarning, match="'broken' is broken"):
        models = available_models()
    assert (models["root"].__name__, models["bm25"]) == ("Rooted", BM25)


def test_loading_a_built_in_model_imports_nothing_heavy():
    code = (
        "import sys; from pyrank.models import load_model; load_model('bm25:k1=1');"
        "print({'numba', 'pyrank.search', 'importlib.metadata'} & set(sys.modules))"
    )
    assert python(code) == "set()"

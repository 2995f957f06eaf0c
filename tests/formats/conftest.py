import gzip

import pytest


@pytest.fixture
def save(tmp_path):
    """Write text or bytes under a name, gzipped if the name says so."""

    def save(name, content):
        data = content if isinstance(content, bytes) else content.encode()
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return path

    return save


SAVINGS = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "no last newline": lambda text: text.rstrip("\n"),
    "blank lines around": lambda text: f"\n\n{text}\n \n",
}


@pytest.fixture(params=SAVINGS)
def resaved(request):
    """Each of the ways in which an editor may save the same text."""
    return SAVINGS[request.param]

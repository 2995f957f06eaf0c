"""Documents read in bulk, or across segments, give the index that they give one by one."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyrank import Index, InputError

plain = st.sampled_from(["oak", "elm oak", "", "图书"])
odd = st.sampled_from([None, 3, "2009-06-01", ["fir", "ash"], b"yew", "\ud800", " ", "d1"])
changes = st.lists(
    st.tuples(st.integers(0, 39), st.sampled_from(["id", "text", "n"]), odd), max_size=2
)


def content(documents):
    try:
        reader = Index.build(documents).reader()
    except InputError as error:
        return str(error)
    return (
        reader.statistics,
        [(id, reader.term_vector(id), reader.document(reader.doc_of(id))) for id in reader.ids()],
        [repr(reader.values(name)) for name in reader.value_names],
    )


@settings(max_examples=100)
@given(st.lists(plain, min_size=40, max_size=40), changes)
def test_a_list_gives_what_an_iterator_gives(texts, changes):
    documents = [{"id": f"d{n}", "title": "oak", "text": text} for n, text in enumerate(texts)]
    for place, name, value in changes:
        documents[place][name] = value
    assert content(documents) == content(iter(documents))


def test_a_generator_may_refill_one_dict():
    def refilled(document={}):  # noqa: B006
        for number in range(50):
            document.update(id=str(number), text=f"w{number}")
            yield document

    assert Index.build(refilled()).reader().terms() == sorted(f"w{n}" for n in range(50))


@pytest.mark.parametrize("wide_id", ["0", "new"])
def test_a_late_document_with_many_fields_does_not_widen_the_others(wide_id):
    wide = {f"field{number}": "elm" for number in range(900)}
    with Index.create(store=False) as (index, writer):
        for number in range(140_000):
            writer.add({"id": str(number), "text": "oak"})
        writer.update({"id": wide_id} | wide)
    reader = index.reader()
    assert sorted(len(segment.fields) for segment in reader.segments) == [1, 900]
    assert reader.term_statistics("oak").doc_freq == len(reader) - 1
    assert reader.term_vector(wide_id) == {"elm": 900}

"""Input past a limit is refused quickly, under a cap on memory, and changes nothing."""

import sys
import time
from itertools import count

import pytest
from index.helpers import assert_tidy, forked, trees

import pyrank.limits as limits
from pyrank import Index, IndexSearcher, InputError, LimitError, Terms, TermWeights

CHARACTERS = limits.MAX_DOCUMENT_CHARACTERS


def adding(make):
    def add(index):
        with index.writer(threads=1) as writer:
            writer.add_all(make())

    return add


def searching(make):
    return lambda index: IndexSearcher(index).search(make())


PAST_A_LIMIT = {
    "document": adding(lambda: ["a " * (CHARACTERS // 2 + 1)]),
    "many large fields": adding(lambda: [dict.fromkeys(map(str, range(900)), "a " * 2_000_000)]),
    "many large values": adding(lambda: [{"text": ["a " * 1_000_000] * 9000}]),
    "many large terms": adding(lambda: [{"text": Terms(["a" * 90_000] * 90_000)}]),
    "fields": adding(lambda: [{f"f{n}": "oak" for n in range(limits.MAX_FIELDS + 1)}]),
    "a field for each document": adding(lambda: ({f"f{n}": "oak"} for n in count())),
    "fields with the index's own": adding(
        lambda: [{f"f{n}": "oak" for n in range(limits.MAX_FIELDS - 1)}]
    ),
    "values of a field": adding(lambda: [{"text": ["a"] * (limits.MAX_FIELD_VALUES + 1)}]),
    "term": adding(lambda: ["a" * (limits.MAX_TERM_CHARACTERS + 1)]),
    "one term as a whole document": adding(lambda: ["a" * (CHARACTERS - 1)]),
    "weights": adding(lambda: [{"text": TermWeights({str(n): 10**6 for n in range(3000)})}]),
    "query": searching(lambda: "a " * limits.MAX_QUERY_CHARACTERS),
    "clauses": searching(lambda: [str(n) for n in range(limits.MAX_QUERY_CLAUSES + 1)]),
}


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_past_a_limit(case, tmp_path):
    import resource

    def under_a_cap():
        with open("/proc/self/statm") as sizes:
            cap = int(sizes.read().split()[0]) * resource.getpagesize() + 600_000_000
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
        started = time.process_time()
        with pytest.raises(LimitError, match=r"limit of [\d,]+"):
            PAST_A_LIMIT[case](index)
        assert time.process_time() - started < 3

    index = Index.build(trees(range(3)), tmp_path)
    IndexSearcher(index).search("oak")
    process = forked(under_a_cap)
    process.join()
    assert (process.exitcode, len(index)) == (0, 3)
    assert_tidy(tmp_path)


def test_input_at_the_limits_is_found():
    term = "a" * limits.MAX_TERM_CHARACTERS
    wide = {f"f{n}": "oak" for n in range(limits.MAX_FIELDS - 1)}
    heavy = {"text": TermWeights({"elm": limits.MAX_TERM_WEIGHT})}
    many = {"text": ["fir"] * limits.MAX_FIELD_VALUES}
    reader = Index.build([term, wide, heavy, many], analyzer="standard").reader()
    totals = [reader.term_statistics(each).total_freq for each in (term, "oak", "elm", "fir")]
    assert totals == [1, limits.MAX_FIELDS - 1, limits.MAX_TERM_WEIGHT, limits.MAX_FIELD_VALUES]


@pytest.mark.parametrize("setting", [{"memory_mb": 0}, {"memory_mb": float("nan")}, {"threads": 0}])
def test_a_bad_setting_is_refused_and_leaves_the_lock_free(setting):
    index = Index.build(["oak"])
    with pytest.raises(InputError):
        index.writer(**setting)
    index.writer().rollback()

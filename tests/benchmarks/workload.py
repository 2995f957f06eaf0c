"""The corpus and the queries, analyzed once, so that every engine gets the same terms."""

import random
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pyrank import Corpus, load_analyzer, read_topics

SHARED = Path(__file__).resolve().parents[3] / "shared"
LOGS = {
    "web": ("topics.mq.1-10000.txt", "latin-1"),
    "questions": ("topics.msmarco-passage.dev-subset.txt", "utf-8"),
}
TIMED = {"long": 300}
TIMED_BY_DEFAULT = 1000
WARM_UP_RATIO = 3

analyze = load_analyzer("english").for_queries()


def query_log(name):
    file, encoding = LOGS[name]
    return list(read_topics(SHARED / "queries" / file, encoding=encoding).values())


@dataclass
class QuerySet:
    """Queries as terms split by spaces. No timed query is among those that warm an engine up."""

    name: str
    warm_up: list[str]
    timed: list[str]


class Workload:
    def __init__(self, corpus, folder):
        self.corpus, self.folder = corpus, folder
        folder.mkdir(parents=True, exist_ok=True)

    def made(self, name, make):
        """Give a path in the work folder, calling `make(path)` unless an earlier run has."""
        path, done = self.folder / name, self.folder / f"{name}.done"
        if not done.exists():
            make(path)
            done.touch()
        return path

    def _lines(self, name, clean):
        def write(path):
            with path.open("w", encoding="utf-8") as file:
                for document in Corpus(self.corpus):
                    title, text = (" ".join(clean(document[key])) for key in ("title", "text"))
                    file.write(f"{title}\t{text}\n")

        return self.made(name, write)

    @property
    def terms_file(self):
        return self._lines("terms.tsv", analyze)

    @property
    def raw_file(self):
        return self._lines("raw.tsv", str.split)

    def passages(self):
        """Give each passage's analyzed title and text."""
        with self.terms_file.open(encoding="utf-8", newline="\n") as file:
            for line in file:
                yield line[:-1].split("\t")

    @cached_property
    def _sampled_texts(self):
        texts = [text for _, text in self.passages()]
        return [text.split() for text in random.Random(1).sample(texts, min(20_000, len(texts)))]

    def queries(self, name):
        def write(path):
            lines = list(dict.fromkeys(filter(None, map(" ".join, self._term_lists(name)))))
            random.Random(2).shuffle(lines)
            path.write_text("\n".join(lines), encoding="utf-8")

        lines = self.made(f"{name}.queries", write).read_text(encoding="utf-8").split("\n")
        count = TIMED.get(name, TIMED_BY_DEFAULT)
        return QuerySet(name, lines[count : count + WARM_UP_RATIO * count], lines[:count])

    def _term_lists(self, name):
        if name in LOGS:
            return map(analyze, query_log(name))
        if name == "long":
            return (dict.fromkeys(terms[:25]) for terms in self._sampled_texts)
        # Runs of two to four terms from the corpus, which match as a phrase and so as AND.
        rng = random.Random(3)
        sized = ((terms, rng.randint(2, 4)) for terms in self._sampled_texts if len(terms) >= 4)
        return (terms[rng.randint(0, len(terms) - size) :][:size] for terms, size in sized)

import json
import random

import pytest


@pytest.fixture(scope="session")
def grove(tmp_path_factory):
    """A seeded collection in BEIR's layout, with test and train splits."""
    folder = tmp_path_factory.mktemp("collections") / "grove"
    (folder / "qrels").mkdir(parents=True)
    chance = random.Random(0)
    words = [
        f"{tree}{end}"
        for tree in ("oak", "elm", "fir", "ash", "yew")
        for end in ("", "s", "1", "2", "3")
    ]

    def some(least, most):
        return " ".join(chance.choices(words, range(1, 26), k=chance.randint(least, most)))

    documents = [{"_id": f"d{n}", "title": some(1, 3), "text": some(2, 40)} for n in range(120)]
    topics, splits = [], {"test": [], "train": []}
    for number, document in enumerate(documents[:40]):
        text = f"{document['title']} {' '.join(document['text'].split()[:3])}"
        topics.append({"_id": f"q{number}", "text": text})
        judged = {document["_id"]: 2, f"d{80 + number}": 1, f"d{40 + number}": 0}
        lines = [f"q{number}\t{id}\t{grade}" for id, grade in judged.items()]
        splits["test" if number < 24 else "train"] += lines
    for name, rows in (("corpus", documents), ("queries", topics)):
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    for name, lines in splits.items():
        header = "query-id\tcorpus-id\tscore"
        (folder / "qrels" / f"{name}.tsv").write_text("\n".join([header, *lines]))
    return folder

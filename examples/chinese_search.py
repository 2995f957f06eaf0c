"""Chinese has no spaces. Search it by characters and bigrams, or by dictionary words."""

from pyrank import Index, IndexSearcher, snippet

documents = [
    {"id": "flower", "text": "公园里的梅花在冬天开放。"},  # Plum blossoms open in winter.
    {"id": "peanut", "text": "花生可以用来榨油。"},  # Peanuts can be pressed for oil.
    {"id": "library", "text": "图书馆在周末也开放。"},  # The library opens at weekends too.
]
query = "梅花"  # Plum blossom. It shares the character 花 with "peanut".

# `standard` misses nothing that shares a character. `chinese` matches only whole words.
for analyzer in ["standard", "chinese"]:
    searcher = IndexSearcher(Index.build(documents, analyzer=analyzer))
    print(f"{analyzer}: {searcher.analyze(query)}")
    for hit in searcher.search(query):
        pieces = snippet(searcher, query, hit)
        marked = "".join(f"[{text}]" if is_match else text for text, is_match in pieces)
        print(f"  {hit.id} {hit.score:.2f} {marked}")

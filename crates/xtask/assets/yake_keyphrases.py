"""Usage: DOCUMENTS LANGUAGE. Prints the seconds that yake-rust takes on JSON Lines of documents, once
they are read, and then a JSON list of the ten keyphrases of each."""

import json
import sys
import time

from yake_rust import Yake

with open(sys.argv[1], encoding="utf-8") as lines:
    texts = [f"{document['title']}. {document['text']}" for document in map(json.loads, lines)]
yake = Yake(language=sys.argv[2], ngrams=3)

start = time.perf_counter()
found = [yake.get_n_best(text, n=10) for text in texts]
print(time.perf_counter() - start)

print(json.dumps([[phrase for phrase, _ in phrases] for phrases in found]))

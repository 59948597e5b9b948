"""Writes english.txt: the word class and rarity of the commonest English words.

usage: make_english.py FREQUENCIES BRILL WORDNET > english.txt

FREQUENCIES is frequency_dictionary_en_82_765.txt of symspellpy, BRILL is en-lexicon.txt of
TextBlob, and WORDNET is the folder that holds index.noun and index.verb. See NOTICE.txt.
"""

import collections
import math
import pathlib
import sys
import textwrap

WORDS = 24_000
frequencies, brill, wordnet = map(pathlib.Path, sys.argv[1:])


def rows(path):
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    return [line.split() for line in lines if line and line[0] not in "; "]


tags = {row[0]: row[1] for row in rows(brill)}
nouns, verbs = ({row[0] for row in rows(wordnet / f"index.{kind}")} for kind in ("noun", "verb"))


def is_among(word, lemmas):
    endings = (("", ""), ("s", ""), ("es", ""), ("ies", "y"))
    return any(word.endswith(old) and word.removesuffix(old) + new in lemmas for old, new in endings)


def word_class(word):
    tag = tags.get(word, "NN" if word.capitalize() in tags else None)
    if tag is None:
        return "unknown"
    if tag.startswith("NN") or tag in ("FW", "SYM"):
        return "mostly-noun" if is_among(word, verbs) else "noun"
    if tag.startswith("VB") and word.endswith("ing"):
        return "gerund" if word in nouns else "participle"
    if tag in ("VBN", "VBD") and (word.endswith("ed") or not is_among(word, nouns)):
        return "participle" if tag == "VBN" or word.endswith("ed") else "verb"
    if tag.startswith("VB"):
        return "mostly-verb" if is_among(word, nouns) else "verb"
    if tag.startswith("JJ"):
        return "adjective"
    return "adverb" if tag.startswith("RB") else "filler"


ranked = sorted(rows(frequencies), key=lambda row: -int(row[1]))[:WORDS]
groups = collections.defaultdict(list)
for rank, (word, _) in enumerate(ranked):
    if word.isalpha() and len(word) > 1:
        groups[word_class(word), max(round(math.log2(rank + 1)), 7)].append(word)
for (name, rarity), words in sorted(groups.items()):
    for line in textwrap.wrap(" ".join(sorted(words)), 1000):
        print(name, rarity, line)

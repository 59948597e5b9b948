"""Prints the seconds that vectorising JSON Lines of {label, text} and fitting a linear SVM take."""
import json
import sys
import time

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

with open(sys.argv[1], encoding="utf-8") as lines:
    posts = [json.loads(line) for line in lines]
texts, labels = [post["text"] for post in posts], [post["label"] for post in posts]

start = time.perf_counter()
LinearSVC().fit(TfidfVectorizer().fit_transform(texts), labels)
print(time.perf_counter() - start)

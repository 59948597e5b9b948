"""Usage: WORDS THEIRS OURS SEED. Draws a table of weights into the PNG file THEIRS. Prints the
seconds for layout and saving, and the share of pixels with ink in THEIRS and in OURS."""

import sys
import time

import numpy
from PIL import Image
from wordcloud import WordCloud

words, theirs, ours, seed = sys.argv[1:]
with open(words, encoding="utf-8") as lines:
    weights = {word: float(weight) for word, weight in (line.split("\t") for line in lines)}

start = time.perf_counter()
cloud = WordCloud(width=1600, height=900, background_color="white", random_state=int(seed))
cloud.generate_from_frequencies(weights).to_file(theirs)
print(time.perf_counter() - start)

for picture in (theirs, ours):
    print((numpy.array(Image.open(picture).convert("RGB")).min(axis=2) < 255).mean())

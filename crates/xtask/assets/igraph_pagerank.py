"""Usage: PAGES LINKS RANKS. Prints the seconds that igraph takes to rank a graph, once built.

LINKS holds pairs of little-endian u32. RANKS receives one little-endian f64 a page.
"""

import sys
import time

import igraph
import numpy

pages, links, ranks = sys.argv[1:]
edges = numpy.fromfile(links, dtype="<u4").astype(numpy.int64).reshape(-1, 2)
graph = igraph.Graph(n=int(pages), edges=edges, directed=True)

start = time.perf_counter()
result = graph.pagerank(damping=0.85)
print(time.perf_counter() - start)

numpy.array(result, dtype="<f8").tofile(ranks)

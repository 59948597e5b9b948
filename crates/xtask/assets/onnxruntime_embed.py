"""Embeds a JSON array of texts with all-MiniLM-L6-v2 in onnxruntime, as fast as it will go.

Arguments: the model's folder, the file of texts, and what to print as JSON: the "vectors", or the
"seconds" that the best batch size took.
"""

import json
import os
import sys
import time

import numpy
import onnxruntime
import tokenizers

folder, texts = sys.argv[1], json.load(open(sys.argv[2], encoding="utf-8"))
tokenizer = tokenizers.Tokenizer.from_file(f"{folder}/tokenizer.json")
tokenizer.enable_truncation(256)
tokenizer.no_padding()
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = len(os.sched_getaffinity(0))
session = onnxruntime.InferenceSession(f"{folder}/model.onnx", options)


def embed(batch_size):
    """Sorting by length keeps padding to a minimum."""
    encoded = [encoding.ids for encoding in tokenizer.encode_batch(texts)]
    order = sorted(range(len(texts)), key=lambda at: len(encoded[at]))
    vectors = numpy.zeros((len(texts), 384))
    for start in range(0, len(order), batch_size):
        batch = order[start : start + batch_size]
        ids = numpy.zeros((len(batch), len(encoded[batch[-1]])), dtype=numpy.int64)
        mask = numpy.zeros_like(ids)
        for row, at in enumerate(batch):
            ids[row, : len(encoded[at])] = encoded[at]
            mask[row, : len(encoded[at])] = 1
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0}
        sums = (session.run(None, inputs)[0] * mask[:, :, None].astype(numpy.float32)).sum(axis=1)
        vectors[batch] = sums / numpy.linalg.norm(sums, axis=1, keepdims=True)
    return vectors


def seconds(batch_size):
    began = time.perf_counter()
    embed(batch_size)
    return time.perf_counter() - began


print(json.dumps(embed(4).tolist() if sys.argv[3] == "vectors" else min(map(seconds, (1, 4, 16)))))

# SPDX-License-Identifier: GPL-2.0-only
"""The MiniLM example, run by an unprivileged user, against the same model in NumPy's doubles."""
import math
import os
import sys
from pathlib import Path
from typing import Any

import numpy

import foundry_tt as ftt
import minilm  # type: ignore
from guest import NOBODY

SENTENCES = ["The cat sits on the mat.", "A kitten naps on a rug, unbothered by the café's noise."]
# From the model's own tokenizer.
FIRST_TOKENS = [101, 1996, 4937, 7719, 2006, 1996, 13523, 1012, 102]


def reference(weights: dict[str, Any], tokens: list[int]) -> Any:
    def linear(x: Any, name: str) -> Any:
        return x @ weights[name + ".weight"].T.astype("f8") + weights[name + ".bias"]

    def norm(x: Any, name: str) -> Any:
        x = (x - x.mean(1, keepdims=True)) / numpy.sqrt(x.var(1, keepdims=True) + 1e-12)
        return x * weights[name + ".LayerNorm.weight"] + weights[name + ".LayerNorm.bias"]

    x = norm(weights["embeddings.word_embeddings.weight"][tokens].astype("f8") +
             weights["embeddings.position_embeddings.weight"][:len(tokens)] +
             weights["embeddings.token_type_embeddings.weight"][0], "embeddings")
    for layer in (f"encoder.layer.{number}." for number in range(6)):
        heads = []
        for q, k, v in zip(*(numpy.hsplit(linear(x, layer + "attention.self." + part), 12)
                             for part in ("query", "key", "value"))):
            scores = numpy.exp(q @ k.T / math.sqrt(32))
            heads.append(scores / scores.sum(1, keepdims=True) @ v)
        x = norm(x + linear(numpy.hstack(heads), layer + "attention.output.dense"),
                 layer + "attention.output")
        hidden = linear(x, layer + "intermediate.dense")
        hidden *= (1 + numpy.vectorize(math.erf)(hidden / math.sqrt(2))) / 2
        x = norm(x + linear(hidden, layer + "output.dense"), layer + "output")
    return x.mean(0) / numpy.linalg.norm(x.mean(0))


# The cache may be private, so the user reaches the model's own directory by starting in it.
os.chdir(sys.argv[1])
os.chmod("/dev/accel/accel0", 0o666)
os.setgroups([])
os.setresgid(NOBODY, NOBODY, NOBODY)
os.setresuid(NOBODY, NOBODY, NOBODY)
with ftt.Card(cores=8) as card:
    model = minilm.MiniLM(card, Path())
    assert minilm.tokenize(model.vocabulary, SENTENCES[0]) == FIRST_TOKENS
    for number, sentence in enumerate(SENTENCES, 1):
        got = numpy.asarray(model.embed(sentence), "f8")
        wanted = reference(minilm.read_weights(Path("model.safetensors")),
                           minilm.tokenize(model.vocabulary, sentence))
        cosine, length = got @ wanted / numpy.linalg.norm(got), numpy.linalg.norm(got)
        print("ok" if cosine >= 0.999 and abs(length - 1) < 1e-4 else "not ok", number,
              f"MiniLM's embedding has a cosine of {cosine:.6f} with the one in doubles")

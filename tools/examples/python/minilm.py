#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""
Embeds sentences on a card with all-MiniLM-L6-v2, and prints how alike each is to the first.

usage: minilm.py DIRECTORY SENTENCE...

The directory has model.safetensors and vocab.txt of sentence-transformers/all-MiniLM-L6-v2.
"""
import json
import re
import sys
import unicodedata
from pathlib import Path
from typing import Any

import numpy

import foundry_tt as ftt

LAYERS, HEADS, EPSILON, MOST_TOKENS = 6, 12, 1e-12, 256


def read_weights(path: Path) -> dict[str, Any]:
    """A safetensors file is the length of a JSON header, that header, and the tensors' bytes."""
    data = numpy.memmap(path, mode="r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    return {name: data[start:][slice(*entry["data_offsets"])].view("<f4").reshape(entry["shape"])
            for name, entry in json.loads(data[8:start].tobytes()).items()
            if entry.get("dtype") == "F32"}


def tokenize(vocabulary: dict[str, int], sentence: str) -> list[int]:
    """WordPiece: each word becomes the longest pieces that the vocabulary has."""
    letters = unicodedata.normalize("NFD", sentence.lower())
    text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    tokens = ["[CLS]"]
    for word in re.findall(r"[^\W_\u4e00-\u9fff]+|\S", text):
        pieces: list[str] = []
        while word:
            mark = "##" if pieces else ""
            end = max((n for n in range(1, 100) if mark + word[:n] in vocabulary), default=0)
            pieces, word = ([*pieces, mark + word[:end]], word[end:]) if end else (["[UNK]"], "")
        tokens += pieces
    return [vocabulary[token] for token in [*tokens[:MOST_TOKENS - 1], "[SEP]"]]


class MiniLM:
    def __init__(self, card: ftt.Card, directory: Path) -> None:
        words = (directory / "vocab.txt").read_text("utf-8").split("\n")
        self.vocabulary = {word: number for number, word in enumerate(words)}
        # A product rounds its factors to bf16 anyway, so the matrices may as well be stored so.
        self.weights = {name: card.array(values, format="bf16" if values.ndim == 2 else "f32")
                        for name, values in read_weights(directory / "model.safetensors").items()}

    def linear(self, x: ftt.Array, name: str) -> ftt.Array:
        return ftt.matmul(x, self.weights[f"{name}.weight"].T, self.weights[f"{name}.bias"])

    def norm(self, x: ftt.Array, name: str) -> ftt.Array:
        return ftt.layer_norm(x, self.weights[f"{name}.LayerNorm.weight"],
                              self.weights[f"{name}.LayerNorm.bias"], eps=EPSILON)

    def layer(self, x: ftt.Array, name: str) -> ftt.Array:
        q, k, v = (self.linear(x, f"{name}.attention.self.{part}")
                   .reshape(len(x), HEADS, -1).swapaxes(0, 1) for part in ("query", "key", "value"))
        mixed = ftt.attention(q, k, v).swapaxes(0, 1).reshape(x.shape)
        x = self.norm(x + self.linear(mixed, f"{name}.attention.output.dense"),
                      f"{name}.attention.output")
        hidden = ftt.gelu(self.linear(x, f"{name}.intermediate.dense"))
        return self.norm(x + self.linear(hidden, f"{name}.output.dense"), f"{name}.output")

    def embed(self, sentence: str) -> ftt.Array:
        tokens = tokenize(self.vocabulary, sentence)
        words, places, kinds = (self.weights[f"embeddings.{name}_embeddings.weight"]
                                for name in ("word", "position", "token_type"))
        x = self.norm(words[tokens].astype("f32") + places[:len(tokens)] + kinds[0], "embeddings")
        for number in range(LAYERS):
            x = self.layer(x, f"encoder.layer.{number}")
        mean = x.mean(axis=0)
        return mean * ftt.rsqrt((mean * mean).sum())


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with ftt.Card() as card:
        model = MiniLM(card, Path(sys.argv[1]))
        embeddings = [model.embed(sentence) for sentence in sys.argv[2:]]
        for sentence, embedding in zip(sys.argv[2:], embeddings):
            print(f"{float((embedding * embeddings[0]).sum()):6.3f}  {sentence}")

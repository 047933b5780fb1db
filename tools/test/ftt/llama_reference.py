# SPDX-License-Identifier: GPL-2.0-only
"""Llama in double precision, llama2.c's files, and seeded ones to test with."""
import struct
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

BEGIN, END = 1, 2
FIRST_BYTE_TOKEN = 3
MAGNITUDE_BITS = {"bfp8": 7, "bfp4": 3}
VERSION_1_ORDER = "attention_norm ffn_norm final_norm embedding wq wk wv wo w1 w2 w3".split()


class Shape(NamedTuple):
    dim: int = 48
    hidden: int = 100
    layers: int = 2
    heads: int = 4
    kv_heads: int = 2
    vocabulary: int = 300
    context: int = 300

    def tensors(self) -> dict[str, tuple[int, ...]]:
        """In the order of the original format."""
        dim, hidden, n, head = self.dim, self.hidden, self.layers, self.dim // self.heads
        return {
            "embedding": (self.vocabulary, dim), "attention_norm": (n, dim), "wq": (n, dim, dim),
            "wk": (n, self.kv_heads * head, dim), "wv": (n, self.kv_heads * head, dim),
            "wo": (n, dim, dim), "ffn_norm": (n, dim), "w1": (n, hidden, dim),
            "w2": (n, dim, hidden), "w3": (n, hidden, dim), "final_norm": (dim,),
            "unused": (self.context, head),
        }


def block_float(weights: Any, bits: int, run: int) -> Any:
    """Rounds [output][input] weights. Sixteen outputs share an exponent, within each run."""
    runs = weights.reshape(-1, run, weights.shape[-1]).copy()
    for first in range(0, run, 16):
        block = runs[:, first:first + 16]
        fraction, power = np.frexp(abs(block).max(1, keepdims=True))
        unit = 2.0 ** (power - bits + (np.rint(fraction * 2**bits) == 2**bits))
        block[:] = np.rint(block / unit) * unit
    return runs.reshape(weights.shape)


def rms_norm(x: Any, gamma: Any) -> Any:
    return x / np.sqrt(np.mean(x * x, -1, keepdims=True) + 1e-5) * gamma


def rotate(x: Any) -> Any:
    positions, _, head = x.shape
    angles = np.arange(positions)[:, None, None] / 10000 ** (np.arange(0, head, 2) / head)
    return (np.ascontiguousarray(x).view(complex) * np.exp(1j * angles)).view(float)


class Model:
    def __init__(self, shape: Shape, weights: dict[str, Any]) -> None:
        self.shape = shape
        self.weights = {name: np.float32(w).astype(float) for name, w in weights.items()}

    @classmethod
    def seeded(cls, shape: Shape = Shape(), seed: int = 0, shared: bool = False,
               **gains: float) -> "Model":
        random = np.random.default_rng([*shape, seed])
        sizes = shape.tensors() | ({} if shared else {"classifier": (shape.vocabulary, shape.dim)})
        # Attention must be choosy, or a wrong position or key would hardly show.
        gains = {"wq": 2, "embedding": 4, "classifier": 2} | gains
        return cls(shape, {
            name: random.uniform(0.5, 1.5, size) if "norm" in name else
            random.standard_normal(size) * gains.get(name, 1) / np.sqrt(size[-1])
            for name, size in sizes.items()})

    @classmethod
    def load(cls, path: Path) -> "Model":
        data = path.read_bytes()
        shape, weights = Shape(*struct.unpack_from("<7i", data)), {}
        floats = np.frombuffer(data, "<f4", offset=struct.calcsize("<7i"))
        for name, size in shape.tensors().items():
            tensor, floats = np.split(floats, [np.prod(size)])
            weights[name] = tensor.reshape(size)
        return cls(shape, weights)

    def save(self, path: str = "model.bin", version: int = 0) -> str:
        shared = "classifier" not in self.weights
        if version:
            header = struct.pack("<4s8i?", b"24ka", version, *self.shape, shared).ljust(256, b"\0")
        else:
            signed = self.shape.vocabulary * (1 if shared else -1)
            header = struct.pack("<7i", *self.shape._replace(vocabulary=signed))
        order = (VERSION_1_ORDER if version else [*self.shape.tensors()]) + ["classifier"]
        Path(path).write_bytes(header + b"".join(
            self.weights[name].astype("<f4").tobytes() for name in order if name in self.weights))
        return path

    def stored_as(self, weights: str) -> "Model":
        """With the values that a weight format holds."""
        if weights == "bf16":
            return self
        w = {"classifier": self.weights["embedding"]} | self.weights
        for name in "wq wk wv wo w1 w2 w3 classifier".split():
            by_head = name in ("wq", "wk", "wv")
            run = self.shape.dim // self.shape.heads if by_head else w[name].shape[-2]
            w[name] = block_float(w[name], MAGNITUDE_BITS[weights], run)
        return Model(self.shape, w)

    def logits(self, tokens: list[int]) -> Any:
        """A row for each position."""
        w, count, head = self.weights, len(tokens), self.shape.dim // self.shape.heads
        future = np.triu(np.full((count, count), -np.inf), 1)
        x = w["embedding"][tokens]
        for layer in range(self.shape.layers):
            h = rms_norm(x, w["attention_norm"][layer])
            q, k, v = ((h @ w[name][layer].T).reshape(count, -1, head)
                       for name in ("wq", "wk", "wv"))
            k, v = (t.repeat(self.shape.heads // self.shape.kv_heads, 1) for t in (rotate(k), v))
            scores = np.einsum("phd,thd->hpt", rotate(q), k) / np.sqrt(head) + future
            shares = np.exp(scores - scores.max(-1, keepdims=True))
            attended = np.einsum("hpt,thd->phd", shares / shares.sum(-1, keepdims=True), v)
            x = x + attended.reshape(count, -1) @ w["wo"][layer].T
            h = rms_norm(x, w["ffn_norm"][layer])
            gate, up = h @ w["w1"][layer].T, h @ w["w3"][layer].T
            x = x + (gate * (1 + np.tanh(gate / 2)) / 2 * up) @ w["w2"][layer].T
        return rms_norm(x, w["final_norm"]) @ w.get("classifier", w["embedding"]).T

    def greedy(self, prompt: list[int], steps: int) -> list[int]:
        tokens = [*prompt]
        for _ in range(steps):
            tokens.append(int(self.logits(tokens)[-1].argmax()))
        return tokens


def margins(logits: Any) -> Any:
    """How far the best logit of each row is ahead of the second."""
    return np.diff(np.sort(logits)[:, -2:])[:, 0]


class Tokenizer:
    def __init__(self, pieces: list[tuple[bytes, float]]) -> None:
        self.pieces = pieces
        self.tokens = {text: token for token, (text, _) in enumerate(pieces)}

    @classmethod
    def made_up(cls, count: int = Shape().vocabulary) -> "Tokenizer":
        words = [*" abcehnotw\u00e9", "th", "he", "the", " the", "at", " c", " cat", "aa", "aaaa"]
        words += [f" word{i}" for i in range(count)]
        texts = ["<unk>", "\n<s>\n", "\n</s>\n", *(f"<0x{i:02X}>" for i in range(256)), *words]
        return cls([(text.encode(), -(i * 7 % 23)) for i, text in enumerate(texts[:count])])

    @classmethod
    def load(cls, path: Path) -> "Tokenizer":
        data, pieces = path.read_bytes()[4:], []
        while data:
            score, length = struct.unpack_from("<fi", data)
            pieces.append((data[8:8 + length], score))
            data = data[8 + length:]
        return cls(pieces)

    def save(self, path: str = "tokenizer.bin") -> str:
        Path(path).write_bytes(struct.pack("<i", max(map(len, self.tokens))) + b"".join(
            struct.pack("<fi", score, len(text)) + text for text, score in self.pieces))
        return path

    def encode(self, text: str) -> list[int]:
        tokens: list[int] = []
        for character in map(str.encode, text and " " + text):
            known = character in self.tokens
            tokens += ([self.tokens[character]] if known else
                       [FIRST_BYTE_TOKEN + b for b in character])
        while True:
            joined = (self.pieces[a][0] + self.pieces[b][0] for a, b in zip(tokens, tokens[1:]))
            merges = [(-self.pieces[self.tokens[piece]][1], at, self.tokens[piece])
                      for at, piece in enumerate(joined) if piece in self.tokens]
            if not merges:
                return [BEGIN, *tokens]
            _, at, token = min(merges)
            tokens[at:at + 2] = [token]

    def decode(self, tokens: list[int]) -> bytes:
        """What follows the first token."""
        text = b""
        for previous, token in zip(tokens, tokens[1:]):
            if token in (BEGIN, END):
                text += b"\n"
            elif 0 <= token - FIRST_BYTE_TOKEN < 256:
                text += bytes([token - FIRST_BYTE_TOKEN])
            else:
                text += self.pieces[token][0].removeprefix(b" " if previous == BEGIN else b"")
        return text

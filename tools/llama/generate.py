#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Writes GGUF models with seeded random weights: tiny ones for tests, and real models' shapes."""
import argparse
import itertools
import string
import struct
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Iterator

import numpy as np

ALIGNMENT = 32
BLOCK = 32
# For each type, ggml's number and the bytes of BLOCK weights.
TYPES = {"f32": (0, 128), "f16": (1, 64), "bf16": (30, 64), "Q8_0": (8, 34), "Q4_0": (2, 18)}
# A larger tensor repeats its first weights, so that gigabytes are written at the disk's speed.
DISTINCT_WEIGHTS = 1 << 20
CHAT_TEMPLATE = "{% for m in messages %}{{ m.content }}{% endfor %}"


@dataclass(frozen=True)
class Shape:
    architecture: str
    width: int = 64
    hidden: int = 96
    layers: int = 2
    heads: int = 2
    kv_heads: int = 2
    head_size: int = 32
    vocabulary: int = 252  # llama-results aborts unless it is a multiple of four
    context: int = 1024
    tied: bool = False


SHAPES = {
    "llama": Shape("llama", kv_heads=1),
    "qwen3": Shape("qwen3", kv_heads=1, head_size=64, tied=True),
    "gpt2": Shape("gpt2", tied=True),
    "bert": Shape("bert", tied=True),
    "smollm2-135m": Shape("llama", 576, 1536, 30, 9, 3, 64, 49152, 8192, True),
    "llama-3.2-1b": Shape("llama", 2048, 8192, 16, 32, 8, 64, 128256, 131072, True),
    "llama-3.2-3b": Shape("llama", 3072, 8192, 28, 24, 8, 128, 128256, 131072, True),
    "llama-3.1-8b": Shape("llama", 4096, 14336, 32, 32, 8, 128, 128256, 131072),
    "qwen3-0.6b": Shape("qwen3", 1024, 3072, 28, 16, 8, 128, 151936, 40960, True),
    "qwen3-1.7b": Shape("qwen3", 2048, 6144, 28, 16, 8, 128, 151936, 40960, True),
    "smollm2-360m": Shape("llama", 960, 2560, 32, 15, 5, 64, 49152, 8192, True),
    "tinyllama-1.1b": Shape("llama", 2048, 5632, 22, 32, 4, 64, 32000, 2048),
}


@dataclass(frozen=True)
class Tensor:
    name: str
    sizes: tuple[int, ...]  # the length of a row comes first
    deviation: float
    mean: float = 0
    quantised: bool = False


def tensors(shape: Shape) -> Iterator[Tensor]:
    """The deviations keep activations near 1, and spread the logits so that few are tied."""
    width, classic = shape.width, shape.architecture in ("gpt2", "bert")
    queries, keys = shape.heads * shape.head_size, shape.kv_heads * shape.head_size

    def norm(name: str, size: int = width) -> Iterator[Tensor]:
        # Without mixed signs, a model whose embedding is also its output repeats one token.
        deviation, mean = (1, 0) if name == "output_norm" else (0.2, 1)
        yield Tensor(f"{name}.weight", (size,), deviation, mean)
        if classic:
            yield Tensor(f"{name}.bias", (size,), 0.2)

    def linear(name: str, inputs: int, outputs: int) -> Iterator[Tensor]:
        yield Tensor(f"{name}.weight", (inputs, outputs), inputs ** -0.5, quantised=True)
        if classic:
            yield Tensor(f"{name}.bias", (outputs,), 0.2)

    for name in ["token_embd"] + ["output"] * (not shape.tied):
        yield Tensor(f"{name}.weight", (width, shape.vocabulary), 3 * width ** -0.5, quantised=True)
    if classic:
        yield Tensor("position_embd.weight", (width, shape.context), 0.3)
    if shape.architecture == "bert":
        yield Tensor("token_types.weight", (width, 2), 0.3)
        norms = ["token_embd_norm", "attn_output_norm", "layer_output_norm"]
    else:
        norms = ["output_norm", "attn_norm", "ffn_norm"]
    yield from norm(norms[0])
    for layer in (f"blk.{i}" for i in range(shape.layers)):
        for name in norms[1:]:
            yield from norm(f"{layer}.{name}")
        if shape.architecture == "gpt2":
            yield from linear(f"{layer}.attn_qkv", width, queries + 2 * keys)
        else:
            for name, size in ("q", queries), ("k", keys), ("v", keys):
                yield from linear(f"{layer}.attn_{name}", width, size)
        if shape.architecture == "qwen3":
            for name in "qk":
                yield from norm(f"{layer}.attn_{name}_norm", shape.head_size)
        yield from linear(f"{layer}.attn_output", queries, width)
        for name in ["up"] + ["gate"] * (not classic):
            yield from linear(f"{layer}.ffn_{name}", width, shape.hidden)
        yield from linear(f"{layer}.ffn_down", shape.hidden, width)


def metadata(shape: Shape) -> dict[str, Any]:
    """Each printable character is a token. The rest are <N>, so text shows which tokens it was."""
    characters = ["\u2581", "\n", *string.digits, *string.ascii_letters, *string.punctuation]
    tokens = ["<unk>", "<s>", "</s>", *characters]
    tokens += (f"<{i}>" for i in range(len(tokens), shape.vocabulary))
    unknown, control, normal = 2, 3, 1
    sizes = {
        "context_length": shape.context, "embedding_length": shape.width,
        "feed_forward_length": shape.hidden, "block_count": shape.layers,
        "attention.head_count": shape.heads, "attention.head_count_kv": shape.kv_heads,
        "attention.key_length": shape.head_size, "attention.value_length": shape.head_size,
        "attention.layer_norm_rms_epsilon": 1e-5, "attention.layer_norm_epsilon": 1e-5,
    }
    if shape.architecture == "bert":
        sizes |= {"attention.causal": False, "pooling_type": 1}
    return {
        "general.architecture": shape.architecture,
        **{f"{shape.architecture}.{key}": value for key, value in sizes.items()},
        "tokenizer.ggml.model": "llama",
        "tokenizer.ggml.tokens": tokens,
        "tokenizer.ggml.token_type": [unknown, control, control] + [normal] * (len(tokens) - 3),
        "tokenizer.ggml.token_type_count": 2,
        "tokenizer.chat_template": CHAT_TEMPLATE,
    }


def encode(value: Any) -> tuple[int, bytes]:
    """GGUF's number for the value's type, and its bytes."""
    if isinstance(value, str):
        return 8, struct.pack("<Q", len(value.encode())) + value.encode()
    if isinstance(value, list):
        signed = isinstance(value[0], int)
        items = b"".join(encode(item)[1] for item in value)
        return 9, struct.pack("<IQ", 5 if signed else encode(value[0])[0], len(value)) + items
    number, layout = {int: (4, "<I"), float: (6, "<f"), bool: (7, "?")}[type(value)]
    return number, struct.pack(layout, value)


def stored(values: Any, kind: str) -> bytes:
    if kind in ("f32", "f16"):
        return bytes(values.astype("<f4" if kind == "f32" else "<f2").data)
    if kind == "bf16":
        return bytes((values.astype("<f4").view("<u4") >> 16).astype("<u2").data)
    blocks = values.reshape(-1, BLOCK)
    scales = (abs(blocks).max(1, keepdims=True) / (127 if kind == "Q8_0" else 7)).astype("<f2")
    integers = np.rint(blocks / scales).astype(np.int8)
    if kind == "Q4_0":
        integers = (integers[:, :BLOCK // 2] + 8) | (integers[:, BLOCK // 2:] + 8) << 4
    return bytes(np.hstack([scales.view(np.uint8), integers.view(np.uint8)]).data)


def write(path: Path, shape: Shape, kind: str = "f16") -> None:
    described = [(tensor, kind if tensor.quantised else "f32") for tensor in tensors(shape)]
    lengths = [int(np.prod(t.sizes)) // BLOCK * TYPES[kind][1] for t, kind in described]
    offsets = list(itertools.accumulate((n + -n % ALIGNMENT for n in lengths), initial=0))
    keys, random = metadata(shape), np.random.default_rng(1)
    with path.open("wb") as file:
        file.write(b"GGUF" + struct.pack("<IQQ", 3, len(described), len(keys)))
        for key, value in keys.items():
            number, data = encode(value)
            file.write(encode(key)[1] + struct.pack("<I", number) + data)
        for (tensor, kind), offset in zip(described, offsets):
            rank = len(tensor.sizes)
            file.write(encode(tensor.name)[1])
            file.write(struct.pack(f"<I{rank}QIQ", rank, *tensor.sizes, TYPES[kind][0], offset))
        for (tensor, kind), length in zip(described, lengths):
            file.write(bytes(-file.tell() % ALIGNMENT))
            count = min(int(np.prod(tensor.sizes)), DISTINCT_WEIGHTS)
            data = stored(random.normal(tensor.mean, tensor.deviation, count), kind)
            for done in range(0, length, len(data)):
                file.write(data[:length - done])
        file.write(bytes(-file.tell() % ALIGNMENT))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("file", type=Path)
    parser.add_argument("--type", choices=TYPES, default="f16")
    parser.add_argument("--layers", type=int, help="in place of the shape's own number")
    options = parser.parse_args()
    chosen = SHAPES[options.shape]
    write(options.file, replace(chosen, layers=options.layers or chosen.layers), options.type)

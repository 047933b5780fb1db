# SPDX-License-Identifier: GPL-2.0-only
"""
Seeded random expressions, views and assignments of the Python package, against NumPy's doubles.

Each array has a twin on the host, which is given the card's values once they have been checked. So
every op is judged from its inputs as they are stored, and twins alias just as the arrays must.
"""
import math
import operator
import os
import random
from typing import Any, Callable

import numpy

import foundry_tt as ftt
from harness import case

Pair = tuple[ftt.Array, Any]

LONG = os.environ.get("FTT_LONG") == "1"
SIZES = [1, 1, 2, 3, 5, 8, 31, 32, 32, 33, 40, 64]
MOST_ELEMENTS = 3000
# Relative RMS errors: of element-wise ops and norms in f32, of any op, and of attention.
FINE, COARSE, ATTENTION = 1e-5, 0.004, 0.008

seed = int(os.environ.get("FTT_SEED", 1))
dice, values = random.Random(seed), numpy.random.default_rng(seed)


def sigmoid(x: Any) -> Any:
    return 1 / (1 + numpy.exp(-x))


def softmax(x: Any, axis: int = -1) -> Any:
    powers = numpy.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def gelu(x: Any) -> Any:
    return x * numpy.vectorize(math.erfc)(-x / math.sqrt(2)) / 2


def to_bf16(x: Any) -> Any:
    bits = numpy.array(x, "f4").view("u4").astype("i8")
    return numpy.array((bits + 0x7fff + (bits >> 16 & 1)) >> 16 << 16, "u4").view("f4").astype("f8")


UNARY: list[tuple[Callable[..., Any], Callable[..., Any]]] = [
    (operator.neg, operator.neg), (abs, abs), (ftt.tanh, numpy.tanh), (ftt.exp, numpy.exp),
    (ftt.sigmoid, sigmoid), (ftt.silu, lambda x: x * sigmoid(x)), (ftt.gelu, gelu),
    (ftt.relu, lambda x: numpy.maximum(x, 0)), (ftt.square, numpy.square),
    (lambda x: ftt.gelu(x, approximate=True),
     lambda x: x * sigmoid(math.sqrt(8 / math.pi) * (x + 0.044715 * x ** 3))),
    (lambda x: ftt.log(abs(x)), lambda x: numpy.log(abs(x))),
    (lambda x: ftt.sqrt(abs(x)), lambda x: numpy.sqrt(abs(x))),
    (lambda x: abs(x) ** -0.5, lambda x: abs(x) ** -0.5),
]
BINARY: list[tuple[Callable[..., Any], Callable[..., Any]]] = [
    *((op, op) for op in (operator.add, operator.sub, operator.mul, operator.truediv)),
    (ftt.swiglu, lambda a, b: a * sigmoid(a) * b), (ftt.geglu, lambda a, b: gelu(a) * b),
]


def random_shape(ndim: int) -> tuple[int, ...]:
    while True:
        shape = tuple(dice.choice(SIZES if axis >= ndim - 2 else SIZES[:4]) for axis in range(ndim))
        if math.prod(shape) <= MOST_ELEMENTS:
            return shape


def random_key(shape: tuple[int, ...]) -> tuple[Any, ...]:
    key: list[Any] = []
    for count in shape:
        start = dice.choice([0, 32 * (count > 32), dice.randrange(count)])
        key.append(dice.choice([
            slice(None), slice(None), dice.randrange(-count, count), slice(start, None),
            slice(start, dice.randint(start + 1, count + 1), dice.choice([1, 1, 2, 3])),
            slice(start, None, dice.choice([1, -1, -2]))]))
    key.insert(dice.randint(0, len(key)), dice.choice([..., ..., ..., None]))
    return tuple(key) if Ellipsis in key else (*key, ...)


def random_view(x: Any, twin: Any) -> tuple[Any, Any]:
    kind = dice.randrange(3)
    if kind == 0:
        key = random_key(x.shape)
        return x[key], twin[key]
    if kind == 1:
        axes = dice.sample(range(x.ndim), x.ndim)
        return x.transpose(axes), twin.transpose(axes)
    shape = [x.size]
    for _ in range(dice.randrange(4)):
        at = dice.randrange(len(shape))
        factor = dice.choice([n for n in range(1, shape[at] + 1) if not shape[at] % n])
        shape[at:at + 1] = factor, shape[at] // factor
    return x.reshape(shape), twin.reshape(shape)


def in_order_of(x: ftt.Array, twin: Any) -> Any:
    """A result's axes may lie in any order, which decides whether a reshape of it is a copy."""
    axes = numpy.argsort([-stride for stride in x._view.strides])
    return twin.transpose(axes).copy().transpose(numpy.argsort(axes))


class Trial:
    def __init__(self, card: ftt.Card) -> None:
        self.card = card
        self.pool = [self.fresh(random_shape(dice.randrange(6))) for _ in range(2)]

    def fresh(self, shape: tuple[int, ...], format: str = "") -> Pair:
        """An array of this shape, which may be a transposed view."""
        flip = len(shape) > 1 and not format and dice.random() < 0.3
        given = values.standard_normal((*shape[:-2], *shape[:-3:-1]) if flip else shape)
        x = self.card.array(given, format or dice.choice(["f32"] * 4 + ["bf16", "f16"]))
        twin = numpy.asarray(x, "f8")
        assert numpy.allclose(twin, given, rtol=0.004, atol=0.04 if format == "bfp8" else 1e-6)
        return (x.mT, twin.swapaxes(-1, -2)) if flip else (x, twin)

    def beside(self, shape: tuple[int, ...]) -> Pair:
        """An array that broadcasts to this shape."""
        kept = shape[dice.randint(0, len(shape)) * dice.randrange(2):]
        return self.fresh(tuple(dice.choice([count, count, 1]) for count in kept))

    def check(self, got: ftt.Array, wanted: Any, limit: float = FINE, scale: Any = None) -> None:
        """The error of a sum is relative to the scale of its terms."""
        twin, wanted = numpy.asarray(got, "f8"), numpy.asarray(wanted)
        assert twin.shape == wanted.shape, (twin.shape, wanted.shape)
        tame = abs(wanted) < 1000
        error = numpy.linalg.norm((twin - wanted)[tame])
        norm = numpy.linalg.norm(numpy.broadcast_to(wanted if scale is None else scale,
                                                    wanted.shape)[tame])
        limit = limit if got.format == "f32" or not limit else max(limit, COARSE)
        assert error <= limit * norm + 1e-7 * bool(limit), (got, error, norm)
        assert not (abs(twin[~tame]) < 900).any()
        if tame.all() and 0 < twin.size <= MOST_ELEMENTS:
            self.pool.append((got, in_order_of(got, twin)))

    def view(self, x: ftt.Array, twin: Any) -> None:
        got, wanted = random_view(x, twin)
        assert numpy.array_equal(numpy.asarray(got), wanted)
        self.pool.append((got, wanted))

    def assign(self, x: ftt.Array, twin: Any) -> None:
        key = random_key(x.shape)
        if x.ndim and dice.random() < 0.3:
            axis = dice.randrange(x.ndim)
            key = (*[slice(None)] * axis, dice.sample(range(x.shape[axis]), min(3, x.shape[axis])))
        value, _ = self.beside(twin[key].shape)
        value = value.astype(x.format)
        if dice.random() < 0.5 or x.format != "f32":
            x[key], twin[key] = value, numpy.asarray(value)
        else:
            x[key] += value
            twin[key] = numpy.float32(twin[key] + numpy.asarray(value))
        for each, wanted in self.pool:
            assert numpy.array_equal(numpy.asarray(each), wanted), (x, key, each)

    def take(self, x: ftt.Array, twin: Any) -> None:
        if x.ndim:
            axis = dice.randrange(x.ndim)
            indices = values.integers(0, x.shape[axis], dice.choice([(4,), (2, 2), (33,)]))
            given = self.card.array(indices) if dice.randrange(2) else indices
            self.check(x[(*[slice(None)] * axis, given)], twin.take(indices, axis), 0)

    def concat(self, x: ftt.Array, twin: Any) -> None:
        if x.ndim:
            axis = dice.randrange(x.ndim)
            y, other = self.fresh((*x.shape[:axis], dice.choice([1, 3]), *x.shape[axis + 1:]))
            self.check(ftt.concat([x, y], axis=axis), numpy.concatenate([twin, other], axis), 0)

    def unary(self, x: ftt.Array, twin: Any) -> None:
        ours, theirs = dice.choice(UNARY)
        self.check(ours(x), theirs(twin))

    def binary(self, x: ftt.Array, twin: Any) -> None:
        ours, theirs = dice.choice(BINARY)
        number = dice.choice([2, -0.375, 0, 1.5])
        y, other = self.beside(x.shape) if dice.randrange(3) else (number, numpy.float64(number))
        if dice.randrange(2):
            self.check(ours(x, y), theirs(twin, other))
        else:
            self.check(ours(y, x), theirs(other, twin))

    def reduce(self, x: ftt.Array, twin: Any) -> None:
        name = dice.choice(["sum", "mean", "max", "min"])
        axes = tuple(dice.sample(range(x.ndim), dice.randint(0, x.ndim))) or None
        keep = bool(dice.randrange(2))
        self.check(getattr(x, name)(axes, keepdims=keep), getattr(twin, name)(axes, keepdims=keep),
                   scale=getattr(abs(twin), "max" if name == "min" else name)(axes, keepdims=keep))

    def softmax(self, x: ftt.Array, twin: Any) -> None:
        if x.ndim:
            axis, (mask, added) = dice.randrange(x.ndim), self.beside(x.shape)
            self.check(ftt.softmax(x, axis, scale=0.5, mask=mask), softmax(twin / 2 + added, axis),
                       10 * FINE)

    def norm(self, x: ftt.Array, twin: Any) -> None:
        if x.ndim and x.shape[-1] > 2:
            (weight, factor), (bias, added) = self.fresh(x.shape[-1:]), self.fresh(x.shape[-1:])
            centre = dice.randrange(2)
            rows = twin - centre * twin.mean(-1, keepdims=True)
            rows /= numpy.sqrt((rows ** 2).mean(-1, keepdims=True) + 0.01)
            self.check((ftt.layer_norm if centre else ftt.rms_norm)(x, weight, bias, eps=0.01),
                       rows * factor + added)

    def matmul(self, x: ftt.Array, twin: Any) -> None:
        if x.ndim and x.shape[-1] <= 64:
            batch = tuple(dice.choice([n, 1]) for n in x.shape[:-2] * dice.randrange(2))
            shape = (*batch, x.shape[-1], dice.choice(SIZES)) if dice.randrange(5) else x.shape[-1:]
            w, weights = self.fresh(shape, dice.choice(["", "", "bfp8"]))
            if w.format == "bfp8" and w.ndim > 1 and dice.randrange(2):
                w, weights = (each.swapaxes(-1, -2) for each in self.fresh(w.mT.shape, "bfp8"))
            a, b = to_bf16(twin), to_bf16(weights)
            bias, added = self.beside((a @ b).shape) if dice.randrange(2) else (None, 0)
            self.check(ftt.matmul(x, w, bias), a @ b + added, COARSE,
                       numpy.sqrt(a ** 2 @ b ** 2 + added ** 2) + abs(a @ b))

    def attention(self, x: ftt.Array, twin: Any) -> None:
        if x.ndim > 1 and x.shape[-1] <= 64 and abs(twin).max() < 5:
            keys = dice.choice(SIZES)
            (k, key), (v, value) = (self.fresh((*x.shape[:-2], keys, x.shape[-1])) for _ in "kv")
            mask, added = self.fresh((x.shape[-2], keys))
            scores = to_bf16(twin) @ to_bf16(key).swapaxes(-1, -2) / math.sqrt(x.shape[-1])
            self.check(ftt.attention(x, k, v, mask), softmax(scores + added) @ to_bf16(value),
                       ATTENTION, softmax(scores + added) @ abs(value))

    def rope(self, x: ftt.Array, twin: Any) -> None:
        if x.ndim > 1 and x.shape[-1] > 1:
            half, halves = dice.randint(1, x.shape[-1] // 2), bool(dice.randrange(2))
            pairs = numpy.arange(2 * half).reshape((2, half) if halves else (half, 2))
            first, second = pairs if halves else pairs.T
            positions, rates = values.integers(0, 1 << 17, x.shape[-2]), values.random(half)
            signed, turns = numpy.empty(2 * half), numpy.outer(positions, rates)
            signed[first], signed[second] = -rates, rates
            turned = (twin[..., first] + 1j * twin[..., second]) * numpy.exp(1j * turns)
            wanted = twin.copy()
            wanted[..., first], wanted[..., second] = turned.real, turned.imag
            cos, sin = ftt.angles(self.card.array(positions, "i32"), signed)
            self.check(ftt.rope(x, cos, sin, halves=halves), wanted, 10 * FINE)


@case
def random_expressions_agree_with_numpy() -> None:
    steps = [Trial.view] * 6 + [Trial.assign, Trial.unary, Trial.binary] * 2 + [
        Trial.take, Trial.concat, Trial.reduce, Trial.softmax, Trial.norm, Trial.matmul,
        Trial.attention, Trial.rope]
    with ftt.Card(cores=3) as card, numpy.errstate(all="ignore"):
        for number in range(int(os.environ.get("FTT_TRIALS", 200 if LONG else 8))):
            trial = Trial(card)
            for step in dice.sample(steps, 10):
                x, twin = trial.pool[dice.choice([-1, dice.randrange(len(trial.pool))])]
                try:
                    step(trial, x, twin)
                except Exception as error:
                    raise AssertionError(f"trial {number} of seed {seed}: {step.__name__} of "
                                         f"{x}, {x._view[1:]}, {x._view.storage.shape}") from error

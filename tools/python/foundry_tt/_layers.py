# SPDX-License-Identifier: MIT
"""The built-in ops that neural networks are made of, which the array API standard lacks."""
import math
from typing import Any

import numpy

from . import _engine as engine
from ._array import Array, apply, floats, queue_of, result_format, to_view, unary
from ._engine import bits, converted
from ._layout import BF16, F32, I32
from ._tt import lib
from ._view import View, new_view

__all__ = ["angles", "attention", "geglu", "gelu", "layer_norm", "relu", "rms_norm", "rope",
           "rsqrt", "sigmoid", "silu", "softmax", "swiglu"]


def relu(x: Array, /) -> Array:
    return unary("RELU", x)


def silu(x: Array, /) -> Array:
    return unary("SILU", x)


def sigmoid(x: Array, /) -> Array:
    return unary("SIGMOID", x)


def rsqrt(x: Array, /) -> Array:
    return unary("RSQRT", x)


def gelu(x: Array, /, *, approximate: bool = False) -> Array:
    """By the error function, or approximately by tanh."""
    return unary("GELU_TANH" if approximate else "GELU", x)


def swiglu(gate: Any, up: Any, /) -> Array:
    """``silu(gate) * up``, in one op."""
    return apply(lib.DRM_FTT_OP_GATED, [gate, up], (lib.DRM_FTT_FUNCTION_SILU,))


def geglu(gate: Any, up: Any, /, *, approximate: bool = False) -> Array:
    """``gelu(gate) * up``, in one op."""
    return apply(lib.DRM_FTT_OP_GATED, [gate, up], (
        lib.DRM_FTT_FUNCTION_GELU_TANH if approximate else lib.DRM_FTT_FUNCTION_GELU,))


def optional(x: Array, operand: Any, shape: tuple[int, ...]) -> View | None:
    """An operand that broadcasts to a shape. The card does that itself, except along a row."""
    if operand is None:
        return None
    view = floats(x, operand)[1] if isinstance(operand, Array) else to_view(x._view.queue, operand)
    view.broadcast(shape)
    return view.broadcast((*view.shape[:-1], *shape[-1:]))


def by_rows(kind: int, x: Array, others: list[View | None], param: int) -> View:
    out = new_view(queue_of(x), x.shape, result_format(x))
    engine.launch(kind, out, [*floats(x), *others], (param,))
    return out


def softmax(x: Array, /, axis: int = -1, *, scale: float = 1, mask: Any = None) -> Array:
    """Of ``x * scale + mask``. Minus infinity in the mask gives a weight of zero."""
    added = optional(x, mask, x.shape)
    if added and axis not in (-1, x.ndim - 1):
        added = added.broadcast(x.shape).swap(axis, -1)
    out = by_rows(lib.DRM_FTT_OP_SOFTMAX, x.swapaxes(axis, -1), [added], bits(scale))
    return Array(out.swap(axis, -1))


def layer_norm(x: Array, /, weight: Any = None, bias: Any = None, *, eps: float = 1e-5) -> Array:
    """Over the last axis."""
    return Array(by_rows(lib.DRM_FTT_OP_LAYER_NORM, x,
                         [optional(x, weight, x.shape), optional(x, bias, x.shape)], bits(eps)))


def rms_norm(x: Array, /, weight: Any = None, bias: Any = None, *, eps: float = 1e-5) -> Array:
    """Over the last axis."""
    return Array(by_rows(lib.DRM_FTT_OP_RMS_NORM, x,
                         [optional(x, weight, x.shape), optional(x, bias, x.shape)], bits(eps)))


def angles(positions: Array, frequencies: Any, /, *, scale: float = 1) -> tuple[Array, Array]:
    """
    The cosines and sines for rope(), each times ``scale``: a row for each of the i32 positions, and
    a column for each frequency. Those are from the host, in radians for each position.
    """
    queue, turns = queue_of(positions), numpy.asarray(frequencies, numpy.float64) / math.tau
    if positions.ndim != 1 or turns.ndim != 1 or positions.format != I32.name:
        raise ValueError("the positions must be a vector of i32, and the frequencies a vector")
    coarse = turns.astype(numpy.float32)
    table = engine.upload(queue, numpy.stack([coarse, turns - coarse]), F32)
    cos, sin = (new_view(queue, (positions.size, turns.size), F32) for _ in range(2))
    if cos.size:
        engine.emit_tensors(lib.DRM_FTT_OP_ANGLES, [
            engine.operand_of(cos, True), engine.operand_of(sin, True),
            engine.readable(positions._view), engine.readable(table)], (bits(scale),), results=2)
    return Array(cos), Array(sin)


def rope(x: Array, cos: Any, sin: Any, /, *, halves: bool = False) -> Array:
    """
    ``x * cos + partner * sin`` in as many columns as those have; the rest are copied. Partners are
    neighbours, or lie in the two halves. To rotate a pair, give angles() -f and then f.
    """
    return Array(by_rows(lib.DRM_FTT_OP_ROPE, x, [*floats(x, cos, sin)[1:]],
                         lib.DRM_FTT_PAIR_HALVES if halves else lib.DRM_FTT_PAIR_NEIGHBOURS))


def attention(q: Array, k: Any, v: Any, /, mask: Any = None, *,
              scale: float | None = None) -> Array:
    """
    ``softmax(q @ k.mT * scale + mask) @ v`` for each head, of shapes (..., heads, rows, size). q, k
    and v are rounded to bf16, and k and v may have fewer heads. The scale defaults to size ** -0.5.
    """
    queue = queue_of(q)
    views = [converted(to_view(queue, each, BF16), BF16) for each in (q, k, v)]
    if not all(2 <= view.ndim <= q.ndim for view in views):
        raise ValueError(f"shapes {[view.shape for view in views]} are not those of q, k and v")
    format = result_format(q)
    out = new_view(queue, (*q.shape[:-1], views[2].shape[-1]), BF16 if format == BF16 else F32)
    added = optional(q, mask, (*q.shape[:-1], views[1].shape[-2]))
    engine.launch(lib.DRM_FTT_OP_ATTENTION, out, [*views, added],
                  (bits(max(q.shape[-1], 1) ** -0.5 if scale is None else scale),))
    return Array(converted(out, format))

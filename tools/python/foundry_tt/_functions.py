# SPDX-License-Identifier: MIT
"""The functions that the array API standard names. An operand may be from the host, but not all."""
from typing import Any, Sequence

import numpy

from . import _engine as engine
from ._array import (ADD, DIV, MUL, SUB, Array, Axes, binary, power, queue_of, result_format,
                     shape_of, to_indices, to_view, unary)
from ._view import axis_in, new_view

__all__ = ["abs", "add", "astype", "broadcast_to", "concat", "divide", "exp", "expand_dims", "log",
           "matrix_transpose", "max", "mean", "min", "multiply", "negative", "permute_dims", "pow",
           "reciprocal", "reshape", "sqrt", "square", "squeeze", "stack", "subtract", "sum", "take",
           "tanh"]


def add(x1: Any, x2: Any, /) -> Array:
    return binary(ADD, x1, x2)


def subtract(x1: Any, x2: Any, /) -> Array:
    return binary(SUB, x1, x2)


def multiply(x1: Any, x2: Any, /) -> Array:
    return binary(MUL, x1, x2)


def divide(x1: Any, x2: Any, /) -> Array:
    return binary(DIV, x1, x2)


def pow(x1: Array, x2: float, /) -> Array:
    """The exponent is a whole number, 0.5 or -0.5."""
    return power(x1, x2)


def negative(x: Array, /) -> Array:
    return unary("NEG", x)


def abs(x: Array, /) -> Array:
    return unary("ABS", x)


def exp(x: Array, /) -> Array:
    return unary("EXP", x)


def log(x: Array, /) -> Array:
    return unary("LOG", x)


def sqrt(x: Array, /) -> Array:
    return unary("SQRT", x)


def tanh(x: Array, /) -> Array:
    return unary("TANH", x)


def square(x: Array, /) -> Array:
    return binary(MUL, x, x)


def reciprocal(x: Array, /) -> Array:
    return binary(DIV, 1, x)


def sum(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    return x.sum(axis, keepdims=keepdims)


def mean(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    return x.mean(axis, keepdims=keepdims)


def max(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    return x.max(axis, keepdims=keepdims)


def min(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    return x.min(axis, keepdims=keepdims)


def astype(x: Array, format: Any, /, *, copy: bool = True) -> Array:
    return x.astype(format, copy=copy)


def reshape(x: Array, /, shape: Sequence[int]) -> Array:
    return x.reshape(shape)


def permute_dims(x: Array, /, axes: Sequence[int]) -> Array:
    return Array(x._view.permute(axes))


def matrix_transpose(x: Array, /) -> Array:
    return x.mT


def broadcast_to(x: Array, /, shape: Sequence[int]) -> Array:
    return Array(x._view.broadcast(numpy.broadcast_shapes(shape_of(shape))))


def expand_dims(x: Array, /, axis: int = 0) -> Array:
    return x[(*[slice(None)] * axis_in(axis, x.ndim + 1), None)]


def squeeze(x: Array, /, axis: int | Sequence[int]) -> Array:
    axes = [axis_in(each, x.ndim) for each in shape_of(axis)]
    if any(x.shape[each] != 1 for each in axes):
        raise ValueError(f"axis {axis} of shape {x.shape} does not have size 1")
    return x[tuple(0 if each in axes else slice(None) for each in range(x.ndim))]


def take(x: Array, indices: Any, /, *, axis: int | None = None) -> Array:
    """An index that is on the card must not be negative. A bad one fails the job."""
    view = (x.reshape(-1) if axis is None else x)._view
    axis = axis_in(axis or 0, view.ndim)
    return Array(engine.take(view, to_indices(view.queue, indices, view.shape[axis]), axis))


def concat(arrays: Sequence[Any], /, *, axis: int = 0) -> Array:
    queue = queue_of(*arrays)
    views = [to_view(queue, each) for each in arrays]
    axis, shape = axis_in(axis, views[0].ndim), list(views[0].shape)
    if len({(view.ndim, view.shape[:axis], view.shape[axis + 1:]) for view in views}) > 1:
        raise ValueError(f"shapes {[view.shape for view in views]} differ off axis {axis}")
    starts = numpy.cumsum([0, *(view.shape[axis] for view in views)]).tolist()
    shape[axis] = starts[-1]
    formats = {engine.plain(view.format) for view in views}
    format = formats.pop() if len(formats) == 1 else result_format(*arrays)
    out = new_view(queue, tuple(shape), format)
    for view, start, end in zip(views, starts, starts[1:]):
        engine.assign(out.select(*[slice(None)] * axis, slice(start, end)), view)
    return Array(out)


def stack(arrays: Sequence[Any], /, *, axis: int = 0) -> Array:
    queue = queue_of(*arrays)
    return concat([expand_dims(Array(to_view(queue, each)), axis) for each in arrays], axis=axis)

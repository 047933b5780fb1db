# SPDX-License-Identifier: MIT
"""Array, and the arithmetic behind its operators."""
import math
import numbers
import operator
from typing import Any, Iterator, NoReturn, Sequence

import numpy

from . import _engine as engine
from ._engine import bits, converted, plain
from ._host import read_host
from ._layout import BF16, F32, I32, Format, Shape, format_named
from ._queue import Queue
from ._tt import lib
from ._view import View, axis_in, new_view

ADD, SUB, MUL, DIV = (getattr(lib, f"DRM_FTT_OP_{name}") for name in ("ADD", "SUB", "MUL", "DIV"))
Axes = int | Sequence[int] | None


def queue_of(*operands: Any) -> Queue:
    for operand in operands:
        if isinstance(operand, Array):
            return operand._view.queue
    raise TypeError("no operand is on a card: make one with Card.array()")


def to_view(queue: Queue, operand: Any, format: Format = F32) -> View:
    """An operand from the host is put on the card, in this format."""
    if isinstance(operand, Array):
        return operand._view
    if isinstance(operand, numbers.Real) and format == F32:
        return engine.full(queue, (), float(operand), F32)
    return engine.upload(queue, read_host(operand)[0], format)


def floats(*operands: Any) -> list[View]:
    """The operands as an element-wise op takes them."""
    queue = queue_of(*operands)
    views = [to_view(queue, operand) for operand in operands]
    return [converted(view, plain(view.format)) for view in views]


def result_format(*operands: Any) -> Format:
    """The format that all have in common, or else f32. A plain number has no say."""
    formats = {plain(operand._view.format) if isinstance(operand, Array) else F32
               for operand in operands if not isinstance(operand, numbers.Real)}
    if any(format.dtype.kind == "i" for format in formats):
        raise TypeError("integer arrays are only for indices; make it with format='f32'")
    return formats.pop() if len(formats) == 1 else F32


def apply(kind: int, operands: Sequence[Any], params: tuple[int, ...] = (),
          out: View | None = None) -> "Array":
    """An element-wise op. Its result is a new array, unless there is one to update."""
    format, views = result_format(*operands), floats(*operands)
    shape = views[0].shape
    if any(view.shape != shape for view in views):
        shape = numpy.broadcast_shapes(*(view.shape for view in views))
    if out is None:
        out = new_view(views[0].queue, shape, format)
    elif shape != out.shape:
        raise ValueError(f"a result of shape {shape} does not fit an array of {out.shape}")
    else:
        engine.check_writable(out)
        views = [converted(view, view.format, view.storage is out.storage and view != out)
                 for view in views]
    engine.elementwise(kind, out, views, params)
    return Array(out)


def unary(name: str, x: Any) -> "Array":
    return apply(lib.DRM_FTT_OP_UNARY, [x], (getattr(lib, f"DRM_FTT_FUNCTION_{name}"),))


def binary(kind: int, a: Any, b: Any, out: View | None = None) -> "Array":
    """A number rides in the op's parameters, where that gives the same bits."""
    x, number = (b, a) if isinstance(a, numbers.Real) else (a, b)
    if kind == DIV or not isinstance(number, numbers.Real) or not 1e-30 < abs(float(number)) < 1e30:
        return apply(kind, [a, b], out=out)
    value = float(number)
    factor, offset = ((value, -0.0) if kind == MUL else (1, value) if kind == ADD else
                      (1, -value) if x is a else (-1, value))
    return apply(lib.DRM_FTT_OP_UNARY, [x],
                 (lib.DRM_FTT_FUNCTION_SCALE, bits(factor), bits(offset)), out)


def power(x: "Array", exponent: float) -> "Array":
    if not isinstance(exponent, numbers.Real) or not (abs(exponent) == 0.5 or exponent % 1 == 0):
        raise TypeError("the card takes only whole exponents, 0.5 and -0.5")
    if abs(exponent) == 0.5:
        return unary("SQRT" if exponent > 0 else "RSQRT", x)
    if exponent < 0:
        return 1 / power(x, -exponent)
    if exponent < 2:
        return +x if exponent else Array(engine.full(x._view.queue, x.shape, 1, result_format(x)))
    root = power(x, exponent // 2) if exponent >= 4 else x
    return root * root * x if exponent % 2 else root * root


def matmul(x1: Any, x2: Any, /, bias: Any = None, *, format: Any = None) -> "Array":
    """``x1 @ x2 + bias``, with both factors rounded to bf16. The bias is a row, or all rows."""
    queue = queue_of(x1, x2)
    result = result_format(x1, x2) if format is None else format_named(format)
    a, b = to_view(queue, x1, BF16), to_view(queue, x2, BF16)
    if not a.ndim or not b.ndim or a.shape[-1] != b.shape[-2 if b.ndim > 1 else 0]:
        raise ValueError(f"shapes {a.shape} and {b.shape} cannot be multiplied")
    if a.ndim == 1 or b.ndim == 1:
        product = matmul(Array(a)[None] if a.ndim == 1 else Array(a),
                         Array(b)[:, None] if b.ndim == 1 else Array(b), format=result.name)
        product = product[..., 0 if a.ndim == 1 else slice(None), 0 if b.ndim == 1 else slice(None)]
        return product if bias is None else (product + bias).astype(result.name, copy=False)
    shape = (*numpy.broadcast_shapes(a.shape[:-2], b.shape[:-2]), a.shape[-2], b.shape[-1])
    c = None if bias is None else to_view(queue, bias)
    if not a.shape[-1]:
        return Array(converted(c.broadcast(shape), result, True) if c else
                     engine.full(queue, shape, 0, result))
    if c:
        c.broadcast(shape)
        c = converted(c, c.format if c.format == BF16 else F32)
        c = c.broadcast((*c.shape[:-1], shape[-1]))
    out = new_view(queue, shape, result if result == BF16 else F32)
    engine.launch(lib.DRM_FTT_OP_MATMUL, out,
                  [converted(a, BF16), converted(b, BF16) if b.format.element_bytes else b, c])
    return Array(converted(out, result))


def reduce_last(reduction: int, view: View, format: Format) -> View:
    count = view.shape[-1]
    if count > engine.MAX_DIM:
        parts = new_view(view.queue, (*view.shape[:-1], -(-count // engine.MAX_DIM)), F32)
        piecewise = lib.DRM_FTT_REDUCE_SUM if reduction == lib.DRM_FTT_REDUCE_MEAN else reduction
        for at in range(parts.shape[-1]):
            part = view.select(..., slice(at * engine.MAX_DIM, (at + 1) * engine.MAX_DIM))
            engine.assign(parts.select(..., slice(at, at + 1)), reduce_last(piecewise, part, F32))
        total = Array(reduce_last(piecewise, parts, F32))
        return converted((total if piecewise == reduction else total / count)._view, format)
    shape = (*view.shape[:-1], 1)
    if not count:
        if reduction == lib.DRM_FTT_REDUCE_MAX:
            raise ValueError("an empty axis has no maximum")
        return engine.full(view.queue, shape,
                           0 if reduction == lib.DRM_FTT_REDUCE_SUM else math.nan, format)
    out = new_view(view.queue, shape, format)
    engine.launch(lib.DRM_FTT_OP_REDUCE, out, [view], (reduction,))
    return out


def reduce(reduction: int, x: "Array", axis: Axes, keepdims: bool) -> "Array":
    format, (view,) = result_format(x), floats(x)
    axes = sorted(axis_in(each, x.ndim) for each in (
        range(x.ndim) if axis is None else axis if isinstance(axis, Sequence) else [axis]))
    if len(set(axes)) < len(axes):
        raise ValueError(f"{axis} names an axis twice")
    for each in reversed(axes):
        view = reduce_last(reduction, view.swap(each, -1), format if each == axes[0] else F32)
        view = view.swap(each, -1)
    if not keepdims:
        view = view.select(*(0 if each in axes else slice(None) for each in range(x.ndim)))
    return Array(converted(view, format, copy=not axes))


def to_indices(queue: Queue, indices: Any, count: int) -> View:
    """Those from the host are checked here, and may count from the end."""
    if isinstance(indices, Array):
        if not count and indices.size:
            raise IndexError("an empty axis has no element to take")
        return indices._view
    values = read_host(indices, "i64")[0]
    if values.dtype.kind not in "iu" and values.size:
        raise IndexError(f"an array of indices must hold integers, not {values.dtype}")
    outside = values[(values < -count) | (values >= count)]
    if outside.size:
        raise IndexError(f"index {outside[0]} is out of bounds for an axis of size {count}")
    return engine.upload(queue, values.astype(numpy.int64) % max(count, 1), I32)


def shape_of(shape: Any) -> Shape:
    return tuple(map(operator.index, shape if isinstance(shape, Sequence) else [shape]))


class Array:
    """Elements that stay on a card. Card.array() makes one, and numpy.asarray() reads it."""

    # So that NumPy's operators hand over to ours, and none quietly works on the host.
    __array_ufunc__ = None

    def __init__(self, view: View) -> None:
        self._view = view

    @property
    def shape(self) -> tuple[int, ...]:
        return self._view.shape

    @property
    def ndim(self) -> int:
        return self._view.ndim

    @property
    def size(self) -> int:
        return self._view.size

    @property
    def format(self) -> str:
        """How the card stores it."""
        return self._view.format.name

    @property
    def dtype(self) -> "numpy.dtype[Any]":
        """What it is read as."""
        return numpy.dtype(self._view.format.dtype)

    @property
    def T(self) -> "Array":
        return self.transpose()

    @property
    def mT(self) -> "Array":
        return self.swapaxes(-1, -2)

    def transpose(self, *axes: Any) -> "Array":
        return Array(self._view.permute(shape_of(axes[0] if len(axes) == 1 else axes) or
                                        range(self.ndim)[::-1]))

    def swapaxes(self, axis1: int, axis2: int) -> "Array":
        return Array(self._view.swap(axis1, axis2))

    def reshape(self, *shape: Any) -> "Array":
        wanted = shape_of(shape[0] if len(shape) == 1 else shape)
        known = math.prod(count for count in wanted if count != -1)
        found = tuple(self.size // known if count == -1 and known else count for count in wanted)
        if wanted.count(-1) > 1 or min(found, default=0) < 0 or math.prod(found) != self.size:
            raise ValueError(f"cannot reshape an array of size {self.size} into shape {wanted}")
        return Array(engine.reshape(self._view, found))

    def astype(self, format: Any, *, copy: bool = True) -> "Array":
        return Array(converted(self._view, format_named(format), copy))

    def copy(self) -> "Array":
        return Array(engine.duplicate(self._view))

    def sum(self, axis: Axes = None, *, keepdims: bool = False) -> "Array":
        return reduce(lib.DRM_FTT_REDUCE_SUM, self, axis, keepdims)

    def mean(self, axis: Axes = None, *, keepdims: bool = False) -> "Array":
        return reduce(lib.DRM_FTT_REDUCE_MEAN, self, axis, keepdims)

    def max(self, axis: Axes = None, *, keepdims: bool = False) -> "Array":
        return reduce(lib.DRM_FTT_REDUCE_MAX, self, axis, keepdims)

    def min(self, axis: Axes = None, *, keepdims: bool = False) -> "Array":
        return -(-self).max(axis, keepdims=keepdims)

    def _split(self, key: Any) -> tuple[View, View | None, int]:
        """Applies a key's basic parts. Also returns its array of indices, if any, and its axis."""
        parts = list(key) if isinstance(key, tuple) else [key]
        if any(isinstance(part, bool | numpy.bool_) for part in parts):
            raise IndexError("the card takes no boolean index")
        picks = [at for at, part in enumerate(parts)
                 if not (part is None or part is Ellipsis or isinstance(part, slice))]
        arrays = [at for at in picks if not isinstance(parts[at], numbers.Integral)]
        if not arrays:
            return self._view.select(*parts), None, 0
        if len(arrays) > 1 or picks[-1] - picks[0] >= len(picks):
            raise IndexError("a key may have one array of indices, and integers only next to it")
        indices, parts[arrays[0]] = parts[arrays[0]], slice(None)
        view = self._view.select(*parts)
        axis = (view.ndim - len(parts) + picks[-1] if Ellipsis in parts[:picks[0]] else picks[0])
        return view, to_indices(view.queue, indices, view.shape[axis]), axis

    def __getitem__(self, key: Any) -> "Array":
        view, indices, axis = self._split(key)
        return Array(engine.take(view, indices, axis) if indices else view)

    def __setitem__(self, key: Any, value: Any) -> None:
        view, indices, axis = self._split(key)
        source = to_view(view.queue, value, F32 if self.dtype.kind == "f" else view.format)
        if indices:
            engine.put(view, indices, axis, source)
        else:
            engine.assign(view, source)

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("an array without axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator["Array"]:
        return (self[at] for at in range(len(self)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise ValueError("reading an array from a card is always a copy")
        return numpy.asarray(engine.download(self._view), dtype)

    def __float__(self) -> float:
        return float(self.__array__().item())

    def __int__(self) -> int:
        return int(self.__array__().item())

    def __bool__(self) -> bool:
        return bool(self.__array__())

    def __repr__(self) -> str:
        return f"Array(shape={self.shape}, format={self.format!r})"

    def __eq__(self, other: object) -> NoReturn:
        raise TypeError("the card has no comparisons: read the array with numpy.asarray()")

    def __reduce__(self) -> NoReturn:
        raise TypeError("an array on a card cannot be pickled: use copy(), or numpy.asarray()")

    def __add__(self, other: Any) -> "Array":
        return binary(ADD, self, other)

    def __radd__(self, other: Any) -> "Array":
        return binary(ADD, other, self)

    def __sub__(self, other: Any) -> "Array":
        return binary(SUB, self, other)

    def __rsub__(self, other: Any) -> "Array":
        return binary(SUB, other, self)

    def __mul__(self, other: Any) -> "Array":
        return binary(MUL, self, other)

    def __rmul__(self, other: Any) -> "Array":
        return binary(MUL, other, self)

    def __truediv__(self, other: Any) -> "Array":
        return binary(DIV, self, other)

    def __rtruediv__(self, other: Any) -> "Array":
        return binary(DIV, other, self)

    def __iadd__(self, other: Any) -> "Array":
        return binary(ADD, self, other, self._view)

    def __isub__(self, other: Any) -> "Array":
        return binary(SUB, self, other, self._view)

    def __imul__(self, other: Any) -> "Array":
        return binary(MUL, self, other, self._view)

    def __itruediv__(self, other: Any) -> "Array":
        return binary(DIV, self, other, self._view)

    def __ipow__(self, exponent: float) -> "Array":
        self[...] = self ** exponent
        return self

    def __matmul__(self, other: Any) -> "Array":
        return matmul(self, other)

    def __rmatmul__(self, other: Any) -> "Array":
        return matmul(other, self)

    def __pow__(self, exponent: float) -> "Array":
        return power(self, exponent)

    def __neg__(self) -> "Array":
        return unary("NEG", self)

    def __pos__(self) -> "Array":
        return self.copy()

    def __abs__(self) -> "Array":
        return unary("ABS", self)

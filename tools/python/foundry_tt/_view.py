# SPDX-License-Identifier: MIT
"""The memory behind arrays, and views of it by NumPy's rules. Nothing here gives the card work."""
import math
import operator
from collections import defaultdict
from typing import Any, NamedTuple, Sequence

from ._layout import Format, Shape, dense_strides, layout_for
from ._queue import Buffer, Op, Queue


class Tape:
    """The ops of a function that is being recorded, and the memory that they name."""

    def __init__(self) -> None:
        self.ops: list[Op] = []
        self.buffers: list[Buffer] = []
        self.spare: defaultdict[int, list[Buffer]] = defaultdict(list)
        # What was made before the recording, and whether the function writes it.
        self.captured: dict[Storage, bool] = {}


def tape_of(queue: Queue) -> Tape | None:
    """What this thread is recording on a card."""
    return getattr(queue.local, "tape", None)


class Storage:
    """A buffer, and what its contents mean."""
    tape: Tape | None = None

    def __init__(self, queue: Queue, shape: Shape, format: Format, *, tiled: bool = True,
                 on_host: bool = False, buffer: Buffer | None = None) -> None:
        layout = layout_for(shape, format, tiled)
        self.queue, self.shape, self.layout, self.count = queue, shape, layout, math.prod(shape)
        self.bytes = layout.matrices * layout.matrix_bytes or 1
        # Of the last op that writes it.
        self.stamp = -1
        # On a tape, each struct drm_ftt_operand that names it; and whether any is written.
        self.operands: list[Any] = []
        self.written = False
        tape = None if on_host else tape_of(queue)
        if tape and tape.spare[self.bytes]:
            buffer = tape.spare[self.bytes].pop()
        self.buffer = buffer or queue.allocate(self.bytes, on_host)
        if tape:
            tape.buffers.append(self.buffer)
            self.tape = tape

    def __del__(self) -> None:
        if self.tape:
            self.tape.spare[self.bytes].append(self.buffer)

    def start(self) -> tuple[int, int, int]:
        """The fields of a struct drm_ftt_operand."""
        return self.buffer.c.handle, 0, 0

    def view(self) -> "View":
        return View(self, 0, self.shape, dense_strides(self.shape))

    def matrices(self) -> "View":
        """All of it as it lies, with the spare elements that end a folded vector."""
        return View(self, 0, self.layout[2:], dense_strides(self.layout[2:]))


def new_view(queue: Queue, shape: Shape, format: Format) -> "View":
    return Storage(queue, shape, format).view()


def axis_in(axis: int, ndim: int) -> int:
    if not -ndim <= operator.index(axis) < ndim:
        raise IndexError(f"axis {axis} is out of bounds for an array of dimension {ndim}")
    return int(axis) % ndim


class View(NamedTuple):
    """Some elements of a storage, which are counted as _layout explains."""
    storage: Storage
    offset: int
    shape: Shape
    strides: Shape

    @property
    def queue(self) -> Queue:
        return self.storage.queue

    @property
    def format(self) -> Format:
        return self.storage.layout.format

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def is_whole(self) -> bool:
        """Whether it is just what a new array of its shape would be."""
        return self.size == self.storage.count and (
            self.storage.layout[2:] == layout_for(self.shape, self.format)[2:] and
            all(count == 1 or stride == dense for count, stride, dense in
                zip(self.shape, self.strides, dense_strides(self.shape))))

    def select(self, *key: Any) -> "View":
        """NumPy's basic indexing."""
        named = sum(part is not None and part is not Ellipsis for part in key)
        if named > self.ndim:
            raise IndexError(f"{named} indices are too many for {self.ndim} axes")
        ellipses = [at for at, part in enumerate(key) if part is Ellipsis] or [len(key)]
        if len(ellipses) > 1:
            raise IndexError("an index can only have a single ellipsis ('...')")
        key = (*key[:ellipses[0]], *[slice(None)] * (self.ndim - named), *key[ellipses[0] + 1:])
        offset, kept, axes = self.offset, [], zip(self.shape, self.strides)
        for part in key:
            count, stride = (1, 0) if part is None else next(axes)
            if part is None or isinstance(part, slice):
                chosen = range(count)[part or slice(None)]
                offset += chosen.start * stride
                kept.append((len(chosen), chosen.step * stride if len(chosen) > 1 else 0))
            elif -count <= operator.index(part) < count:
                offset += operator.index(part) % count * stride
            else:
                raise IndexError(f"index {part} is out of bounds for an axis of size {count}")
        return View(self.storage, offset, tuple(n for n, _ in kept), tuple(by for _, by in kept))

    def permute(self, axes: Sequence[int]) -> "View":
        axes = [axis_in(axis, self.ndim) for axis in axes]
        if sorted(axes) != list(range(self.ndim)):
            raise ValueError(f"{axes} is no permutation of {self.ndim} axes")
        return View(self.storage, self.offset, tuple(self.shape[axis] for axis in axes),
                    tuple(self.strides[axis] for axis in axes))

    def swap(self, first: int, second: int) -> "View":
        axes = list(range(self.ndim))
        first, second = axis_in(first, self.ndim), axis_in(second, self.ndim)
        axes[first], axes[second] = second, first
        return self.permute(axes)

    def broadcast(self, shape: Shape) -> "View":
        added = len(shape) - self.ndim
        if added < 0 or any(own not in (1, count) for own, count in zip(self.shape, shape[added:])):
            raise ValueError(f"shape {self.shape} cannot be broadcast to {shape}")
        return View(self.storage, self.offset, shape, (0,) * added + tuple(
            stride if count > 1 else 0 for count, stride in zip(self.shape, self.strides)))

    def reshaped(self, shape: Shape) -> "View | None":
        """The same elements in another shape, unless that takes a copy."""
        if not self.size:
            return View(self.storage, 0, shape, dense_strides(shape))
        runs: list[tuple[int, int]] = []
        for count, stride in zip(self.shape, self.strides):
            if count > 1 and runs and runs[-1][1] == count * stride:
                runs[-1] = runs[-1][0] * count, stride
            elif count > 1:
                runs.append((count, stride))
        strides, left, step = [], 1, 0
        for count in reversed(shape):
            if left == 1 and count > 1:
                left, step = runs.pop()
            if left % count:
                return None
            strides.append(step)
            left, step = left // count, step * count
        return View(self.storage, self.offset, shape, tuple(reversed(strides)))

# SPDX-License-Identifier: MIT
"""
How elements lie in a buffer, and which views of them the card can follow as they lie.

A view counts elements as NumPy would if the buffer were dense and in C order, whether or not it is
really in tiles. So every slice, transpose or reshape is a view, and place() says whether it is also
one of the driver's tensors.
"""
import functools
import math
from typing import Any, NamedTuple

import numpy

from ._tt import lib

Shape = tuple[int, ...]

SIDE: int = lib.TT_TILE_SIDE
DIMS: int = lib.DRM_FTT_DIMS
# One row wastes 31 parts in 32 of its tiles, so a longer vector is folded into rows.
LONGEST_ROW = 1 << 16
FOLDED_ROW = 1024


class Format(NamedTuple):
    name: str
    code: int
    element_bytes: int  # zero for block float
    dtype: Any          # what it is read as


FORMATS = {
    name: Format(name, getattr(lib, f"DRM_FTT_FORMAT_{name.upper()}"), size, numpy.dtype(kind))
    for name, size, kind in [("f32", 4, "f4"), ("f16", 2, "f2"), ("bf16", 2, "f4"),
                             ("bfp8", 0, "f4"), ("bfp4", 0, "f4"),
                             ("i32", 4, "i4"), ("i64", 8, "i8")]}
F32, F16, BF16, _, _, I32, I64 = FORMATS.values()


def format_named(name: Any) -> Format:
    """Takes one of our names, or a NumPy type that has a format."""
    if isinstance(name, str) and name in FORMATS:
        return FORMATS[name]
    for format in (F32, F16, I32, I64):
        if format.dtype == name:
            return format
    raise ValueError(f"{name!r} is no format; there are {', '.join(FORMATS)}")


def tiles(elements: int) -> int:
    return -(-elements // SIDE)


class Layout(NamedTuple):
    """A buffer's contents: matrices, one after another, in tiles or else in rows."""
    format: Format
    tiled: bool
    matrices: int
    rows: int
    columns: int

    @property
    def tile_bytes(self) -> int:
        return self.format.element_bytes * SIDE * SIDE or lib.tt_tiled_bytes(self.format.code, 1, 1)

    @property
    def matrix_bytes(self) -> int:
        if self.tiled:
            return tiles(self.rows) * tiles(self.columns) * self.tile_bytes
        return self.rows * self.columns * self.format.element_bytes


def layout_for(shape: Shape, format: Format, tiled: bool = True) -> Layout:
    *outer, rows, columns = 1, 1, *shape
    if len(shape) == 1 and columns > LONGEST_ROW and format.element_bytes:
        rows, columns = -(-columns // FOLDED_ROW), FOLDED_ROW
    return Layout(format, tiled and format.dtype.kind == "f", math.prod(outer), rows, columns)


def dense_strides(shape: Shape) -> Shape:
    return tuple(math.prod(shape[axis + 1:]) for axis in range(len(shape)))


class Tensor(NamedTuple):
    """A struct drm_ftt_tensor, but for its buffer."""
    offset: int
    format: int
    layout: int
    size: Shape
    stride: Shape


@functools.lru_cache(maxsize=4096)
def place(layout: Layout, offset: int, shape: Shape, strides: Shape, write: bool) -> Tensor | None:
    """The tensor for a view of up to four axes and no negative stride, if there is one."""
    size = (*reversed(shape), 1, 1, 1, 1)[:DIMS]
    steps = [step * (count > 1) for count, step in zip(size, (*reversed(strides), 0, 0, 0, 0))]
    if not layout.tiled:
        unit = layout.format.element_bytes
        return Tensor(offset * unit, layout.format.code, lib.DRM_FTT_LAYOUT_ROWS, size,
                      tuple(step * unit for step in steps))

    # Matrices without padding below them are as good as one tall matrix.
    rows = layout.rows * (1 if layout.rows % SIDE else layout.matrices)
    columns = layout.columns
    start, *moves = [(n // columns // rows, n // columns % rows, n % columns)
                     for n in (offset, *steps)]

    def address(matrix: int, row: int, column: int) -> int:
        return (((matrix * tiles(rows) + row // SIDE) * tiles(columns) + column // SIDE) *
                layout.tile_bytes)

    def runs_along(dim: int, axis: int) -> bool:
        return size[dim] == 1 or moves[dim] == (0, axis == 1, axis == 2)

    transposed = not (runs_along(0, 2) and runs_along(1, 1))
    if transposed and not (runs_along(0, 1) and runs_along(1, 2)):
        return None
    for axis, bound, count in (1, rows, size[not transposed]), (2, columns, size[transposed]):
        if any(move[axis] % SIDE for move in (start, *moves[2:])):
            return None
        if start[axis] + sum((n - 1) * move[axis] for n, move in zip(size, moves)) >= bound:
            return None
        # An op writes whole tiles, so the rest of an edge tile must be padding.
        if write and count % SIDE and start[axis] + count != bound:
            return None
    across, down = address(0, 0, SIDE), address(0, SIDE, 0)
    inner = (down, across) if transposed else (across, down)
    return Tensor(address(*start), layout.format.code,
                  lib.DRM_FTT_LAYOUT_TRANSPOSED_TILES if transposed else lib.DRM_FTT_LAYOUT_TILES,
                  size, (*inner, *(address(*move) for move in moves[2:])))

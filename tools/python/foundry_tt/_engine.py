# SPDX-License-Identifier: MIT
"""
Turns work on views into the driver's ops, and moves elements between the host and the card.

A view that the card cannot follow in its tiles takes a detour: the tiles around it are converted
to rows, in which any strides will do, and if they are written they are converted back.
"""
import math
import struct
from typing import Any, Sequence

import numpy

from ._layout import (BF16, DIMS, F16, F32, I32, LONGEST_ROW, SIDE, Format, Shape, Tensor, place,
                      tiles)
from ._queue import Op, Queue, array_of, call
from ._tt import ffi, lib
from ._view import Storage, View, new_view, tape_of

MAX_DIM: int = lib.DRM_FTT_MAX_DIM
# An upload of this size is sent at once, so that its copy on the host is not kept waiting.
PROMPT_BYTES = 1 << 20


def bits(number: float) -> int:
    return int(numpy.float32(number).view(numpy.uint32))


def check_usable(queue: Queue, storage: Storage) -> None:
    if storage.queue is not queue:
        raise ValueError("the arrays belong to different Card objects")
    if storage.tape and storage.tape is not tape_of(queue):
        raise ValueError("an array that was made while recording is of use only in that recording")
    queue.check_open()
    queue.check_stamp(storage.stamp)


def emit(op: Op, operands: Sequence[tuple[Storage, Any]], results: int = 1) -> None:
    """Queues or records an op, given each storage and where the op names it, results first."""
    queue = operands[0][0].queue
    tape = tape_of(queue)
    with queue:
        for storage, _ in operands:
            check_usable(queue, storage)
        if tape:
            tape.ops.append(op)
            for number, (storage, operand) in enumerate(operands):
                if storage.tape:
                    storage.operands.append(operand)
                    storage.written |= number < results
                else:
                    tape.captured[storage] = tape.captured.get(storage, False) or number < results
            return
        stamp = queue.add(op, sum(storage.bytes for storage, _ in operands))
        for storage, _ in operands[:results]:
            storage.stamp = stamp
        queue.flush_if_full()


def encode(operands: Sequence[tuple[Storage, Tensor] | None]) -> Any:
    """An array of struct drm_ftt_tensor, with zeros for those that are absent."""
    return ffi.new("struct drm_ftt_tensor[]", [
        ((each[0].buffer.c.handle, 0, each[1].offset), *each[1][1:]) if each else ()
        for each in operands])


def emit_tensors(kind: int, operands: Sequence[tuple[Storage, Tensor] | None],
                 params: tuple[int, ...] = (), results: int = 1) -> None:
    present = [(at, *operand) for at, operand in enumerate(operands) if operand]
    tensors = encode(operands)
    words = ffi.new("uint32_t[]", params)
    op = Op(lib.tt_op_tensors(kind, array_of(tensors)), (tensors, words))
    if params:
        op.c.params = array_of(words)
    present[0][1].queue.vet(op, (kind, params, *((at, tensor[1:]) for at, _, tensor in present)))
    emit(op, [(storage, tensors[at].at) for at, storage, _ in present], results)


def tensor_of(view: View, write: bool = False) -> Tensor | None:
    return place(view.storage.layout, view.offset, view.shape, view.strides, write)


def operand_of(view: View, write: bool = False) -> tuple[Storage, Tensor]:
    tensor = tensor_of(view, write)
    assert tensor
    return view.storage, tensor


def detour(view: View) -> tuple[View, View, View]:
    """Returns the tiles around a view, a copy of those in rows, and the view within that copy."""
    _, _, _, rows, columns = view.storage.layout
    last = view.offset + sum((count - 1) * step for count, step in zip(view.shape, view.strides))
    top, bottom = view.offset // columns, last // columns
    box = view.storage.matrices().select(slice(top // rows, bottom // rows + 1))
    if box.shape[0] == 1:
        box = box.select(..., slice(top % rows // SIDE * SIDE, tiles(bottom % rows + 1) * SIDE),
                         slice(None))
    format = view.format if view.format.element_bytes else BF16
    in_rows = Storage(view.queue, box.shape, format, tiled=False).view()
    emit_tensors(lib.DRM_FTT_OP_CONVERT, [operand_of(in_rows, True), operand_of(box)])
    return box, in_rows, view._replace(storage=in_rows.storage, offset=view.offset - box.offset)


def forward(view: View) -> tuple[View, list[int]]:
    """The same elements without negative strides, and the axes that this reverses."""
    axes = [axis for axis, stride in enumerate(view.strides) if stride < 0]
    if axes:
        view = view.select(*(slice(None, None, -1 if step < 0 else 1) for step in view.strides))
    return view, axes


def reverse(view: View, axes: list[int]) -> View:
    for axis in axes:
        view = take(view, upload(view.queue, numpy.arange(view.shape[axis])[::-1], I32), axis)
    return view


def readable(view: View) -> tuple[Storage, Tensor]:
    view = reverse(*forward(view))
    return operand_of(view if tensor_of(view) else detour(view)[2])


def launch(kind: int, out: View, inputs: Sequence[View | None],
           params: tuple[int, ...] = ()) -> None:
    """Runs an op that has one result. Inputs line up with it at their last axes."""
    out.queue.check_open()
    if not out.size:
        return
    if out.ndim > DIMS:
        for at in range(out.shape[0]):
            launch(kind, out.select(at), [
                each.select(at % each.shape[0]) if each and each.ndim == out.ndim else each
                for each in inputs], params)
        return
    ahead, backward = forward(out)
    if backward:
        result = duplicate(out)
        launch(kind, result, inputs, params)
        assign(ahead, reverse(result, backward))
        return
    operands = [readable(each) if each else None for each in inputs]
    if tensor_of(out, True):
        emit_tensors(kind, [operand_of(out, True), *operands], params)
        return
    box, in_rows, within = detour(out)
    emit_tensors(kind, [operand_of(within, True), *operands], params)
    emit_tensors(lib.DRM_FTT_OP_CONVERT, [operand_of(box, True), operand_of(in_rows)])


def elementwise(kind: int, out: View, inputs: Sequence[View], params: tuple[int, ...] = ()) -> None:
    """Like launch(), but a vector may have any length."""
    if out.ndim != 1 or out.size <= LONGEST_ROW:
        launch(kind, out, inputs, params)
    elif all(each.size == 1 or (each.is_whole() and each.format.element_bytes)
             for each in (out, *inputs)):
        launch(kind, out.storage.matrices(),
               [each if each.size == 1 else each.storage.matrices() for each in inputs], params)
    else:
        for start in range(0, out.size, MAX_DIM):
            part = slice(start, start + MAX_DIM)
            launch(kind, out.select(part),
                   [each if each.size == 1 else each.select(part) for each in inputs], params)


def check_writable(view: View) -> None:
    if view.size and any(count > 1 and not step for count, step in zip(view.shape, view.strides)):
        raise ValueError("a broadcast array cannot be written")


def assign(out: View, value: View) -> None:
    """Converts and broadcasts. The two may overlap."""
    while value.ndim > out.ndim and value.shape[0] == 1:
        value = value.select(0)
    spread = value.broadcast(out.shape)
    check_writable(out)
    if value == out or not out.size:
        out.queue.check_open()
        return
    both_whole = out.is_whole() and value.is_whole()
    both_blocks = not out.format.element_bytes and not value.format.element_bytes
    if value.storage is out.storage or (both_blocks and not both_whole):
        assign(out, converted(value, plain(value.format), copy=True))
    elif both_whole and out.storage.layout == value.storage.layout:
        op = Op(lib.tt_op_copy(out.storage.start(), value.storage.start(), out.storage.bytes))
        emit(op, [(out.storage, op.c.out), (value.storage, op.c.a)])
    elif value.size != out.size and {out.format, value.format} <= {F32, F16, BF16}:
        # Unlike CONVERT, this spreads a row or a column without leaving tiles.
        elementwise(lib.DRM_FTT_OP_UNARY, out, [value],
                    (lib.DRM_FTT_FUNCTION_SCALE, bits(1), bits(-0.0)))
    else:
        elementwise(lib.DRM_FTT_OP_CONVERT, out, [spread])


def plain(format: Format) -> Format:
    """Only products read block float, every value of which is a bf16."""
    return format if format.element_bytes else BF16


def converted(view: View, format: Format, copy: bool = False) -> View:
    if view.format == format and not copy:
        return view
    out = new_view(view.queue, view.shape, format)
    assign(out, view)
    return out


def duplicate(view: View) -> View:
    """A copy with the very same values, which block float keeps only if its blocks stay whole."""
    return converted(view, view.format if view.is_whole() else plain(view.format), copy=True)


def reshape(view: View, shape: Shape) -> View:
    out = view.reshaped(shape) or duplicate(view).reshaped(shape)
    assert out
    return out


def as_rows(view: View, axis: int) -> View:
    """GATHER and SCATTER pick rows, so this puts an axis in their place."""
    return view.select(..., None) if view.ndim == 1 else view.swap(axis, -2)


def take(table: View, indices: View, axis: int) -> View:
    table = converted(table, plain(table.format))
    shape = (*table.shape[:axis], *indices.shape, *table.shape[axis + 1:])
    if (table.ndim, axis) == (2, 0) and indices.ndim < DIMS:
        out = new_view(table.queue, shape, table.format)
        launch(lib.DRM_FTT_OP_GATHER, out, [table, indices])
        return out
    rows = as_rows(table, axis)
    out = new_view(table.queue, (*rows.shape[:-2], indices.size, rows.shape[-1]), table.format)
    launch(lib.DRM_FTT_OP_GATHER, out, [rows, reshape(indices, (indices.size,))])
    return reshape(out if table.ndim == 1 else out.swap(axis, -2), shape)


def put(table: View, indices: View, axis: int, value: View) -> None:
    before, after = table.shape[:axis], table.shape[axis + 1:]
    check_writable(table)
    if value.storage is table.storage:
        value = duplicate(value)
    value = reshape(value.broadcast((*before, *indices.shape, *after)),
                    (*before, indices.size, *after))
    if value.size:
        launch(lib.DRM_FTT_OP_SCATTER, as_rows(table, axis),
               [as_rows(value, axis), reshape(indices, (indices.size,))])


def full(queue: Queue, shape: Shape, value: float, format: Format) -> View:
    if format not in (F32, I32):
        out = new_view(queue, shape, format)
        assign(out, full(queue, (), value, F32) if format.dtype.kind == "f" else
               upload(queue, numpy.array(value), format))
        return out
    storage = Storage(queue, shape, format)
    word = bits(value) if format == F32 else struct.unpack("I", struct.pack("i", int(value)))[0]
    op = Op(lib.tt_op_fill(storage.start(), word, storage.bytes))
    emit(op, [(storage, op.c.out)])
    return storage.view()


def new_staging(queue: Queue, shape: Shape, format: Format) -> Storage:
    """Host memory for stage(), in tiles if libtt can make those."""
    return Storage(queue, shape, format, tiled=format != F16, on_host=True)


def host_elements(storage: Storage) -> Any:
    memory = ffi.buffer(storage.buffer.c.data, storage.bytes)
    return numpy.frombuffer(memory, storage.layout.format.dtype, storage.count)


def stage(staging: Storage, values: Any) -> None:
    format, tiled, matrices, rows, columns = staging.layout
    if not staging.count:
        return
    if format.dtype.kind == "i" and not numpy.can_cast(values.dtype, format.dtype):
        with numpy.errstate(invalid="ignore"):
            if not numpy.array_equal(values.astype(format.dtype), values):
                raise ValueError(f"not every value is an integer that fits {format.name}")
    if not tiled:
        host_elements(staging).reshape(values.shape)[...] = values
        return
    floats = numpy.ascontiguousarray(values, numpy.float32).reshape(-1)
    if floats.size < math.prod(staging.layout[2:]):
        floats = numpy.pad(floats, (0, -floats.size % columns))
    source, target = ffi.from_buffer("float[]", floats), ffi.cast("char *", staging.buffer.c.data)
    for matrix in range(matrices):
        call(lib.tt_tilize, target + matrix * staging.layout.matrix_bytes, format.code,
             source + matrix * rows * columns, rows, columns, columns)


def upload(queue: Queue, values: Any, format: Format) -> View:
    staging = new_staging(queue, values.shape, format)
    stage(staging, values)
    view = converted(staging.view(), format, copy=True)
    if staging.bytes >= PROMPT_BYTES and not tape_of(queue):
        queue.flush()
    return view


def download(view: View) -> Any:
    queue, dtype = view.queue, view.format.dtype
    if tape_of(queue):
        raise ValueError("a function that is being recorded cannot read an array")
    check_usable(queue, view.storage)
    staging = Storage(queue, view.shape, F32 if dtype == F32.dtype else view.format, tiled=False,
                      on_host=True)
    assign(staging.view(), view)
    queue.wait()
    queue.check_stamp(staging.stamp)
    return host_elements(staging).reshape(view.shape).copy()

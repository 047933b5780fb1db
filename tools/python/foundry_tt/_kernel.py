# SPDX-License-Identifier: MIT
"""Runs the element-wise programs that the kit builds."""
from typing import Any, Sequence

import numpy

from . import _engine as engine
from ._array import Array, floats, result_format
from ._queue import Handle, Op, Queue, array_of, call
from ._tt import ffi, lib
from ._view import new_view


class Kernel:
    """A program that Card.kernel() has loaded. Call it with its inputs, which broadcast."""

    def __init__(self, queue: Queue, file: bytes) -> None:
        self._queue, self._c = queue, ffi.new("struct tt_kernel *")
        with queue:
            queue.check_open()
            call(lib.tt_kernel_load, queue.fd, self._c, ffi.from_buffer(file), len(file))
            self._program = Handle(queue, self._c.program)

    def __call__(self, *inputs: Any, params: Sequence[float] = ()) -> Array:
        format, views = result_format(*inputs), floats(*inputs)
        shape = numpy.broadcast_shapes(*(view.shape for view in views))
        storages = [new_view(self._queue, shape, format).storage]
        if not storages[0].count:
            return Array(storages[0].view())
        for view in views:
            if view.shape != shape or not view.is_whole():
                view = engine.converted(view.broadcast(shape), view.format, copy=True)
            storages.append(view.storage)
        tensors = engine.encode([engine.operand_of(each.matrices()) for each in storages])
        launch, numbers = ffi.new("struct tt_launch *"), ffi.new("float[]", list(params))
        call(lib.tt_kernel_launch, launch, self._c, array_of(tensors), array_of(numbers))
        self._queue.make_exclusive()
        engine.emit(Op(launch.op, (launch, self._program)),
                    list(zip(storages, (arg.operand for arg in launch.args if arg.operand.buffer))))
        return Array(storages[0].view())

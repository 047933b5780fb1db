# SPDX-License-Identifier: MIT
"""Card, which makes arrays, recordings and kernels."""
import os
from pathlib import Path
from typing import Any, Callable, Sequence

import numpy

from . import _engine as engine
from ._array import Array, shape_of
from ._host import read_host
from ._kernel import Kernel
from ._layout import format_named
from ._queue import Queue, call
from ._record import Recording
from ._tt import ffi, lib


class Card:
    """
    An open card: /dev/accel/accelN, or the first that works. Its ops take turns with other
    clients' on at most ``cores`` cores, by default all. ``timeout_ms`` limits each batch of them;
    zero is the driver's default. Threads may share it.
    """

    def __init__(self, number: int | None = None, *, cores: int | None = None,
                 timeout_ms: int = 0) -> None:
        if (number or 0) < 0 or timeout_ms < 0 or (cores is not None and cores < 1):
            raise ValueError("the number and the timeout cannot be negative, nor the cores below 1")
        self._queue = Queue(lib.TT_ANY_CARD if number is None else number, cores, timeout_ms)

    def __enter__(self) -> "Card":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Cancels unfinished work, and frees every array."""
        self._queue.close()

    def array(self, source: Any, format: Any = None) -> Array:
        """Copies a buffer, a DLPack tensor, a list or another array to the card."""
        if isinstance(source, Array):
            format = source.format if format is None else format
            if source._view.queue is self._queue:
                return source.copy() if format == source.format else source.astype(format)
        return Array(engine.upload(self._queue, *read_host(source, format)))

    def full(self, shape: int | Sequence[int], fill_value: float, format: Any = "f32") -> Array:
        return Array(engine.full(self._queue, numpy.broadcast_shapes(shape_of(shape)), fill_value,
                                 format_named(format)))

    def zeros(self, shape: int | Sequence[int], format: Any = "f32") -> Array:
        return self.full(shape, 0, format)

    def ones(self, shape: int | Sequence[int], format: Any = "f32") -> Array:
        return self.full(shape, 1, format)

    def record(self, function: Callable[..., Any], *examples: Any) -> Recording:
        """Calls a function on stand-ins for the examples, and keeps its ops to run again."""
        return Recording(self._queue, function, examples)

    def kernel(self, path: str | os.PathLike[str]) -> Kernel:
        """Loads an element-wise NAME.ftt, as the kit builds it. That needs CAP_SYS_RAWIO."""
        return Kernel(self._queue, Path(path).read_bytes())

    def synchronize(self) -> None:
        """Sends what is queued, and waits for it."""
        self._queue.wait()

    def free_bytes(self) -> int:
        """The card's DRAM that no client holds, once this one's work has finished."""
        info = ffi.new("struct drm_ftt_device_info *")
        self.synchronize()
        with self._queue:
            self._queue.check_open()
            call(lib.tt_query, self._queue.fd, lib.DRM_FTT_QUERY_DEVICE, 0, info,
                 ffi.sizeof(info[0]))
        return int(info.dram_free_bytes)

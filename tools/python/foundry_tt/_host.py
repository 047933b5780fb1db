# SPDX-License-Identifier: MIT
"""Reads what callers hand in from the host: buffers, DLPack tensors, lists and numbers."""
import ctypes
from typing import Any

import numpy

from ._layout import BF16, F16, F32, I32, I64, Format, format_named

# In a DLTensor, the type's code follows the data pointer, the device and the number of axes.
TYPE_CODE_OFFSET = ctypes.sizeof(ctypes.c_void_p) + 12
DL_UINT, DL_BFLOAT = 1, 4

capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi))


class Exported:
    """A DLPack tensor, in which bfloat16, which NumPy lacks, is relabelled as integers."""

    def __init__(self, tensor: Any) -> None:
        self.__dlpack_device__ = tensor.__dlpack_device__
        self.capsule = tensor.__dlpack__()
        code = ctypes.c_uint8.from_address(capsule_pointer(self.capsule, b"dltensor") +
                                           TYPE_CODE_OFFSET)
        self.is_bfloat = code.value == DL_BFLOAT
        if self.is_bfloat:
            code.value = DL_UINT

    def __dlpack__(self, **_: Any) -> Any:
        return self.capsule


def read_host(source: Any, format: Any = None) -> tuple[Any, Format]:
    """Returns an ndarray, and the format that was named or else the one that suits it."""
    if isinstance(source, bytes):
        source = memoryview(source)
    elif hasattr(source, "__dlpack__") and not isinstance(source, numpy.ndarray):
        exported: Any = Exported(source)
        source = numpy.from_dlpack(exported)
        if exported.is_bfloat:
            source = (source.astype(numpy.uint32) << numpy.uint32(16)).view(numpy.float32)
            format = BF16.name if format is None else format
    values = numpy.asarray(source)
    kind, size = values.dtype.kind, values.dtype.itemsize
    if kind not in "fiub":
        raise TypeError(f"the card has no format for {values.dtype}")
    if format is not None:
        return values, format_named(format)
    if kind == "b":
        raise TypeError("the card has no booleans. A mask is added, so make it 0 and -inf; "
                        "for 0 and 1, name a format")
    if kind == "f":
        return values, F16 if size == 2 else F32
    return values, I32 if numpy.can_cast(values.dtype, I32.dtype) else I64

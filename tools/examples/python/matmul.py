#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Multiplies two matrices through the ioctls, with only the standard library.

usage: matmul.py [/dev/accel/accelN]

Each format string below is a struct from <drm/foundry_tt_accel.h>.
"""
import array
import fcntl
import mmap
import os
import random
import select
import struct
import sys

M, K, N = 64, 96, 32
BO_CREATE, GROUP_CREATE, SUBMIT = 1, 3, 7
PLACE_HOST, OP_MATMUL, GROUP_WAIT, SUBMIT_EVENT = 5, 5, 1, 1
READ_WRITE, DRM_COMMAND_BASE = 3, 0x40

card = os.open(sys.argv[1] if sys.argv[1:] else "/dev/accel/accel0", os.O_RDWR)


def ioctl(number: int, layout: str, *fields: int) -> tuple[int, ...]:
    """Every argument starts with the address of a struct drm_ftt_error, which this adds."""
    error = array.array("B", bytes(256))
    arg = struct.pack("=Q" + layout, error.buffer_info()[0], *fields)
    request = READ_WRITE << 30 | len(arg) << 16 | ord("d") << 8 | DRM_COMMAND_BASE + number
    try:
        return struct.unpack("=Q" + layout, fcntl.ioctl(card, request, arg))[1:]
    except OSError as failure:
        sys.exit(error.tobytes()[4:].split(b"\0")[0].decode() or str(failure))


class Matrix:
    """bf16 tiles in a mapped host buffer. Its sides are multiples of 32."""

    def __init__(self, rows: int, columns: int) -> None:
        size = 2 * rows * columns
        # size, alignment, address; placement, target, flags, handle; offset, ...
        made = ioctl(BO_CREATE, "3Q4IQ16x", size, 0, 0, PLACE_HOST, 0, 0, 0, 0)
        self.operand = struct.pack("=2IQ", made[6], 0, 0)
        self.data = mmap.mmap(card, size, offset=made[7])
        self.columns = columns

    def place(self, row: int, column: int) -> slice:
        """A tile is four 16 x 16 faces."""
        tile = row // 32 * (self.columns // 32) + column // 32
        face = row % 32 // 16 * 2 + column % 32 // 16
        start = 2 * (tile * 1024 + face * 256 + row % 16 * 16 + column % 16)
        return slice(start, start + 2)

    def fill(self, values: list[list[int]]) -> None:
        for row, line in enumerate(values):
            for column, value in enumerate(line):
                self.data[self.place(row, column)] = struct.pack("<f", value)[2:]

    def get(self, row: int, column: int) -> float:
        return float(struct.unpack("<f", b"\0\0" + self.data[self.place(row, column)])[0])


# Small whole numbers, whose products bf16 holds exactly.
x = [[random.randint(-1, 1) for _ in range(K)] for _ in range(M)]
w = [[random.randint(-2, 2) for _ in range(N)] for _ in range(K)]
a, b, c = Matrix(M, K), Matrix(K, N), Matrix(M, N)
a.fill(x)
b.fill(w)

# flags, cores, (width, height, l1_bytes), handle, ...
group = ioctl(GROUP_CREATE, "2I12xI24x", GROUP_WAIT, 2, 0)[2]

# An op may stop after the last field that it uses: the rest reads as zero.
op = array.array("B", struct.pack("=2I16s16s16sQ4I", OP_MATMUL, 0, c.operand, a.operand,
                                  b.operand, 0, M, N, K, 0))
# group, list; ops; (after); flags, ...
ioctl(SUBMIT, "2IQ2I16xI20x", group, 0, op.buffer_info()[0], 1, len(op), SUBMIT_EVENT)

poller = select.poll()
poller.register(card, select.POLLIN)
poller.poll()
status = struct.unpack_from("=28xI", os.read(card, 4096))[0]
if status:
    sys.exit(f"the job failed: {os.strerror(status)}")

wrong = sum(c.get(i, j) != sum(x[i][k] * w[k][j] for k in range(K))
            for i in range(M) for j in range(N))
print(f"{M} x {K} times {K} x {N}: {wrong} wrong")
sys.exit(wrong != 0)

# SPDX-License-Identifier: GPL-2.0-only
"""Callers built against older and newer headers: shorter and longer structs, by raw ioctl."""
import array
import errno
import fcntl
import os
import struct

from harness import case, main, table

QUERY, GROUP_CREATE, LIST_CREATE = 0x40, 0x43, 0x45
QUERY_BANK = 1
BANK_BYTES = 0xFF000000
BANK_INFO_BYTES, OP_BYTES = 24, 128
UNTOUCHED = b"\xa5"

card = os.open("/dev/accel/accel0", os.O_RDWR)


def ioctl(number: int, arg: bytes) -> bytes:
    """The request has the size of arg, and nothing beyond that may be written."""
    room = bytearray(arg + UNTOUCHED * 64)
    fcntl.ioctl(card, 3 << 30 | len(arg) << 16 | ord("d") << 8 | number, room)
    assert room[len(arg):] == UNTOUCHED * 64
    return bytes(room[:len(arg)])


def make_group() -> int:
    """Stops after the handle."""
    return int(struct.unpack("=28xI", ioctl(GROUP_CREATE, struct.pack("=12xI16x", 1)))[0])


def query_bank(size: int, tail: bytes = b"") -> tuple[bytes, int]:
    answer = array.array("B", UNTOUCHED * 64)
    back = ioctl(QUERY, struct.pack("=8x2IQ2I", QUERY_BANK, 0, answer.buffer_info()[0], size, 0)
                 + tail)
    return answer.tobytes(), struct.unpack_from("=24xI", back)[0]


@case
def a_shorter_struct_reads_as_if_zero_filled() -> None:
    assert make_group()


@case
def the_tail_of_a_longer_struct_is_ignored() -> None:
    assert query_bank(BANK_INFO_BYTES, b"\xff" * 16) == query_bank(BANK_INFO_BYTES)


@table({"less room": (8,), "more room": (40,)})
def an_answer_fits_the_caller(size: int) -> None:
    answer, real_size = query_bank(size)
    assert real_size == BANK_INFO_BYTES and struct.unpack_from("=Q", answer)[0] == BANK_BYTES
    assert not any(answer[BANK_INFO_BYTES:size]) and answer[size:] == UNTOUCHED * (64 - size)


@table({
    "shorter": (bytes(8), 0),
    "longer with a zero tail": (bytes(OP_BYTES + 16), 0),
    "longer with an unknown field set": (bytes(OP_BYTES + 15) + b"\1", errno.E2BIG),
})
def array_elements(nop: bytes, expected: int) -> None:
    ops, got = array.array("B", nop * 3 + UNTOUCHED * OP_BYTES), 0
    arg = struct.pack("=8xQ3I12x", ops.buffer_info()[0], 3, len(nop), make_group())
    try:
        ioctl(LIST_CREATE, arg)
    except OSError as failure:
        got = failure.errno
    assert got == expected, os.strerror(got)


main()

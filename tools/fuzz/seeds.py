#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Writes a few valid inputs for each fuzzer to start from, under the directory given."""
import struct
import sys
from pathlib import Path

FIRMWARE, BRISC_SLAB, TRISC2_SLAB, STAGING = 0x4000, 0x15000, 0x21000, 0x9F80
PRIVATE_RAM = 0xFFB00000
DUMP = Path(__file__).parent.parent / "test/ftt/dump-v1.hex"
OP_INPUT_BYTES = 840
ROWS = (0, 0, (70, 40, 2, 3), (2, 140, 5600, 11200))
TILES = (0, 1, (70, 40, 2, 3), (2048, 6144, 12288, 24576))
INDICES = (5, 0, (40, 2, 3, 1), (4, 160, 320, 0))


def elf(text: int, data: int) -> bytes:
    """Text, data and a .segments section."""
    names = b"\0.segments\0.ftt_protocol\0\0\0\0"
    records = struct.pack("<6I", text, text, 64, PRIVATE_RAM, PRIVATE_RAM, 64)
    loads = struct.pack("<8I", 1, 0, text, text, 16, 16, 5, 4)
    loads += struct.pack("<8I", 1, 16, PRIVATE_RAM, data, 8, 32, 6, 4)
    body = 52 + len(loads)
    sections = bytes(40)
    for name, offset, size in (0, body, len(names)), (1, body + len(names), 24), (11, body, 4):
        sections += struct.pack("<10I", name, 1, 0, 0, offset, size, 0, 0, 0, 0)
    header = struct.pack("<16s2H5I6H", b"\x7fELF\1\1\1", 2, 243, 1, text, 52,
                         body + len(names) + len(records), 0, 52, 32, 2, 40, 4, 1)
    return header + loads + names + records + sections


def op(kind: int, operands: int, size: int = 0, shape: tuple[int, int, int] = (0, 0, 0),
       program: int = 0) -> bytes:
    """A struct drm_ftt_op, and room for the rest of the fuzzer's input."""
    places = b"".join(struct.pack("<2IQ", i + 1 if i < operands else 0, 0, 0) for i in range(3))
    fields = struct.pack("<Q6I", size, *shape, 0, 0, program)
    return (struct.pack("<2I", kind, 0) + places + fields).ljust(OP_INPUT_BYTES, b"\0")


def tensor_op(kind: int, *tensors: tuple[int, int, tuple[int, ...], tuple[int, ...]]) -> bytes:
    """The same with tensors, each a format, a layout, four sizes and four strides."""
    head = struct.pack("<I92xQ2I16x", kind, 0, len(tensors), 0)
    views = b"".join(struct.pack("<2IQ2I4I4Q", i + 1, 0, 0, form, layout, *sizes, *strides)
                     for i, (form, layout, sizes, strides) in enumerate(tensors))
    return (head + views).ljust(OP_INPUT_BYTES, b"\0")


def npy(version: int, descr: str, fortran: bool, shape: tuple[int, ...]) -> bytes:
    text = repr({"descr": descr, "fortran_order": fortran, "shape": shape}).encode() + b"\n"
    length = len(text).to_bytes(2 if version == 1 else 4, "little")
    return b"\x93NUMPY" + bytes([version, 0]) + length + text + bytes(range(256))


def main() -> None:
    seeds = {
        "elf": [elf(FIRMWARE, STAGING), elf(BRISC_SLAB, BRISC_SLAB + 16),
                elf(TRISC2_SLAB, TRISC2_SLAB + 16)],
        "op": [op(1, 2, size=100), op(2, 1, size=100), op(3, 3, shape=(70, 40, 0)),
               op(5, 3, shape=(512, 512, 512)), op(5, 3, shape=(1, 4096, 4608)),
               op(6, 3, shape=(5, 288, 0)), op(7, 1, program=1),
               tensor_op(3, TILES, ROWS, TILES), tensor_op(8, ROWS, TILES),
               tensor_op(9, TILES, ROWS, INDICES), tensor_op(10, TILES, ROWS, INDICES)],
        "npy": [npy(1, "<f4", False, (3, 5)), npy(2, ">f2", True, (2, 3, 4)),
                npy(3, "<f8", False, ())],
        "dump": [bytes.fromhex(" ".join(line.split("#")[0]
                                        for line in DUMP.read_text().splitlines()))],
    }
    for name, inputs in seeds.items():
        directory = Path(sys.argv[1], name)
        directory.mkdir()
        for number, data in enumerate(inputs):
            (directory / str(number)).write_bytes(data)


main()

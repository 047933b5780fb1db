# SPDX-License-Identifier: GPL-2.0-only
"""What ftt does before it needs a card: usage, bad files, images and saved dumps."""
import io
import os
import re
import struct
import subprocess
from pathlib import Path
from typing import Any

import numpy as np

from harness import BRISC_SLAB, HERE, PRIVATE_RAM, TOP, case, ftt, main, table

OP = ["op", "add", "a.npy", "b.npy", "-o", "c.npy"]


@table({
    "no command": ([], "Commands"),
    "an unknown command": (["frob\x1b[2J"], r"no command 'frob\\x1b"),
    "an unknown option": (["info", "--frob"], "unrecognized"),
    "an unknown op": (["op", "pow", *OP[2:]], "no op 'pow'"),
    "a file too few": (["op", "attention", *OP[2:]], r"expected attention Q K V \[MASK\] -o"),
    "a file too many": (["op", "exp", *OP[2:]], "'b.npy' is one file too many"),
    "a scale of zero": (["op", "softmax", *OP[2:], "--scale", "0"], "positive --scale"),
    "no output": (OP[:4], "-o OUT.npy"),
    "no cores": ([*OP, "--cores", "0"], "--cores takes"),
    "a word for a count": ([*OP, "--repeat", "3x"], "--repeat takes"),
    "an unknown format": ([*OP, "--weights", "fp8"], "bf16, bfp8, bfp4 or int4"),
    "weights for a sum": ([*OP, "--weights", "bfp8"], "only for matmul"),
    "a negative epsilon": (["op", "rms_norm", *OP[2:], "--eps", "-1"], "--eps takes"),
    "no image": (["run", "--arg", "1"], "a program file or an image"),
    "an argument past 32 bits": (["run", "--brisc", "k", "--arg", "0x100000000"], "4294967295"),
    "a negative argument": (["run", "--brisc", "k", "--arg", "-1"], "--arg takes"),
    "an input without an output": (["run", "k.ftt", "--in", "a.npy"], "expected FILE --in"),
    "a file beside an image": (["run", "k.ftt", "--brisc", "k"], "either a program file or"),
    "a parameter that is no number": (["run", "k.ftt", "--param", "1x"], "not '1x'"),
    "33 arguments": (["run", "--brisc", "k", *["--arg=1"] * 33], "limit is 32"),
    "an unknown step": (["check", "--skip", "dram,frob"], "no step 'frob'"),
    "an unknown processor": (["elf", "k", "--as", "erisc"], "--as takes"),
})
def usage(words: list[str], says: str) -> None:
    ftt(*words, status=2, says=says)


def saved(array: Any, save: Any = np.save) -> bytes:
    file = io.BytesIO()
    save(file, array)
    return file.getvalue()


def with_header(text: str) -> bytes:
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(text)) + text.encode()


GOOD = saved(np.ones((4, 6), np.float32))


@table({
    "empty": (b"", "truncated"),
    "cut in the header": (GOOD[:40], "truncated"),
    "cut in the data": (GOOD[:-1], "truncated: 95 bytes of data, expected 96"),
    "text": (b"1,2,3\n4,5,6\n", "not a .npy file"),
    "an archive": (saved(np.ones(3), np.savez), r"\.npz"),
    "strings": (saved(np.array(["a"])), "element type is '<U1'"),
    "complex": (saved(np.ones((4, 6), np.complex64)), "element type is '<c8'"),
    "objects": (saved(np.array([{}])), r"element type is '\|O'"),
    "records": (saved(np.zeros(3, "f4,f4")), "structured"),
    "no elements": (saved(np.ones((0, 6))), r"empty: its shape is \(0, 6\)"),
    "a later version": (GOOD[:6] + b"\4" + GOOD[7:], "version 4.0"),
    "a key missing": (with_header("{'descr': '<f4', 'shape': (1,)}"), "malformed"),
    "a shape that wraps": (with_header(repr(
        {"descr": "<f4", "fortran_order": False, "shape": (2 ** 32, 2 ** 32)})), "too large"),
    "an escape sequence": (with_header("{'descr': '\x1b[2J'}"), r"\\x1b"),
})
def a_bad_file_is_named_and_nothing_is_written(data: bytes, says: str) -> None:
    Path("a.npy").write_bytes(GOOD)
    Path("b.npy").write_bytes(data)
    ftt(*OP, status=1, says=f"^ftt: b.npy: .*{says}")
    assert sorted(os.listdir()) == ["a.npy", "b.npy"]


@table({
    "add": ("add", (4, 6), (6, 4)),
    "mul": ("mul", (4, 6), (4,)),
    "matmul": ("matmul", (4, 6), (4, 6)),
    "batches": ("matmul", (2, 4, 6), (3, 6, 6)),
    "a mask that would repeat the scores": ("softmax", (4, 6), (2, 4, 6)),
    "positions": ("rope", (4, 6), (6,)),
    "gamma": ("rms_norm", (4, 6), (4,)),
})
def mismatched_shapes_are_named(op: str, a: tuple[int, ...], b: tuple[int, ...]) -> None:
    np.save("a.npy", np.ones(a))
    np.save("b.npy", np.ones(b))
    Path("c.npy").write_text("precious")
    ftt("op", op, *OP[2:], status=1, says=f"a.npy is .{str(a)[1:-1]}. and b.npy is .{str(b)[1:-1]}")
    assert Path("c.npy").read_text() == "precious"


@case
def the_help_lists_the_ops_of_the_table() -> None:
    listed = ftt("op", "--help")
    for line in "div  *A B", "gelu  *A", "swiglu  *GATE .UP.", "layer_norm  *A .WEIGHT. .BIAS.":
        assert re.search(f"(?m)^  {line}$", listed), line


@case
def a_boolean_mask_is_refused() -> None:
    np.save("a.npy", np.ones((4, 4)))
    np.save("b.npy", np.tri(4, dtype=bool))
    ftt("op", "softmax", *OP[2:], status=1, says="b.npy: a mask is added.*numpy.where")


@table({
    "a missing input": ("größe.npy", "c.npy", "größe.npy: No such file"),
    "a directory as input": (".", "c.npy", r"\.: Is a directory"),
    "a directory as output": ("a.npy", ".", "is a directory"),
    "an output in no directory": ("a.npy", "no/c.npy", "no/c.npy: cannot write"),
    "a closed descriptor as output": ("a.npy", "/dev/fd/3", "/dev/fd/3: No such file"),
    "a loop of links as output": ("a.npy", "loop", "loop: Too many levels"),
})
def a_bad_path_is_named(b: str, out: str, says: str) -> None:
    Path("a.npy").write_bytes(GOOD)
    os.symlink("loop", "loop")
    ftt("op", "add", "a.npy", b, "-o", out, status=1, says=says)


@case
def misuse_of_the_standard_streams_is_named() -> None:
    Path("a.npy").write_bytes(GOOD)
    ftt("op", "add", "-", "-", "-o", "-", input=GOOD, status=1, says="input is named twice")
    ftt("op", "add", "-", "a.npy", "-o", "-", input=b"1,2", status=1, says="standard input: not a")
    with open("a.npy", "rb") as file:
        ftt("op", "add", "-", "a.npy", "-o", "/dev/stdin", stdin=file, status=1,
            says="not open for writing")
    assert Path("a.npy").read_bytes() == GOOD


@case
def a_bad_pipe_is_refused_while_the_other_has_no_writer() -> None:
    os.mkfifo("a.npy")
    ftt("op", "add", "a.npy", "-", "-o", "c.npy", input=b"1,2,3", status=1, says="not a .npy",
        timeout=60)


@case
def a_matrix_past_the_limit_is_refused() -> None:
    np.save("a.npy", np.ones(2 ** 20 + 1, np.float16))
    ftt("op", "rms_norm", "a.npy", "a.npy", "-o", "c.npy", status=1, says="a.npy: .*1048576")


def link(text: int, text_bytes: int, load: int, *flags: str) -> None:
    """Makes k.elf with the stock tools and nothing of the project's."""
    Path("k.s").write_text(f".text\n.zero {text_bytes}\n.data\n.word 1\n.bss\n.zero 2084\n")
    Path("k.ld").write_text(f"""
        PHDRS {{ text PT_LOAD; data PT_LOAD; }}
        SECTIONS {{ .text {text} : {{ _start = .; *(.text) }} :text
                    .data {PRIVATE_RAM} : AT({load}) {{ *(.data) }} :data
                    .bss : {{ *(.bss) }} }}""")
    subprocess.run(["riscv64-unknown-elf-gcc", "-march=rv32im", "-mabi=ilp32", "-nostdlib",
                    "-Tk.ld", "k.s", "-o", "k.elf", *flags], check=True)


@table({"with debug sections": ("-g",), "stripped": ("-s",)})
def an_image_is_described(flag: str) -> None:
    link(BRISC_SLAB, 400, BRISC_SLAB + 400, flag)
    assert ftt("elf", "k.elf", "--as", "brisc").splitlines() == [
        "entry        0x15000",
        "segment 0    r-x executes at 0x15000, loads at 0x15000, 400 bytes in the file, "
        "400 in memory",
        "segment 1    rw- executes at 0xffb00000, loads at 0x15190, 4 bytes in the file, "
        "2088 in memory",
        "load extent  0x15000 to 0x15194, holding 404 bytes",
        "slab         brisc: 404 of 12288 bytes used, 11884 left",
        "private RAM  2088 of 8192 bytes used, 6104 left for the stack",
    ]


@table({
    "shaped like the vendor's": (0x3840, 0x11B0, PRIVATE_RAM, "brisc", "expected the brisc slab"),
    "for another slab": (BRISC_SLAB, 4, BRISC_SLAB + 4, "trisc1", r"\(brisc slab\)"),
    "too large": (BRISC_SLAB, 13000, BRISC_SLAB + 13000, "brisc", "13000 bytes.*limit is 12288"),
})
def an_image_parses_but_does_not_place(text: int, size: int, load: int, processor: str,
                                       says: str) -> None:
    link(text, size, load)
    assert f"entry        {text:#x}" in ftt("elf", "k.elf")
    ftt("elf", "k.elf", "--as", processor, status=1, says=f"k.elf: .*{says}")
    ftt("run", f"--{processor}", "k.elf", status=1, says=f"k.elf: .*{says}")


@case
def images_come_from_standard_input_and_from_fifos_in_any_order() -> None:
    link(BRISC_SLAB, 4, BRISC_SLAB + 4)
    assert ftt("elf", "-", input=Path("k.elf").read_bytes()) == ftt("elf", "k.elf")
    os.mkfifo("first")
    os.mkfifo("second")
    writer = subprocess.Popen(["sh", "-c", "exec cat k.elf >second"])
    try:
        ftt("run", "--brisc=first", "--ncrisc=second", status=1, says="second: .*ncrisc slab",
            timeout=60)
    finally:
        writer.kill()


@case
def what_is_no_image_is_refused() -> None:
    link(BRISC_SLAB, 4, BRISC_SLAB + 4, "-march=rv32imc")
    ftt("elf", "k.elf", status=1, says="compressed")
    ftt("elf", "k.s", status=1, says="not an ELF file")
    ftt("elf", "/dev/zero", status=1, says="limit for an image is 4194304")


DUMP = bytes.fromhex(" ".join(line.split("#")[0]
                              for line in (HERE / "dump-v1.hex").read_text().splitlines()))
HEADER_BYTES, CORE_BYTES = 88, 96
DECODED = r"""card     0000:01:00.0
time     2023-11-14 22:13:20 UTC
process  train\x1b[2J\xff (pid 1234)
job      42
cause    the job timed out
core 0 (column 3, row 4): op 2, RUN
  brisc   stopped when asked, waiting for space in circular buffer 5
  ncrisc  returned 4919 (0x1337)
  trisc0  still running, waiting for the coprocessor
  trisc1  overflowed its stack
core 1 (column 4, row 4): began no op
  brisc   idle, waiting for processor trisc1
  ncrisc  unknown (4294967295), waiting for unknown (99)
"""


def patched(offset: int, *words: int) -> bytes:
    return DUMP[:offset] + struct.pack(f"<{len(words)}I", *words) + DUMP[offset + 4 * len(words):]


@case
def a_dump_of_version_1_is_decoded() -> None:
    assert ftt("dump", "/dev/stdin", input=DUMP) == ftt("dump", "-", input=DUMP) == DECODED


@case
def a_dump_with_addresses_is_decoded() -> None:
    grown = patched(16, CORE_BYTES + 20)
    addresses = struct.pack("<5I", 0, 0, 0x1b010, 0, 0)
    data = grown[:-CORE_BYTES] + addresses + grown[-CORE_BYTES:] + bytes(20)
    assert ftt("dump", "-", input=data) == DECODED.replace(
        "coprocessor\n", "coprocessor\n          at 0x1b010\n")


MISH = TOP / "build/kernels/kernels/examples/mish.ftt"


@table({
    "too many inputs": ([MISH, "--in=a.npy", "--in=a.npy"], "expected 1 --in"),
    "one image": (["k.elf", "--in=a.npy"], "one image, not a program file"),
    "a file that is cut short": (["cut.ftt", "--in=a.npy"], "cut.ftt: .* cut short"),
})
def a_program_file_is_checked_without_a_card(words: list[Any], says: str) -> None:
    np.save("a.npy", [1.0])
    link(BRISC_SLAB, 4, BRISC_SLAB + 4)
    Path("cut.ftt").write_bytes(MISH.read_bytes()[:-9])
    ftt("run", *words, "--out=c.npy", status=1, says=says)
    assert not Path("c.npy").exists()


@case
def a_dump_with_later_fields_is_decoded() -> None:
    grown = patched(12, HEADER_BYTES + 8, CORE_BYTES + 8)
    parts = grown[:HEADER_BYTES], grown[HEADER_BYTES:-CORE_BYTES], grown[-CORE_BYTES:]
    assert ftt("dump", "/dev/stdin", input=b"".join(p + b"newfield" for p in parts)) == DECODED


@table({
    "something else": (GOOD, "not a crash dump"),
    "cut in the header": (DUMP[:50], "truncated"),
    "cut in a core": (DUMP[:-1], "truncated"),
    "a later version": (patched(8, 2), "version 2"),
    "short records": (patched(16, 4), "expected at least"),
    "too many cores": (patched(16, 2 ** 32 - 1, 2 ** 32 - 1), "truncated"),
})
def a_bad_dump_is_refused(data: bytes, says: str) -> None:
    assert ftt("dump", "/dev/stdin", input=data, status=1, says=says) == ""


main()

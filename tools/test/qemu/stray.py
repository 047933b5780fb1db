# SPDX-License-Identifier: GPL-2.0-only
"""Aims a kernel at the physical address of one of this process's pages, and says what happened."""

import ctypes
import mmap
import subprocess
import sys

FRAME_MASK = (1 << 55) - 1
ENTRY_BYTES = 8

page = mmap.mmap(-1, mmap.PAGESIZE)
page[:4] = b"kept"
with open("/proc/self/pagemap", "rb", buffering=0) as pagemap:
    pagemap.seek(ctypes.addressof(ctypes.c_char.from_buffer(page)) // mmap.PAGESIZE * ENTRY_BYTES)
    frame = int.from_bytes(pagemap.read(ENTRY_BYTES), sys.byteorder) & FRAME_MASK
high, low = divmod(frame * mmap.PAGESIZE, 1 << 32)
args = [f"--arg={word}" for word in (low, high, int.from_bytes(b"lost", "little"))]
subprocess.run(["ftt", "run", "--brisc", sys.argv[1], *args], check=True, stdout=sys.stderr)
print(page[:4].decode())

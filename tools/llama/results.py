# SPDX-License-Identifier: GPL-2.0-only
"""Reads what a run of llama.cpp leaves behind: its logits, and the backend's record of graphs."""
import struct
from pathlib import Path
from typing import Any

import numpy as np


def read_logits(path: Path) -> Any:
    """A row for each token, from a file of llama-results, whose last tensor they are."""
    with path.open("rb") as file:
        head = file.read(1 << 16)
    name = struct.pack("<Q6sI", 6, b"logits", 2)
    at = head.index(name) + len(name)
    tokens, vocabulary, _, offset = struct.unpack_from("<QQIQ", head, at)
    start = -(-(at + struct.calcsize("<QQIQ")) // 32) * 32
    return np.memmap(path, np.float32, "r", start + offset, (tokens, vocabulary))


def read_graphs(path: Path) -> list[dict[str, Any]]:
    """The device and the counts of each graph that a card has computed, from GGML_FTT_STATS."""
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [{"device": device, **{key: int(n) for key, n in (pair.split("=") for pair in pairs)}}
            for device, *pairs in map(str.split, lines)]

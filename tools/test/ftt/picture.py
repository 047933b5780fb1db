# SPDX-License-Identifier: GPL-2.0-only
"""Prints, as SVG, the screen of ftt top while a matmul and tt-llama run.

usage: tools/vm/run -- python3 -B tools/test/ftt/picture.py MODEL TOKENIZER >Documentation/top.svg
"""
import itertools
import re
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from operator import attrgetter
from typing import Any, Iterator
from xml.sax.saxutils import escape

import numpy

from harness import FTT
from terminal import Terminal

LINES, COLUMNS = 14, 92
CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 19, 12
BACKGROUND = "#1c1f26"
COLOURS = {"default": "#d8dee9", "green": "#8fd18a", "cyan": "#7ccbdd", "brown": "#ebcb8b",
           "magenta": "#c99bd6", "blue": "#81a1e1", "red": "#e5787f"}


def draw_line(y: int, cells: list[Any]) -> Iterator[str]:
    """Every word has a position of its own, so that any font keeps the columns."""
    x = 0
    for (fg, reverse, bold), run in itertools.groupby(cells, attrgetter("fg", "reverse", "bold")):
        text = "".join(cell.data for cell in run)
        if reverse:
            yield (f'<rect x="{x}" y="{y}" width="{len(text) * CELL_WIDTH}" '
                   f'height="{CELL_HEIGHT}" fill="{COLOURS[fg]}" shape-rendering="crispEdges"/>')
        if words := "".join(f'<text x="{x + word.start() * CELL_WIDTH}">{escape(word[0])}</text>'
                            for word in re.finditer(r"\S+", text)):
            yield (f'<g transform="translate(0 {y + CELL_HEIGHT - 5})" '
                   f'fill="{BACKGROUND if reverse else COLOURS[fg]}" '
                   f'font-weight="{"bold" if bold else "normal"}">{words}</g>')
        x += len(text) * CELL_WIDTH


def draw(screen: Any) -> None:
    width, height = COLUMNS * CELL_WIDTH + 2 * MARGIN, LINES * CELL_HEIGHT + 2 * MARGIN
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
          f'viewBox="0 0 {width} {height}" font-family="monospace" font-size="15">')
    print("<title>ftt top on a simulated card</title>")
    print(f'<rect width="{width}" height="{height}" rx="6" fill="{BACKGROUND}"/>')
    print(f'<g transform="translate({MARGIN} {MARGIN})">')
    for y in range(LINES):
        for element in draw_line(y * CELL_HEIGHT, [screen.buffer[y][x] for x in range(COLUMNS)]):
            print(element)
    print("</g>\n</svg>")


if len(sys.argv) != 3:
    sys.exit(__doc__)
with ExitStack() as stack:
    scratch = stack.enter_context(tempfile.TemporaryDirectory())
    matrix = f"{scratch}/a.npy"
    numpy.save(matrix, numpy.ones((1024, 1024), "f"))
    for command in ([FTT, "op", "matmul", matrix, matrix, "-o", f"{scratch}/b.npy",
                     "--repeat=9999999", "--cores=32"],
                    ["tt-llama", *sys.argv[1:], "--cores=8"]):
        job = stack.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL,
                                                   stderr=subprocess.DEVNULL))
        stack.callback(job.kill)
    terminal = stack.enter_context(Terminal([FTT, "top"], LINES, COLUMNS, NO_COLOR=""))
    terminal.wait_for(r"(?m)(^\w +\d+ .* (100|[89]\d)% +[\d.]+[KM] .*\n?){2}")
    draw(terminal.screen)

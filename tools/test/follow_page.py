# SPDX-License-Identifier: GPL-2.0-only
"""Follows a page of the manual in the current directory, as a reader without a card would.

A block with a caption is a file to save. In a console block each command runs, and must print
the lines that follow it; where none do, it must succeed.
"""
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

BLOCK = re.compile(r"^\.\. (literalinclude|code-block):: (\S+)\n((?:   :.*\n)*)((?:   .*\n|\n)*)",
                   re.MULTILINE)
RIG = Path(__file__).resolve().parents[1] / "vm/run"


def run(command: str, expected: str) -> bool:
    if command.startswith(("ftt ", "./")):
        command = f"{shlex.quote(str(RIG))} -- {command}"
    elif command.startswith("python3 "):
        command = command.replace("python3", shlex.quote(sys.executable), 1)
    done = subprocess.run(command, shell=True, text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, check=False)
    print(textwrap.indent(done.stdout, "# "), end="")
    return done.stdout.endswith(expected) if expected else done.returncode == 0


def follow(page: Path) -> None:
    number = 0
    for kind, argument, options, body in BLOCK.findall(page.read_text()):
        text = textwrap.dedent(body).strip() + "\n"
        if kind == "literalinclude":
            text = (page.parent / argument).read_text()
        if caption := re.search(r":caption: (\S+)", options):
            Path(caption[1]).write_text(text)
        elif argument == "console":
            for number, step in enumerate(re.split(r"^\$ ", text, flags=re.M)[1:], number + 1):
                command, expected = step.split("\n", 1)
                print("ok" if run(command, expected) else "not ok", number, command)


if __name__ == "__main__":
    follow(Path(sys.argv[1]))

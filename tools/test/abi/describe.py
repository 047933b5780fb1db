#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""Prints what built programs, kernel images and saved dumps depend on, one fact a line.

usage: describe.py [--32]; with it, only the layouts, as a 32-bit caller sees them.
A hole in a struct is an error. Run from the top directory, with libtt built.
"""
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator

UAPI = sorted(Path("include/uapi").glob("*/*.h"))
KERNEL_ABI = [Path("include/foundry_tt/kernel_abi.h"), Path("include/foundry_tt/l1.h")]
LIBTT = Path("tools/libtt/tt.h")
HEADERS = [*UAPI, *KERNEL_ABI, LIBTT, LIBTT.with_name("tt_tiles.h")]
FLAGS = ["-I.", "-Iinclude/uapi", "-idirafter", "include"]
FIELD = re.compile(r"(\w+)(?:\[\d*\])*;\s*/\*\s*(\d+)\s+(\d+)")
PARAMETER_NAME = re.compile(r"( |(?<=\*))\w+(?=[,)])")

# These change by design: room that later fields take, counts, and numbers that hold a size.
ROOM = re.compile(r"(pad|spare|reserved)\d*$")
GROWING = re.compile(r"DRM_IOCTL_|__|\w*_MAX$")


def run(*command: str, source: str = "") -> str:
    return subprocess.check_output(command, input=source, text=True)


def includes(headers: list[Path]) -> str:
    return "".join(f'#include "{header}"\n' for header in headers)


def code(header: Path) -> str:
    return re.sub(r"/\*.*?\*/|\\\n", "", header.read_text(), flags=re.S)


def layouts(headers: list[Path], compiler: list[str]) -> Iterator[str]:
    """A uAPI struct may grow at its end, unless libtt passes it by value: an old caller would
    then have too little room for it. Those structs, and all others, have their size recorded."""
    by_value = set(re.findall(r"struct (\w+)\s+\w+ ?[(,)]", code(LIBTT)))
    run(*compiler, *FLAGS, "-g", "-fno-eliminate-unused-debug-types", "-xc", "-c", "-", "-o",
        f"{scratch}/types.o", source=includes(headers))
    found = dict(re.findall(r"^struct (\w+) \{(.*?)^\}", run("pahole", f"{scratch}/types.o"),
                            re.S | re.M))
    for header in headers:
        for name in re.findall(r"^struct (\w+) \{", code(header), re.M):
            body = found[name]
            if re.search(r"XXX \d+ \w+ hole|\* padding:", body):
                sys.exit(f"struct {name} has implicit padding: {body}")
            for field, offset, size in FIELD.findall(body):
                if not ROOM.match(field):
                    yield f"{name}.{field} at {offset}, {size} bytes"
            if header not in UAPI or name in by_value:
                yield f"{name} has {re.findall('size: ([0-9]+)', body)[0]} bytes"


def constants() -> list[str]:
    """Every enumerator and numeric macro, and every macro of a processor for each of them."""
    names = []
    for text in map(code, HEADERS):
        for body in re.findall(r"enum \w* ?\{(.*?)\}", text, re.S):
            names += re.findall(r"^\s*(\w+)", body, re.M)
        names += re.findall(r'^#define (\w+)[ \t]+(?!static)[^"\s]', text, re.M)
        for macro in re.findall(r"^#define (\w+)\(p\)", text, re.M):
            names += [f"{macro}({processor})" for processor in range(5)]
    prints = "".join(f'printf("{name} = %lld\\n", (long long)({name}));'
                     for name in names if not GROWING.match(name))
    run("gcc", *FLAGS, "-xc", "-", "-o", f"{scratch}/constants",
        source=f"#include <stdio.h>\n{includes(HEADERS)}int main(void) {{ {prints} }}")
    return run(f"{scratch}/constants").splitlines()


def symbols() -> Iterator[str]:
    """Each function that the header declares must be exported, and nothing else."""
    run("gcc", *FLAGS, "-aux-info", f"{scratch}/prototypes", "-xc", "-fsyntax-only", str(LIBTT))
    declared = {}
    for kind, prototype, name in re.findall(r"\*/ (extern|static) ([^;\n]*?\b(tt_\w+) \(.*?\));",
                                            Path(scratch, "prototypes").read_text()):
        # A definition comes with its parameters' names, which are free to change.
        declared[name] = PARAMETER_NAME.sub("", prototype) if kind == "static" else prototype
    exported = dict(re.findall(r" T (\w+)@@(\S+)", run("nm", "-D", "build/lib/libtt.so")))
    if declared.keys() != exported.keys():
        sys.exit(f"tt.h and libtt.map disagree on {declared.keys() ^ exported.keys()}")
    yield from re.findall(r"SONAME +(\S+)", run("objdump", "-p", "build/lib/libtt.so"))
    for name, version in exported.items():
        yield f"{version} {declared[name]}"


with tempfile.TemporaryDirectory() as scratch:
    if sys.argv[1:] == ["--32"]:
        host = run("gcc", "-print-multiarch").strip()
        facts = list(layouts(UAPI + KERNEL_ABI, ["gcc", "-m32", "-ffreestanding", "-idirafter",
                                                 f"/usr/include/{host}"]))
    else:
        facts = [*layouts(HEADERS, ["gcc"]), *constants(), *symbols()]
print("\n".join(facts))

# SPDX-License-Identifier: GPL-2.0-only
"""tt-llama on a card, against the double-precision reference, and what it refuses."""
import fcntl
import itertools
import os
import pty
import re
import shutil
import struct
import subprocess
import threading
import tty
from pathlib import Path
from typing import Any, Callable

import numpy as np

from guest import NOBODY, for_anyone
from harness import TOP, Skip, case, main, table
from llama_reference import BEGIN, END, FIRST_BYTE_TOKEN, Model, Shape, Tokenizer, margins

STORIES = TOP / os.environ.get("STORIES", "")
LONG = os.environ.get("FTT_LONG") == "1"
FORMATS = ["bf16", "bfp8", "bfp4"]
FILES = ["model.bin", "tokenizer.bin"]
AS_NOBODY: dict[str, Any] = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
# Two logits this close may swap places through rounding.
TIE = 0.3
# Of a step's logits, in relative RMS error.
BOUND = 0.03


def run(*words: object, status: int = 0, says: str = "", **options: Any) -> bytes:
    options.setdefault("stdout", subprocess.PIPE)
    done = subprocess.run([*map(str, words)], stderr=subprocess.PIPE, **options)
    errors = done.stderr.decode()
    assert done.returncode == status and re.search(says, errors), (done.returncode, errors)
    assert "\x1b" not in errors
    return bytes(done.stdout or b"")


def card_logits(path: object, tokens: list[int], weights: str = "bf16", cores: int = 1,
                batch: int = 1) -> Any:
    """From the last token of the first batch on."""
    output = run("llama-logits", path, FORMATS.index(weights), cores, len(tokens), batch, *tokens)
    return np.frombuffer(output, np.float32).reshape(len(tokens) - batch + 1, -1)


def check_logits(model: Model, steps: int, weights: str = "bf16", cores: int = 1,
                 version: int = 0, batch: int = 1) -> None:
    last = model.shape.vocabulary - 1
    tokens = [0, last, *np.random.default_rng(steps).integers(last, size=steps - 2)]
    expected = model.stored_as(weights).logits(tokens)[batch - 1:]
    got = card_logits(model.save(version=version), tokens, weights, cores, batch)
    errors = np.linalg.norm(got - expected, axis=1) / np.linalg.norm(expected, axis=1)
    print(f"# the worst error is {errors.max():.4f}, at step {errors.argmax()}")
    assert errors.max() < BOUND


@table({
    "ragged sizes, into a second tile of the cache": (Shape(), 36, 2, 1),
    "heads of two tiles, after a long batch": (Shape(80, 32, 1, 2, 2, 40), 262, 1, 254),
    "a thin batch": (Shape(), 8, 2, 5),
    "the widest head": (Shape(256, 32, 1, 1, 1), 36, 1, 33),
    "the narrowest head, in groups of three": (Shape(12, 1, 1, 6, 2, 33), 4, 1, 1),
    "eight heads to a KV head": (Shape(128, 700, 1, 16, 2), 4, 1, 2),
    "more cores than work": (Shape(layers=1), 3, 15, 1),
    "a list of several chunks": (Shape(32, 32, 12, 1, 1), 3, 1, 1),
    "a matrix larger than the staging buffer": (Shape(64, 32, 1, 2, 2, 17000), 2, 2, 1),
})
def logits_are_right(shape: Shape, steps: int, cores: int, batch: int) -> None:
    check_logits(Model.seeded(shape), steps, cores=cores, batch=batch)


@table({weights: (weights,) for weights in FORMATS[1:]})
def logits_are_those_of_the_rounded_weights(weights: str) -> None:
    check_logits(Model.seeded(), 6, weights, cores=2)


@table({
    "version 0, shared classifier": (0, True),
    "version 1, shared classifier": (1, True),
    "version 1, own classifier": (1, False),
})
def a_checkpoint_is_read(version: int, shared: bool) -> None:
    check_logits(Model.seeded(shared=shared), 3, version=version)


@case
def exponentials_far_out_of_range_saturate() -> None:
    check_logits(Model.seeded(Shape(layers=1), wq=1e6, w1=1e3), 4)


def stories() -> tuple[Path, Path]:
    if not os.environ.get("STORIES"):
        raise Skip("set STORIES to a directory with stories260K.bin and tok512.bin")
    return STORIES / "stories260K.bin", STORIES / "tok512.bin"


@table({repr(prompt): (prompt,) for prompt in
        ["", "One day, Tom", "The dog said, \u201c", *["Lily and Ben were friends. They"] * LONG]})
def stories260K_picks_what_the_reference_does(prompt: str) -> None:
    checkpoint, tokenizer = stories()
    model, start = Model.load(checkpoint), Tokenizer.load(tokenizer).encode(prompt)
    tokens = model.greedy(start, 60)
    expected = model.logits(tokens[:-1])[-60:]
    got = card_logits(checkpoint, tokens[:-1], batch=len(start))
    differs = got.argmax(1) != tokens[-60:]
    worst = abs(got - expected).max()
    print(f"# {differs.sum()} of 60 differ; the worst logit is off by {worst:.3f}")
    assert (margins(expected)[differs] <= TIE).all()


@case
def stories260K_tells_its_story() -> None:
    story = run("tt-llama", *stories(), "-n", 15, "--cores", 2)
    assert story == b"Once upon a time, there was a little girl named Lily.\n"


def decisive(prompt: str, steps: int, weights: str = "bf16", path: str = FILES[0]) -> bytes:
    """Saves a model that meets no tie after this prompt, and returns what it must print."""
    tokenizer = Tokenizer.made_up()
    start = tokenizer.encode(prompt)
    for seed in itertools.count():
        model = Model.seeded(Shape(layers=1), seed)
        stored = model.stored_as(weights)
        tokens = stored.greedy(start, steps)
        if margins(stored.logits(tokens[:-1])[-steps:]).min() > TIE:
            break
    model.save(path)
    tokenizer.save()
    return prompt.encode() + tokenizer.decode(tokens[len(start) - 1:]) + b"\n"


@table({
    "no prompt": ("", "bf16"),
    "merges by score, leftmost first": ("the cat aaaaa that he", "bf16"),
    "characters with and without a token": ("caf\u00e9 \u20ac\n%s", "bf16"),
    "bfp8": ("the cat", "bfp8"),
    "bfp4": ("the cat", "bfp4"),
})
def the_prompt_and_n_tokens_are_printed(prompt: str, weights: str) -> None:
    expected, count = decisive(prompt, 5, weights), len(Tokenizer.made_up().encode(prompt))
    assert run("tt-llama", *FILES, "-n", 5, "-p", prompt, "--weights", weights, "--cores", 2,
               says=rf"#\] 100%\n{count} prompt and 5 new tokens, {weights} weights") == expected


def submits_of(words: list[object], expected: bytes) -> int:
    """Runs tt-llama as nobody, and counts its submits by the driver's tracepoint."""
    tracing = Path("/sys/kernel/tracing")
    (tracing / "trace").write_text("")
    (tracing / "events/foundry_tt/ftt_submit/enable").write_text("1")
    try:
        assert run("./tt-llama", *words, **AS_NOBODY).startswith(expected)
    finally:
        (tracing / "events/foundry_tt/ftt_submit/enable").write_text("0")
    return len(re.findall(r"(?m)^ *tt-llama-\d+ .* ftt_submit:", (tracing / "trace").read_text()))


@table({"a seeded model": (False,), "stories260K": (True,)})
def nobody_gets_a_token_for_each_submit_while_another_user_times_out(pretrained: bool) -> None:
    if pretrained:
        for source, name in zip(stories(), FILES):
            shutil.copyfile(source, name)
        prompt, tokens = "Once upon", 13
        expected = b"Once upon a time, there was a little girl named Lily.\n"
    else:
        prompt, tokens = "the cat at the bat", 5
        expected = decisive(prompt, tokens)
    for program in "tt-llama", "ftt":
        for_anyone(str(TOP / "build/bin" / program), program.encode())
    np.save("a.npy", np.ones((256, 256), np.float32))
    stop, timeouts = threading.Event(), []

    def time_out() -> None:
        while not stop.is_set():
            timeouts.append(subprocess.run(
                "./ftt op matmul a.npy a.npy -o /dev/null --cores 1 --repeat 999 --timeout-ms 1"
                .split(),
                capture_output=True, user=NOBODY - 1, extra_groups=[]).stderr)

    os.chmod("/dev/accel/accel0", 0o666)
    other = threading.Thread(target=time_out)
    other.start()
    try:
        words: list[object] = [*FILES, "--cores", 2, "-p", prompt, "-n"]
        assert submits_of([*words, tokens], expected) - submits_of([*words, 1], b"") == tokens - 1
        assert submits_of([*FILES, "--cores", 2, "-n", 1], b"") == submits_of([*words, 1], b"")
    finally:
        stop.set()
        other.join()
    assert timeouts and all(b"timed out" in each for each in timeouts), timeouts


def recite(tokens: list[int]) -> None:
    """Saves a model that answers each of these with the next, and whose context then ends."""
    model = Model.seeded(Shape(layers=1, context=len(tokens) - 1), wo=0, w2=0)
    model.weights["classifier"][:] = 0
    model.weights["classifier"][tokens[1:]] = model.weights["embedding"][tokens[:-1]]
    model.save()
    Tokenizer.made_up().save()


@case
def the_default_length_runs_past_the_end_of_a_text_to_that_of_the_context() -> None:
    word = Tokenizer.made_up().tokens
    recite([BEGIN, word[b" the"], END, word[b" cat"]])
    says = "3 new tokens.* (5 x 2|10 x 1|2 x 5) cores"
    assert run("tt-llama", *FILES, says=says) == b"the\n cat\n"


@case
def a_terminal_gets_whole_characters_no_controls_and_a_growing_bar() -> None:
    recite([BEGIN, *(FIRST_BYTE_TOKEN + byte for byte in "\u20ac\x1b\x9b".encode() + b"\xc3")])
    ours, theirs = pty.openpty()
    tty.setraw(theirs)
    subprocess.run(["tt-llama", *FILES, "--cores", "1"], stdout=theirs, stderr=theirs, check=True,
                   env=os.environ | {"LC_ALL": "C.UTF-8"})
    shown = b""
    while b"tokens/s" not in shown:
        shown += os.read(ours, 4096)
    assert re.search(r" 0%\r.*100%\n\u20ac\\x1b\\xc2\\x9b\\xc3\n", shown.decode()), shown


@case
def two_processes_share_the_card() -> None:
    jobs = []
    for prompt, weights in ("the cat at the bat", "bf16"), ("a new hat, a new coat", "bfp8"):
        expected = decisive(prompt, 6, weights, path=weights)
        # A full pipe holds each back until both have cores and weights.
        output, theirs = os.pipe()
        filler = os.write(theirs, bytes(fcntl.fcntl(theirs, fcntl.F_GETPIPE_SZ)))
        process = subprocess.Popen(
            ["tt-llama", weights, FILES[1], "-n", "6", "-p", prompt, "--weights", weights,
             "--cores", "2"], stdout=theirs, stderr=subprocess.PIPE)
        os.close(theirs)
        assert process.stderr and b"100%" in process.stderr.readline()
        jobs.append((process, open(output, "rb"), filler, expected))
    for _, pipe, filler, _ in jobs:
        pipe.read(filler)
    for process, pipe, _, expected in jobs:
        assert pipe.read() == expected and process.wait() == 0


def resize(path: str, by: int) -> None:
    os.truncate(path, os.path.getsize(path) + by)


def hollow(**fields: int) -> None:
    """A checkpoint of any size that takes no space."""
    shape = Shape(**fields)
    Path(FILES[0]).write_bytes(struct.pack("<7i", *shape))
    resize(FILES[0], 4 * sum(int(np.prod(size)) for size in shape.tensors().values()))


def header(**fields: int) -> None:
    with open(FILES[0], "r+b") as file:
        file.write(struct.pack("<7i", *Shape(**fields)))


def replace(path: str, make: Callable[[str], None]) -> None:
    os.remove(path)
    make(path)


@table({
    "no model": (lambda: os.remove(FILES[0]), "cannot open model.bin: No such file"),
    "a directory": (lambda: replace(FILES[0], os.mkdir), "not a regular file"),
    "a FIFO": (lambda: replace(FILES[1], os.mkfifo), "not a regular file"),
    "an empty model": (lambda: os.truncate(FILES[0], 0), "model.bin is empty"),
    "half a header": (lambda: os.truncate(FILES[0], 14), "truncated: it ends within its header"),
    "a byte short": (lambda: resize(FILES[0], -1), r"truncated: it has \d+ bytes.* calls for \d+"),
    "a byte long": (lambda: resize(FILES[0], 1), r"inconsistent: it has \d+ bytes"),
    "another format": (lambda: Path(FILES[0]).write_bytes(b"GGUF" * 99), "not a usable llama2.c"),
    "an int8 export": (lambda: Model.seeded().save(version=2), "version 2 checkpoint; export"),
    "no heads": (lambda: header(heads=0), "number of heads is 0"),
    "negative layers": (lambda: header(layers=-1), "number of layers is -1"),
    "the least vocabulary": (lambda: header(vocabulary=-2**31), "vocabulary is 2147483648"),
    "uneven heads": (lambda: header(heads=5, kv_heads=5), "48 does not divide into 5 heads"),
    "heads of odd size": (lambda: header(heads=16), "16 heads of an even size"),
    "uneven groups": (lambda: header(kv_heads=3), "4 heads cannot share 3 KV heads"),
    "too wide a head": (lambda: hollow(dim=1032), "head size is 258, not 2 to 256"),
    "NaN": (lambda: Model.seeded(w3=np.nan).save(), "damaged: a weight is infinite or not a num"),
    "fewer tokens": (lambda: Tokenizer.made_up(299).save(), "has 299 tokens, and the model 300"),
    "more tokens": (lambda: Tokenizer.made_up(512).save(), "has 512 tokens, and the model 300"),
    "a cut tokenizer": (lambda: resize(FILES[1], -1), "truncated.* within token 299"),
    "the model as tokenizer": (lambda: Model.seeded().save(FILES[1]), "not a llama2.c tokenizer"),
    "70B parameters": (lambda: hollow(dim=8192, hidden=28672, layers=80, heads=64, kv_heads=8),
                       r"too large for the card: it needs \d+ MiB .* are free\n"),
    "30B parameters": (lambda: hollow(dim=6656, hidden=17920, layers=60, heads=52, kv_heads=52),
                       "too large for the card.* would fit with --weights bfp4"),
})
def a_bad_file_is_refused(spoil: Callable[[], object], says: str) -> None:
    Model.seeded().save()
    Tokenizer.made_up().save()
    spoil()
    assert run("tt-llama", *FILES, "--cores", 1, status=1, says=says) == b""


@table({
    "a prompt one token too long": (["-p", "b" * 299], 1, "301 tokens is beyond .* context of 300"),
    "a huge prompt": (["-p", "a" * 100000], 1, "100000 bytes is beyond .* context of 300"),
    "one token too many": (["-p", "b" * 298, "-n", 2], 1, "-n 2 is beyond .* can generate 1"),
    "too many cores": (["--cores", 1000], 1, "1000"),
    "an absent card": (["--card", 9], 1, "accel9"),
    "no tokens": (["-n", 0], 2, "-n takes a number from 1"),
    "a negative count": (["-n", -1], 2, "not '-1'"),
    "half a number": (["--cores", "2x"], 2, "--cores takes a number"),
    "an unknown format": (["--weights", "\x1b[2J"], 2, r"bf16, bfp8 or bfp4, not '\\x1b\[2J'"),
    "a third file": (["more"], 2, "Too many arguments"),
})
def a_bad_request_is_refused(words: list[object], status: int, says: str) -> None:
    files = Model.seeded().save(), Tokenizer.made_up().save()
    assert run("tt-llama", *files, *words, status=status, says=says) == b""


@case
def a_prompt_that_the_tokenizer_cannot_spell_is_refused() -> None:
    files = Model.seeded(Shape(vocabulary=100)).save(), Tokenizer.made_up(100).save()
    run("tt-llama", *files, "-p", "Az", status=1, says="no token for the prompt's 'z'")


@table({"bf16": ("bf16", 3.4e38), "bfp8": ("bfp8", 3.39e38), "bfp4": ("bfp4", 3.2e38)})
def a_weight_that_rounds_to_infinity_is_refused(weights: str, value: float) -> None:
    model = Model.seeded()
    model.weights["w1"][0, 5, 7] = value
    assert run("tt-llama", model.save(), Tokenizer.made_up().save(), "--weights", weights,
               "--cores", 1, status=1, says=f"infinite or not a number in {weights}") == b""


@table({name: (name,) for name in ["wv", "wo", "w1", "w3", "w2", "classifier"]})
def a_model_that_overflows_prints_no_token(name: str) -> None:
    model = Model.seeded(Shape(layers=1))
    model.weights[name][..., 3, :] = 3e38
    assert run("tt-llama", model.save(), Tokenizer.made_up().save(), "--cores", 2, status=1,
               says="diverged: its logits at position 0 are not finite") == b""


@case
def a_full_disk_is_reported() -> None:
    files = Model.seeded().save(), Tokenizer.made_up().save()
    with open("/dev/full", "wb") as full:
        run("tt-llama", *files, "--cores", 1, stdout=full, status=1, says="cannot write.* No space")


@table({"token": ([300], "GATHER has the index 300"),
        "position": ([1, 1], "SCATTER has the index 1")})
def the_card_refuses_a_step_out_of_range(tokens: list[int], says: str) -> None:
    run("llama-logits", Model.seeded().save(), 0, 1, 1, 1, *tokens, status=1, says=says)


main()

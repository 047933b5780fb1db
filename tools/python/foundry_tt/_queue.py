# SPDX-License-Identifier: MIT
"""
An open card: its buffers, and the one queue in which its ops run.

Ops gather in a batch, which becomes a job when it is full or a result is wanted. Each has a
*stamp*, its number in that order. When a job fails, the stamps from the op at fault onward are
*lost*, and whatever those ops were to write raises the same error when it is used.
"""
import errno
import os
import threading
import weakref
from collections import defaultdict, deque
from typing import Any, Callable, NamedTuple

from ._tt import ffi, lib

# A batch is sent at either size, so the card starts early and a job stays far below its timeout.
BATCH_OPS = 128
BATCH_BYTES = 256 << 20
# Past this the caller waits, which bounds the memory that unfinished jobs keep.
JOBS_IN_FLIGHT = 4
# A signal that arrives just before a wait begins does not end it, so waits are this short.
WAIT_MS = 200
# A smaller buffer gains nothing from lying in every bank.
INTERLEAVED_BYTES = 16 << 10
SHARED = lib.DRM_FTT_GROUP_SHARED | lib.DRM_FTT_GROUP_UP_TO
ALL_CORES = 2**32 - 1
# Exclusive cores are kept even while idle, so few are taken unless the caller names a number.
EXCLUSIVE_CORES = 8


class Error(OSError):
    """The driver refused a call, or a job failed. errno and strerror are the driver's."""
    __module__ = "foundry_tt"


def last_error(result: int) -> Error:
    return Error(-result, ffi.string(lib.tt_error()).decode(errors="replace"))


def call(function: Callable[..., int], *args: Any) -> int:
    """Calls libtt, without the GIL. After a signal its handler runs, and may raise."""
    while (result := function(*args)) == -errno.EINTR:
        pass
    if result < 0:
        raise last_error(result)
    return result


def array_of(elements: Any) -> Any:
    """Describes a cffi array to libtt, without keeping it alive."""
    return lib.tt_array(elements, len(elements), ffi.sizeof(ffi.typeof(elements).item))


class Op(NamedTuple):
    c: Any
    pointees: tuple[Any, ...] = ()


class Job(NamedTuple):
    seqno: int
    first_stamp: int
    is_list: bool


class Buffer:
    """Memory of the card's, or of the host's and mapped. It goes back when it is dropped."""

    def __init__(self, queue: "Queue", c: Any) -> None:
        self.queue, self.c = queue, c

    def __del__(self) -> None:
        self.queue.drop(self.c)


class Handle:
    """A list or a program, which is destroyed when it is dropped."""

    def __init__(self, queue: "Queue", number: int) -> None:
        self.queue, self.number = queue, number

    def __del__(self) -> None:
        self.queue.drop(self.number)


class Queue:
    """Any thread may call the public methods. The others run inside ``with self``."""

    def __init__(self, card: int, cores: int | None, timeout_ms: int) -> None:
        self.fd = -1
        self.cores = cores
        self.group: Any = None
        self.exclusive = False
        self.stamp = 0
        self.local = threading.local()
        self._ended = "the card is closed"
        self._options = ffi.new("struct tt_options *", {"timeout_ms": timeout_ms})
        self._lock = threading.RLock()
        self._depth = 0
        self._batch: list[Op] = []
        self._batch_bytes = 0
        self._jobs: deque[Job] = deque()
        self._lost: list[tuple[range, int, str]] = []
        self._accepted: set[Any] = set()
        # What the batch may still name cannot be closed yet, but its later ops can reuse it.
        self._dropped: deque[Any] = deque()
        self._spare: defaultdict[int, list[Any]] = defaultdict(list)
        self.fd = call(lib.tt_open, card, 0)
        queues.add(self)

    def __del__(self) -> None:
        if self.fd >= 0:
            self.close()

    def __enter__(self) -> None:
        self._lock.acquire()
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        try:
            if self._depth == 1 and not self._batch:
                self._reap()
        finally:
            self._depth -= 1
            self._lock.release()

    def check_open(self) -> None:
        if self.fd < 0:
            raise Error(errno.EBADF, self._ended)

    def check_stamp(self, stamp: int) -> None:
        for stamps, number, reason in self._lost:
            if stamp in stamps:
                raise Error(number, f"this array was never computed: {reason}")

    def close(self) -> None:
        with self:
            fd, self.fd = self.fd, -1
            self._batch.clear()
            self._leave_group()
            if fd >= 0:
                os.close(fd)

    def disown(self) -> None:
        """In a forked child, which must neither use the parent's handles nor keep them open."""
        self._lock, self._depth = threading.RLock(), 0
        self._ended = "the card belongs to the process that this one was forked from"
        self.close()

    def drop(self, thing: Any) -> None:
        """The collector calls this, in any thread and even in the midst of another method."""
        self._dropped.append(thing)
        if not self._batch and self._lock.acquire(blocking=False):
            try:
                with self:
                    pass
            finally:
                self._lock.release()

    def _reap(self) -> None:
        while self._spare:
            self._dropped.extend(self._spare.popitem()[1])
        while self._dropped:
            thing = self._dropped.pop()
            if isinstance(thing, int):
                lib.tt_destroy(self.fd, thing)
            else:
                lib.tt_buffer_close(self.fd, thing)

    def _find_spare(self, size: int) -> Any:
        for _ in range(len(self._dropped)):
            thing = self._dropped.popleft()
            self._spare[0 if isinstance(thing, int) or thing.data else thing.size].append(thing)
        return self._spare[size].pop() if self._spare.get(size) else None

    def allocate(self, size: int, on_host: bool = False) -> Buffer:
        """Its contents are undefined."""
        placement = (lib.DRM_FTT_PLACE_HOST if on_host else
                     lib.DRM_FTT_PLACE_INTERLEAVED if size >= INTERLEAVED_BYTES else
                     lib.DRM_FTT_PLACE_DRAM)
        with self:
            self.check_open()
            c = None if on_host else self._find_spare(size)
            if c is None:
                c = ffi.new("struct tt_buffer *")
                if lib.tt_buffer_create(self.fd, c, size, placement, 0):
                    # Unfinished work may be all that holds the memory.
                    self.wait()
                    self._reap()
                    call(lib.tt_buffer_create, self.fd, c, size, placement, 0)
            return Buffer(self, c)

    def vet(self, op: Op, signature: Any) -> None:
        """Has the driver judge each new kind of op at once, so that the right line raises."""
        with self:
            self.check_open()
            if signature not in self._accepted:
                ops = ffi.new("struct drm_ftt_op[]", [op.c])
                call(lib.tt_check, self.fd, array_of(ops))
                if len(self._accepted) == 4096:
                    self._accepted.clear()
                self._accepted.add(signature)

    def add(self, op: Op, size: int) -> int:
        """Queues an op whose operands have this many bytes, and returns its stamp."""
        with self:
            self.check_open()
            self._batch.append(op)
            self._batch_bytes += size
            self.stamp += 1
            return self.stamp - 1

    def flush_if_full(self) -> None:
        if len(self._batch) >= BATCH_OPS or self._batch_bytes >= BATCH_BYTES:
            self.flush()

    def flush(self) -> None:
        with self:
            self.check_open()
            if self._batch:
                self._wait_for_all_but(JOBS_IN_FLIGHT - 1)
                ops = ffi.new("struct drm_ftt_op[]", [op.c for op in self._batch])
                self._submit(lib.tt_submit_ops, array_of(ops), self.stamp - len(self._batch))

    def wait(self) -> None:
        with self:
            self.flush()
            self._wait_for_all_but(0)

    def wait_for(self, stamp: int) -> None:
        """Waits for a list that has been submitted."""
        with self:
            self._wait_for_all_but(sum(job.first_stamp > stamp for job in self._jobs))

    def make_list(self, ops: list[Op]) -> Handle:
        """It can run only for as long as this queue has the same group."""
        number, array = ffi.new("uint32_t *"), ffi.new("struct drm_ftt_op[]", [op.c for op in ops])
        with self:
            call(lib.tt_list_create, self.join_group(), array_of(array), number)
            return Handle(self, number[0])

    def run_list(self, handle: Handle) -> int:
        """Submits a list behind all that has been queued, and returns its one stamp."""
        with self:
            self.flush()
            self._wait_for_all_but(JOBS_IN_FLIGHT - 1)
            self.stamp += 1
            self._submit(lib.tt_submit, handle.number, self.stamp - 1)
            return self.stamp - 1

    def join_group(self) -> Any:
        with self:
            self.check_open()
            if self.group is None:
                group = ffi.new("struct tt_group *")
                most, flags = (EXCLUSIVE_CORES, 0) if self.exclusive else (ALL_CORES, SHARED)
                call(lib.tt_group_create, self.fd, group, self.cores or most, 0,
                     lib.DRM_FTT_GROUP_WAIT | flags)
                self.group = group
            return self.group

    def make_exclusive(self) -> None:
        """Only an exclusive group runs a user's program. If none can be had, nothing changes."""
        with self:
            if self.exclusive:
                return
            self.wait()
            self._leave_group()
            self.exclusive = True
            try:
                self.join_group()
            finally:
                self.exclusive = self.group is not None

    def _leave_group(self) -> None:
        group, self.group = self.group, None
        self._jobs.clear()
        if group is not None:
            group.fd = self.fd
            lib.tt_group_destroy(group)

    def _submit(self, function: Callable[..., int], work: Any, first_stamp: int) -> None:
        seqno, group = ffi.new("uint64_t *"), self.join_group()
        try:
            call(function, group, work, self._options, seqno)
        except Error as error:
            # If an earlier job is why, this raises its error instead.
            self._wait_for_all_but(0)
            self._lose(first_stamp, error)
            raise
        finally:
            # Even if Ctrl-C came just after the call, these ops must not be sent again.
            if seqno[0]:
                self._batch, self._batch_bytes = [], 0
                self._jobs.append(Job(seqno[0], first_stamp, function is lib.tt_submit))

    def _wait_for_all_but(self, count: int) -> None:
        fault = ffi.new("struct drm_ftt_fault *")
        while len(self._jobs) > count:
            job = self._jobs[0]
            result = lib.tt_wait(self.group, job.seqno, lib.tt_deadline(WAIT_MS), fault)
            if not result:
                self._jobs.popleft()
            elif result not in (-errno.EINTR, -errno.ETIME):
                error = last_error(result)
                known = fault.seqno == job.seqno and fault.op != lib.DRM_FTT_NO_OP
                self._lose(job.first_stamp + (fault.op if known and not job.is_list else 0), error)
                self._leave_group()
                raise error
        self.check_open()

    def _lose(self, first_stamp: int, error: Error) -> None:
        self._lost.append((range(first_stamp, self.stamp), error.errno or 0, str(error.strerror)))
        self._batch, self._batch_bytes = [], 0


queues: "weakref.WeakSet[Queue]" = weakref.WeakSet()


def disown_all() -> None:
    for queue in list(queues):
        queue.disown()


os.register_at_fork(after_in_child=disown_all)

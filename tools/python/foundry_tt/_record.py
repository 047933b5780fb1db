# SPDX-License-Identifier: MIT
"""
Records a function's ops once, and replays them as one of the driver's lists.

A list names its buffers for good, whereas each call has its own arguments and results. So the ops
are pointed at those before a list is made, and the lists for the latest few sets are kept. An
argument from the host, and a result that has been dropped, reuse their buffers; so a loop soon
makes no more lists.
"""
import weakref
from typing import Any, Callable, Sequence

from . import _engine as engine
from ._array import Array
from ._host import read_host
from ._layout import Format, Shape
from ._queue import Buffer, Handle, Op, Queue
from ._view import Storage, Tape, View, tape_of

KEPT_LISTS = 4
# In "y = f(x)" the last result is still alive while the next is made.
KEPT_RESULTS = 2


class Input:
    """An argument: the storage that stands for it, and the ops that fill that from the host."""

    def __init__(self, queue: Queue, shape: Shape, format: Format) -> None:
        tape = tape_of(queue)
        assert tape
        self.storage = Storage(queue, shape, format)
        self.staging = engine.new_staging(queue, shape, format)
        engine.assign(self.storage.view(), self.staging.view())
        self.upload, tape.ops = tape.ops, []
        self.storage.written = False


class Output:
    """A storage that the function returns, and the buffers that lately took its place."""

    def __init__(self, storage: Storage) -> None:
        self.recorded = storage
        self.lent: list[tuple[Buffer, weakref.ref[Storage]]] = []

    def lend(self) -> Storage:
        recorded = self.recorded
        buffer = next((buffer for buffer, user in self.lent if user() is None), None)
        storage = Storage(recorded.queue, recorded.shape, recorded.layout.format, buffer=buffer)
        others = [loan for loan in self.lent if loan[0] is not buffer]
        self.lent = [*others, (storage.buffer, weakref.ref(storage))][-KEPT_RESULTS:]
        return storage


class Recording:
    """A function that Card.record() has recorded. Calling it is one submit."""

    def __init__(self, queue: Queue, function: Callable[..., Any], examples: Sequence[Any]) -> None:
        if tape_of(queue):
            raise ValueError("this thread is already recording a function")
        self._queue, self._function, self._tape = queue, function, Tape()
        self._lists: dict[tuple[int, ...], tuple[Handle, Any, Any]] = {}
        self._staged = -1
        queue.local.tape = self._tape
        try:
            self._inputs = [self._new_input(example) for example in examples]
            result = function(*(Array(each.storage.view()) for each in self._inputs))
            self._is_single, self._is_none = isinstance(result, Array), result is None
            self._results = [self._own(each) for each in (
                [result] if self._is_single else [] if self._is_none else result)]
        finally:
            queue.local.tape = None
        self._outputs = [Output(each) for each in {view.storage for view in self._results}]

    def _new_input(self, example: Any) -> Input:
        if isinstance(example, Array):
            return Input(self._queue, example.shape, example._view.format)
        values, format = read_host(example)
        return Input(self._queue, values.shape, format)

    def _own(self, result: Any) -> View:
        """A result in a storage that the function itself has made."""
        if not isinstance(result, Array):
            raise TypeError("a recorded function returns an Array, a tuple of them or None")
        storage = result._view.storage
        is_own = storage.tape is self._tape and all(storage is not i.storage for i in self._inputs)
        return (result if is_own else result.copy())._view

    def _bind(self, slot: Input, argument: Any) -> Storage:
        """The storage that has the argument when the function's own ops begin."""
        shape, format = slot.storage.shape, slot.storage.layout.format
        given = argument if isinstance(argument, Array) else read_host(argument, format.name)[0]
        if given.shape != shape:
            raise ValueError(f"an argument has shape {given.shape}, and was recorded with {shape}")
        if not isinstance(given, Array):
            self._queue.wait_for(self._staged)
            engine.stage(slot.staging, given)
            return slot.storage
        view = engine.converted(given._view, format, copy=not given._view.is_whole())
        engine.check_usable(self._queue, view.storage)
        return view.storage

    def _list_for(self, bound: dict[Storage, Storage]) -> Handle:
        key = tuple(storage.buffer.c.handle for storage in bound.values())
        lists, group = self._lists, self._queue.join_group()
        entry = lists.pop(key, None)
        if entry is None or entry[1] is not group:
            for recorded, storage in bound.items():
                for operand in recorded.operands:
                    operand.buffer = storage.buffer.c.handle
            uploads: list[Op] = [op for slot in self._inputs if bound[slot.storage] is slot.storage
                                 for op in slot.upload]
            me = weakref.ref(self)

            def forget(_: object) -> None:
                """A list would keep a buffer's memory after its array has been dropped."""
                if recording := me():
                    recording._lists.pop(key, None)

            entry = (self._queue.make_list(uploads + self._tape.ops), group,
                     [weakref.ref(storage.buffer, forget) for storage in bound.values()])
        lists[key] = entry
        for old in list(lists)[:-KEPT_LISTS]:
            lists.pop(old, None)
        return entry[0]

    def __call__(self, *arguments: Any) -> Any:
        queue = self._queue
        if len(arguments) != len(self._inputs):
            raise TypeError(f"{len(self._inputs)} arguments were recorded, not {len(arguments)}")
        if tape_of(queue):
            return self._function(*(
                each if isinstance(each, Array) else
                Array(engine.upload(queue, *read_host(each, slot.storage.layout.format.name)))
                for slot, each in zip(self._inputs, arguments)))
        with queue:
            queue.check_open()
            bound = {slot.storage: self._bind(slot, each)
                     for slot, each in zip(self._inputs, arguments)}
            bound.update((output.recorded, output.lend()) for output in self._outputs)
            for storage in self._tape.captured:
                engine.check_usable(queue, storage)
            if self._tape.ops:
                self._staged = queue.run_list(self._list_for(bound))
                written = [to for recorded, to in bound.items() if recorded.written]
                for storage in written + [each for each, is_written in self._tape.captured.items()
                                          if is_written]:
                    storage.stamp = self._staged
        for slot, each in zip(self._inputs, arguments):
            if slot.storage.written and isinstance(each, Array):
                if bound[slot.storage] is not each._view.storage:
                    engine.assign(each._view, bound[slot.storage].view())
        results = tuple(Array(view._replace(storage=bound[view.storage])) for view in self._results)
        return results[0] if self._is_single else None if self._is_none else results

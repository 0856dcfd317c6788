"""Keeps a guard's work from holding an event loop: a large piece goes to a thread, and small ones take turns."""

import gc
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import copy_context
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar, cast

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

T = TypeVar("T")
LIGHT = 8192
"""The weight up to which work is done on the loop."""
_WEIGHT_OF_A_VALUE = 48
_LONGEST_TURN = 0.005
_MOST_THREADS = 32
_HEAVY = 1 << 18


def let_threads_run() -> None:
    """Compiled loops hold the GIL, and call this now and then. The interpreter gives it up on entering any function."""


class _FullCollections:
    """A full garbage collection stops every thread, and for longer the more objects a large response has alive.

    So they are made rare while one is being worked on. The collections of young objects go on as usual.
    """

    _RARE = 1000
    """A hundred times the usual wait, which still bounds the garbage of a server that is never idle."""
    _SECONDS_UNTIL_ITS_COUNT = 2.0

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = self._usual = 0

    @contextmanager
    def put_off(self) -> Iterator[None]:
        self._add_user(1)
        try:
            yield
        finally:
            timer = threading.Timer(self._SECONDS_UNTIL_ITS_COUNT, self._add_user, (-1,))
            timer.daemon = True
            timer.start()

    def _add_user(self, step: int) -> None:
        with self._lock:
            young, middle, old = gc.get_threshold()
            self._usual = self._usual if self._users else old
            self._users += step
            gc.set_threshold(young, middle, max(self._RARE, self._usual) if self._users else self._usual)


_FULL_COLLECTIONS = _FullCollections()


class Pacer:
    """For the work on one response, which is done one step at a time."""

    def __init__(self, *, is_slow: bool = False) -> None:
        """`is_slow` is for a guard with a detector, which may be a model that takes long over any text."""
        self._is_slow = is_slow
        self._busy = 0.0
        # A cancelled task leaves its thread running, and the next step must not overtake it.
        self._lock = threading.Lock()

    async def run(self, weight: int, work: Callable[..., T], *args: Any) -> T:
        if weight > LIGHT or self._is_slow or self._lock.locked():
            return await _in_thread(partial(self._in_turn, weight, work, args))
        start = time.perf_counter()
        output = work(*args)
        self._busy += time.perf_counter() - start
        if self._busy > _LONGEST_TURN:
            self._busy = 0.0
            await _let_others_run()
        return output

    def _in_turn(self, weight: int, work: Callable[..., T], args: tuple[Any, ...]) -> T:
        with self._lock, _FULL_COLLECTIONS.put_off() if weight > _HEAVY else nullcontext():
            return work(*args)


@cache
def _threads() -> "ThreadPoolExecutor":
    """Not the loop's own few, which it needs for looking up hosts."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(_MOST_THREADS, "leakguard")


if hasattr(os, "register_at_fork"):
    # A forked worker has none of its parent's threads.
    os.register_at_fork(after_in_child=_threads.cache_clear)


async def _in_thread(work: Callable[[], T]) -> T:
    """The work is finished even if its task is cancelled, so a response is counted although its client has left."""
    import asyncio

    if _is_asyncio():
        return await asyncio.shield(asyncio.wrap_future(_threads().submit(copy_context().run, work)))
    # Under Trio, Starlette and httpx have brought AnyIO.
    anyio = import_module("anyio")
    with anyio.CancelScope(shield=True):
        return cast(T, await anyio.to_thread.run_sync(work))


async def _let_others_run() -> None:
    await import_module("asyncio" if _is_asyncio() else "anyio").sleep(0)


def _is_asyncio() -> bool:
    import asyncio

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def weight_of(value: Any) -> int:
    """Its characters, and more for each line and value. The count stops soon after it has passed `LIGHT`."""
    weight, pending = 0, [value]
    while pending and weight <= LIGHT:
        item = pending.pop()
        weight += _WEIGHT_OF_A_VALUE
        if isinstance(item, str | bytes | bytearray):
            newline: Any = "\n" if isinstance(item, str) else b"\n"
            weight += len(item) + _WEIGHT_OF_A_VALUE * item.count(newline, 0, LIGHT)
        elif isinstance(item, dict | list | tuple | set | frozenset):
            if len(item) > LIGHT:
                return len(item)
            members = item.values() if isinstance(item, dict) else item
            pending += [member for member in members if member is not None]
        elif hasattr(item, "__dict__"):
            pending += (vars(item), getattr(item, "__pydantic_extra__", None))
    return weight

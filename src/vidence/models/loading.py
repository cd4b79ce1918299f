"""Models load when they are first used, and are let go after some minutes without use."""

import ctypes
import gc
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, Generic, TypeVar

T = TypeVar("T")
IDLE_SECONDS = 300.0
_SWEEP_SECONDS = 30.0

_all: "weakref.WeakSet[Loaded[Any]]" = weakref.WeakSet()
_all_lock = threading.Lock()


class Loaded(Generic[T]):
    """Call it for the model. Threads may share it, and whoever holds the model keeps it until they have finished."""

    def __init__(self, load: Callable[[], T]) -> None:
        self._load, self._lock = load, threading.Lock()
        self._model: T | None = None
        self._used = 0.0

    def __call__(self) -> T:
        with self._lock:
            if self._model is None:
                self._model = self._load()
                with _all_lock:
                    _all.add(self)
                    _start_sweeping()
            self._used = time.monotonic()
            return self._model

    def let_go_if_idle(self, seconds: float) -> bool:
        with self._lock:
            if is_idle := self._model is not None and time.monotonic() - self._used >= seconds:
                self._model = None
            return is_idle


def let_go_of_idle(seconds: float = IDLE_SECONDS) -> None:
    with _all_lock:
        loaded = list(_all)
    if sum(model.let_go_if_idle(seconds) for model in loaded):
        gc.collect()
        with suppress(OSError, AttributeError):  # glibc keeps freed memory until it is asked for it
            ctypes.CDLL("libc.so.6").malloc_trim(0)


@cache
def _start_sweeping() -> None:
    def sweep() -> None:
        while True:
            time.sleep(_SWEEP_SECONDS)
            let_go_of_idle()

    threading.Thread(target=sweep, name="vidence-idle-models", daemon=True).start()

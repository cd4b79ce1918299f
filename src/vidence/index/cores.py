"""The cores that chunks share. A chunk has one, and borrows those for which there is no other chunk."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Cores:
    def __init__(self, count: int) -> None:
        self.count, self._chunks, self._lock = count, 0, threading.Lock()

    @contextmanager
    def making_a_chunk(self) -> Iterator[None]:
        with self._lock:
            self._chunks += 1
        try:
            yield
        finally:
            with self._lock:
                self._chunks -= 1

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Each item is worked alone and on one core, so no result depends on how many there are."""
        share = min(self.count // max(self._chunks, 1), len(items))
        if share < 2:
            return [work(item) for item in items]
        with ThreadPoolExecutor(share) as pool:
            return list(pool.map(work, items))

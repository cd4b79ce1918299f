"""The meter that every model call passes: it enforces limits beforehand, counts usage and emits steps."""

import threading
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from vidence.base.errors import LimitReached
from vidence.base.types import Step, StepKind, Stretch, Usage

OnStep = Callable[[Step], None]
T = TypeVar("T")
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Limits:
    calls: int | None = None
    frames: int | None = None
    cost_usd: float | None = None
    seconds: float | None = None


@dataclass(frozen=True)
class Spend:
    """What one call took when it was first made."""

    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0.0


class Meter:
    """One run's account; threads may share it.

    Cached calls count towards the limits as fresh ones do, so that what was asked before changes no answer.
    """

    def __init__(
        self, limits: Limits | None = None, on_step: OnStep | None = None, stop: threading.Event | None = None
    ) -> None:
        self.limits = limits or Limits()
        self.steps: list[Step] = []
        self.notes: dict[Hashable, Any] = {}  # what has been learnt of each model in this run
        self._on_step, self._stop = on_step, stop or threading.Event()
        self._usage, self._reserved_usd = Usage(), 0.0
        self._holding_back = False
        self._began = time.monotonic()
        self._lock = threading.RLock()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    @property
    def usage(self) -> Usage:
        with self._lock:
            return replace(self._usage, seconds=round(self.seconds, 2))

    @property
    def warnings(self) -> list[str]:
        return [step.text for step in self.steps if step.kind == "warning"]

    def frames_within_limit(self, wanted: int) -> int:
        """As many of the wanted frames as the limit leaves, and at least one so that `admit` can refuse."""
        if self.limits.frames is None:
            return wanted
        return max(1, min(wanted, self.limits.frames - self._usage.frames_seen))

    def raise_if_stopped(self) -> None:
        if self._stop.is_set():
            raise LimitReached("stopped by the user")

    def pause(self, seconds: float) -> None:
        """Wait before trying a call again, unless the user stops or the time limit would be passed."""
        if self.limits.seconds is not None and self.seconds + seconds >= self.limits.seconds:
            raise LimitReached(f"reached the limit of {self.limits.seconds:g} seconds")
        self._stop.wait(seconds)
        self.raise_if_stopped()

    def result_of(self, future: "Future[T]") -> T:
        """Wait for work on another thread, and cancel it if the user stops."""
        try:
            while not wait([future], _POLL_SECONDS).done:
                self.raise_if_stopped()
            return future.result()
        finally:
            future.cancel()

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        """For indexing, which counts towards neither the time taken nor its limit."""
        began = time.monotonic()
        try:
            yield
        finally:
            self._began += time.monotonic() - began

    @contextmanager
    def holding_back(self) -> Iterator[None]:
        """Inside, limits are reached early: one call, and a fifth of the cost and time, stay for an answer."""
        self._holding_back = True
        try:
            yield
        finally:
            self._holding_back = False

    def admit(self, frames: int = 0, most_usd: float = 0.0) -> None:
        """Count a call that is about to be made, or raise `LimitReached`. Follow it with `settle`."""
        self.raise_if_stopped()
        limits, used = self.limits, self._usage
        spare_calls, share = (1, 0.8) if self._holding_back else (0, 1.0)
        with self._lock:
            committed_usd = used.uncached_cost_usd + self._reserved_usd
            if limits.calls is not None and used.model_calls + spare_calls >= limits.calls:
                raise LimitReached(f"reached the limit of {limits.calls} model calls")
            if limits.frames is not None and used.frames_seen + frames > limits.frames:
                raise LimitReached(f"reached the limit of {limits.frames} frames")
            if limits.cost_usd is not None and committed_usd + most_usd > limits.cost_usd * share:
                raise LimitReached(f"reached the limit of ${limits.cost_usd:g}")
            if limits.seconds is not None and self.seconds >= limits.seconds * share:
                raise LimitReached(f"reached the limit of {limits.seconds:g} seconds")
            used.model_calls += 1
            used.frames_seen += frames
            self._reserved_usd += most_usd

    def settle(self, spend: Spend, most_usd: float = 0.0, cached: bool = False) -> None:
        """Replace an admitted call's reservation with what it took."""
        with self._lock:
            self._reserved_usd -= most_usd
            self._usage.input_tokens += spend.input_tokens
            self._usage.output_tokens += spend.output_tokens
            self._usage.uncached_cost_usd += spend.cost_usd
            self._usage.cost_usd += 0 if cached else spend.cost_usd
            self._usage.cached_calls += cached

    def refund(self, frames: int) -> None:
        """Uncount a call that the model turned away unread."""
        with self._lock:
            self._usage.model_calls -= 1
            self._usage.frames_seen -= frames

    def step(self, kind: StepKind, text: str, stretches: Iterable[Stretch] = (), **data: Any) -> None:
        self._emit(Step(kind, text, round(self.seconds, 2), list(stretches), data=data))

    def warn(self, text: str) -> None:
        with self._lock:
            if text not in self.warnings:
                self.step("warning", text)

    def progress(self, text: str, done: float, total: float, task: str | None = None) -> None:
        """Report on a long task. Steps with the same text belong to the same bar. `task` names it for programs."""
        data = {"task": task} if task else {}
        self._emit(Step("progress", text, round(self.seconds, 2), done=done, total=total, data=data))

    def _emit(self, step: Step) -> None:
        with self._lock:
            if step.kind != "progress":
                self.steps.append(step)
            if self._on_step:
                self._on_step(step)

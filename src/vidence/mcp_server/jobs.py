"""Work that may outlast a client's patience. It runs in a thread; a call waits a while, then gives a job to poll."""

import itertools
import logging
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

import anyio
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from vidence.errors import VidenceError
from vidence.mcp_server.replies import bounded
from vidence.types import Step

_MOST_RUNNING, _MOST_KEPT = 8, 50
_LOOK_SECONDS, _HEARTBEAT_SECONDS = 0.05, 5.0
_MESSAGE_CHARACTERS = 600


@dataclass
class Job:
    name: str
    request: Hashable
    stop: threading.Event = field(default_factory=threading.Event)
    finished: threading.Event = field(default_factory=threading.Event)
    doing: str = "Starting"
    is_known: bool = False  # whether the agent has its name
    result: Any = None
    error: str | None = None

    def on_step(self, step: Step) -> None:
        share = f": {(step.done or 0) / step.total:.0%}" if step.total else ""
        self.doing = f"{step.text[:200]}{share}".encode(errors="replace").decode()

    def run(self, work: "Callable[[Job], Any]") -> None:
        try:
            self.result = work(self)
        except (VidenceError, OSError) as error:
            self.error = str(error)[:_MESSAGE_CHARACTERS].encode(errors="replace").decode()
        except Exception:
            logging.getLogger(__name__).exception("job %s failed", self.name)
            self.error = "vidence failed unexpectedly: its log has the details"
        finally:
            self.finished.set()


class Jobs:
    """Only the event loop's thread calls these methods."""

    def __init__(self, wait_seconds: float) -> None:
        self._wait_seconds, self._numbers = wait_seconds, itertools.count(1)
        self._jobs: dict[str, Job] = {}

    async def run(self, context: Context, work: Callable[[Job], Any], *request: object) -> Any:
        """An agent that repeats a request in place of polling joins the job that is running."""
        running = [job for job in self._jobs.values() if not job.finished.is_set()]
        job = next((job for job in running if job.request == repr(request) and not job.stop.is_set()), None)
        if job is None:
            if len(running) >= _MOST_RUNNING:
                raise ToolError(f"{', '.join(job.name for job in running)} are running: wait for one, or cancel it")
            job = Job(f"job-{next(self._numbers)}", repr(request))
            ended = [old for old in self._jobs.values() if old.is_known and old not in running]
            self._jobs = {kept.name: kept for kept in [*ended[-_MOST_KEPT:], *running, job]}
            threading.Thread(target=job.run, args=[work], daemon=True).start()
        return await self._wait(job, context)

    async def poll(self, context: Context, name: str, cancel: bool) -> Any:
        if name not in self._jobs:
            raise ToolError(f"there is no job {name[:40]!r}: call the tool again. What was indexed is kept")
        if cancel:
            self._jobs[name].stop.set()
        return await self._wait(self._jobs[name], context)

    def stop_all(self) -> None:
        for job in self._jobs.values():
            job.stop.set()

    async def _wait(self, job: Job, context: Context) -> Any:
        began = told_at = time.monotonic()
        told, reports = "", itertools.count(1)
        try:
            while not job.finished.is_set():
                if job.doing != told or time.monotonic() - told_at > _HEARTBEAT_SECONDS:
                    told, told_at = job.doing, time.monotonic()
                    await context.report_progress(next(reports), message=told)  # the number may only rise
                if time.monotonic() - began >= self._wait_seconds:
                    job.is_known = True
                    return bounded({"status": "running", "job": job.name, "progress": job.doing, "next": "call `job`"})
                await anyio.sleep(_LOOK_SECONDS)
        except anyio.get_cancelled_exc_class():
            if not job.is_known:  # nobody could ever collect it
                job.stop.set()
            raise
        if job.error:
            raise ToolError(job.error)
        return job.result

"""Work that outlasts a request. Each job has a thread, and goes on when the page that started it is closed."""

import logging
import secrets
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from vidence.errors import LimitReached, VidenceError
from vidence.library import Library
from vidence.types import Question, Step
from vidence.web.shapes import AskRequest, Job
from vidence.web.videos import Unknown, find_video

_ENDED_JOBS_KEPT = 50


@dataclass
class _Run:
    job: Job
    stop: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)

    def hear(self, step: Step) -> None:
        if step.kind == "progress":
            self.job.progress = None if step.done == step.total else step
        else:
            self.job.steps = [*self.job.steps, replace(step, data={})]

    def wait_for(self, earlier: Sequence["_Run"]) -> None:
        for run in earlier:
            while not run.ended.wait(0.2):
                if self.stop.is_set():
                    raise LimitReached("stopped by the user")
                if self.job.kind != "index":
                    self.job.progress = run.job.progress
        self.job.progress = None


class Jobs:
    def __init__(self, library: Library, strategy: str) -> None:
        self._library, self._strategy = library, strategy
        self._runs: dict[str, _Run] = {}
        self._lock = threading.RLock()

    def index(self, sha256: str) -> Job:
        """One video at a time, since each takes every core."""
        path = find_video(self._library, sha256).path

        def work(run: _Run) -> None:
            self._library.index(path, on_step=run.hear, stop=run.stop)

        with self._lock:
            if same := self._indexing(sha256):
                return same[0].job
            return self._start(Job(_new_id(), "index", sha256), work, after=self._indexing(None))

    def outline(self, sha256: str) -> Job:
        path = find_video(self._library, sha256).path

        def work(run: _Run) -> None:
            run.job.chapters = self._library.outline(path, on_step=run.hear, stop=run.stop)

        return self._start(Job(_new_id(), "outline", sha256), work, after=self._indexing(sha256))

    def ask(self, request: AskRequest) -> Job:
        question = Question(request.question, tuple(request.choices))
        path = None if request.video is None else find_video(self._library, request.video).path

        def work(run: _Run) -> None:
            run.job.answer_id = self._library.ask(
                question.text,
                path,
                choices=question.choices,
                strategy=self._strategy,
                start=request.start,
                end=request.end,
                on_step=run.hear,
                stop=run.stop,
            ).answer_id

        # A question indexes what it needs. For a stretch that is little; otherwise it would repeat work in hand.
        after = self._indexing(request.video) if request.end is None else []
        return self._start(Job(_new_id(), "ask", request.video, question.text), work, after)

    def all(self) -> list[Job]:
        with self._lock:
            return [run.job for run in self._runs.values()]

    def stop(self, job_id: str) -> None:
        if not (run := self._runs.get(job_id)):
            raise Unknown("there is no such job")
        run.stop.set()

    def forget(self, sha256: str) -> None:
        """End the jobs that cover a video, and drop what they noted of it."""
        with self._lock:
            runs = [self._runs.pop(job.id) for job in self.all() if job.video in (sha256, None)]
        for run in runs:
            run.stop.set()
        for run in runs:
            run.ended.wait()

    def _indexing(self, sha256: str | None) -> list[_Run]:
        with self._lock:
            running = [run for run in self._runs.values() if run.job.state == "running"]
        return [run for run in running if run.job.kind == "index" and sha256 in (run.job.video, None)]

    def _start(self, job: Job, work: Callable[[_Run], None], after: Sequence[_Run]) -> Job:
        run = _Run(job)
        with self._lock:
            for old in [old for old in self.all() if old.state != "running"][:-_ENDED_JOBS_KEPT]:
                del self._runs[old.id]
            self._runs[job.id] = run
        threading.Thread(target=_carry_out, args=(run, work, after), daemon=True).start()
        return job


def _new_id() -> str:
    return secrets.token_hex(6)


def _carry_out(run: _Run, work: Callable[[_Run], None], after: Sequence[_Run]) -> None:
    job = run.job
    try:
        run.wait_for(after)
        work(run)
        job.state = "done"
    except LimitReached:
        job.state = "stopped"
    except VidenceError as error:
        job.error, job.state = str(error), "failed"
    except Exception:
        logging.getLogger(__name__).exception("a job failed")
        job.error, job.state = "something went wrong in vidence: the server's terminal has the details", "failed"
    finally:
        job.progress, job.steps = None, []
        run.ended.set()

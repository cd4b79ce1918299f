"""The watch itself. In each turn it indexes a little of what has arrived, and checks that for alerts."""

import math
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

from vidence.base.errors import InputError, LimitReached, ModelError, VidenceError
from vidence.base.meter import Meter, OnStep
from vidence.base.types import TakenIn
from vidence.index.chunk import Chunk
from vidence.index.clips import Clip
from vidence.index.indexer import CHUNK_SECONDS, Indexed, Withdrawn
from vidence.index.kind import IndexModels
from vidence.index.layers import LAYERS
from vidence.models import hub
from vidence.recordings import chronology
from vidence.recordings.clocks import RecordedAt
from vidence.spans import Span
from vidence.store.alerts import Alert, Alerts
from vidence.store.database import Removed
from vidence.store.growth import REACH_SECONDS, final_until
from vidence.store.layers import Stage
from vidence.store.marks import Marks
from vidence.store.tombstones import Tombstones
from vidence.watch import alerting
from vidence.watch.engine import Engine
from vidence.watch.monitor import Arrival, Due, FolderMonitor
from vidence.watch.options import Rule, WatchOptions, digest
from vidence.watch.retention import Retention
from vidence.watch.webhook import Webhook

# Seconds
OLD_FOOTAGE = 3600.0  # what lay in a folder this long before a rule was first given is not checked for it
FIRST_RETRY, _LONGEST_RETRY, _LONGEST_MODEL_RETRY = 15.0, 3600.0, 60.0
_IDLE = 0.25
_LONGEST_STRETCH = 300.0  # checked at once
_STILL_BEING_WRITTEN = 60.0  # until then, a file that cannot be read is waited for in silence
_UNTIL_READ_WHOLE = 10.0


@dataclass(frozen=True)
class _Work:
    due: Due
    indexed: Indexed
    stages: list[Stage]
    chunks: list[Chunk]
    has_more: bool  # than fits into this turn


class Watch:
    def __init__(self, engine: Engine, options: WatchOptions, on_step: OnStep | None, stop: threading.Event) -> None:
        self._engine, self._options, self._on_step, self._stop = engine, options, on_step, stop
        self._marks, self._alerts = Marks(engine.store), Alerts(engine.store)
        self._tombstones = Tombstones(engine.store)
        self._keys = [rule.key for rule in options.rules]
        settings = engine.settings.model_dump(include=set(IndexModels.SETTINGS) - {"threads"})
        self._signature = digest(sorted(self._keys), options.objects, options.recorded_at, settings)
        self._began = time.time()
        self._first_given = {
            (rule, folder): self._marks.first_given(rule.key, digest(str(folder)), self._began)
            for rule in options.rules
            for folder in options.folders
        }
        finished = {
            name: state
            for folder in options.folders
            for name, state in self._marks.finished(folder, self._signature).items()
        }
        self._monitor = FolderMonitor(options.folders, finished, options.poll, self._warn)
        self._webhook: Webhook | None = None
        self._has_passed_over = False

    def run(self) -> Iterator[TakenIn | Alert]:
        options, retention = self._options, None
        with ExitStack() as running, suppress(LimitReached):
            running.enter_context(self._monitor)
            if options.webhook and options.receiver:
                self._alerts.redirect(options.receiver, self._keys, options.folders)
                self._webhook = running.enter_context(
                    Webhook(options.webhook, options.receiver, self._alerts, self._warn)
                )
            if options.forget_after is not None:
                retention = Retention(self._engine, options.folders, options.forget_after, self._monitor)
                running.enter_context(retention)
            yield from self._told(self._alerts.untold(self._keys, options.folders))
            while not self._stop.is_set():
                if due := self._monitor.due():
                    yield from self._turn(sorted(due, key=lambda one: self._is_backlog(one.arrival)))
                else:
                    self._stop.wait(_IDLE)
                if retention:
                    retention.raise_if_failed()

    def _turn(self, waiting: Sequence[Due]) -> Iterator[TakenIn | Alert]:
        engine, meter = self._engine.afresh(), Meter(on_step=self._on_step, stop=self._stop)
        with hub.reporting_to(meter):
            batch = self._batch(engine, waiting, meter)
            failed = engine.indexer.build([(work.indexed, work.chunks) for work in batch], meter)
            order = chronology.order_of([work.indexed.video for work in batch])
            for work in sorted(batch, key=lambda work: order(work.indexed.video)):
                with self._failing_alone(work.due):
                    if work.indexed in failed:
                        raise failed[work.indexed]
                    for rule in self._options.rules:
                        yield from self._checked(engine, rule, work)
                    if work.has_more:
                        work.due.arrival.looked = -math.inf
                    else:
                        yield from self._concluded(work)

    def _batch(self, engine: Engine, waiting: Sequence[Due], meter: Meter) -> list[_Work]:
        """Enough to keep the cores busy, and so little that a file which arrives meanwhile does not wait long."""
        batch: list[_Work] = []
        room = 2 * engine.settings.threads
        for due in filter(None, map(self._monitor.confirmed, waiting)):
            meter.raise_if_stopped()
            due.arrival.looked = time.monotonic()
            with self._failing_alone(due):
                batch.append(self._work(engine, due, room, meter))
                room -= len(batch[-1].chunks)
            if room <= 0 or len(batch) >= engine.settings.threads:
                break
        return batch

    def _work(self, engine: Engine, due: Due, room: int, meter: Meter) -> _Work:
        path = due.arrival.path
        if not engine.catalog.find(path) and (removed := self._tombstones.of(path, meter)) and not removed.has_grown:
            raise Withdrawn(path)
        video = engine.catalog.add(path, meter)
        if self._options.recorded_at:
            RecordedAt(self._options.recorded_at).apply(engine.catalog, [video], meter)
            video = engine.catalog.find(video.path) or video
        indexed = engine.indexer.open(video, meter)
        needs_objects = self._options.objects or (bool(self._options.rules) and not self._is_backlog(due.arrival))
        stages = [
            stage for stage, layer in LAYERS.items() if not layer.on_demand or (stage == "objects" and needs_objects)
        ]
        until = math.inf if due.is_finished else final_until(video.media)
        chunks = [chunk for chunk in engine.indexer.chunks(indexed, [indexed.whole], stages) if chunk.span.end <= until]
        return _Work(due, indexed, stages, chunks[:room], has_more=len(chunks) > room)

    def _checked(self, engine: Engine, rule: Rule, work: _Work) -> Iterator[Alert]:
        indexed, video = work.indexed, work.indexed.video
        if self._is_old(work.due.arrival, rule):
            if not self._has_passed_over:
                self._warn("footage that is over an hour older than an alert is only indexed: look in it with `search`")
            self._has_passed_over = True
            self._marks.put(video, rule.key, alerting.mark_at(indexed, video.media.recorded_until))
            return
        self._place_mark(rule, work)
        holes = [
            hole for stage in work.stages if stage in indexed.recipes for hole in indexed.missing(stage, indexed.whole)
        ]
        last = video.media.recorded_until if work.due.is_finished else final_until(video.media)
        until = min([last, *(hole.start for hole in holes)])
        while (start := mark.until if (mark := self._marks.of(video, rule.key)) else 0.0) < until:
            clip = Clip(
                indexed, Span(start, until if until - start < 1.5 * _LONGEST_STRETCH else start + _LONGEST_STRETCH)
            )
            meter = engine.meter(self._on_step, self._stop)
            if alerts := alerting.check(engine, rule, clip, mark, self._options.receiver, meter):
                if self._webhook:
                    self._webhook.wake()
                yield from self._told(alerts)

    def _place_mark(self, rule: Rule, work: _Work) -> None:
        """Past what was checked before the file was removed, or back to the start if its subtitles are new."""
        indexed, video = work.indexed, work.indexed.video
        mark = self._marks.of(video, rule.key)
        if mark is None:
            removed = self._tombstones.of(video.path, Meter(stop=self._stop))
            if removed and removed.removed_at > self._given_at(work.due.arrival, rule):
                self._marks.put(video, rule.key, alerting.mark_at(indexed, removed.seconds))
        elif work.due.is_finished and indexed.subtitles.recipe not in (None, mark.subtitles):
            self._marks.put(video, rule.key, alerting.mark_at(indexed, 0.0))

    def _told(self, alerts: Iterable[Alert]) -> Iterator[Alert]:
        for alert in alerts:
            try:
                yield alert
            finally:
                self._alerts.note_told(alert)

    def _concluded(self, work: _Work) -> Iterator[TakenIn]:
        due, video, warnings = work.due, work.indexed.video, work.indexed.warnings
        if not due.is_finished or video.stamp != due.stamp:  # it has grown since, or was not read whole
            seconds = max(video.media.recorded_until, 1.0)
            wanted = (max(0.0, seconds - REACH_SECONDS) // CHUNK_SECONDS + 1) * CHUNK_SECONDS + REACH_SECONDS
            due.arrival.worth_a_look = round(video.stamp[0] * wanted / seconds)
            due.arrival.not_before = time.monotonic() + (_UNTIL_READ_WHOLE if due.is_finished else 0.0)
            if work.chunks:
                yield TakenIn(video=video.name, duration=video.media.duration, growing=True)
            return
        try:
            if work.chunks or not self._marks.was_finished(video):
                yield TakenIn(video=video.name, duration=video.media.duration, warnings=warnings)
        finally:
            self._marks.note_finished(video, self._signature, due.subtitles)
            self._monitor.finish(due)

    @contextmanager
    def _failing_alone(self, due: Due) -> Iterator[None]:
        """The file is tried again when it changes, and otherwise ever more rarely."""
        arrival = due.arrival
        try:
            yield
        except (Withdrawn, Removed):
            self._monitor.finish(due)
        except InputError as error:
            if due.is_finished:
                _put_off(arrival, _LONGEST_RETRY)
            if max(time.time() - arrival.arrived, time.monotonic() - arrival.changed) >= _STILL_BEING_WRITTEN:
                self._complain(arrival, str(error))
        except ModelError as error:
            _put_off(arrival, _LONGEST_MODEL_RETRY)
            self._complain(arrival, f"{arrival.path} waits to be checked: {error}")
        except VidenceError:
            raise
        except Exception as error:  # or one strange file would end every run that meets it
            _put_off(arrival, _LONGEST_RETRY)
            self._complain(arrival, f"{arrival.path} failed, and is tried again later: {error!r:.200}")

    def _complain(self, arrival: Arrival, text: str) -> None:
        if arrival.complaint != text:
            arrival.complaint = text
            self._warn(text)

    def _given_at(self, arrival: Arrival, rule: Rule) -> float:
        folder = next(folder for folder in self._options.folders if arrival.path.is_relative_to(folder))
        return self._first_given[rule, folder]

    def _is_old(self, arrival: Arrival, rule: Rule) -> bool:
        return arrival.arrived < self._given_at(arrival, rule) - OLD_FOOTAGE

    def _is_backlog(self, arrival: Arrival) -> bool:
        """Whether nobody is waiting for it."""
        is_old = arrival.arrived < self._began - OLD_FOOTAGE
        return is_old and all(self._is_old(arrival, rule) for rule in self._options.rules)

    def _warn(self, text: str) -> None:
        Meter(on_step=self._on_step).warn(text)


def _put_off(arrival: Arrival, longest: float) -> None:
    arrival.not_before = time.monotonic() + min(FIRST_RETRY * 2 ** min(arrival.failures, 20), longest)
    arrival.failures += 1

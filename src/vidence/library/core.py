"""What stands behind a `Library`: its store, its models, and the way from paths to an indexed scope."""

import os
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from vidence.errors import InputError
from vidence.memory.catalog import Catalog, absolute
from vidence.memory.clips import Clip
from vidence.memory.indexer import Indexed, Indexer, Workers
from vidence.memory.keep import Answers, Kept
from vidence.memory.layers import Layers, Stage
from vidence.memory.recall import Memory
from vidence.memory.stages import Job, Senses
from vidence.memory.store import Store
from vidence.meter import Limits, Meter, OnStep
from vidence.models.backend import Backend
from vidence.models.chat import ChatModels
from vidence.settings import Settings
from vidence.spans import Span, merge
from vidence.times import format_time, parse_time

StrPath = str | os.PathLike[str]
Paths = StrPath | Iterable[StrPath] | None
Time = str | float | None

_BACKEND_SETTINGS = {"base_url", "device", "precision", "threads", "timeout", "concurrency", "context_tokens"}


@dataclass(frozen=True)
class Scope:
    """What a request covers, as the user gave it. With no paths, that is the whole library."""

    paths: Paths = None
    start: Time = None
    end: Time = None
    within: Sequence[Span] | None = None


def path_list(paths: Paths) -> list[Path]:
    return [absolute(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths or [])]


class Core:
    def __init__(self, settings: Settings, like: "Core | None" = None) -> None:
        """Models that `like` has loaded are shared, where the settings allow."""
        self.settings = settings
        changed = {name for name, value in settings if like is None or value != getattr(like.settings, name)}
        self.senses: Senses = like.senses if like and not changed & Senses.SETTINGS else Senses(settings)
        self.backends: dict[str, Backend] = like.backends if like and not changed & _BACKEND_SETTINGS else {}
        self.chats = ChatModels(settings, self.backends)
        self._parent = like if "home" not in changed else None

    @cached_property
    def store(self) -> Store:
        return self._parent.store if self._parent else Store(self.settings.home)

    @cached_property
    def layers(self) -> Layers:
        return self._parent.layers if self._parent else Layers(self.store)

    @cached_property
    def indexer(self) -> Indexer:
        return Indexer(self.store, self.layers, self.senses, self.settings)

    @property
    def catalog(self) -> Catalog:
        return Catalog(self.store)

    @property
    def answers(self) -> Answers:
        return Answers(self.store)

    def meter(self, on_step: OnStep | None = None, stop: threading.Event | None = None) -> Meter:
        """One run's meter, with the limits of the settings."""
        given = self.settings
        return Meter(Limits(given.max_calls, given.max_frames, given.max_cost, given.max_seconds), on_step, stop)

    def open(
        self, paths: Paths, meter: Meter, subtitles: Path | None = None
    ) -> tuple[list[Indexed], dict[Path, InputError]]:
        """The videos that the paths name, and the files among them that cannot be used."""
        named = path_list(paths)
        files = self.catalog.expand(named) if named else [video.path for video in self.catalog.videos()]
        if not files:
            raise InputError("the library is empty: name a video, a sound file or a folder")
        if subtitles and len(files) > 1:
            raise InputError("a subtitle file belongs to one video: name just that video")
        opened, failed = [], {}
        for file in files:
            try:
                opened.append(self.indexer.open(self.catalog.add(file, meter), meter, subtitles))
            except InputError as error:
                failed[file] = error
        return opened, failed

    def clips(self, scope: Scope, meter: Meter) -> list[Clip]:
        start, end = (None if time is None else parse_time(time) for time in (scope.start, scope.end))
        if end is not None and end <= (start or 0):
            raise InputError("the stretch ends before it starts: give an end that is later than the start")
        opened, failed = self.open(scope.paths, meter)
        report(failed.values(), meter, fatal=not opened)
        # Of several copies, one that is still there stands for all.
        chosen: dict[int, Indexed] = {}
        for indexed in opened:
            if indexed.video.id not in chosen or chosen[indexed.video.id].video.missing:
                chosen[indexed.video.id] = indexed
        videos = list(chosen.values())
        longest = max(videos, key=lambda indexed: indexed.whole.end)
        if start is not None and start >= longest.whole.end:
            raise InputError(
                f"{format_time(start)} is past the end of {longest.video.path.name}, which is "
                f"{format_time(longest.whole.end)} long: give an earlier time"
            )
        asked = Span(start or 0.0, longest.whole.end if end is None else end)
        spans = [asked] if scope.within is None else merge(span.within(asked) for span in scope.within)
        clips = [Clip(i, span.within(i.whole)) for i in videos for span in spans if span.overlap(i.whole)]
        if not clips:
            raise InputError("the stretch asked about lies outside the video: give times within it")
        return clips

    def plan(self, clips: Sequence[Clip], stages: Sequence[Stage] | None = None) -> list[tuple[Indexed, list[Job]]]:
        spans: dict[Indexed, list[Span]] = {}
        for clip in clips:
            spans.setdefault(clip.indexed, []).append(clip.span)
        return [(indexed, self.indexer.jobs(indexed, within, stages)) for indexed, within in spans.items()]

    def memory(
        self,
        scope: Scope,
        meter: Meter,
        stages: Sequence[Stage] | None = None,
        workers: Workers | None = None,
    ) -> Memory:
        """The scope's memory, with whatever these stages (or all) still owe built first."""
        clips = self.clips(scope, meter)
        failed = self.indexer.build(self.plan(clips, stages), meter, workers)
        clips = [clip for clip in clips if clip.indexed not in failed]
        report(failed.values(), meter, fatal=not clips)
        for indexed in dict.fromkeys(clip.indexed for clip in clips):
            for warning in indexed.warnings:
                meter.warn(f"{indexed.video.path.name}: {warning}")
        return self.memory_of(clips)

    def memory_of(self, clips: Sequence[Clip]) -> Memory:
        kept = Kept(self.store, (clip.video.id for clip in clips), self.settings.cache_scope, self.settings.cache)
        return Memory(clips, self.layers, self.senses, kept)


def report(errors: Iterable[InputError], meter: Meter, fatal: bool) -> None:
    """One bad file among many is a warning, marked as a failure. If no file is left, the last is raised."""
    errors = list(errors)
    for error in errors[: -1 if fatal else None]:
        meter.step("warning", str(error), failed=True)
    if fatal and errors:
        raise errors[-1]

"""What stands behind a `Library`: its store, its models, and the way from paths to an indexed scope."""

import os
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from vidence.base.errors import InputError, MediaError
from vidence.base.meter import Limits, Meter, OnStep
from vidence.base.settings import Settings
from vidence.index.chunk import Chunk
from vidence.index.clips import Clip
from vidence.index.indexer import Indexed, Indexer, Workers
from vidence.index.kind import IndexModels
from vidence.library.failures import failing_alone, report, warn_of
from vidence.library.scope import Paths, Scope, path_list
from vidence.media.container import check_file
from vidence.models.backend import Backend
from vidence.recordings.chronology import some
from vidence.recordings.clocks import RecordedAt
from vidence.recordings.folders import expand
from vidence.recordings.moved import follow_renames
from vidence.spans import Span
from vidence.store.answers import Answers
from vidence.store.cache import Cache
from vidence.store.catalog import Catalog, Video
from vidence.store.database import Store
from vidence.store.layers import Layers, Stage
from vidence.store.removal import drop_replaced

if TYPE_CHECKING:
    from vidence.models.chat import ChatModels
    from vidence.search.memory import Memory

_BACKEND_SETTINGS = {
    "base_url",
    "addresses",
    "device",
    "precision",
    "threads",
    "timeout",
    "concurrency",
    "context_tokens",
}


class Core:
    def __init__(self, settings: Settings, like: "Core | None" = None) -> None:
        """Models that `like` has loaded are shared, where the settings allow."""
        self.settings = settings
        changed = {name for name, value in settings if like is None or value != getattr(like.settings, name)}
        self.models: IndexModels = like.models if like and not changed & IndexModels.SETTINGS else IndexModels(settings)
        self.backends: dict[str, Backend] = like.backends if like and not changed & _BACKEND_SETTINGS else {}
        self._parent = like if "home" not in changed else None
        self.paused: frozenset[str] = frozenset()  # SHA-256s of videos that are taken as far as they are indexed

    @cached_property
    def chats(self) -> "ChatModels":
        from vidence.models.chat import ChatModels

        return ChatModels(self.settings, self.backends)

    @cached_property
    def store(self) -> Store:
        return self._parent.store if self._parent else Store(self.settings.home)

    @cached_property
    def layers(self) -> Layers:
        return self._parent.layers if self._parent else Layers(self.store)

    @cached_property
    def indexer(self) -> Indexer:
        return Indexer(self.store, self.layers, self.models, self.settings)

    @property
    def catalog(self) -> Catalog:
        return Catalog(self.store)

    @property
    def answers(self) -> Answers:
        return Answers(self.store)

    def afresh(self) -> "Core":
        """With the same store and models. What it reads of the index is let go with it."""
        core = Core(self.settings, like=self)
        core.layers = Layers(self.store)
        return core

    def meter(self, on_step: OnStep | None = None, stop: threading.Event | None = None) -> Meter:
        """One run's meter, with the limits of the settings."""
        given = self.settings
        return Meter(Limits(given.max_calls, given.max_frames, given.max_cost, given.max_seconds), on_step, stop)

    def videos(self, meter: Meter) -> list[Video]:
        """The whole library."""
        videos = self.catalog.videos()
        return self.catalog.videos() if follow_renames(self.catalog, videos, meter) else videos

    def open(
        self, paths: Paths, meter: Meter, subtitles: Path | None = None, recorded_at: RecordedAt | None = None
    ) -> tuple[list[Indexed], dict[Path, InputError]]:
        """The videos that the paths name, and the files and folders among them that cannot be used."""
        named, catalog = path_list(paths), self.catalog
        files, failed = expand(named, catalog) if named else ([video.path for video in self.videos(meter)], {})
        if not (files or failed):
            raise MediaError("the library is empty: name a video, a sound file or a folder")
        if len(files) > 1 and subtitles:
            raise InputError("a subtitle file belongs to one video: name just that video")
        if recorded_at and files:
            recorded_at.require_fit(files)
        # What is missing comes last: by then it may have turned up under another name.
        missing = {file for file in files if not os.path.exists(file)}  # noqa: PTH110  (never raises)
        asked_for, videos = set(named), {}
        for file in sorted(files, key=missing.__contains__):
            if file not in missing or file in asked_for or catalog.find(file):
                with failing_alone(file, failed):
                    if file not in missing and not os.access(file, os.R_OK):  # it may have been indexed before
                        check_file(file, "a video or sound file")
                    videos[file] = catalog.add(file, meter)
        drop_replaced(self.store)  # only now, since what a file held before may have turned up among the others
        if recorded_at:
            recorded_at.apply(catalog, list(videos.values()), meter)
            videos = {file: catalog.find(file) or video for file, video in videos.items()}
        opened = []
        for file in filter(videos.__contains__, files):
            with failing_alone(file, failed):
                opened.append(self.indexer.open(videos[file], meter, subtitles))
        return opened, failed

    def clips(self, scope: Scope, meter: Meter) -> list[Clip]:
        return self.selected(scope, meter).clips

    def plan(self, clips: Sequence[Clip], stages: Sequence[Stage] | None = None) -> list[tuple[Indexed, list[Chunk]]]:
        spans: dict[Indexed, list[Span]] = {}
        for clip in clips:
            spans.setdefault(clip.indexed, []).append(clip.span)
        return [
            (indexed, [] if indexed.video.sha256 in self.paused else self.indexer.chunks(indexed, within, stages))
            for indexed, within in spans.items()
        ]

    def memory(
        self,
        scope: Scope,
        meter: Meter,
        stages: Sequence[Stage] | None = None,
        workers: Workers | None = None,
    ) -> "Memory":
        """The scope's memory, with whatever these stages (or all) still owe built first."""
        return self.indexed(self.selected(scope, meter), meter, stages, workers)

    def selected(self, scope: Scope, meter: Meter) -> "Memory":
        """The scope's memory as it stands."""
        opened, failed = self.open(scope.paths, meter)
        report(failed.values(), meter, fatal=not opened)
        clips, gaps = scope.select(opened, meter)
        memory = self.memory_of(clips)
        memory.gaps, memory.region, memory.skipped = gaps, scope.region, [str(path) for path in failed]
        return memory

    def indexed(
        self, memory: "Memory", meter: Meter, stages: Sequence[Stage] | None = None, workers: Workers | None = None
    ) -> "Memory":
        self._build(memory, meter, stages, workers)
        memory.prepare = lambda clips, stage: self._prepare(clips, stage, meter)
        return self._with_warnings(memory, meter)

    def heard(self, memory: "Memory", meter: Meter) -> "Memory":
        """With its speech indexed, and every other layer hidden."""
        self._build(memory, meter, ["speech"])
        only = {indexed: indexed.only_heard() for indexed in {clip.indexed for clip in memory.clips}}
        return self._with_warnings(memory.within([Clip(only[c.indexed], c.span) for c in memory.clips]), meter)

    def _build(
        self, memory: "Memory", meter: Meter, stages: Sequence[Stage] | None, workers: Workers | None = None
    ) -> None:
        """The files that fail leave the memory."""
        failed = self.indexer.build(self.plan(memory.clips, stages), meter, workers)
        memory.clips = [clip for clip in memory.clips if clip.indexed not in failed]
        memory.skipped += [str(indexed.video.path) for indexed in failed]
        report(failed.values(), meter, fatal=not memory.clips)

    def _with_warnings(self, memory: "Memory", meter: Meter) -> "Memory":
        warn_of(dict.fromkeys(clip.indexed for clip in memory.clips), meter)
        if held := [c.video for c in memory.clips if c.video.sha256 in self.paused and c.indexed.unread]:
            meter.warn(f"indexing of {some(held)} is paused, so this answer is only from what is indexed so far")
        return memory

    def _prepare(self, clips: Sequence[Clip], stage: Stage, meter: Meter) -> None:
        report(self.indexer.build(self.plan(clips, [stage]), meter).values(), meter, fatal=False)

    def memory_of(self, clips: Sequence[Clip]) -> "Memory":
        from vidence.search.memory import Memory
        from vidence.tracking.searching import by_tracks

        kept = Cache(self.store, (clip.video.id for clip in clips), self.settings.cache_scope, self.settings.cache)
        memory = Memory(clips, self.layers, self.models, kept)
        memory.by_tracks = by_tracks
        return memory

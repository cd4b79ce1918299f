"""The agent's tools over paths and times, for an interface whose client is a model."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from vidence.answering.check.coverage import coverage_of
from vidence.answering.tools.look import View, look
from vidence.answering.tools.read import Page, read
from vidence.answering.tools.search import Found, search
from vidence.answering.tools.tracks import Tracked, tracks
from vidence.base.meter import Meter, OnStep
from vidence.base.types import Coverage, Frame, Source, checked_text
from vidence.index.speech.subtitles import named_subtitles
from vidence.library import looking
from vidence.library.api import Library, core_of
from vidence.library.asking import thread_of
from vidence.library.scope import Scope
from vidence.models import hub


@dataclass(frozen=True)
class Searched:
    found: Found
    coverage: Coverage
    warnings: list[str]


class Toolbox:
    def __init__(self, library: Library, on_step: OnStep | None = None, stop: threading.Event | None = None) -> None:
        self._core, self._meter = core_of(library), Meter(on_step=on_step, stop=stop)

    def search(
        self,
        phrases: Sequence[str],
        scope: Scope,
        *,
        sources: Sequence[Source],
        top: int,
        offset: int,
        pictured: bool,
    ) -> Searched:
        phrases = [checked_text(phrase, "phrase") for phrase in phrases or [""]]
        with self._metering() as meter:
            memory = self._core.memory(scope, meter)
            found = search(memory, phrases, sources=sources, top=top, offset=offset, pictured=pictured)
        return Searched(found, coverage_of(memory), meter.warnings)

    def read(self, scope: Scope, sources: Sequence[Source], offset: int, tokens: int) -> Page:
        with self._metering() as meter:
            return read(self._core.memory(scope, meter), sources=sources, offset=offset, tokens=tokens)

    def tracks(self, scope: Scope, labels: Sequence[str], offset: int) -> Tracked:
        with self._metering() as meter:
            return tracks(self._core.memory(scope, meter), labels=labels, offset=offset)

    def look(self, path: Path, sampling: looking.Sampling, scope: Scope, text: bool, side: int) -> View:
        """At a stretch, as a sheet. `scope` gives the region. It needs no index."""
        clip = looking.unindexed(self._core, Scope([path], sampling.start, sampling.end), self._meter)
        count = sampling.count or looking.USUAL_COUNT
        memory = self._core.memory_of([clip])
        return look(memory, clip, count=count, region=scope.region, text=text, side=side)

    def frames(
        self, path: Path, sampling: looking.Sampling, scope: Scope, text: bool
    ) -> tuple[list[float], Iterator[tuple[float, Frame]]]:
        """The times asked for, and as `Library.frames` but one at a time and in time order."""
        media, times = looking.planned(self._core, path, sampling)
        return times, looking.frames_by_time(self._core, media, times, scope, text, None)

    def files_behind(self, answer_id: str) -> list[list[Path]]:
        """What each answer of its thread was asked of, oldest first."""
        return [[*map(Path, answer.sources)] for answer in thread_of(self._core, answer_id)]

    def named_subtitles(self, path: Path) -> Path | None:
        """The file that was once given as this video's speech, and is read again when it changes."""
        video = self._core.catalog.find(path)
        return named_subtitles(self._core.store, video) if video else None

    @contextmanager
    def _metering(self) -> Iterator[Meter]:
        with hub.reporting_to(self._meter):
            yield self._meter

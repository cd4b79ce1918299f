"""Build what is missing of an index: plan the chunks, have them worked, and commit each as it ends."""

import itertools
import threading
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from vidence.base.errors import InputError, LimitReached
from vidence.base.meter import Meter
from vidence.base.settings import Settings
from vidence.base.times import format_span
from vidence.base.types import VideoInfo
from vidence.index.chunk import Chunk, Outcome, outcome_of
from vidence.index.kind import IndexModels
from vidence.index.layers import LAYERS, recipes
from vidence.index.review import reviewed
from vidence.index.screen_text.unread import read_again_if_fetched, why_unread
from vidence.index.speech.subtitles import Subtitled, Subtitles
from vidence.media import chunks as chunk_spans
from vidence.media import hearing
from vidence.media.recorded import why_undated
from vidence.spans import Span, merge, subtract
from vidence.store import growth
from vidence.store.catalog import Video
from vidence.store.database import Removed, Store
from vidence.store.layers import Layer, Layers, Stage

CHUNK_SECONDS = 60.0

# Makes chunks in any order and gives each back with its outcome. It takes them only as fast as it starts them.
Workers = Callable[[Iterable[Chunk]], Generator[tuple[Chunk, Outcome], None, None]]


class Withdrawn(InputError):
    """The user removed a video while a run was at work on it. That is no failure of the run."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} was removed from the library meanwhile, and is left out")


@dataclass(eq=False)
class Indexed:
    """A video with the layers that the present settings ask for."""

    video: Video
    recipes: dict[Stage, str]
    layers: dict[Stage, Layer] = field(default_factory=dict)
    subtitles: Subtitles = field(default_factory=Subtitles)
    outgrown: dict[Stage, list[Span]] = field(default_factory=dict)  # made when the file ended there
    is_only_heard: bool = False

    @property
    def whole(self) -> Span:
        return Span(0, self.video.media.duration)

    def only_heard(self) -> "Indexed":
        """As if it were a sound file, whatever else has been indexed."""
        recipes = {stage: recipe for stage, recipe in self.recipes.items() if LAYERS[stage].source == "speech"}
        layers = {stage: layer for stage, layer in self.layers.items() if stage in recipes}
        return replace(self, recipes=recipes, layers=layers, is_only_heard=True)

    def missing(self, stage: Stage, span: Span) -> list[Span]:
        done = self.layers[stage].done if stage in self.layers else ()
        if stage in self.outgrown:
            return merge([*subtract(span, done), *(stale.within(span) for stale in self.outgrown[stage])])
        if done and done[0].start <= span.start and span.end <= done[0].end:  # as it nearly always is
            return []
        return subtract(span, done)

    @property
    def unread(self) -> list[Span]:
        """What some stage has not reached. Speech can be searched without its voices."""
        needed = (stage for stage in self.recipes if stage != "voices" and not LAYERS[stage].on_demand)
        return merge(hole for stage in needed for hole in self.missing(stage, self.whole))

    @property
    def unreadable(self) -> list[Span]:
        lost = [hole for layer in self.layers.values() for hole in layer.unreadable]
        return merge([*self.video.media.unreadable, *lost])

    @property
    def unread_text(self) -> list[Span]:
        """Where there is writing on screen that could not be read."""
        layer = self.layers.get("screen_text")
        return merge(Span(text.start, text.end) for text in layer.unread_text) if layer else []

    @property
    def warnings(self) -> list[str]:
        video, media = self.video, self.video.media
        warnings = [*media.warnings, *self.subtitles.warnings]
        known = [hole.padded(1) for hole in media.unreadable]  # the probe has warned of these, give or take a frame
        if damaged := [part for hole in self.unreadable for part in subtract(hole, known)]:
            listed = ", ".join(format_span(hole.start, hole.end) for hole in damaged[:5])
            warnings.append(f"it is damaged: {listed}{' and more' if len(damaged) > 5 else ''} cannot be read")
        if self.unread_text:
            warnings.append(why_unread(self.layers["screen_text"].unread_text))
        if not media.recorded_at and (doubt := why_undated(video.path)):
            warnings.append(doubt)
        if video.missing:
            warnings.append("the file is missing: it can be searched, but its frames cannot be looked at")
        return warnings

    def info(self) -> VideoInfo:
        video, media = self.video, self.video.media
        return VideoInfo(
            video.name,
            media.duration,
            complete=not self.unread,
            warnings=self.warnings,
            sha256=video.sha256,
            missing=video.missing,
            has_picture=media.has_picture,
            has_sound=media.has_sound,
            unreadable=self.unreadable,
            recorded_at=media.recorded_at,
        )


class Indexer:
    def __init__(self, store: Store, layers: Layers, models: IndexModels, settings: Settings) -> None:
        self._store, self._layers, self._models, self._settings = store, layers, models, settings
        self._subtitled = Subtitled(store, layers, settings)

    def peek(self, video: Video) -> Indexed:
        """As it stands in the store; nothing is read or written."""
        subtitles = self._subtitled.last_used(video) if self._settings.use_subtitles else Subtitles()
        return self._indexed(self._heard(video), subtitles)

    def open(self, video: Video, meter: Meter, subtitles: Path | None = None) -> Indexed:
        """With its subtitles read."""
        video = self._heard(reviewed(video, self._store, self._layers, self._models.reader, meter))
        read_again_if_fetched(video, self._store, self._layers, self._models.reader)
        wanted = self._settings.use_subtitles or subtitles
        return self._indexed(video, self._subtitled.of(video, subtitles, meter) if wanted else Subtitles())

    def _heard(self, video: Video) -> Video:
        media = hearing(video.media, self._settings.sound_tracks)
        return video if media is video.media else replace(video, media=media)

    def _indexed(self, video: Video, subtitles: Subtitles) -> Indexed:
        indexed = Indexed(video, recipes(video.media, self._settings), subtitles=subtitles)
        if subtitles.recipe:
            indexed.recipes["speech"] = subtitles.recipe
            indexed.recipes.pop("voices", None)
        self._refresh(indexed)
        return indexed

    def _refresh(self, indexed: Indexed) -> None:
        for (stage, recipe), layer in reversed(self._layers.of(indexed.video.id).items()):
            # The newest captions are used if there are any, and are never missing.
            captions = stage == "captions" and recipe.endswith(f" {self._settings.text_embedder}")
            if captions or indexed.recipes.get(stage) == recipe:
                indexed.layers[stage] = layer
        stale = growth.outgrown(self._store, indexed.video.id)
        indexed.outgrown = {
            stage: spans
            for stage, layer in indexed.layers.items()
            if (spans := [span for number, span in stale if number == layer.id])
        }

    def chunks(self, indexed: Indexed, within: Sequence[Span], stages: Sequence[Stage] | None = None) -> list[Chunk]:
        subtitles = indexed.subtitles
        if stages is None:
            stages = [stage for stage, layer in LAYERS.items() if not layer.on_demand]
        elif "speech" in stages:
            stages = [*stages, "voices"]
        wanted = [s for s in indexed.recipes if not indexed.video.missing and s in stages]
        if subtitles.cues and "speech" not in wanted:  # they need no decoding, and every strategy reads them
            wanted.append("speech")
        if not any(indexed.missing(stage, indexed.whole) for stage in wanted):
            return []
        # Speech near an edge may belong to the chunk before.
        reached = [Span(min(asked.start - 10, subtitles.reach(asked.start)), asked.end) for asked in within]
        holes: dict[Span, list[Stage]] = {}  # each a whole span of the plan, unless that moved as the file grew
        for span in chunk_spans(indexed.video.media, CHUNK_SECONDS):
            for stage in wanted if any(span.overlap(asked) for asked in reached) else ():
                for hole in indexed.missing(stage, span):
                    holes.setdefault(hole, []).append(stage)
        return [
            Chunk(indexed.video.media, span, tuple(missing), subtitles.starting_in(span) if subtitles.recipe else None)
            for span, missing in holes.items()
        ]

    def build(
        self, plan: Sequence[tuple[Indexed, list[Chunk]]], meter: Meter, workers: Workers | None = None
    ) -> dict[Indexed, InputError]:
        """Make the chunks. A file that fails does so alone, and is returned with its error."""
        by_content = {indexed.video.id: (indexed, chunks) for indexed, chunks in plan if chunks}  # copies share work
        owners = {indexed.video.path: indexed for indexed, _ in by_content.values()}
        chunks = [chunk for _, chunks in by_content.values() for chunk in chunks]
        failed: dict[Indexed, InputError] = {}
        if not chunks:
            return failed
        label = f"Indexing {chunks[0].media.path.name if len(owners) == 1 else f'{len(owners)} files'}"
        done, total = 0.0, sum(chunk.span.seconds for chunk in chunks)
        meter.progress(label, 0, total, task="index")
        waiting = (chunk for chunk in chunks if owners[chunk.media.path] not in failed)
        with closing((workers or self._threads(meter))(waiting)) as outcomes:
            for chunk, outcome in outcomes:
                indexed = owners[chunk.media.path]
                try:
                    if not indexed.video.missing:
                        indexed.video.require_unchanged()  # or the rows would be filed under another content
                    if isinstance(outcome, InputError):
                        raise outcome
                    made = [(stage, indexed.recipes[stage], rows) for stage, rows in outcome.items()]
                    video = indexed.video
                    growth.commit(self._store, self._layers, video.id, video.sha256, video.media, chunk.span, made)
                except InputError as error:
                    failed.setdefault(indexed, error)
                except Removed:
                    failed.setdefault(indexed, Withdrawn(indexed.video.path))
                done += chunk.span.seconds
                meter.progress(label, min(done, total), total, task="index")
                meter.raise_if_stopped()
        meter.progress(label, total, total, task="index")
        for indexed, _ in plan:
            if indexed.video.id in by_content:
                self._refresh(indexed)
                if error_of_copy := failed.get(by_content[indexed.video.id][0]):
                    failed[indexed] = error_of_copy
        return failed

    def _threads(self, meter: Meter) -> Workers:
        """One chunk for each core. Decoding and the models all let go of the interpreter's lock."""
        abandoned = threading.Event()

        def raise_if_stopped() -> None:
            meter.raise_if_stopped()
            if abandoned.is_set():
                raise LimitReached("stopped")

        def work(chunk: Chunk) -> tuple[Chunk, Outcome]:
            return chunk, outcome_of(chunk, self._models, raise_if_stopped)

        def run(chunks: Iterable[Chunk]) -> Generator[tuple[Chunk, Outcome], None, None]:
            waiting, count = iter(chunks), self._settings.threads
            pool = ThreadPoolExecutor(count)
            running: set[Future[tuple[Chunk, Outcome]]] = set()
            try:
                while running := running | {
                    pool.submit(work, chunk) for chunk in itertools.islice(waiting, count + 1 - len(running))
                }:
                    finished, running = wait(running, return_when=FIRST_COMPLETED)
                    yield from (future.result() for future in finished)
            finally:
                abandoned.set()
                pool.shutdown(wait=False, cancel_futures=True)

        return run

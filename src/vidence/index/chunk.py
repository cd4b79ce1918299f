"""A chunk of the index, as a pure function of file, time and settings. Threads and Ray run the same one."""

from collections.abc import Callable
from dataclasses import dataclass

from vidence.base.errors import InputError, MediaError, VidenceError
from vidence.base.times import format_span
from vidence.base.types import Cue
from vidence.index.kind import IndexModels, Job
from vidence.index.layers import LAYERS
from vidence.media import Media, scan
from vidence.spans import Span
from vidence.store.layers import Rows, Stage

_GLIMPSE_STEP = 0.25
_GRAY_SIDE = 160
_CONTEXT_SECONDS = 2.0


@dataclass(frozen=True)
class Chunk:
    media: Media
    span: Span
    stages: tuple[Stage, ...]
    subtitles: tuple[Cue, ...] | None = None  # its speech, where that need not be heard

    def failure(self, cause: str) -> MediaError:
        where = format_span(self.span.start, self.span.end)
        return MediaError(f"cannot index {where} of {self.media.path} ({cause}): run the command again to retry it")


Outcome = dict[Stage, Rows] | InputError


def outcome_of(chunk: Chunk, models: IndexModels, raise_if_stopped: Callable[[], None] = lambda: None) -> Outcome:
    """The chunk's rows, or why its file cannot be indexed. Only what would fail every file is raised."""
    try:
        with models.cores.making_a_chunk():
            return index_chunk(chunk, models, raise_if_stopped)
    except InputError as error:
        return error
    except VidenceError:
        raise
    except Exception as error:  # a night's run must outlive one strange file
        failure = chunk.failure(f"{type(error).__name__}: {' '.join(str(error).split())[:200]}")
        failure.__cause__ = error
        return failure


def index_chunk(
    chunk: Chunk, models: IndexModels, raise_if_stopped: Callable[[], None] = lambda: None
) -> dict[Stage, Rows]:
    made: dict[Stage, Rows] = {}
    layers = [LAYERS[stage] for stage in chunk.stages]
    job = Job(models, chunk.media, chunk.span, raise_if_stopped)
    if watchers := {layer.stage: layer.watch(job) for layer in layers if layer.watch}:
        damage: list[Span] = []
        width, height = chunk.media.width or 1, chunk.media.height or 1
        size = _GRAY_SIDE, min(max(round(_GRAY_SIDE * height / width), 16), 4 * _GRAY_SIDE)
        for glimpse in scan(chunk.media, chunk.span.padded(_CONTEXT_SECONDS), _GLIMPSE_STEP, damage):
            raise_if_stopped()
            gray = glimpse.gray(*size)
            for watcher in watchers.values():
                watcher.see(glimpse, gray)
        damage = [hole.within(chunk.span) for hole in damage]
        made = {stage: watcher.rows(damage) for stage, watcher in watchers.items()}
    for layer in layers:
        if layer.stage == "speech" and chunk.subtitles is not None:
            made["speech"] = Rows.of_cues(chunk.subtitles, models.sentences)
        elif layer.make:
            raise_if_stopped()
            made[layer.stage] = layer.make(models, chunk.media, chunk.span)
    return made

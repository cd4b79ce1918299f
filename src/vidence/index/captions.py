"""Captions at any grain. Each is made when first needed, and kept by the video's content, model and prompt."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass

from vidence.base.errors import BadReply
from vidence.base.prompts import Prompts
from vidence.base.types import Cue, Estimate
from vidence.media import frames_at
from vidence.models.backend import Part
from vidence.models.chat import Chat, Footage, timed
from vidence.models.embedders import TextEmbedder
from vidence.models.replies import Unusable
from vidence.spans import Span, subtract
from vidence.store.catalog import Video
from vidence.store.layers import Layers, Rows

prompts = Prompts(__file__)

FRAME_SIDE = 768
SLOW_SECONDS = 600
_CHUNK_SECONDS = 60


@dataclass(frozen=True)
class Grain:
    seconds: float
    fps: float

    def cells(self, span: Span) -> list[Span]:
        """The grid is fixed to the start of the video, so that any scope reuses the same captions."""
        whole = Span(math.floor(span.start / self.seconds) * self.seconds, span.end)
        cells = [cell.within(span) for cell in whole.split(self.seconds)]
        return [cell for cell in cells if cell.seconds >= 0.5] or [span]


CLIPS = Grain(5, 2)  # Deep Video Discovery's, and the one that `index --captions` makes ahead


class Captioner:
    def __init__(self, chat: Chat, most_frames: int | None = None, most_words: int | None = None) -> None:
        self.chat, self._most_words = chat, most_words
        self.most_frames = min(chat.max_images, most_frames or chat.max_images)
        self.failures = 0  # gaps that a later run may fill, unlike refusals

    @property
    def typical_tokens(self) -> int:
        return (self._most_words or 120) if self.chat.profile.describes else 35

    def caption(self, video: Video, span: Span, fps: float, instruction: str = "") -> str:
        """What the span shows. A clip that the model refuses, or that has no picture, gives nothing."""
        media = video.media
        if video.missing or not media.has_picture or any(span.within(lost) == span for lost in media.unreadable):
            return ""
        times = [round(time, 3) for time in span.spread(self.frames(span, fps))]

        def decode() -> Sequence[Part]:
            frames = frames_at(media, times, FRAME_SIDE)
            return timed(frames) if self.chat.profile.describes else frames  # a small one takes labels for screen text

        footage = Footage(f"{video.sha256} {FRAME_SIDE}", times, decode)
        if not self.chat.profile.describes:
            prompt, tokens = prompts("brief", instruction=instruction), 40
        else:
            words = self._most_words or min(250, 40 + 5 * len(times))
            prompt, tokens = prompts("caption", frames=len(times), words=words, instruction=instruction), words * 3
        try:
            return " ".join(self.chat.describe(footage, prompt, tokens).split())
        except BadReply as error:
            self.failures += isinstance(error, Unusable) and error.fault in ("failed", "too long")
            self.chat.meter.warn(f"some clips have no caption: {error}")
            return ""

    def frames(self, span: Span, fps: float) -> int:
        return max(1, round(min(span.seconds * fps, self.most_frames)))

    def estimate(self, spans: Sequence[Span], fps: float) -> Estimate:
        calls, frames = len(spans), sum(self.frames(span, fps) for span in spans)
        prompt_tokens = 120 if self.chat.profile.describes else 20
        return self.chat.estimate(calls, frames, calls * prompt_tokens + frames * 10, calls * self.typical_tokens)


class CaptionsAhead:
    """Captions of every clip, with no question in mind. They are part of the index, and join its search."""

    def __init__(self, chat: Chat, layers: Layers, embedder: TextEmbedder) -> None:
        self._captioner, self._layers, self._embedder = Captioner(chat), layers, embedder
        prompt = prompts("brief", instruction="") + prompts("caption", frames=2, words=1, instruction="")
        version = hashlib.sha256(f"{prompt} {CLIPS} {FRAME_SIDE}".encode()).hexdigest()[:12]
        self.recipe = f"{chat.identity} {self._captioner.most_frames} {version} {embedder.name}"

    def estimate(self, video: Video) -> Estimate:
        return self._captioner.estimate([c for span in self._missing(video) for c in CLIPS.cells(span)], CLIPS.fps)

    def make(self, video: Video) -> None:
        """Caption what is still missing, committing a minute at a time."""
        captioner, meter, missing = self._captioner, self._captioner.chat.meter, self._missing(video)
        if (seconds := self.estimate(video).seconds or 0) > SLOW_SECONDS:
            meter.warn(
                f"captioning {video.path.name} will take about {spoken_duration(seconds)} with this model: without"
                " --captions, a strategy captions only the stretches that the index suggests"
            )
        for done, span in enumerate(missing):
            meter.progress(f"Captioning {video.path.name}", done, len(missing))
            clips, failures = CLIPS.cells(span), captioner.failures
            texts = captioner.chat.map(lambda clip: captioner.caption(video, clip, CLIPS.fps), clips)
            cues = [Cue(clip.start, clip.end, text) for clip, text in zip(clips, texts, strict=True) if text]
            if captioner.failures == failures:
                self._layers.commit(video.id, span, [("captions", self.recipe, Rows.of_cues(cues, self._embedder))])
            meter.progress(f"Captioning {video.path.name}", done + 1, len(missing))

    def _missing(self, video: Video) -> list[Span]:
        if video.missing or not video.media.has_picture:
            return []
        layer = self._layers.find(video.id, "captions", self.recipe)
        chunks = Span(0, video.media.duration).split(_CHUNK_SECONDS)
        return [chunk for chunk in chunks if subtract(chunk, layer.done if layer else ())]


def spoken_duration(seconds: float) -> str:
    return f"{seconds / 3600:.1f} hours" if seconds > 5400 else f"{math.ceil(seconds / 60)} minutes"

"""The screen-text layer."""

import numpy as np
from numpy.typing import NDArray

from vidence.base.settings import Settings
from vidence.index.kind import Job, LayerKind
from vidence.media import Glimpse, Media
from vidence.spans import Span
from vidence.store.layers import Rows


class _Watcher:
    def __init__(self, job: Job) -> None:
        from vidence.index.screen_text.tracker import ScreenText

        self._text, self._embedder = ScreenText(job.models.reader, job.span), job.models.sentences

    def see(self, glimpse: Glimpse, gray: NDArray[np.uint8]) -> None:
        self._text.see(glimpse, gray)

    def rows(self, unreadable: list[Span]) -> Rows:
        rows = Rows.of_cues(self._text.finish(), self._embedder, unreadable)
        rows.unread_text = self._text.unread
        return rows


def _recipe(media: Media, settings: Settings) -> str | None:
    wanted = media.has_picture and settings.ocr.lower() != "none"
    return f"1 {settings.ocr} {settings.text_embedder}" if wanted else None


LAYER = LayerKind(
    "screen_text",
    source="screen_text",
    holds="lines",
    recipe=_recipe,
    watch=_Watcher,
    label="Screen text, read by OCR,",
)

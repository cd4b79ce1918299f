"""The speech layer."""

from vidence.base.settings import Settings
from vidence.index.kind import IndexModels, LayerKind
from vidence.media import Media
from vidence.spans import Span
from vidence.store.growth import FarRows
from vidence.store.layers import Rows


def _recipe(media: Media, settings: Settings) -> str | None:
    wanted = media.has_sound and settings.listener.lower() != "none"
    return f"1 {settings.listener} {settings.language or 'any'} {settings.text_embedder}" if wanted else None


def _make(models: IndexModels, media: Media, span: Span) -> Rows:
    from vidence.index.speech.transcribing import transcribe

    unreadable: list[Span] = []
    around: list[Span] = []
    cues = transcribe(media, span, models.recogniser, unreadable, around, models.cores)
    rows = Rows.of_cues(cues, models.sentences, unreadable)
    return FarRows(**vars(rows), read_until=around[0].end) if around else rows


LAYER = LayerKind("speech", source="speech", holds="lines", recipe=_recipe, make=_make, label="Said")

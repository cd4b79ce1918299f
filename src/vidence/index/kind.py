"""What a layer of the index declares about itself, and the models that layers are made with."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from vidence.base.settings import Settings
from vidence.base.types import Source
from vidence.index.cores import Cores
from vidence.media import Glimpse, Media
from vidence.models.detector import Detector
from vidence.models.embedders import PictureEmbedder, TextEmbedder
from vidence.models.recogniser import Recogniser
from vidence.models.speaker_embedder import SpeakerEmbedder
from vidence.models.specialists import Entailer, Extractor, Reranker, TokenEncoder
from vidence.models.text_reader import TextReader
from vidence.spans import Span
from vidence.store.layers import Rows, Stage


class IndexModels:
    """The models that make the index and read it. Each loads when first used."""

    SETTINGS = frozenset(
        {"embedder", "listener", "language", "text_embedder", "ocr", "device", "precision", "threads"}
        | {"reranker", "extractor", "extractor_languages", "entailer", "speaker_embedder", "detector"}
    )

    def __init__(self, settings: Settings) -> None:
        self.cores = Cores(settings.threads)
        self.pictures, self.sentences = PictureEmbedder(settings), TextEmbedder(settings)
        self.recogniser, self.reader = Recogniser(settings), TextReader(settings)
        self.reranker, self.entailer = Reranker(settings.reranker, settings), Entailer(settings.entailer, settings)
        self.extractor, self.tokens = Extractor(settings.extractor, settings), TokenEncoder()
        self.speakers, self.detector = SpeakerEmbedder(settings), Detector(settings)


@dataclass(frozen=True)
class Job:
    """What a watcher is given for one chunk."""

    models: IndexModels
    media: Media
    span: Span
    raise_if_stopped: Callable[[], None]


class Watcher(Protocol):
    """Makes a chunk's rows from its frames, which are decoded once for all the layers that watch them."""

    def see(self, glimpse: Glimpse, gray: NDArray[np.uint8]) -> None: ...

    def rows(self, unreadable: list[Span]) -> Rows: ...


@dataclass(frozen=True)
class LayerKind:
    stage: Stage
    source: Source  # what a hit in it is called
    holds: Literal["pictures", "lines", "voices", "tracks"]  # which decides how it is searched; voices are not
    # All that decides its rows, led by the number of its edition; None where a file needs no such layer.
    recipe: Callable[[Media, Settings], str | None]
    watch: Callable[[Job], Watcher] | None = None  # either a chunk is made from the shared frames,
    make: Callable[[IndexModels, Media, Span], Rows] | None = None  # or it reads the file itself
    label: str = ""  # what a model is told that one of its lines is; with none, its lines are not evidence
    on_demand: bool = False  # made only where it is asked for by name

"""What a watch needs of the library that starts it."""

import threading
from collections.abc import Sequence
from typing import Protocol

from vidence.base.meter import Meter, OnStep
from vidence.base.settings import Settings
from vidence.index.clips import Clip
from vidence.index.indexer import Indexer
from vidence.models.chat import ChatModels
from vidence.search.memory import Memory
from vidence.store.answers import Answers
from vidence.store.catalog import Catalog
from vidence.store.database import Store
from vidence.store.layers import Layers


class Engine(Protocol):
    settings: Settings

    @property
    def chats(self) -> ChatModels: ...

    @property
    def store(self) -> Store: ...

    @property
    def layers(self) -> Layers: ...

    @property
    def indexer(self) -> Indexer: ...

    @property
    def catalog(self) -> Catalog: ...

    @property
    def answers(self) -> Answers: ...

    def afresh(self) -> "Engine": ...

    def meter(self, on_step: OnStep | None, stop: threading.Event | None) -> Meter: ...

    def memory_of(self, clips: Sequence[Clip]) -> Memory: ...

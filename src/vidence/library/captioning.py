"""Captions made ahead, and outlines."""

from vidence.library.core import Core
from vidence.memory.clips import Clip
from vidence.memory.recall import Memory
from vidence.meter import Meter
from vidence.types import Chapter, Estimate


def caption_ahead(core: Core, clips: list[Clip], meter: Meter) -> None:
    raise NotImplementedError


def estimate_ahead(core: Core, clips: list[Clip]) -> Estimate:
    raise NotImplementedError


def outline_of(core: Core, memory: Memory, meter: Meter) -> list[Chapter]:
    raise NotImplementedError

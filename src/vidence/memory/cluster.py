"""Index chunks on a Ray cluster."""

from vidence.memory.indexer import Workers
from vidence.meter import Meter
from vidence.settings import Settings


def ray_workers(address: str, settings: Settings, meter: Meter) -> Workers:
    raise NotImplementedError

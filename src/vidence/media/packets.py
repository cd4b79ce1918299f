"""Timed packets, read on past damage, from a place that is sure to be early enough."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import av
from av.container import InputContainer
from av.packet import Packet
from av.stream import Stream

from vidence.media.container import kind_of

_MOST_ERRORS_IN_A_ROW = 1000
_STRAY_SECONDS = 5.0  # a lone timestamp this far from both its neighbours is a flipped bit
_HOLE_SECONDS = 0.2
_HOLE_BYTES = 2048


@dataclass(slots=True)
class Timed:
    packet: "Packet[Any]"
    track: int
    due: float  # when it is decoded; these rise through a track
    time: float  # when it is shown or heard
    end: float
    lost_from: float | None = None  # set where the track's data between then and now is missing
    restarts: bool = False  # set on a keyframe where the packets before it were left out on purpose


def read_packets(container: InputContainer, tracks: Sequence[Stream], shift: float) -> Iterator[Timed]:
    """The tracks' packets from the current position on, with `shift` added to their timestamps."""
    last: dict[int, float] = {}
    doubted: dict[int, Timed] = {}
    for item in _demux(container, tracks, shift):
        before = last.get(item.track, item.due)
        if jumped := doubted.pop(item.track, None):
            if not 0 <= item.due - before < _STRAY_SECONDS:
                before = last[item.track] = jumped.due
                yield jumped
            else:
                item.lost_from = before
        if abs(item.due - before) > _STRAY_SECONDS:
            doubted[item.track] = item
        else:
            last[item.track] = item.due
            yield item
    yield from doubted.values()


def _demux(container: InputContainer, tracks: Sequence[Stream], shift: float) -> Iterator[Timed]:
    ticks = {track.index: float(track.time_base or 0) for track in tracks}
    # Demuxers without a table of samples step over ruined bytes in silence.
    watch_bytes = kind_of(container) != "mov"
    last: dict[int, Timed] = {}
    holed: set[int] = set()
    reached = None
    for packet in _packets_or_none(container):
        if packet is None:
            holed.update(ticks)
            continue
        position, index = packet.pos, packet.stream_index
        if watch_bytes and position is not None:
            if reached is not None and position - reached > _HOLE_BYTES:
                holed.update(ticks)
            reached = max(reached or 0, position + packet.size + packet.size // 16)
        if index not in ticks:
            continue
        tick, before, pts, dts = ticks[index], last.get(index), packet.pts, packet.dts
        if pts is None and dts is None:
            due = time = before.end if before else shift
        else:
            due = (dts if dts is not None else pts or 0) * tick + shift
            time = due if pts is None else pts * tick + shift
        item = last[index] = Timed(packet, index, due, time, time + (packet.duration or 0) * tick)
        if index in holed:
            holed.remove(index)
            if before and due - before.due > _HOLE_SECONDS + 2 * (before.end - before.time):
                item.lost_from = before.due
        yield item


def _packets_or_none(container: InputContainer) -> "Iterator[Packet[Any] | None]":
    """Every packet that holds data, and None wherever the demuxer stumbled."""
    errors = 0
    while errors < _MOST_ERRORS_IN_A_ROW:
        try:
            for packet in container.demux():
                if packet.size:
                    errors = 0
                    yield packet
            return
        except IndexError:  # PyAV's way to end a file in which a new track turned up midway
            return
        except av.FFmpegError:
            errors += 1
            yield None


def seek(container: InputContainer, timestamp: float, track: Stream | None) -> bool:
    """Go to about this raw timestamp. Many containers land after it, so callers check."""
    tick = track.time_base if track and track.time_base else 1 / av.time_base
    try:
        container.seek(int(timestamp / tick), stream=track)
    except av.FFmpegError:
        return False
    return True


def ever_earlier(time: float, floor: float) -> Iterator[float]:
    """`time`, then ever longer steps back from it, while they stay above the floor."""
    return itertools.takewhile(lambda t: t > floor, (time - (2**n - 1) for n in itertools.count()))

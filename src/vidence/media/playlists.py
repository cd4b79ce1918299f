"""A local HLS playlist, read as the one file that its segments make. Nothing else that it names is opened."""

import io
import os
from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple
from urllib.parse import unquote

from vidence.base import limits
from vidence.base.errors import MediaError
from vidence.base.paths import status_of

_MOST_REPLAYS = 4  # an advertisement may come again


class Piece(NamedTuple):
    file: Path
    first_byte: int
    size: int


@dataclass(frozen=True)
class Playlist:
    pieces: tuple[Piece, ...]
    is_finished: bool


def is_playlist(path: Path) -> bool:
    return path.suffix.lower() == ".m3u8"


def open_recording(path: Path, first_byte: int = 0, end_byte: int | None = None) -> BinaryIO:
    """A file's bytes, or those of a playlist's segments. Only a playlist takes a range."""
    if not is_playlist(path):
        return path.open("rb")
    return io.BufferedReader(_Joined(path, read_playlist(path).pieces, first_byte, end_byte))


def recording_status(path: Path) -> os.stat_result | None:
    """A playlist is as large as its segments."""
    if (status := status_of(path)) and is_playlist(path):
        with suppress(MediaError):  # opening it will say why
            size = sum(piece.size for piece in read_playlist(path).pieces)
            times = {name: getattr(status, name) for name in ("st_mtime", "st_mtime_ns", "st_ctime", "st_ctime_ns")}
            return os.stat_result((*status[:6], size, *status[7:]), times)
    return status


def read_playlist(path: Path) -> Playlist:
    try:
        status = path.stat()
        if not path.is_file() or status.st_size > limits.PLAYLIST_BYTES:
            raise MediaError(f"{path} is no playlist of up to {limits.PLAYLIST_BYTES // 10**6} MB: split it")
        return _read(path, status.st_size, status.st_mtime_ns, path.parent.stat().st_mtime_ns)
    except OSError as error:
        raise MediaError(f"{path} cannot be read: {error.strerror}") from None


@lru_cache(maxsize=256)
def _read(path: Path, *_state: int) -> Playlist:
    import m3u8

    try:
        parsed = m3u8.loads(path.read_text("utf-8-sig", errors="replace"))
        pieces = _pieces(path, parsed)
    except (ValueError, LookupError, TypeError, AttributeError, m3u8.ParseError):
        raise MediaError(f"{path} is not a valid HLS playlist: save it again, or name its segments") from None
    if sum(piece.size for piece in pieces) > _MOST_REPLAYS * sum(f.stat().st_size for f in {p.file for p in pieces}):
        raise MediaError(f"{path} is a playlist that repeats its segments over and over: name them instead")
    return Playlist(tuple(pieces), bool(parsed.is_endlist))


def _pieces(path: Path, parsed: Any) -> list[Piece]:
    if parsed.is_variant:
        raise MediaError(f"{path} is a playlist of other playlists: name the one that lists the segments")
    if not parsed.segments or parsed.target_duration is None:
        raise MediaError(f"{path} is a playlist with no HLS segments: name the video files themselves")
    if any(key and key.method != "NONE" for key in parsed.keys):
        raise MediaError(f"{path} is a playlist of encrypted segments: save it as one file first")
    headers = {(s.init_section.uri, s.init_section.byterange) for s in parsed.segments if s.init_section}
    if len(headers) > 1:
        raise MediaError(f"{path} is a playlist that joins several recordings: save it as one file first")
    pieces: list[Piece] = []
    for uri, byte_range in [*headers, *((s.uri, s.byterange) for s in parsed.segments if not s.gap_tag)]:
        file = _beside(path, uri)
        first, size = 0, file.stat().st_size
        if byte_range:
            length, _, offset = byte_range.partition("@")
            first = int(offset) if offset else pieces[-1].first_byte + pieces[-1].size
            if not 0 <= first <= first + int(length) <= size:
                raise MediaError(f"{path} is a playlist whose {file.name} is cut short: copy it again")
            size = int(length)
        pieces.append(Piece(file, first, size))
    return pieces


def _beside(path: Path, uri: str) -> Path:
    folder = Path(os.path.realpath(path.parent))
    for name in (uri, unquote(uri.partition("?")[0])):
        name = name.removeprefix("./").removeprefix(".\\")
        is_bare = not set(name) & set("/\\\0")
        if is_bare and os.path.isfile(file := Path(os.path.realpath(folder / name))) and file.parent == folder:  # noqa: PTH113
            return file
    fix = "put every segment in its folder, and list each by its name alone"
    raise MediaError(f"{path} is a playlist that names {uri[:100]!r}, which does not lie beside it: {fix}")


class _Joined(io.RawIOBase):
    def __init__(self, path: Path, pieces: Sequence[Piece], first_byte: int, end_byte: int | None) -> None:
        self._path, self._pieces = path, pieces
        self._starts = list(accumulate((piece.size for piece in pieces), initial=0))
        self._first = self._place = first_byte
        self._end = min(end_byte or self._starts[-1], self._starts[-1])

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        self._place = max(self._first, offset + (self._first, self._place, self._end)[whence])
        return self._place - self._first

    def readinto(self, buffer: Any, /) -> int:
        if self._place >= self._end:
            return 0
        number = bisect_right(self._starts, self._place) - 1
        piece, stop = self._pieces[number], min(self._starts[number + 1], self._end)
        try:
            with piece.file.open("rb") as file:
                file.seek(piece.first_byte + self._place - self._starts[number])
                count = file.readinto(memoryview(buffer)[: stop - self._place])
        except OSError as error:
            raise MediaError(f"{piece.file.name} of {self._path} cannot be read: {error.strerror}") from None
        self._place += count
        return count

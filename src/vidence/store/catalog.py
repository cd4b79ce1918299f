"""Which videos the library holds, and where their files are. A video is its content; a path is a hint."""

import os
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from vidence.base.errors import MediaError
from vidence.base.meter import Meter
from vidence.media import Media
from vidence.media.container import is_unchanged
from vidence.media.playlists import recording_status
from vidence.store import growth, storage
from vidence.store.contents import Contents, contents_of, digest_of
from vidence.store.database import Store
from vidence.store.records import adapter

_MOST_READINGS = 5
_SELECT = "SELECT id, sha256, recorded_at, path, size, modified_ns, media FROM files JOIN videos ON video = id"
_HELD = "SELECT id, coalesce(path, last_path) FROM videos LEFT JOIN files ON video = id"
NOTE_VERSIONS = (
    "INSERT INTO file_versions SELECT NULL, video, path, json_extract(media, '$.duration'),"
    " coalesce(recorded_at, json_extract(media, '$.recorded_at')) FROM files JOIN videos ON video = id WHERE"
)

Stamp = tuple[int, int]


@dataclass(frozen=True)
class Video:
    id: int
    sha256: str
    media: Media
    stamp: Stamp
    missing: bool = False

    @property
    def path(self) -> Path:
        return self.media.path

    @property
    def name(self) -> str:
        """The path as results give it."""
        return str(self.media.path)

    def require_unchanged(self) -> None:
        """It may have grown."""
        stamp = stamp_of(self.path)
        if stamp is None:
            raise MediaError(f"{self.path} is gone: put it back, or name it where it is now")
        if stamp != self.stamp and not (stamp[0] > self.stamp[0] and is_unchanged(self.media)):
            raise MediaError(f"{self.path} changed while it was being read: let the recording or copy finish")


def stamp_of(path: Path) -> Stamp | None:
    status = recording_status(path)
    return status and _stamp(status)


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns


def bounds_of(folder: Path) -> tuple[bytes, bytes]:
    """The stored paths under a folder sort from the first up to the second."""
    prefix = os.fsencode(folder / "_")[:-1]
    return prefix, prefix[:-1] + bytes([prefix[-1] + 1])


class Catalog:
    def __init__(self, store: Store) -> None:
        self._store = store

    def videos(self) -> list[Video]:
        return [self._video(*row) for row in self._store.read(f"{_SELECT} ORDER BY path")]

    def find(self, path: Path) -> Video | None:
        """What was last seen at this path."""
        row = self._row(os.fsencode(path))
        return self._video(*row) if row else None

    def copies(self, sha256: str) -> list[Video]:
        """The files with this content, or failing that those that have grown from it."""
        grown = f"{_SELECT} WHERE id = (SELECT video FROM former_digests WHERE sha256 = ?) ORDER BY path"
        rows = self._store.read(f"{_SELECT} WHERE sha256 = ? ORDER BY path", sha256) or self._store.read(grown, sha256)
        return [self._video(*row) for row in rows]

    def add(self, path: Path, meter: Meter) -> Video:
        """The video at this path, recognised by its content if it is new here, has grown or has changed."""
        where = os.fsencode(path)
        for _ in range(_MOST_READINGS):
            known, status = self._row(where), recording_status(path)
            if known and (status is None or _stamp(status) == known[4:6]):
                return self._video(*known)
            contents = contents_of(path, growth.extents_like(self._store, where, status) if status else [], meter)
            if not (contents and status):
                continue
            # The stamp is from before the reading, so that what came meanwhile is read next time.
            # One that is a byte short has a skimmed file read again too.
            stamp = status.st_size - contents.is_skimmed, status.st_mtime_ns
            video = Video(0, contents.sha256, contents.media, stamp)
            video.require_unchanged()
            with self._store.writing() as db:
                if self._row(where) == known and (
                    number := _identified(db, where, contents)
                ):  # or another run was first
                    _file(db, where, replace(video, id=number))
                    growth.note_extent(db, number, contents, status)
                    storage.note(self._store, [(number, path)])
                    (given,) = db.execute("SELECT recorded_at FROM videos WHERE id = ?", [number]).fetchone()
                    media = replace(video.media, path=path, recorded_at=given or video.media.recorded_at)
                    return replace(video, id=number, media=media)
        raise MediaError(f"{path} changed while it was being read: let the recording or copy finish")

    def set_recorded_at(self, times: Mapping[int, str]) -> None:
        """For each video's id, a time that overrides its files' own."""
        with self._store.writing() as db:
            for video, when in times.items():
                if db.execute(
                    "UPDATE videos SET recorded_at = ?1 WHERE id = ?2 AND recorded_at IS NOT ?1", (when, video)
                ).rowcount:
                    db.execute(f"{NOTE_VERSIONS} video = ?", [video])

    def own_recorded_at(self, video: Video) -> str | None:
        """What its tags or its path say, whatever has been given since."""
        rows = self._store.read(
            "SELECT json_extract(media, '$.recorded_at') FROM files WHERE path = ?", os.fsencode(video.path)
        )
        return rows[0][0] if rows else None

    def holds(self, video: Video) -> bool:
        """Whether this very file has not been removed since it was opened."""
        return bool(self._store.read("SELECT 1 FROM files WHERE path = ?", os.fsencode(video.path)))

    def held(self) -> list[tuple[int, Path]]:
        """Id and path of every video, with the earlier contents of files that have changed."""
        return [(number, Path(os.fsdecode(where))) for number, where in self._store.read(_HELD)]

    def held_like(self, path: Path, meter: Meter) -> list[tuple[int, Path]]:
        """Those of `held` that have this file's content."""
        rows = self._store.read(f"{_HELD} WHERE sha256 = ?", digest_of(path, meter))
        return [(number, Path(os.fsdecode(where))) for number, where in rows]

    def paths_under(self, folder: Path) -> list[Path]:
        rows = self._store.read("SELECT path FROM files WHERE path >= ? AND path < ?", *bounds_of(folder))
        return [Path(os.fsdecode(path)) for (path,) in rows]

    def _row(self, where: bytes) -> Any:
        return next(iter(self._store.read(f"{_SELECT} WHERE path = ?", where)), None)

    def _video(
        self, number: int, sha256: str, recorded_at: str | None, where: bytes, size: int, modified: int, record: str
    ) -> Video:
        with self._store.decoding():
            media = _media(record, where, recorded_at)
        return Video(number, sha256, media, (size, modified), missing=stamp_of(media.path) is None)


@lru_cache(maxsize=100_000)  # each search of a library reads every file's record
def _media(record: str, where: bytes, recorded_at: str | None) -> Media:
    media = adapter(Media).validate_json(record)
    return replace(media, path=Path(os.fsdecode(where)), recorded_at=recorded_at or media.recorded_at)


def _identified(db: sqlite3.Connection, where: bytes, contents: Contents) -> int | None:
    """The id of the video with this content. None if the one that it extends is no longer as it was."""
    earlier, by_content = contents.extends, "SELECT id FROM videos WHERE sha256 = ?"
    if earlier and db.execute(by_content, [earlier.sha256]).fetchone() != (earlier.video,):
        return None
    (same,) = db.execute(by_content, [contents.sha256]).fetchone() or (None,)
    query = "SELECT path, size, modified_ns FROM files WHERE video = ? AND path != ?"
    others = db.execute(query, (earlier.video, where)).fetchall() if earlier else []
    # A copy that has not grown keeps the old index.
    is_copied = any(stamp_of(Path(os.fsdecode(other))) == tuple(stamp) for other, *stamp in others)
    if earlier and (same == earlier.video or not (same or is_copied)):
        if not same:
            db.execute("DELETE FROM files WHERE video = ? AND path != ?", (earlier.video, where))
        growth.extend(db, earlier, contents)
        return earlier.video
    query = "INSERT INTO videos (sha256, last_path) VALUES (?, ?)"
    number = int(same or db.execute(query, (contents.sha256, where)).lastrowid or 0)
    if earlier:
        growth.inherit(db, number, earlier.video)
        if not is_copied:
            growth.absorb(db, number, earlier)
    return number


def _file(db: sqlite3.Connection, where: bytes, video: Video) -> None:
    for (other,) in db.execute("SELECT path FROM files WHERE video = ?", [video.id]).fetchall():
        if stamp_of(Path(os.fsdecode(other))) is None:  # moved here from there
            db.execute("DELETE FROM files WHERE path = ?", [other])
            # What it once replaced comes along, or `remove` could no longer name that.
            query = "UPDATE videos SET last_path = ? WHERE last_path = ? AND id NOT IN (SELECT video FROM files)"
            db.execute(query, (where, other))
    # What was here before may only have been renamed. If not, `remove` finds it by this path.
    db.execute(
        "UPDATE videos SET last_path = ?1 WHERE id = ?2 OR id = (SELECT video FROM files WHERE path = ?1)",
        (where, video.id),
    )
    record = adapter(Media).dump_json(replace(video.media, path=Path())).decode()
    db.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?, NULL)", (where, video.id, *video.stamp, record))
    db.execute(f"{NOTE_VERSIONS} path = ?", [where])

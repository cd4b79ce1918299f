"""Lists with an entry for each file of a question, in a few bytes. This layout is part of the store's format.

An entry points to a row of `file_versions`, and says nothing more where that row foretells the rest. The rows
are shared by all answers, and deleting one takes its file out of every answer at once.
"""

import hashlib
import json
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate, pairwise
from typing import Any

from vidence.base.daytime import daytime_at
from vidence.base.types import Answer
from vidence.store.records import adapter

Record = dict[str, Any]
UNREADABLE = (ValueError, LookupError, TypeError)  # what reading a damaged record raises

VERSIONS = (
    "SELECT v.id, video, sha256, path, duration, v.recorded_at"
    " FROM file_versions v LEFT JOIN videos ON video = videos.id"
)
_FEW_STRETCHES = 20  # a step with no more keeps them as they are


@dataclass(frozen=True)
class FileVersion:
    id: int
    video: int | None
    sha256: str | None
    path: bytes
    duration: float
    recorded_at: str | None

    @property
    def name(self) -> str:
        return os.fsdecode(self.path)


def packed_ids(ids: Iterable[int]) -> bytes:
    return _squeezed(_steps(sorted(ids)))


def unpacked_ids(packed: bytes) -> list[int]:
    return list(accumulate(_unsqueezed(packed)))


def scope_row(ids: Iterable[int]) -> tuple[bytes, bytes]:
    """A row of `scopes`. Its key is the same in any store."""
    ordered = sorted(set(ids))
    return hashlib.sha256(json.dumps(ordered).encode()).digest()[:16], packed_ids(ordered)


def versions_named(db: sqlite3.Connection, record: Record) -> dict[str, FileVersion]:
    """The latest version of each file that an answer names, with the content that it was asked about."""
    versions = {}
    for name in named_files(record):
        has_grown = "video = (SELECT video FROM former_digests WHERE sha256 = ?2)"
        query = f"{VERSIONS} WHERE path = ?1 AND (?2 IS NULL OR sha256 = ?2 OR {has_grown}) ORDER BY v.id DESC"
        if row := db.execute(query, (os.fsencode(name), record["sources"].get(name))).fetchone():
            versions[name] = FileVersion(*row)
    return versions


def named_files(record: Record) -> list[str]:
    coverage = record["coverage"]
    stretches = [*coverage["searched"], *coverage["unreadable"], *moments_of(record)]
    neighbours = [gap[side] for gap in coverage["gaps"] for side in ("after", "before")]
    return list(dict.fromkeys([*record["sources"], *(stretch["video"] for stretch in stretches), *neighbours]))


def moments_of(record: Record) -> list[Record]:
    return [*record["evidence"], *record["nearest"]]


def source_versions(record: Record, packed: bytes) -> list[int]:
    """The rows of `file_versions` that a packed answer was asked about."""
    moves, lists = _unsqueezed(packed)
    ids = list(accumulate(moves))
    return [ids[place] for place in accumulate(row[0] for row in lists[record["sources"]])]


def record_of(stored: bytes) -> Record:
    """A packed answer. Raises one of `UNREADABLE` unless it has the fields of one."""
    record: Record = json.loads(stored)
    steps = [step | {"stretches": []} for step in record["trace"]]
    if not record.keys() >= {"evidence", "nearest", "hypotheses", "choices"}:  # their defaults would hide the loss
        raise ValueError("a field is lost")
    adapter(Answer).validate_python(record | {"sources": {}, "coverage": {}, "trace": steps})
    return record


def pack(record: Record, versions: dict[str, FileVersion]) -> tuple[Record, bytes]:
    """The answer without its long lists, and those lists. An entry for a file with no version is left out."""
    places, lists = {name: place for place, name in enumerate(versions)}, list[Any]()

    def put(entries: list[Record], key: str, rest: Callable[[Record], list[Any]]) -> int:
        entries = [entry for entry in entries if entry[key] in places]
        moves = _steps([places[entry[key]] for entry in entries])
        lists.append([[move, *rest(entry)] for move, entry in zip(moves, entries, strict=True)])
        return len(lists) - 1

    def stretches(entries: list[Record]) -> int:
        return put(entries, "video", lambda e: [] if e == _whole(versions[e["video"]]) else [e["start"], e["end"]])

    def of_gap(gap: Record) -> list[Any]:
        foretold = gap == _gap(versions[gap["after"]], versions[gap["before"]])
        times = [] if foretold else [gap["start"], gap["end"], gap["seconds"]]
        return [places[gap["before"]] - places[gap["after"]], *times]

    coverage = record["coverage"]
    short = {
        "sources": put([{"video": name} for name in record["sources"]], "video", lambda _: []),
        "coverage": coverage
        | {name: stretches(coverage[name]) for name in ("searched", "unreadable")}
        | {"gaps": put([gap for gap in coverage["gaps"] if gap["before"] in places], "after", of_gap)},
        "trace": [
            step | {"stretches": stretches(step["stretches"])} if len(step["stretches"]) > _FEW_STRETCHES else step
            for step in record["trace"]
        ],
    }
    return record | short, _squeezed([_steps([version.id for version in versions.values()]), lists])


def unpack(record: Record, packed: bytes, read: Callable[..., list[Any]]) -> Record:
    """The answer whole again, less the files that have since been removed."""
    moves, lists = _unsqueezed(packed)
    ids = list(accumulate(moves))
    rows = read(f"{VERSIONS} WHERE v.id IN (SELECT value FROM json_each(?))", json.dumps(ids))
    by_id = {row[0]: FileVersion(*row) for row in rows}
    files = {place: by_id[number] for place, number in enumerate(ids) if number in by_id}

    def entries(number: int) -> list[tuple[int, list[Any]]]:
        places = accumulate(row[0] for row in lists[number])
        return [(place, row[1:]) for place, row in zip(places, lists[number], strict=True) if place in files]

    def stretches(number: int) -> list[Record]:
        return [_whole(files[at]) | dict(zip(("start", "end"), rest, strict=False)) for at, rest in entries(number)]

    coverage = record["coverage"]
    gaps = [
        _gap(files[at], files[at + ahead]) | dict(zip(("start", "end", "seconds"), times, strict=False))
        for at, (ahead, *times) in entries(coverage["gaps"])
        if at + ahead in files
    ]
    return record | {
        "sources": {files[at].name: files[at].sha256 for at, _ in entries(record["sources"])},
        "coverage": coverage
        | {name: stretches(coverage[name]) for name in ("searched", "unreadable")}
        | {"gaps": gaps},
        "trace": [
            step | {"stretches": stretches(step["stretches"])} if isinstance(step["stretches"], int) else step
            for step in record["trace"]
        ],
    }


def _whole(file: FileVersion) -> Record:
    return {"video": file.name, "start": 0.0, "end": round(file.duration, 3)}


def _gap(after: FileVersion, before: FileVersion) -> Record:
    """From the end of one to the start of the other."""
    gap: Record = {"after": after.name, "before": before.name}
    if after.recorded_at and before.recorded_at:
        with suppress(TypeError):  # only one has a zone
            until = (
                datetime.fromisoformat(before.recorded_at) - datetime.fromisoformat(after.recorded_at)
            ).total_seconds()
            start, end = (daytime_at(after.recorded_at, seconds) for seconds in (after.duration, until))
            gap |= {"start": start, "end": end, "seconds": round(until - after.duration, 2)}
    return gap


def _steps(numbers: list[int]) -> list[int]:
    return [later - earlier for earlier, later in pairwise([0, *numbers])]


def _squeezed(value: Any) -> bytes:
    return zlib.compress(json.dumps(value, separators=(",", ":")).encode())


def _unsqueezed(packed: bytes) -> Any:
    try:
        return json.loads(zlib.decompress(packed))
    except (zlib.error, TypeError) as error:
        raise ValueError("damaged") from error

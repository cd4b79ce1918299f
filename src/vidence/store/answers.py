"""The answers given, saved whole."""

import json
import logging
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict

from vidence.base.errors import InputError, StoreError
from vidence.base.meter import Meter
from vidence.base.text import well_formed
from vidence.base.types import Answer
from vidence.store import packing
from vidence.store.database import Damaged, Removed, Store
from vidence.store.records import adapter
from vidence.store.scrubbing import Scrubber, without_rivals


class DamagedAnswer(Damaged):
    pass


class Answers:
    def __init__(self, store: Store) -> None:
        self._store = store

    def save(self, answer: Answer, videos: Iterable[int]) -> None:
        """`videos` are those searched. One that was removed meanwhile is taken out, unless the answer cites it."""
        record = json.loads(json.dumps(asdict(answer), default=str))
        with self._store.writing() as db:
            versions = _with_copies(db, record)
            has_lost_evidence = any(moment["video"] not in versions for moment in record["evidence"])
            if has_lost_evidence or (record["sources"] and versions.keys().isdisjoint(record["sources"])):
                raise Removed
            record["nearest"] = [moment for moment in record["nearest"] if moment["video"] in versions]
            cited = {moment["video"] for moment in packing.moments_of(record)}
            short, lists = packing.pack(record, versions)
            renamed = {name: version.name for name, version in versions.items()}
            if any(renamed.get(name) != name for name in record["sources"]):
                scrub = Scrubber(dict.fromkeys(record["sources"]) | renamed)
                short = scrub.names(scrub.steps(without_rivals(short)))
            values = answer.answer_id, answer.asked_at, json.dumps(short), lists, packing.packed_ids(set(videos))
            db.execute("INSERT INTO answers VALUES (?, ?, ?, ?, ?)", values)
            db.executemany(
                "INSERT OR IGNORE INTO answer_from VALUES (?, ?)",
                [(answer.answer_id, versions[name].video) for name in cited],
            )

    def save_or_hold(self, answer: Answer, videos: Iterable[int], meter: Meter) -> None:
        """An answer that the store cannot take says so, and can be loaded for as long as this process lives."""
        searched = set(videos)
        try:
            self.save(answer, searched)
        except Removed:
            raise
        except StoreError as error:
            meter.warn(warning := f"this answer was not saved: {error}")
            answer.saved, answer.warnings = False, [*answer.warnings, warning]
            self._store.unsaved[answer.answer_id] = answer, searched

    def load(self, answer_id: str) -> Answer:
        wanted = well_formed(answer_id.strip().lower())
        if held := self._store.unsaved.get(wanted):
            answer, searched = held
            if searched <= {video for (video,) in self._store.read("SELECT id FROM videos")}:
                return answer
        rows = self._store.read("SELECT CAST(answer AS BLOB), lists FROM answers WHERE id = ?", wanted)
        if not rows:
            raise InputError(f"there is no answer {wanted[:40]!r}: `vidence show` lists the saved ones")
        ((record, lists),) = rows
        try:
            return adapter(Answer).validate_python(packing.unpack(packing.record_of(record), lists, self._store.read))
        except packing.UNREADABLE as error:
            raise DamagedAnswer(
                f"answer {wanted} is damaged: `vidence doctor` can clear it, and keep the rest"
            ) from error

    def latest(self, count: int) -> list[Answer]:
        """Less any that is damaged, which is logged."""
        answers = []
        for (answer_id,) in self._store.read("SELECT id FROM answers ORDER BY rowid DESC LIMIT ?", count):
            try:
                with suppress(InputError):  # it has just gone with a video
                    answers.append(self.load(answer_id))
            except DamagedAnswer as error:
                logging.getLogger(__name__).warning("%s", error)
        return answers


def _with_copies(db: sqlite3.Connection, record: packing.Record) -> dict[str, packing.FileVersion]:
    """The files that an answer names. For one that was removed meanwhile, a copy stands in if there is one."""
    versions = packing.versions_named(db, record)
    for name in record["sources"].keys() - versions.keys():
        query = f"{packing.VERSIONS} WHERE sha256 = ? AND path = last_path"
        if row := db.execute(query, [record["sources"][name]]).fetchone():
            versions[name] = packing.FileVersion(*row)
    return versions

"""Alerts. Each lasts as long as its saved answer, and notes who has yet to hear of it."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from vidence.base.types import Box, Source, Verdict
from vidence.store.database import Store
from vidence.store.records import adapter

_SELECT = "SELECT alert, last_path FROM alerts JOIN videos ON video = videos.id"
_AMONG = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True, kw_only=True)
class Alert:
    """`end` is as far as the event had been recorded when it was found."""

    kind: Literal["alert"] = "alert"
    phrase: str
    video: str
    start: float
    end: float
    time_of_day: str | None
    verdict: Verdict
    id: str  # the same each time that it is sent
    answer_id: str
    source: Source
    text: str = ""
    boxes: list[Box] = field(default_factory=list)


class Alerts:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, alert: Alert, video: int, rule: str, receiver: str | None) -> None:
        record = json.dumps(asdict(alert) | {"video": ""})  # the path is looked up, since files move
        with self._store.writing() as db:
            values = alert.id, alert.answer_id, video, rule, record, receiver
            db.execute("INSERT INTO alerts VALUES (?, ?, ?, ?, ?, 0, ?) ON CONFLICT DO NOTHING", values)

    def latest(self, count: int) -> list[Alert]:
        """Newest first."""
        return self._alerts(f"{_SELECT} ORDER BY alerts.rowid DESC LIMIT ?", count)

    def of(self, videos: Iterable[int]) -> list[Alert]:
        return self._alerts(f"{_SELECT} WHERE video {_AMONG} ORDER BY alerts.rowid", json.dumps(list(videos)))

    def raised(self, video: int, rule: str) -> list[Alert]:
        return self._alerts(f"{_SELECT} WHERE video = ? AND rule = ?", video, rule)

    def untold(self, rules: Sequence[str], folders: Sequence[Path]) -> list[Alert]:
        """Those that a watch saved, and was killed before it gave."""
        found = self._alerts(f"{_SELECT} WHERE NOT told AND rule {_AMONG} ORDER BY alerts.rowid", json.dumps(rules))
        return [alert for alert in found if _is_under(alert.video, folders)]

    def note_told(self, alert: Alert) -> None:
        with self._store.writing() as db:
            db.execute("UPDATE alerts SET told = 1 WHERE id = ?", [alert.id])

    def redirect(self, receiver: str, rules: Sequence[str], folders: Sequence[Path]) -> None:
        """What these rules owe to an earlier webhook, perhaps a mistyped one, goes to this one."""
        with self._store.writing() as db:
            query = f"{_SELECT} WHERE owed_to != ? AND rule {_AMONG}"
            owed = [
                alert for alert in self._alerts(query, receiver, json.dumps(rules)) if _is_under(alert.video, folders)
            ]
            db.executemany("UPDATE alerts SET owed_to = ? WHERE id = ?", [(receiver, alert.id) for alert in owed])

    def owed_to(self, receiver: str) -> list[str]:
        """Ids, oldest first."""
        rows = self._store.read("SELECT id FROM alerts WHERE owed_to = ? ORDER BY rowid", receiver)
        return [alert_id for (alert_id,) in rows]

    def find(self, alert_id: str) -> Alert | None:
        return next(iter(self._alerts(f"{_SELECT} WHERE alerts.id = ?", alert_id)), None)

    def note_posted(self, alert: Alert) -> None:
        with self._store.writing() as db:
            db.execute("UPDATE alerts SET owed_to = NULL WHERE id = ?", [alert.id])

    def _alerts(self, query: str, *values: object) -> list[Alert]:
        rows = self._store.read(query, *values)
        with self._store.decoding():
            return [
                adapter(Alert).validate_python(json.loads(text) | {"video": os.fsdecode(path)}) for text, path in rows
            ]


def _is_under(name: str, folders: Sequence[Path]) -> bool:
    return any(map(Path(name).is_relative_to, folders))

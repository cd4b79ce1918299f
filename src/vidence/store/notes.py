"""What a model has written about each video, and the titles that the user has given its chapters."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from vidence.base.notes import Statement
from vidence.spans import Span
from vidence.store.database import Store
from vidence.store.records import adapter

Level = Literal["chapter", "whole"]


@dataclass
class Written:
    """The notes on one chapter, or those joined from all of them. Their evidence names no file, since files move."""

    start: float
    end: float
    title: str = ""
    summary: str = ""
    statements: list[Statement] = field(default_factory=list)
    model: str = ""
    speech: str | None = None  # the recipe of the speech that was read; None if that is not known
    checksum: str = ""  # of all that the model was given
    embedder: str = ""

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


class KeptNotes:
    def __init__(self, store: Store) -> None:
        self._store = store

    def written(self, video: int, level: Level) -> list[Written]:
        rows = self._store.read("SELECT record FROM notes WHERE video = ? AND level = ? ORDER BY start", video, level)
        with self._store.decoding():
            return [adapter(Written).validate_json(record) for (record,) in rows]

    def vectors(self, video: int) -> dict[float, bytes]:
        """Of each chapter's statements, by the chapter's start."""
        rows = self._store.read("SELECT start, vectors FROM notes WHERE video = ? AND level = 'chapter'", video)
        return {row[0]: row[1] for row in rows}

    def keep(self, video: int, level: Level, written: Written, vectors: bytes = b"") -> None:
        """In place of what was written about that stretch, and of anything that was joined from that."""
        with self._store.writing() as db:
            db.execute(
                "DELETE FROM notes WHERE video = ? AND (level = 'whole' OR (level = ? AND start < ? AND end > ?))",
                (video, level, written.end, written.start),
            )
            db.execute(
                "REPLACE INTO notes SELECT id, ?, ?, ?, ?, ? FROM videos WHERE id = ?",
                (level, written.start, written.end, adapter(Written).dump_json(written).decode(), vectors, video),
            )

    def titles(self, video: int) -> list[tuple[Span, str]]:
        rows = self._store.read("SELECT start, end, title FROM chapter_titles WHERE video = ? ORDER BY start", video)
        return [(Span(start, end), title) for start, end, title in rows]

    def set_titles(self, video: int, titles: Sequence[tuple[Span, str]]) -> None:
        """An empty title takes the user's own away."""
        with self._store.writing() as db:
            for span, title in titles:
                db.execute(
                    "DELETE FROM chapter_titles WHERE video = ?1"
                    " AND 2 * (min(end, ?3) - max(start, ?2)) > min(end - start, ?3 - ?2)",
                    (video, span.start, span.end),
                )
                if title:
                    db.execute("REPLACE INTO chapter_titles VALUES (?, ?, ?, ?)", (video, span.start, span.end, title))

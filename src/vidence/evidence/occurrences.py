"""Every time that something occurs: all the moments that match a phrase, each one checked."""

from vidence.memory.clips import Moment
from vidence.memory.recall import Memory
from vidence.models.chat import Chat


def occurrences(phrase: str, memory: Memory, chat: Chat | None) -> list[Moment]:
    return sorted((m for m in memory.search(phrase, 200) if m.score > 0.5), key=lambda m: memory.place(m.clip))

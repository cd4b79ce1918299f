"""Meetings as recordings, with questions and the stretches that answer them.

The long ones are QMSum's (Zhong et al., 2021), whose annotators wrote the questions. The short ones in fitting/brisk
are model-written: a line that starts with # names the topic that follows, in two ways, or none.
"""

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from talks import subtitled, turn_of

from vidence import Library
from vidence.library.api import core_of
from vidence.library.scope import Scope
from vidence.search.memory import Memory

_PAUSE = 0.6
_WORDINGS = ("What did they say about {}?", "Summarise the discussion of {}")


@dataclass(frozen=True)
class Asked:
    question: str
    spans: list[list[float]]
    is_question: bool  # and not a chapter's title standing in for one


@dataclass(frozen=True)
class Meeting:
    kind: str  # those of one kind share topics
    memory: Memory
    asked: list[Asked]


def meeting(file: Path, folder: Path, library: Library) -> Meeting:
    source, sound = json.loads(file.read_text(encoding="utf-8")), folder / f"{file.stem}.wav"
    turns = subtitled(((t["speaker"], _plain(t["content"])) for t in source["meeting_transcripts"]), sound, 0.1)

    def spans(item: dict) -> list[list[float]]:
        return [[turns[int(a)][0], turns[min(int(b), len(turns) - 1)][1]] for a, b in item["relevant_text_span"]]

    asked = [Asked(item["query"], spans(item), True) for item in source["specific_query_list"]]
    asked += [Asked(f"Sum up what was said about {item['topic']}", spans(item), False) for item in source["topic_list"]]
    speakers = {turn["speaker"].split()[0] for turn in source["meeting_transcripts"]}
    kind = "design" if "Marketing" in speakers else "research" if {"Grad", "PhD"} & speakers else "committee"
    return Meeting(kind, _indexed(sound, library), asked)


def brisk(script: Path, folder: Path, library: Library) -> Meeting:
    said, topics, sound = [], [], folder / f"{script.stem}.wav"
    for part in re.split(r"^#", script.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
        names, *lines = part.splitlines()
        said += map(turn_of, filter(None, lines))
        topics += [names.strip()] * (len(said) - len(topics))
    spans = defaultdict(list)
    for names, (start, end) in zip(topics, subtitled(said, sound, _PAUSE), strict=True):
        spans[names].append([start, end + _PAUSE])
    named = [(name, its) for names, its in spans.items() if names for name in names.split(" | ")]
    asked = [Asked(wording.format(name), its, True) for name, its in named for wording in _WORDINGS]
    return Meeting(script.stem, _indexed(sound, library), asked)


def _indexed(sound: Path, library: Library) -> Memory:
    core = core_of(library)
    return core.memory(Scope(sound), core.meter(), ["speech"])


def _plain(words: str) -> str:
    """Without the transcribers' marks."""
    return re.sub(r"\s+([.,?!])", r"\1", re.sub(r"\{\w+\}|[@_]", "", words)).strip(" .,")

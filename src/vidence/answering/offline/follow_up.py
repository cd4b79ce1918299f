"""What a follow-up takes from the questions before it: their subject, and how it bears on their moments.

The user's words are kept. Only a bare time or a bare name stands for the earlier question, asked again.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import regex

from vidence.answering.offline.question import english
from vidence.answering.offline.question.clock import time_named
from vidence.answering.offline.question.hours import hours_named
from vidence.answering.offline.question.query import Query
from vidence.answering.offline.question.router import route
from vidence.answering.offline.question.understanding import about, as_kind, understand
from vidence.base import lexicon
from vidence.base.types import Answer, Evidence, Question
from vidence.models.specialists import TokenEncoder

# To the earlier moments: in them, in what surrounds them, on one side of them, outside them, or none of these.
Relation = Literal["same", "around", "after", "before", "other", "none"]
_SIDES: dict[str, Relation] = {"afterwards": "after", "beforehand": "before"}
_ARTICLE, _ONE = regex.compile(r"(?i)^(the|an?) "), regex.compile(r"(?i)\bones?\b")
_MEASURES = regex.compile(r"(?i)\b(long|often|said)\b")
_FRAGMENT_WORDS = 6


@dataclass(frozen=True)
class FollowUp:
    text: str  # the words to read
    relation: Relation = "none"
    earlier: Query | None = None  # whose subject it takes, having none of its own
    subject: str = ""
    is_repeat: bool = False  # `text` is the earlier question, with the new time or name in it

    def readings(self, question: Question, tracked: tuple[Evidence, ...], encoder: TokenEncoder) -> tuple[Query, ...]:
        """`tracked` is the earlier evidence that has boxes."""
        return tuple(self._focused(self._with_subject(query), tracked) for query in understand(question, encoder))

    def _with_subject(self, query: Query) -> Query:
        if self.relation in ("after", "before") and not english.names_anything(query.wording) and not self.earlier:
            return as_kind(query, "summary", "")
        if self.earlier is None:
            return query
        target = query.target
        if (known := self.earlier.target) and (not target or not english.names_anything(target.name)):
            target = replace(target or known, name=known.name, description=known.description, is_definite=True)
            target = target if query.target else replace(target, event_types=(), asks=None, unread="")
        return about(replace(query, target=target), self.subject)

    def _focused(self, query: Query, tracked: tuple[Evidence, ...]) -> Query:
        if self.relation in ("after", "before"):
            nth = 1 if self.relation == "after" else -1
            return replace(query, nth=nth, target=query.target and replace(query.target, nth=query.target.nth or nth))
        if not (tracked and query.target) or self.relation == "none":
            return query
        target = replace(query.target, earlier=tracked, shuns_earlier=self.relation == "other")
        return replace(query, target=replace(target, nth=None, side=None) if self.relation == "other" else target)


def follow_up(text: str, thread: Sequence[Answer], encoder: TokenEncoder) -> FollowUp:
    current = FollowUp(thread[0].question)
    for answer, words in zip(thread, [*(later.question for later in thread[1:]), text], strict=True):
        current = _after(current, answer, words, encoder)
    return current


def _after(last: FollowUp, answer: Answer, text: str, encoder: TokenEncoder) -> FollowUp:
    language, earlier = lexicon.language_of(text), last.earlier or understand(Question(last.text), encoder)[0]
    text = " ".join(text.split()).lstrip("¿")
    while (opening := lexicon.pattern("opener").match(text)) and text[opening.end() :].strip(" ,?？"):
        text = text[opening.end() :].lstrip(" ,")
    subject, asks = last.subject or _subject(earlier, answer, encoder), lexicon.has("asking", text, language)
    has_pronoun = lexicon.has("pronoun", text, language)
    if lexicon.has("he_or_she", text) and all(item.source != "picture" for item in answer.evidence):
        subject = _person(earlier, answer) or subject

    for name, side in _SIDES.items():
        words = lexicon.pattern(name).pattern
        if when := lexicon.compiled(rf"^{words}|{words}(?=\W*$)").search(text):
            rest = f"{text[: when.start()].rstrip()}{text[when.end() :]}".strip(" ,")
            return FollowUp(rest if asks else text, side, earlier if has_pronoun else None, subject)
    if _asks_for_more(text):
        return replace(last, relation="around", earlier=earlier, subject=subject)
    if lexicon.has("other", text):
        return FollowUp(text, "other", earlier, subject) if asks else replace(last, relation="other", is_repeat=True)
    if not asks and len(text.split()) <= _FRAGMENT_WORDS and (again := _again(last, earlier, text, subject)):
        return again
    if has_pronoun or (language == "en" and not english.names_anything(_ONE.sub("", _MEASURES.sub("", text)))):
        return FollowUp(text, "same", earlier, subject)
    return FollowUp(text, "same" if lexicon.has("pointing", text, language) or earlier.target else "none")


def _asks_for_more(text: str) -> bool:
    """As "Tell me more", "Why?" and "Are you sure?" do, naming nothing new."""
    more = lexicon.pattern("elaborate")
    return bool(more.search(text)) and not english.names_anything(more.sub(" ", text))


def _subject(earlier: Query, answer: Answer, encoder: TokenEncoder) -> str:
    if earlier.target and any(item.source == "picture" for item in answer.evidence):
        if english.names_anything(earlier.target.name):
            return earlier.target.description
        return next((item.text for item in answer.evidence if item.boxes), "") or "person"
    things = earlier.things or (route(earlier.wording, encoder).subject(earlier.wording) or earlier.wording,)
    return str(_ARTICLE.sub("", things[0]))


def _person(earlier: Query, answer: Answer) -> str | None:
    """Whom "he" or "she" stands for in talk."""
    if earlier.wants == "person" or earlier.kind == "who_said":
        return answer.answer
    return earlier.speaker or next((item.speaker for item in answer.evidence), None)


def _again(last: FollowUp, earlier: Query, fragment: str, subject: str) -> FollowUp | None:
    """ "At 0:30" takes the place of the earlier time, and "the trucks" that of the earlier subject."""
    asked, fragment = last.text, fragment.strip(" ?？呢")
    if time_named(fragment) or hours_named(fragment):
        if hours := hours_named(asked):
            asked = hours.rest
        elif named := time_named(asked):
            asked = f"{asked[: named.start].rstrip()}{asked[named.end :]}".lstrip(" ,:")
        return replace(last, text=f"{asked.rstrip(' ?')} {fragment}?", relation="none", is_repeat=True)
    name = _ONE.sub(lambda _: earlier.target.name if earlier.target else subject, _ARTICLE.sub("", fragment))
    if last.earlier:
        return FollowUp(asked, "none", replace(earlier, target=None), name, is_repeat=True)
    olds = (earlier.target.description if earlier.target else "", subject)
    old = next((words for words in olds if words and words in asked), None)
    return None if old is None else FollowUp(asked.replace(old, name, 1), is_repeat=True)

"""The passages for a question, and the few lines of them that a person should look at."""

import math
from collections.abc import Sequence

from vidence import fitted
from vidence.answering.draft import Citation, quoting
from vidence.answering.offline.question.query import Query
from vidence.answering.offline.words.speech import as_read
from vidence.base.meter import Meter
from vidence.base.types import Source
from vidence.search.memory import Memory
from vidence.search.passages import Passage, passages
from vidence.search.sentences import Sentence
from vidence.spans import total_seconds

GLANCE_SECONDS = 15.0  # of speech: what a person plays to check one fact
_PASSAGES, _MOST_MOMENTS = 3, 3


def passages_for(memory: Memory, query: Query, top: int, meter: Meter) -> list[Passage]:
    """What a narrator says is no answer to a question about the picture."""
    is_of_picture = query.source == "picture" and memory.has_pictures
    sources: list[Source] = ["screen_text"] if is_of_picture else ["speech", "screen_text"]
    if found := passages(memory, query.wording, sources, top):
        stretches = [passage.focus.clip.stretch for passage in found]
        meter.step("search", query.wording, stretches, odds=[round(passage.odds, 1) for passage in found])
    return found


def bearing_on(memory: Memory, query: Query, found: Sequence[Passage], sure: Sequence[Sentence] = ()) -> list[Citation]:
    """The `sure` sentences, and then the likeliest others, as many as can be played in a few seconds."""
    if not (sure or (found and is_relevant(memory, found[0]))):
        return []
    odds: dict[Sentence, float] = {}
    for passage in found[:_PASSAGES]:
        asking = -math.inf  # a reply bears on it as much as the question before it
        for sentence in (
            sentence for sentence in passage.sentences if sentence.length > 2 or sentence is passage.focus
        ):
            own = memory.models.reranker.odds(query.wording, as_read([sentence])[0]) + passage.odds
            odds[sentence] = max(own, asking, odds.get(sentence, own))
            asking = own if sentence.is_question else -math.inf
    chosen: list[Sentence] = []
    for sentence in [*sure, *sorted(odds, key=lambda sentence: -odds[sentence])]:
        more = [*chosen, sentence]
        fits = total_seconds(s.clip.span for s in more) <= GLANCE_SECONDS and len(_runs(memory, more)) <= _MOST_MOMENTS
        if not chosen or (fits and sentence not in chosen):
            chosen = more
    return _runs(memory, chosen)


def is_relevant(memory: Memory, passage: Passage) -> bool:
    """The reranker thinks little of terse text such as a slide's, so it cannot rule out what has every word asked."""
    if math.isclose(passage.words, 1, abs_tol=1e-6):
        return True
    signals = {"rank": passage.odds, "words": passage.words, "meaning": passage.meaning}
    return fitted.odds("relevant", **signals, in_talk=passage.focus.speaker is not None) > 0


def _runs(memory: Memory, sentences: Sequence[Sentence]) -> list[Citation]:
    """Neighbours are quoted as one. The run with the first of the sentences leads."""
    runs = quoting(sorted(sentences, key=lambda sentence: memory.place(sentence.clip)))
    return sorted(
        runs, key=lambda run: min(n for n, s in enumerate(sentences) if s.text in run.text or s.clip.overlap(run.clip))
    )

"""Whether the speech alone may answer a question, and whether it has. Then no picture need be indexed for it."""

from vidence.answering.draft import Draft
from vidence.answering.finding import Finding
from vidence.answering.offline.drafts import ValueDraft
from vidence.answering.offline.question.query import Query
from vidence.answering.offline.values import Text

_OF_TIME = ("when", "duration")
_SAID_FIRST = ("detail", "count", "yes_no", *_OF_TIME)  # words go before pictures in these anyway
_OF_TALK = ("who_said", "attendees", "most_talk", "said_at", "discussion", "actions", "decisions")


def is_worth_trying(query: Query) -> bool:
    """A question about all of a recording is also about what it shows."""
    may_be_said = query.kind in _SAID_FIRST and not query.is_about_all
    return (may_be_said or query.kind in _OF_TALK) and query.source in (None, "speech") and not query.parts


def is_settled(query: Query, draft: Draft, finding: Finding) -> bool:
    """What the check confirms is. So are moments that were found for a question which is about the talk itself."""
    if query.kind in _OF_TIME and not (isinstance(draft, ValueDraft) and isinstance(draft.value, Text)):
        return False  # a time that is spoken of will do, but not the time at which a thing is mentioned
    has_answer = draft.answer is not None and finding.stands
    if has_answer and finding.verdict == "supported":
        return True
    if query.kind in _OF_TALK:
        return has_answer or (draft.answer is None and bool(draft.citations) and query.kind != "who_said")
    return has_answer and query.source == "speech"

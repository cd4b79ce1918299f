"""One question, from its words to its answer: run a strategy within the limits, check its draft, and conclude."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from pydantic import BaseModel

from vidence.answering import auto, strategies
from vidence.answering.check.conclusion import conclude
from vidence.answering.draft import Draft
from vidence.answering.finding import Finding
from vidence.answering.inquiry import Inquiry
from vidence.answering.offline import speech_first
from vidence.answering.offline.case import ReadInquiry
from vidence.answering.offline.question.trackable import is_about_things
from vidence.answering.offline.scoping import scoped
from vidence.base.errors import BadReply, LimitReached
from vidence.base.types import Answer, Estimate
from vidence.search.memory import Memory
from vidence.store.database import Unwritable


def answer(inquiry: Inquiry, strategy: str, options: BaseModel) -> Answer:
    """From the first scope that gives an answer, or else the first that gives moments."""
    outcomes: list[tuple[Inquiry, Draft, Finding]] = []
    for attempt in _attempts(inquiry, strategy):
        draft, finding = _checked_draft(attempt, strategy, options)
        if (draft.answer is not None and finding.stands) or draft.stopped:
            break
        outcomes.append((attempt, draft, finding))
    else:
        attempt, draft, finding = next((outcome for outcome in outcomes if outcome[1].citations), outcomes[0])
    return _concluded(inquiry, attempt, draft, finding)


def answer_from_speech(inquiry: Inquiry, options: BaseModel, indexed: Callable[[], Memory]) -> Answer | None:
    """By the likeliest reading alone, if that settles it. `indexed` gives the scope's speech, and nothing else."""
    if auto.is_agent(inquiry) or not speech_first.is_worth_trying(next(scoped(inquiry)).query):
        return None
    attempt = next(scoped(replace(inquiry, memory=indexed())))
    draft, finding = _checked_draft(attempt.reading(attempt.query), "auto", options)
    if not speech_first.is_settled(attempt.query, draft, finding):
        return None
    concluded = _concluded(inquiry, attempt, draft, finding)
    concluded.explanation += " Only the speech was searched."
    return concluded


def _concluded(inquiry: Inquiry, attempt: Inquiry, draft: Draft, finding: Finding) -> Answer:
    concluded = conclude(inquiry.question, draft, finding, attempt.memory)
    concluded.read_as = attempt.read_as if isinstance(attempt, ReadInquiry) else None
    return concluded


def estimate(inquiry: Inquiry, strategy: str, options: BaseModel) -> Estimate:
    most: Estimate = strategies.load(strategy).estimate(next(_attempts(inquiry, strategy)), options)
    return most


def may_track(inquiry: Inquiry, strategy: str) -> bool:
    """Whether things will be tracked for it without a model asking for that."""
    attempt = next(_attempts(inquiry, strategy))
    return strategy == "auto" and isinstance(attempt, ReadInquiry) and is_about_things(attempt.query, attempt.memory)


def _attempts(inquiry: Inquiry, strategy: str) -> Iterator[Inquiry]:
    """The agent reads the wording itself."""
    return iter([inquiry]) if strategy == "auto" and auto.is_agent(inquiry) else scoped(inquiry)


def _checked_draft(inquiry: Inquiry, strategy: str, options: BaseModel) -> tuple[Draft, Finding]:
    if isinstance(inquiry, ReadInquiry) and inquiry.settled:
        return inquiry.settled, inquiry.finding_so_far(inquiry.settled)
    try:
        draft: Draft = strategies.load(strategy).run(inquiry, options)
        stopped, note = draft.stopped, ""
    except (LimitReached, Unwritable) as limit:
        draft, stopped, note = inquiry.best or Draft(None), str(limit), ""
    except BadReply as error:
        inquiry.meter.warn(str(error))
        draft, stopped, note = inquiry.best or Draft(None), None, f"The model gave nothing usable: {error}."
    try:
        finding = inquiry.finding_so_far(draft) if stopped else inquiry.check(draft)
    except (LimitReached, Unwritable) as limit:
        finding, stopped = inquiry.finding_so_far(draft), str(limit)
    if stopped:
        inquiry.meter.warn(f"this is the best answer so far: {stopped}")
    return replace(draft, stopped=stopped, unusable=draft.unusable or bool(note), note=note or draft.note), finding
